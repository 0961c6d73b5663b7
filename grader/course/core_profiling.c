/* The part of the profile that only a machine with several cores has. */
#include "grader/course/profiling.h"

static void count_barrier(CoreProfiler *cores, const Step *step, uint32_t last) {
  BarrierSite *found = cores->barriers, *end = found + cores->barrier_count;
  while (found < end && found->site != step->call->site) ++found;
  if (found == cores->barriers + MAX_BARRIERS) return;
  if (found == end) cores->barrier_count++;
  found->site = step->call->site;
  found->count++;
  found->waited += step->waited;
  found->blame[last] += step->waited + 1;
}

/* A move's share of the time goes to the instruction that will finish next. */
static Stretch since_last_step(const Replay *replay, const Step *step, Stretch stretch) {
  stretch.start = stretch.end - step->elapsed;
  stretch.busy = stretch.longest = step->elapsed;
  if (INSTRUCTIONS[step->op].queue == COMPUTE) return stretch;
  const Record *running = queue_head(replay->machine.leader);
  stretch.count = 0;
  stretch.site = running->site;
  stretch.op = running->op;
  return stretch;
}

void profile_cores(Replay *replay, Step step, Stretch stretch) {
  Profiler *profiler = &replay->profiler;
  track_add(&profiler->tracks[COMPUTE], since_last_step(replay, &step, stretch));
  if (step.op == OP_BARRIER) {
    profiler->cores->earlier_barrier = profiler->cores->barrier;
    profiler->cores->barrier = profiler->step;
    count_barrier(profiler->cores, &step, replay->machine.last_arrived);
    for (size_t core = 0; core < replay->machine.core_count; ++core)
      track_add(&profiler->cores->tracks[core], stretch);
  } else if (INSTRUCTIONS[step.op].queue == COMPUTE) {
    if (step.op != OP_RELEASE) profiler->cores->worked[step.core] = profiler->step;
    track_add(&profiler->cores->tracks[step.core], stretch);
  }
}

void profile_note_core(const Replay *replay, Stay *stay, Step step) {
  if (stay->used < replay->profiler.cores->barrier) stay->user = NO_CORE;
  if (INSTRUCTIONS[step.op].queue != COMPUTE) return;
  stay->user = stay->user == NO_CORE || stay->user == step.core ? step.core : SEVERAL_CORES;
}

/* Another core may raise the peak just before a release that could not have come sooner. */
void profile_note_release(Replay *replay, Step step) {
  const CoreProfiler *cores = replay->profiler.cores;
  Stay *stay = &replay->facts[step.call->a].block->stay;
  const uint32_t worked = cores->worked[step.core];
  const bool is_prompt =
      stay->user == SEVERAL_CORES
          ? stay->used > cores->earlier_barrier && worked < cores->barrier
          : stay->user == step.core && stay->used > cores->barrier && worked <= stay->used;
  if (is_prompt) stay->used = replay->profiler.step;
}

static BarrierCost cost_of(const Replay *replay, const BarrierSite *barrier) {
  BarrierCost cost = {line_of(replay, barrier->site), barrier->count, barrier->waited, 0,
                      callers_of(replay, barrier->site)};
  for (size_t core = 1; core < replay->machine.core_count; ++core)
    if (barrier->blame[core] > barrier->blame[cost.last_core]) cost.last_core = (int64_t)core;
  return cost;
}

static int by_wait(const void *first, const void *second) {
  const BarrierCost *a = first, *b = second;
  if (a->waited != b->waited) return a->waited > b->waited ? -1 : 1;
  return (a->line > b->line) - (a->line < b->line);
}

void profile_write_cores(const Replay *replay, Profile *profile) {
  const CoreProfiler *cores = replay->profiler.cores;
  if (!cores) return;
  for (size_t core = 0; core < replay->machine.core_count; ++core) {
    const Track *track = &cores->tracks[core];
    profile->cores[profile->core_count++] = (CoreCost){(int64_t)core, track_busy(track)};
    Span *spans = profile->core_spans + profile->core_span_count;
    const size_t count = track_write(track, &replay->trace.sites, instruction_name, spans);
    for (size_t i = 0; i < count; ++i) spans[i].core = (int64_t)core;
    profile->core_span_count += count;
  }
  for (size_t i = 0; i < cores->barrier_count; ++i)
    profile->barriers[profile->barrier_count++] = cost_of(replay, &cores->barriers[i]);
  qsort(profile->barriers, profile->barrier_count, sizeof *profile->barriers, by_wait);
}
