/* Gathers the profile, in constant time for each instruction.
 *
 * What was in SRAM at the peak is not copied whenever the peak rises. Instead a matrix knows when
 * it came, and is tallied as it leaves if it came before the latest peak. A new peak voids the
 * tallies. By then its last use is known too, which tells whether it was idle at the peak. */
#ifndef GRADER_COURSE_STATE_PROFILER_H
#define GRADER_COURSE_STATE_PROFILER_H

#include "grader/trace/costs.h"
#include "grader/trace/timeline.h"
#include "sim/course/instructions.h"

enum { TALLY_SLOTS = 1 << 11 }; /* of a hash table */

typedef struct {
  uint32_t peak_step;         /* the slot is free unless this is the latest peak's */
  Site made_site, idle_after; /* the second is a site plus 1, or 0 if they were still needed */
  uint32_t name;
  int64_t matrices, bytes;
  bool needs_barrier;
} Tally;

typedef struct {
  Site site;
  int64_t count, waited;
  int64_t blame[MOST_CORES]; /* the waits for which each core came last, plus 1 each */
} BarrierSite;

typedef struct {
  Track tracks[MOST_CORES];
  BarrierSite barriers[MAX_BARRIERS]; /* any more are in the profile's lines only */
  size_t barrier_count;
  /* Steps: of the last barrier, the one before it and the last before the peak; and of each core's
   * last instruction that was neither a barrier nor a release. */
  uint32_t barrier, earlier_barrier, barrier_before_peak, worked[MOST_CORES];
} CoreProfiler;

typedef struct {
  uint32_t step;             /* instructions finished or finishing */
  int64_t transfer_only;     /* cycles in which no core ran */
  Track tracks[QUEUE_KINDS]; /* the compute one has the time in which any core ran */
  CoreProfiler *cores;       /* NULL if there is only one */
  uint32_t peak_step, peak_site;
  int64_t peak_round, peak_cycle;
  int64_t tallied_matrices, tallied_bytes, idle_bytes;
  Costs costs;
  Tally tallies[TALLY_SLOTS];
} Profiler;

_Static_assert(INSTRUCTION_COUNT <= 1 << OP_BITS, "an op must fit a site's key");

/* False if out of memory; free it even then. */
bool profiler_init(Profiler *profiler, size_t cores, bool detailed);
void profiler_free(Profiler *profiler);

#endif
