#include "sim/solution/handles.h"

#include <string.h>

#define RETIRED 0x80000000U

enum { RECENT_REMAINS = 4096 };

typedef struct {
  uint32_t made_line, name;
} Origin;

typedef struct {
  uint32_t number, line;
} Release;

/* One a process, as the client is. */
static struct {
  uint32_t *entries; /* of handle n, at n - 1: an id, or RETIRED plus an index into `remains` */
  size_t count, capacity;
  Origin *origins; /* by id */
  size_t origin_capacity;
  Release *releases; /* since the last run */
  size_t release_count, release_capacity;
  Remains *remains; /* a loop leaves the same ones again and again, so they are shared */
  size_t remains_count, remains_capacity;
  uint32_t recent[RECENT_REMAINS];
} handles;

static inline void set_origin(MatrixId id, size_t made_line) {
  handles.origins =
      client_make_room(handles.origins, id, &handles.origin_capacity, sizeof *handles.origins);
  handles.origins[id] = (Origin){(uint32_t)made_line, 0};
}

uint32_t handles_add(MatrixId id, size_t made_line) {
  set_origin(id, made_line);
  handles.entries =
      client_make_room(handles.entries, handles.count, &handles.capacity, sizeof *handles.entries);
  handles.entries[handles.count++] = id;
  return (uint32_t)handles.count;
}

APART static MatrixId recall(uint32_t *entry) {
  *entry = client_recall(&handles.remains[*entry - RETIRED]);
  set_origin(*entry, 0);
  return *entry;
}

MatrixId handles_find(uint32_t number) {
  if (!LIKELY((size_t)number - 1 < handles.count)) return number ? WILD_MATRIX : NULL_MATRIX;
  uint32_t *entry = &handles.entries[number - 1];
  return LIKELY(*entry < RETIRED) ? *entry : recall(entry);
}

void handles_note_name(MatrixId id, uint32_t name) { handles.origins[id].name = name; }

void handles_note_release(uint32_t number, MatrixId id, size_t line) {
  if (!handles.origins[id].made_line) return;
  handles.releases = client_make_room(handles.releases, handles.release_count,
                                      &handles.release_capacity, sizeof *handles.releases);
  handles.releases[handles.release_count++] = (Release){number, (uint32_t)line};
}

static inline uint32_t index_of(Remains wanted) {
  const uint32_t hash = wanted.shape.rows * 521 + wanted.shape.columns + wanted.made_line * 1031 +
                        wanted.gone_line * 67 + wanted.name * 131;
  uint32_t *recent = &handles.recent[hash % RECENT_REMAINS];
  if (*recent < handles.remains_count &&
      memcmp(&handles.remains[*recent], &wanted, sizeof wanted) == 0)
    return *recent;
  handles.remains = client_make_room(handles.remains, handles.remains_count,
                                     &handles.remains_capacity, sizeof wanted);
  handles.remains[handles.remains_count] = wanted;
  return *recent = (uint32_t)handles.remains_count++;
}

HOT void handles_retire_released(void) {
  for (size_t i = 0; i < handles.release_count; ++i) {
    uint32_t *entry = &handles.entries[handles.releases[i].number - 1];
    const Origin origin = handles.origins[*entry];
    const Cell cell = client_retire(*entry);
    *entry = RETIRED + index_of((Remains){cell.shape, cell.format, origin.name, origin.made_line,
                                          handles.releases[i].line});
  }
  handles.release_count = 0;
}
