#include "grader/course/profiling.h"

#include <string.h>

/* A release by one of several cores that read a matrix would race with the others. */
static bool could_be_gone(const Profiler *profiler, const Stay *stay) {
  return stay->used <
         (stay->user == SEVERAL_CORES ? profiler->cores->barrier_before_peak : profiler->peak_step);
}

void profile_tally(Replay *replay, MatrixId id) {
  Profiler *profiler = &replay->profiler;
  const Stay *stay = &replay->facts[id].block->stay;
  const int64_t bytes = bytes_of(replay, id);
  const uint32_t idle_after = could_be_gone(profiler, stay) ? stay->used_site + 1 : 0;
  profiler->tallied_matrices++;
  profiler->tallied_bytes += bytes;
  if (idle_after) profiler->idle_bytes += bytes;
  for (size_t probe = 0; probe < MOST_PROBES; ++probe) {
    Tally *tally = &profiler->tallies[(stay->made_site * 31 + idle_after + probe) % TALLY_SLOTS];
    if (tally->peak_step != profiler->peak_step)
      *tally = (Tally){profiler->peak_step, stay->made_site, idle_after, 0, 0, 0, false};
    if (tally->made_site != stay->made_site || tally->idle_after != idle_after) continue;
    if (!tally->name) tally->name = replay->facts[id].name;
    tally->needs_barrier |= stay->user == SEVERAL_CORES;
    tally->matrices++;
    tally->bytes += bytes;
    return;
  }
}

static int descending(int64_t a, int64_t b) { return (a < b) - (a > b); }

static int by_bytes(const void *first, const void *second) {
  const Tally *a = first, *b = second;
  if (a->bytes != b->bytes) return descending(a->bytes, b->bytes);
  return a->made_site != b->made_site ? -descending(a->made_site, b->made_site)
                                      : -descending(a->idle_after, b->idle_after);
}

/* Of all queues. */
static int64_t busy_cycles(const Profile *profile) {
  int64_t busy = profile->transfer_only + profile->both;
  if (profile->core_count == 0) busy += profile->compute_only + profile->both;
  for (size_t i = 0; i < profile->core_count; ++i) busy += profile->cores[i].busy;
  return busy;
}

static void write_waits(const Costs *costs, Profile *profile) {
  for (size_t i = 0; i < costs->count && i < MAX_WAITS && costs->slots[i].waited > 0; ++i) {
    const SiteSlot *slot = &costs->slots[i];
    const Instruction *instruction = &INSTRUCTIONS[key_op(slot->key)];
    Wait *wait = &profile->waits[profile->wait_count++];
    *wait = (Wait){.line = key_site(slot->key), .cycles = slot->waited};
    FORMAT(wait->op, "%s", instruction->name);
    FORMAT(wait->queue, "%s", instruction->queue == COMPUTE ? "compute" : "transfer");
  }
}

static Holding holding_of(const Replay *replay, const Tally *tally, bool idle) {
  const Site last_use = idle ? tally->idle_after - 1 : 0;
  Holding holding = {.line = line_of(replay, tally->made_site),
                     .matrices = tally->matrices,
                     .floats = floats_in(tally->bytes),
                     .release_after = line_of(replay, last_use),
                     .callers = callers_of(replay, tally->made_site),
                     .release_after_callers = callers_of(replay, last_use)};
  if (idle && tally->needs_barrier) FORMAT(holding.release_at, "barrier");
  const char *name = names_get(&replay->trace.names, tally->name);
  if (name) FORMAT(holding.name, "%s", phrase_clean_string(name).text);
  return holding;
}

/* Adds each tally to the first of its site, and leaves it empty. */
static void merge_by_site(Tally *tallies, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    Tally *first = tallies;
    while (first->made_site != tallies[i].made_site) ++first;
    if (first == &tallies[i]) continue;
    first->matrices += tallies[i].matrices;
    first->bytes += tallies[i].bytes;
    tallies[i].bytes = 0;
  }
}

