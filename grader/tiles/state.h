/* All that a replay on the tile machine knows. The reader adds each case's calls to a graph. Each
 * block is then checked and timed as a whole, and the case's values are worked out at its end.
 *
 * A function that returns bool returns false once the report has its verdict. */
#ifndef GRADER_TILES_STATE_H
#define GRADER_TILES_STATE_H

#include "grader/explain/explain.h"
#include "grader/trace/costs.h"
#include "grader/trace/timeline.h"
#include "sim/tiles/problem.h"

typedef struct {
  Graph graph;
  uint32_t earlier_tiles, earlier_matrices; /* of the cases before */
  NodeId declared;                          /* of a reference: the first node after its Declare */
  int64_t least_traffic; /* of a reference: its outputs, and the inputs that it loads */
  double *values;        /* of a reference, all its buffers at the end */
} CaseRun;

/* For each element of the case, the last store, and the first load of the latest kernel with one.
 */
typedef struct {
  NodeId *stored, *loaded;
  size_t count;
} Accesses;

/* What the kernel under way has done so far. */
typedef struct {
  NodeId first;
  int64_t blocks, sram, flops;
  int64_t traffic, scratch_traffic, input_traffic, loaded; /* the last counts every load */
  int64_t busy[UNIT_COUNT], core_time[MOST_CORES];
  int64_t padding;                /* cycles of the matmul units that went on rounding up */
  int64_t waits;                  /* in which a core computed nothing, for want of a load */
  int64_t hideable_waits;         /* the part of that which earlier arithmetic could have hidden */
  int64_t products, masked_tiles; /* the second are those that a triangle fills wholly */
  NodeId most_padded, longest_wait, largest_load, first_masked;
  int64_t most_padding, longest_wait_cycles;
} KernelRun;

typedef enum {
  ADVICE_FUSE,
  ADVICE_LAUNCHES,
  ADVICE_READ_ONCE,
  ADVICE_IDLE_CORES,
  ADVICE_BALANCE,
  ADVICE_LARGER_TILES,
  ADVICE_PADDING,
  ADVICE_PREFETCH,
  ADVICE_OVERLAP,
  ADVICE_SKIP_MASKED,
  ADVICE_KINDS
} AdviceKind;

/* What one piece of advice could save in all kernels, and its words for the one where that is most.
 */
typedef struct {
  int64_t cycles, most_cycles;
  Advice words;
} Saving;

typedef struct TileReplay {
  Trace trace;
  Problem problem;
  uint64_t seed;
  struct TileReplay *reference; /* NULL if this is the reference */
  bool is_declaring;

  CaseRun runs[MOST_CASES];
  int64_t case_index;
  bool is_case_open;
  NodeId block_first;
  Accesses accesses;
  KernelRun kernel;

  int64_t clock, case_start;
  int64_t case_kernels, case_input_traffic, case_traffic, case_scratch_traffic;
  int64_t *ready; /* for each node of the block, when its result is */
  size_t ready_capacity;
  Costs costs;
  Track tracks[MOST_CORES][UNIT_COUNT];
  Saving savings[ADVICE_KINDS];
} TileReplay;

static inline bool is_reference(const TileReplay *replay) { return !replay->reference; }

static inline CaseRun *run_now(TileReplay *replay) { return &replay->runs[replay->case_index]; }
static inline Graph *graph_now(TileReplay *replay) { return &run_now(replay)->graph; }
static inline Case *case_now(TileReplay *replay) {
  return &replay->problem.cases[replay->case_index];
}

static inline CaseResult *result_now(TileReplay *replay) {
  return &replay->trace.report->cases[replay->case_index];
}

static inline int64_t divide_up(int64_t size, int64_t rate) { return (size + rate - 1) / rate; }

/* A kernel is known by the line of Calculate's that leads to its first instruction. */
static inline int64_t outermost_line(TileReplay *replay, NodeId id) {
  const Site site = graph_now(replay)->nodes[id].site;
  const Callers callers = trace_callers(&replay->trace, site);
  return callers.count ? callers.items[callers.count - 1].line : trace_line(&replay->trace, site);
}

/* memory.c checks the open block's SRAM, its work and its use of HBM. The node `faulty`, if there
 * is one, is checked only for the SRAM. */
bool memory_check_block(TileReplay *replay, NodeId faulty);
int64_t memory_room(const TileReplay *replay);

static inline bool is_stored(const TileReplay *replay, size_t element) {
  return element < replay->accesses.count && replay->accesses.stored[element];
}

/* maps.c adds the map of an output that has wrong elements, if the data is for practice. */
void maps_add(TileReplay *replay, const Buffer *output, const float *got, const float *expected);

/* timing.c */
bool timing_start(TileReplay *replay, bool is_detailed);
bool timing_add_block(TileReplay *replay);
bool timing_end_kernel(TileReplay *replay);
void timing_write_profile(TileReplay *replay);
int64_t timing_least_cycles(const TileReplay *reference);

/* advice.c is told of each kernel's cycles after its launch, and of each case's end. */
void advice_weigh_kernel(TileReplay *replay, int64_t cycles);
void advice_weigh_case(TileReplay *replay);
void advice_write(TileReplay *replay);

/* values.c works out the case that has just ended. */
bool values_solve(TileReplay *replay);
bool values_judge(TileReplay *replay);
void values_write_fingerprints(TileReplay *replay);
void values_explain(TileReplay *replay);

/* faults.c */
Phrase buffer_name(TileReplay *replay, const Buffer *buffer);
bool fault_shape(TileReplay *replay, const Node *node, const Node *a, const Node *b,
                 const TileDetails *details, TileFit fit);
bool fault_foreign_tile(TileReplay *replay, Site site, const char *call, const Node *tile);
bool fault_unknown_size(TileReplay *replay, const Record *call);
bool fault_unknown_matrix(TileReplay *replay, const Record *call);
bool fault_bad_handle(TileReplay *replay, const Record *call);
bool fault_block_too_large(TileReplay *replay, NodeId id, int64_t held);
bool fault_shared_element(TileReplay *replay, const Node *node, NodeId other, size_t element);
bool fault_unwritten_load(TileReplay *replay, const Node *node, size_t element);
bool fault_store_to_input(TileReplay *replay, const Node *node);
bool fault_tile_limit(TileReplay *replay, Status status, int64_t most, const char *unit, Site site,
                      const char *help);

#endif
