#include "sim/solution/sites.h"

#include <string.h>

/* The bounds keep the cost of a call small whatever the solution does, so that finding its callers
 * cannot turn a score into a time limit. Past them, a site loses callers. */
enum {
  MOST_FRAMES = 16,
  MOST_SEARCHES = 100000,
  MOST_SITES = 4096,
  SLOTS = 2 * MOST_SITES,
  STACK_BYTES = 64 << 20,
};

typedef struct Frame {
  const struct Frame *outer;
  uintptr_t return_address;
} Frame;

/* The keys are hashes. Two that collide could only misname a caller. */
typedef struct {
  uint64_t key;
  Site site;
} Slot;

/* One a process, as the client is. */
static struct {
  SourceMap map;
  uintptr_t code_start, code_size, stack_top;
  uint32_t searches, count;
  Slot recent[SLOTS];   /* by line and return addresses */
  Slot declared[SLOTS]; /* by line and calling site */
} sites;

void sites_start(SourceMap map, const void *stack_top) {
  if (map.count == 0) return;
  sites.map = map;
  sites.code_start = map.ranges[0].start + map.load_bias;
  sites.code_size = map.end - map.ranges[0].start;
  sites.stack_top = (uintptr_t)stack_top;
}

/* The next frame out, if it is one that returns into the solution. Optimised code keeps anything
 * in the frame pointer, so that is followed only up the stack. */
static inline const Frame *outer_frame(const Frame *frame) {
  const uintptr_t outer = (uintptr_t)frame->outer;
  if (outer <= (uintptr_t)frame || outer >= sites.stack_top || outer % sizeof(void *)) return NULL;
  return frame->outer->return_address - sites.code_start < sites.code_size ? frame->outer : NULL;
}

static inline uint64_t mix(uint64_t hash, uint64_t more) {
  return ((hash << 32 | hash >> 32) ^ more) * 0x9E3779B97F4A7C15U;
}

static inline size_t home_of(uint64_t key) { return (size_t)(key >> 40) % SLOTS; }

/* 0 if there is no room for another. */
static Site declare(uint32_t line, const char *function, Site caller) {
  const uint64_t key = mix(mix((uintptr_t)function, line), caller);
  size_t at = home_of(key);
  while (sites.declared[at].site && sites.declared[at].key != key) at = (at + 1) % SLOTS;
  if (sites.declared[at].site || sites.count == MOST_SITES) return sites.declared[at].site;
  writer_declare_site(line, writer_intern(function, strlen(function)), caller);
  sites.declared[at] = (Slot){key, FIRST_DECLARED_SITE + sites.count++};
  return sites.declared[at].site;
}

/* A return address is that of the instruction after the call. */
static const CodeRange *place_of_call(const Frame *frame) {
  return source_map_find(&sites.map, frame->return_address - 1);
}

/* A function that calls itself appears once, or each turn would be a site of its own. */
static Site search(uint32_t line, const Frame *frame) {
  const CodeRange *own = place_of_call(frame), *callers[MOST_FRAMES];
  if (!own) return line;
  size_t count = 0;
  for (int depth = 0; depth < MOST_FRAMES && (frame = outer_frame(frame)); ++depth) {
    const CodeRange *caller = place_of_call(frame), *callee = count ? callers[count - 1] : own;
    if (caller && caller->function_start != callee->function_start &&
        !is_course_wrapper(caller->function, callee->function))
      callers[count++] = caller;
  }
  Site site = 0;
  for (; count > 0; --count) {
    site = declare(callers[count - 1]->line, callers[count - 1]->function, site);
    if (!site) return line;
  }
  if (site) site = declare(line, own->function, site);
  return site ? site : line;
}

APART static Site search_and_keep(uint64_t key, uint32_t line, const Frame *frame) {
  Slot *home = &sites.recent[home_of(key)], *neighbour = &sites.recent[home_of(key) ^ 1];
  if (neighbour->key == key)
    return neighbour->site; /* or two in one loop would use up the searches */
  if (sites.searches == MOST_SEARCHES) return line;
  sites.searches++;
  const Site site = search(line, frame);
  if (home->key) *neighbour = *home;
  *home = (Slot){key, site};
  return site;
}

Site sites_find(size_t given_line, const void *library_frame) {
  const uint32_t line = given_line < MAX_LINE ? (uint32_t)given_line : MAX_LINE;
  writer_pass_line(line);
  const Frame *frame = library_frame;
  if (!frame || sites.stack_top - (uintptr_t)frame > STACK_BYTES) return line;
  uint64_t key = line;
  int depth = 0;
  for (; depth < MOST_FRAMES && (frame = outer_frame(frame)); ++depth)
    key = mix(key, frame->return_address - sites.code_start); /* the same wherever it is loaded */
  if (depth == 0) return line;
  const Slot *slot = &sites.recent[home_of(key)];
  return LIKELY(slot->key == key) ? slot->site : search_and_keep(key, line, library_frame);
}
