/* A coarse picture of which elements of an output are wrong, or were never stored. */
#include "grader/tiles/state.h"
#include "sim/compare.h"

enum { MOST_ACROSS = 128 };

typedef struct {
  int64_t elements, wrong, unwritten;
} Cell;

/* Sides that are powers of two show the edges of the usual tiles. */
static void choose_cells(OutputMap *map) {
  map->cell_rows = map->cell_columns = 1;
  for (;;) {
    const int64_t down = divide_up(map->rows, map->cell_rows),
                  across = divide_up(map->columns, map->cell_columns);
    if (down * across <= MAP_CELLS && down <= MOST_ACROSS && across <= MOST_ACROSS) return;
    if (down > across)
      map->cell_rows *= 2;
    else
      map->cell_columns *= 2;
  }
}

static char letter_of(Cell cell) {
  if (cell.unwritten) return cell.unwritten == cell.elements ? 'U' : 'u';
  if (cell.wrong) return cell.wrong == cell.elements ? 'W' : 'w';
  return '.';
}

static bool has_room_for_map(TileReplay *replay) {
  const Report *report = replay->trace.report;
  int64_t own = 0;
  for (size_t i = 0; i < report->map_count; ++i)
    own += strcmp(report->maps[i].case_name, case_now(replay)->name) == 0;
  return own < MAX_MAPS / replay->problem.case_count;
}

void maps_add(TileReplay *replay, const Buffer *output, const float *got, const float *expected) {
  if (!replay->trace.show_values || !has_room_for_map(replay)) return;
  Report *report = replay->trace.report;
  OutputMap *map = &report->maps[report->map_count++];
  *map = (OutputMap){.rows = output->shape.rows, .columns = output->shape.columns};
  FORMAT(map->case_name, "%s", case_now(replay)->name);
  FORMAT(map->output, "%s", buffer_name(replay, output).text);
  choose_cells(map);
  const Tolerance tolerance = rules_tolerance(&replay->trace.rules);
  const int64_t across = divide_up(map->columns, map->cell_columns);
  Cell cells[MAP_CELLS] = {{0}};
  for (int64_t i = 0; i < map->rows * map->columns; ++i) {
    Cell *cell =
        &cells[i / map->columns / map->cell_rows * across + i % map->columns / map->cell_columns];
    cell->elements++;
    if (!is_stored(replay, output->start + (size_t)i))
      cell->unwritten++;
    else if (compare_answer(got + i, expected + i, 1, tolerance).wrong)
      cell->wrong++;
  }
  for (size_t i = 0; i < MAP_CELLS && cells[i].elements; ++i) {
    map->cells[i] = letter_of(cells[i]);
    map->wrong += cells[i].wrong;
    map->unwritten += cells[i].unwritten;
  }
}
