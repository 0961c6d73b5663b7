/* Tallies what was in SRAM at the peak, and turns the Profiler into the report's profile. */
#ifndef GRADER_COURSE_PROFILING_H
#define GRADER_COURSE_PROFILING_H

#include "grader/course/state/state.h"

APART void profile_tally(Replay *replay, MatrixId id);
void profile_end_round(Replay *replay, int64_t round, int64_t right_elements);
void profile_finish(Replay *replay);

/* core_profiling.c is told of each step in which a core ran, once the machine has applied it. */
APART void profile_cores(Replay *replay, Step step, Stretch stretch);
/* These two come before the step: one that uses a matrix, and one that releases it. */
APART void profile_note_core(const Replay *replay, Stay *stay, Step step);
APART void profile_note_release(Replay *replay, Step step);
void profile_write_cores(const Replay *replay, Profile *profile);

/* least_cycles.c gives 0 where the tolerance is too loose for its argument to hold. */
int64_t least_cycles(const Rules *rules);

/* Call it while the matrix still has its values and its shape. */
static inline void profile_leave_sram(Replay *replay, MatrixId id) {
  if (replay->facts[id].block->stay.came <= replay->profiler.peak_step) profile_tally(replay, id);
}

#endif
