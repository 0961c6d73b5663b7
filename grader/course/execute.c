/* Adds values and memory counters to the scheduler, by watching its instructions finish. */
#include "grader/course/execute.h"

#include <string.h>

#include "base/array.h"
#include "grader/course/dataflow.h"
#include "grader/course/explain/faults.h"
#include "grader/course/explain/print.h"
#include "grader/course/explain/warnings.h"
#include "grader/course/profiling.h"
#include "sim/course/dispatch.h"

#define INPUT_SERIAL 0x80000000U

void matrix_empty(Replay *replay, MatrixId id, Shape shape, Site site) {
  replay->machine.cells[id] = (Cell){shape, IN_NOWHERE, PLAIN_FLOAT};
  replay->facts[id] = (Facts){.made_site = site, .fate = FATE_EMPTY};
}

bool matrix_make(Replay *replay, MatrixId id, Shape shape, Site site) {
  Facts *facts = array_make_room(replay->facts, id, &replay->facts_capacity, sizeof *facts);
  if (!facts) return trace_lacks_memory(&replay->trace, site);
  replay->facts = facts;
  if (!machine_put(&replay->machine, id, shape, IN_NOWHERE))
    return trace_lacks_memory(&replay->trace, site);
  matrix_empty(replay, id, shape, site);
  return true;
}

bool matrix_load(Replay *replay, MatrixId id, Shape shape, const float *values, Site site) {
  if (!matrix_make(replay, id, shape, site)) return false;
  const size_t size = (size_t)shape_size(shape);
  Block *block = storage_take(&replay->storage, size);
  if (!block) return trace_lacks_memory(&replay->trace, site);
  memcpy(block->values, values, size * sizeof *values);
  replay->facts[id].block = block;
  replay->facts[id].fate = FATE_LIVE;
  replay->facts[id].is_input = true;
  block->serial = (uint32_t)(values - replay->data) | INPUT_SERIAL;
  block->origin = origin_of_input((size_t)(values - replay->data));
  block->stay = (Stay){0};
  replay->machine.cells[id].place = IN_HBM;
  const Record arrival = {OP_QUERY, .site = site, .b = (uint32_t)(values - replay->data),
                          .result = id};
  history_keep(&replay->history, (Event){arrival, shape, PLAIN_FLOAT, IN_HBM, 0});
  return true;
}

void matrix_discard(Replay *replay, MatrixId id, Fate fate, Site site) {
  Facts *facts = &replay->facts[id];
  if (facts->fate == FATE_LIVE) {
    storage_return(&replay->storage, facts->block);
    replay->floats -= shape_size(shape_of(replay, id));
  }
  facts->fate = fate;
  facts->gone_site = site;
}

bool spend_work(Replay *replay, int64_t work, Site site) {
  if (work > replay->trace.rules.limits.work - replay->trace.work)
    return fault_limit(replay, LIMIT_WORK, site);
  replay->trace.work += work;
  return true;
}

/* For a call that is not inlined. Given the step itself, gcc would keep that in memory always. */
static inline Step copy_of(const Step *step) {
  return (Step){step->call,    step->op,     step->queue,
                step->core,    step->cycles, step->waited,
                step->elapsed, step->target, {step->shape.rows, step->shape.columns},
                step->format,  step->from,   step->to};
}

static inline int64_t *counter(Replay *replay, Memory place) {
  return place == IN_SRAM ? &replay->used.sram : &replay->used.hbm;
}

static inline Operand operand(const Replay *replay, MatrixId id) {
  const Shape shape = shape_of(replay, id);
  return (Operand){replay->facts[id].block->values, shape.rows, shape.columns};
}

static inline int64_t work_of(const Step *step, Shape a) {
  const int64_t written = shape_size(step->shape);
  switch (step->op) {
  case OP_MATMUL: return written * a.columns;
  case OP_SUM:
  case OP_MAX: return shape_size(a);
  case OP_EXP: return written * WORK_PER_EXP;
  default: return written;
  }
}

static inline int64_t bytes_after(const Step *step) {
  return shape_size(step->shape) * format_bytes(step->format);
}

APART static void run_typed_kernel(Replay *replay, Step step, MatrixId b, Block *out) {
  const Record *call = step.call;
  const Bits mask = takes_mask(step.op) ? machine_mask(&replay->machine) : (Bits){0};
  const Typed result = {out->values, step.shape.rows, step.shape.columns, step.format};
  const size_t saturated =
      typed_kernel(call, typed_at(replay, call->a), typed_at(replay, b), mask, result);
  if (saturated) warn_saturated(replay, &step, saturated);
  edges_check_result(replay, call, result, saturated > 0);
}