/* What finds no room, here or in the tallies, shares a last group, so that the groups add up. */
static void write_live(const Replay *replay, Tally *tallies, size_t count, Peak *peak) {
  Holding rest = {.matrices = replay->profiler.tallied_matrices,
                  .floats = replay->profiler.tallied_bytes}; /* in bytes until it is added */
  merge_by_site(tallies, count);
  qsort(tallies, count, sizeof *tallies, by_bytes);
  for (size_t i = 0; i < count && i < MAX_HOLDINGS - 1 && tallies[i].bytes > 0; ++i) {
    peak->live[peak->live_count++] = holding_of(replay, &tallies[i], false);
    rest.matrices -= tallies[i].matrices;
    rest.floats -= tallies[i].bytes;
  }
  rest.floats = floats_in(rest.floats);
  if (rest.matrices) peak->live[peak->live_count++] = rest;
}

static void write_holdings(Replay *replay, Peak *peak) {
  Profiler *profiler = &replay->profiler;
  Tally *tallies = profiler->tallies;
  size_t count = 0;
  for (size_t i = 0; profiler->peak_step && i < TALLY_SLOTS; ++i)
    if (tallies[i].peak_step == profiler->peak_step) tallies[count++] = tallies[i];
  qsort(tallies, count, sizeof *tallies, by_bytes);
  for (size_t i = 0; i < count && peak->idle_count < MAX_HOLDINGS; ++i)
    if (tallies[i].idle_after)
      peak->idle[peak->idle_count++] = holding_of(replay, &tallies[i], true);
  write_live(replay, tallies, count, peak);
}

static void write_peak(Replay *replay, Peak *peak) {
  const Profiler *profiler = &replay->profiler;
  for (MatrixId id = 0; replay->used.sram > 0 && id < replay->machine.cell_count; ++id)
    if (place_of(replay, id) == IN_SRAM) profile_leave_sram(replay, id);
  const int64_t last_round =
      replay->trace.rules.rounds - 1; /* which has all that follows its commit */
  *peak = (Peak){.floats = floats_in(replay->peak.sram),
                 .round = profiler->peak_round < last_round ? profiler->peak_round : last_round,
                 .line = line_of(replay, profiler->peak_site),
                 .cycle = profiler->peak_cycle,
                 .idle_floats = floats_in(profiler->idle_bytes),
                 .lost_floats = floats_in(replay->peak.sram - profiler->tallied_bytes)};
  write_holdings(replay, peak);
}

/* The clock advances only while something runs. */
static void write_queues(const Replay *replay, Profile *profile) {
  const Profiler *profiler = &replay->profiler;
  const Track *compute = &profiler->tracks[COMPUTE], *transfer = &profiler->tracks[TRANSFER];
  profile->transfer_only = profiler->transfer_only;
  profile->both = track_busy(transfer) - profile->transfer_only;
  profile->compute_only = replay->machine.clock - track_busy(transfer);
  profile->compute_span_count =
      track_write(compute, &replay->trace.sites, instruction_name, profile->compute_spans);
  profile->transfer_span_count =
      track_write(transfer, &replay->trace.sites, instruction_name, profile->transfer_spans);
  profile->grain = compute->grain > transfer->grain ? compute->grain : transfer->grain;
  if (profile->grain < 0) profile->grain = 0;
}

void profile_end_round(Replay *replay, int64_t round, int64_t right_elements) {
  Profile *profile = &replay->trace.report->profile;
  profile->rounds[round] =
      (RoundCost){round, replay->machine.clock - replay->round_start,
                  shape_size(query_shape(&replay->trace.rules, round)) - right_elements};
  replay->round_start = replay->machine.clock;
}

void profile_finish(Replay *replay) {
  Profile *profile = &replay->trace.report->profile;
  const Rules *rules = &replay->trace.rules;
  for (int64_t round = replay->round; round < rules->rounds; ++round)
    profile_end_round(replay, round, 0);
  profile->round_count = (size_t)rules->rounds;
  profile->rounds[rules->rounds - 1].cycles +=
      replay->machine.clock - replay->round_start; /* after the last commit */
  write_queues(replay, profile);
  profile_write_cores(replay, profile);
  costs_write(&replay->profiler.costs, &replay->trace, instruction_name, busy_cycles(profile));
  write_waits(&replay->profiler.costs, profile);
  write_peak(replay, &profile->peak);
  profile_write_aims(&replay->trace, least_cycles(rules));
}