static inline void run_kernel(Replay *replay, const Step *step, Block *out) {
  const MatrixId a = step->call->a, b = INSTRUCTIONS[step->op].operands == 2 ? step->call->b : a;
  if (step->op == OP_EXP) edges_check_exp(replay, step->call);
  if (step->op == OP_DIV) edges_check_divisor(replay, step->call);
  if (KERNELS[step->op] && LIKELY(step->format == PLAIN_FLOAT)) {
    const Operand left = operand(replay, a), right = operand(replay, b);
    KERNELS[step->op](&left, &right, step->call, out->values);
  } else {
    run_typed_kernel(replay, copy_of(step), b, out);
  }
}

static inline Stay stay_from_now(const Replay *replay, Site made_site, Site site) {
  return (Stay){replay->profiler.step, replay->profiler.step, made_site, site, NO_CORE};
}

static inline void note_use(Replay *replay, MatrixId id, const Step *step) {
  Stay *stay = &replay->facts[id].block->stay;
  if (!LIKELY(!replay->profiler.cores)) profile_note_core(replay, stay, copy_of(step));
  stay->used = replay->profiler.step;
  stay->used_site = step->call->site;
}

static inline bool compute(Replay *replay, const Step *step) {
  const Record *call = step->call;
  const Instruction *instruction = &INSTRUCTIONS[step->op];
  if (step->op == OP_DIV && typed_value(typed_at(replay, call->b), 0) == 0 &&
      replay->trace.purpose != FOR_RECORDING)
    return fault_division(replay, call);

  Facts *target = &replay->facts[step->target];
  const int64_t size = shape_size(step->shape);
  const int64_t replaced =
      target->fate == FATE_LIVE ? shape_size(shape_of(replay, step->target)) : 0;
  if (replay->floats + size - replaced > replay->trace.rules.limits.floats)
    return fault_limit(replay, LIMIT_FLOATS, call->site);
  if (!spend_work(replay, work_of(step, shape_of(replay, call->a)), call->site)) return false;
  Block *block = storage_take(&replay->storage, (size_t)size * held_floats(step->format));
  if (!block) return trace_lacks_memory(&replay->trace, call->site);
  block->origin = origin_after(replay, step);
  run_kernel(replay, step, block);

  if (instruction->has_result) {
    if (replaced) warn_overwrite(replay, copy_of(step));
    if (step->from == IN_SRAM) profile_leave_sram(replay, step->target);

    *counter(replay, step->to) += bytes_after(step);
    replay->serials[instruction->queue] += 2;
    block->serial = replay->serials[instruction->queue];
    block->stay = stay_from_now(replay, call->site, call->site);
    if (instruction->queue == COMPUTE) block->stay.user = step->core;
  } else {
    block->serial = target->block->serial;
    block->stay = target->block->stay;
  }
  if (replaced) storage_return(&replay->storage, target->block);
  replay->floats += size - replaced;
  if (instruction->has_result) {
    *target =
        (Facts){.block = block, .name = target->name, .made_site = call->site, .fate = FATE_LIVE};
  } else {
    target->block = block;
  }
  return true;
}

/* A needless move to SRAM takes from HBM as any other does. A needless move to HBM takes nothing
 * from SRAM, or it would hide what is there. */
static inline void move(Replay *replay, const Step *step) {
  const int64_t size = bytes_after(step);
  if (step->from == step->to) warn_redundant_move(replay, copy_of(step));
  *counter(replay, step->to) += size;
  if (step->to == IN_SRAM) replay->used.hbm -= size;
  if (step->from == step->to) return;
  const Facts *facts = &replay->facts[step->target];
  const Site site = step->call->site;
  if (step->to == IN_SRAM) {
    facts->block->stay = stay_from_now(replay, facts->is_input ? site : facts->made_site, site);
  } else {
    replay->used.sram -= size;
    profile_leave_sram(replay, step->target);
  }
}

/* A matrix stands for the instruction that made it, or for its place in the data. So lines, names,
 * releases, runs and the language make no difference. Fingerprints are stored, so this is a format.
 */
static inline void add_to_fingerprint(Replay *replay, const Step *step) {
  const Instruction *instruction = &INSTRUCTIONS[step->op];
  const Record *call = step->call;
  const uint64_t a = instruction->operands > 0 ? replay->facts[call->a].block->serial : 0;
  const uint64_t b = instruction->operands > 1 ? replay->facts[call->b].block->serial : call->b;
  const uint64_t how =
      1 + step->op + (instruction->needs == NEEDS_PLACE ? 64 * (call->place + 8 * call->axis) : 0);
  uint64_t *hash = &replay->fingerprints[instruction->queue];
  for (size_t i = 0; takes_mask(step->op) && i < words_for(machine_mask(&replay->machine).length);
       ++i)
    *hash = split_mix(*hash ^ machine_mask(&replay->machine).words[i]);
  *hash = ((*hash << 23 | *hash >> 41) + how + (a << 32 | b) * 0xBF58476D1CE4E5B9U) *
          0x9E3779B97F4A7C15U;
}

static inline bool execute(Replay *replay, const Step *step) {
  const Record *call = step->call;
  if (INSTRUCTIONS[step->op].operands > 0 && step->op != OP_RELEASE)
    note_use(replay, call->a, step);
  if (INSTRUCTIONS[step->op].operands > 1) note_use(replay, call->b, step);
  switch (step->op) {
  case OP_TO_SRAM:
  case OP_TO_HBM: move(replay, step); return true;
  case OP_BARRIER: return true;
  case OP_RELEASE:
    *counter(replay, step->from) -= bytes_after(step);
    if (!LIKELY(!replay->profiler.cores)) profile_note_release(replay, copy_of(step));
    if (step->from == IN_SRAM) profile_leave_sram(replay, call->a);
    matrix_discard(replay, call->a, FATE_RELEASED, call->site);
    return true;
  case OP_RESHAPE:
    if (step->shape.rows != call->b) warn_bad_reshape(replay, call);
    replay->facts[call->a].block->origin = origin_after(replay, step);
    return true;
  default: return compute(replay, step);
  }
}

static inline void raise_hbm_peak(Replay *replay) {
  if (replay->used.hbm > replay->peak.hbm) replay->peak.hbm = replay->used.hbm;
}

static inline void raise_sram_peak(Replay *replay, Site site) {
  replay->peak.sram = replay->used.sram;
  Profiler *profiler = &replay->profiler;
  profiler->peak_step = profiler->step;
  if (profiler->cores) profiler->cores->barrier_before_peak = profiler->cores->barrier;
  profiler->peak_site = site;
  profiler->peak_round = replay->round;
  profiler->peak_cycle = replay->machine.clock;
  profiler->tallied_matrices = profiler->tallied_bytes = profiler->idle_bytes = 0;
}

/* `was_computing` is whether any core ran while the clock advanced. */
static inline void profile_step(Replay *replay, const Step *step, bool was_computing) {
  Profiler *profiler = &replay->profiler;
  const QueueKind kind = INSTRUCTIONS[step->op].queue;
  const int64_t now = replay->machine.clock, sram = replay->used.sram;
  const Stretch stretch = {now - step->cycles, now,     step->cycles, step->cycles, sram, sram, 1,
                           step->call->site,   step->op};
  const int64_t queues = step->op == OP_BARRIER ? (int64_t)replay->machine.core_count : 1;
  costs_add(&profiler->costs, step->op, step->call->site, step->cycles * queues,
            step->op == OP_BARRIER ? 0 : step->waited);
  if (!was_computing) profiler->transfer_only += step->elapsed;
  const bool has_cores = profiler->cores != NULL;
  if (kind == TRANSFER || LIKELY(!has_cores)) track_add(&profiler->tracks[kind], stretch);
  if (has_cores && was_computing) profile_cores(replay, copy_of(step), stretch);
}

static inline void remember(Replay *replay, const Step *step) {
  if (step->op == OP_RELEASE || step->op == OP_BARRIER ||
      LIKELY(!history_is_whole(&replay->history)))
    return;
  const Event event = {*step->call, step->shape, step->format, (uint16_t)step->to, 0};
  if (takes_mask(step->op)) {
    history_keep_masked(&replay->history, event, machine_mask(&replay->machine));
  } else {
    history_keep(&replay->history, event);
  }
}

static inline bool take_turn(Op op, Replay *replay, Turn turn, Record run) {
  Step step;
  if (!machine_step(&replay->machine, op, turn, &step)) return true;
  const bool was_computing =
      INSTRUCTIONS[op].queue == COMPUTE || machine_is_computing(&replay->machine);
  replay->profiler.step++;
  if (op != OP_RELEASE) add_to_fingerprint(replay, &step);
  if (!execute(replay, &step)) return false;
  remember(replay, &step);
  machine_apply(&replay->machine, &step);
  raise_hbm_peak(replay);
  if (op != OP_RELEASE && replay->used.sram > replay->peak.sram) {
    if (replay->used.sram > replay->sram_room) return fault_sram_full(replay, copy_of(&step));
    raise_sram_peak(replay, step.call->site);
  }
  profile_step(replay, &step, was_computing);
  if (LIKELY(!run.b)) return true;
  print_step(replay, copy_of(&step));
  return spend_work(replay, WORK_PER_PRINTED_LINE, run.site);
}

HOT bool execute_run(Replay *replay, Record run) {
  Turn turn;
  while (machine_next(&replay->machine, &turn))
    if (!DISPATCH(take_turn, turn.call->op, replay, turn, run)) return false;
  if (replay->machine.halt != HALT_DONE) return fault_halt(replay, run.site);
  raise_hbm_peak(replay);
  return true;
}
