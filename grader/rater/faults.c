/* The explanations of faults and passed limits. Each says what happened at which line, to which
 * matrices, and what to change. Each function returns false, to end the replay. */
#include "grader/rater/state.h"

static Diagnostic *counted_limit(Replay *replay, Status status, uint32_t line, int64_t limit,
                                 const char *what) {
  return report_fail(replay->report, status, STATUS_NAMES[status], line,
                     "the solution passed the limit of %s %s", phrase_number(limit).text, what);
}

bool fault_limit(Replay *replay, Limit limit, uint32_t line) {
  const Limits *limits = &replay->rules.limits;
  const Phrase run = call_name(replay, OP_RUN), release = call_name(replay, OP_RELEASE);
  switch (limit) {
  case LIMIT_CALLS:
    FORMAT(counted_limit(replay, STATUS_TIME_LIMIT, line, limits->calls, "simulator calls")->help,
           "Look for a loop that never ends, or work on larger pieces at a time.");
    break;
  case LIMIT_BOOKKEEPING:
    FORMAT(counted_limit(replay, STATUS_TIME_LIMIT, line, limits->calls,
                         "calls, by making, naming or measuring matrices")
               ->help,
           "Look for a loop that never ends.");
    break;
  case LIMIT_WORK:
    FORMAT(counted_limit(replay, STATUS_TIME_LIMIT, line, limits->work, "units of work")->help,
           "Work is each multiply-add, each element written, summed or printed, and 10 for each "
           "exp. Look for a product or a copy that is repeated in a loop.");
    break;
  case LIMIT_CYCLES:
    FORMAT(counted_limit(replay, STATUS_TIME_LIMIT, line, limits->cycles, "cycles")->help,
           "A product of two large matrices is the usual cause; split it into smaller ones.");
    break;
  case LIMIT_QUEUED:
    FORMAT(counted_limit(replay, STATUS_MEMORY_LIMIT, line, limits->queued,
                         "instructions queued at once")
               ->help,
           "Call %s more often, and look for a loop that never ends.", run.text);
    break;
  case LIMIT_FLOATS:
    FORMAT(
        counted_limit(replay, STATUS_MEMORY_LIMIT, line, limits->floats, "floats in live matrices")
            ->help,
        "Call %s on each matrix after its last use, and look for one that keeps growing.",
        release.text);
    break;
  case LIMIT_MASKS:
    FORMAT(counted_limit(replay, STATUS_MEMORY_LIMIT, line, limits->floats,
                         "64-bit words in the masks of queued instructions")
               ->help,
           "Check the length of this mask, and call %s more often.", run.text);
    break;
  case LIMIT_RATER_MEMORY:
    FORMAT(counted_limit(replay, STATUS_MEMORY_LIMIT, line, limits->rater.memory_mib,
                         "MiB of memory in the rater")
               ->help,
           "Make fewer matrices, and call %s on each after its last use.", release.text);
    break;
  }
  return false;
}

bool fault_garbled(Replay *replay, const char *what) {
  Diagnostic *fault = report_fail(replay->report, STATUS_CRASHED, "garbled_trace", 0,
                                  "the trace of the solution's calls is garbled: it has %s", what);
  if (replay->last_line)
    diagnostic_relate(fault, replay->last_line, "this is the last line that the trace names");
  FORMAT(fault->help,
         "Look for a write through a bad pointer or past the end of an array, or to a "
         "file descriptor other than stdout and stderr.");
  return false;
}

/* Lines only suggest which call came first, since either may be in a function or a loop. So the
 * advice covers both orders. */
static Phrase advice_on_order(const Replay *replay, const Record *user, const Record *move) {
  const Phrase run = call_name(replay, OP_RUN), name = call_name(replay, user->op);
  const Memory destination = move->op == OP_TO_SRAM ? IN_SRAM : IN_HBM;
  if (user->op == OP_RELEASE)
    return phrase(
        "Remove the move if it is not needed: a release works in either memory. Otherwise "
        "move first, call %s, and then release.",
        run.text);
  if (destination == user->place)
    return phrase("The matrix is in %s already, so remove the move.", memory_name(destination));
  const Phrase move_first =
      phrase("If the move is meant to come first, pass the matrix's new place, %s, to %s.",
             place_constant(replay, destination), name.text);
  const Phrase user_first = phrase(
      "If %s is meant to come first, call it, then %s, and then the move.", name.text, run.text);
  return move->line < user->line ? phrase("%s %s", move_first.text, user_first.text)
                                 : phrase("%s %s", user_first.text, move_first.text);
}

static void explain_move_during_use(Replay *replay, const Record *user, const Record *move) {
  const Phrase user_name = call_name(replay, user->op), matrix = matrix_called(replay, move->a);
  Diagnostic *fault =
      FAULT("move_during_use", move, "%s starts to move %s while %s at line %u is still using it",
            call_name(replay, move->op).text, matrix_described(replay, move->a).text,
            user_name.text, (unsigned)user->line);
  diagnostic_relate(fault, user->line, "this %s is running on %s", user_name.text, matrix.text);
  FORMAT(fault->help,
         "Moves have a queue of their own, and do not wait for compute instructions. %s",
         advice_on_order(replay, user, move).text);
}

static void explain_write_during_move(Replay *replay, const Record *writer, const Record *move) {
  Diagnostic *fault = FAULT("write_during_move", writer,
                            "%s writes its result into %s, which the move at line %u is carrying",
                            call_name(replay, writer->op).text,
                            matrix_described(replay, writer->result).text, (unsigned)move->line);
  diagnostic_relate(fault, move->line, "this move began at once, on the old contents of %s",
                    matrix_called(replay, move->a).text);
  FORMAT(fault->help,
         "Give the result a new matrix, and move that: a move does wait for a matrix that has not "
         "been computed yet. Or put a call to %s between the two lines.",
         call_name(replay, OP_RUN).text);
}

static void explain_product(Replay *replay, const Record *call, const char *a, const char *b) {
  const Shape left = shape_of(replay, call->a), right = shape_of(replay, call->b);
  Diagnostic *fault =
      FAULT("shape_mismatch", call,
            "%s cannot multiply %s by %s: the columns of the first (%lu) must equal "
            "the rows of the second (%lu)",
            call_name(replay, call->op).text, a, b, (unsigned long)left.columns,
            (unsigned long)right.rows);
  if (left.columns == right.columns || left.rows == right.rows) {
    const MatrixId turned = left.columns == right.columns ? call->b : call->a;
    FORMAT(fault->help, "They would fit if %s were transposed: call %s on it first.",
           matrix_called(replay, turned).text, call_name(replay, OP_TRANSPOSE).text);
  } else {
    FORMAT(fault->help, "%s",
           right.columns == left.rows
               ? "They would fit in the other order."
               : "Check the lines that made them, and how often each was transposed.");
  }
}

static void explain_join(Replay *replay, const Record *call, const char *a, const char *b) {
  const Phrase name = call_name(replay, call->op);
  Diagnostic *fault =
      call->axis > 1
          ? FAULT("shape_mismatch", call, "%s cannot join %s and %s: its axis is neither 0 nor 1",
                  name.text, a, b)
          : FAULT("shape_mismatch", call, "%s cannot put %s %s %s: they need the same number of %s",
                  name.text, b, call->axis ? "to the right of" : "below", a,
                  call->axis ? "rows" : "columns");
  FORMAT(fault->help,
         "Axis 0 puts the second matrix below the first, and axis 1 to its right. "
         "Check the axis, and whether one of them is transposed.");
}

static void explain_shapes(Replay *replay, const Record *call) {
  const Phrase name = call_name(replay, call->op), a = matrix_described(replay, call->a);
  const ShapeRule rule = INSTRUCTIONS[call->op].shape;
  if (rule == SHAPE_RESHAPED) {
    FORMAT(FAULT("shape_mismatch", call, "%s cannot give %s 0 rows", name.text, a.text)->help,
           "If the number is another matrix's size, note that a result is 0x0 until %s has run.",
           call_name(replay, OP_RUN).text);
    return;
  }
  const Phrase b = matrix_described(replay, call->b);
  if (rule == SHAPE_PRODUCT) {
    explain_product(replay, call, a.text, b.text);
  } else if (rule == SHAPE_JOINED) {
    explain_join(replay, call, a.text, b.text);
  } else if (rule == SHAPE_WITH_SCALAR) {
    FORMAT(
        FAULT("shape_mismatch", call, "%s of %s needs a second operand of one element, but got %s",
              name.text, a.text, b.text)
            ->help,
        "It cannot use a different number for each row. Take one row at a time with %s, and make "
        "the single element with %s.",
        call_name(replay, OP_ROW).text, call_name(replay, OP_SUM).text);
  } else {
    FORMAT(FAULT("shape_mismatch", call, "%s needs equal shapes, but got %s and %s", name.text,
                 a.text, b.text)
               ->help,
           "It works element by element, and never repeats a row to fit. Check the lines that made "
           "them, and whether one is transposed.");
  }
}

static void explain_index(Replay *replay, const Record *call) {
  const Shape shape = shape_of(replay, call->a);
  const char *what = INSTRUCTIONS[call->op].name;
  const Phrase index = call->b == UINT32_MAX ? phrase("a negative or huge %s", what)
                                             : phrase("%s %lu", what, (unsigned long)call->b);
  Diagnostic *fault =
      FAULT("index_out_of_range", call, "%s asks for %s of %s", call_name(replay, call->op).text,
            index.text, matrix_described(replay, call->a).text);
  FORMAT(fault->help,
         "Its %ss are numbered from 0 to %lu. Check the loop's bound, and whether the matrix is "
         "transposed.",
         what, (unsigned long)(call->op == OP_ROW ? shape.rows : shape.columns) - 1);
}

bool fault_halt(Replay *replay, uint32_t run_line) {
  const Queue *queues = replay->machine.queues;
  const Record *compute = queue_head(&queues[COMPUTE]), *move = queue_head(&queues[TRANSFER]);
  if (replay->machine.halt == HALT_DEADLOCK) return fault_deadlock(replay);
  if (replay->machine.halt == HALT_TOO_MANY_CYCLES || !compute)
    return fault_limit(replay, LIMIT_CYCLES,
                       compute && queues[COMPUTE].started ? compute->line : run_line);
  switch (replay->machine.halt) {
  case HALT_MOVE_DURING_USE:
    if (move) explain_move_during_use(replay, compute, move);
    break;
  case HALT_WRITE_DURING_MOVE:
    if (move) explain_write_during_move(replay, compute, move);
    break;
  case HALT_SHAPE_MISMATCH:
    (takes_mask(compute->op) ? explain_mask_shape : explain_shapes)(replay, compute);
    break;
  case HALT_TYPE_MISMATCH: explain_types(replay, compute); break;
  case HALT_INDEX_OUT_OF_RANGE: explain_index(replay, compute); break;
  default: fault_limit(replay, LIMIT_FLOATS, compute->line);
  }
  return false;
}

bool fault_division(Replay *replay, const Record *call) {
  Diagnostic *fault = FAULT(
      "division_by_zero", call, "%s divides %s by %s, which is 0", call_name(replay, call->op).text,
      matrix_described(replay, call->a).text, matrix_described(replay, call->b).text);
  const unsigned made = replay->facts[call->b].made_line;
  if (made) diagnostic_relate(fault, made, "the 0 was computed here");
  FORMAT(fault->help,
         "Check that the divisor is the sum that you meant. A sum of exps is 0 only if every one "
         "of them was too small for a float.%s",
         replay->extensions & EXTENSION_SCALARS
             ? " Subtract each row's maximum (gpu_max) before the exp, and the sum is at least 1."
             : "");
  return false;
}

bool fault_query_order(Replay *replay, const Record *call) {
  const Phrase query = call_name(replay, OP_QUERY), commit = call_name(replay, OP_COMMIT);
  const long long round = replay->round;
  Diagnostic *fault;
  if (call->op == OP_COMMIT) {
    fault = FAULT("query_order", call, "%s was called with no query waiting for an answer",
                  commit.text);
    if (replay->commit_line)
      diagnostic_relate(fault, replay->commit_line, "round %lld ended here", round - 1);
  } else if (replay->has_query) {
    fault = FAULT("query_order", call, "%s was called again before round %lld was committed",
                  query.text, round);
    diagnostic_relate(fault, replay->query_line, "the query of round %lld was taken here", round);
  } else {
    fault = FAULT("query_order", call, "%s was called after the last of the %lld rounds",
                  query.text, round);
  }
  FORMAT(fault->help,
         "Each of the %lld rounds is one %s and then one %s. To use a query again, keep it in a "
         "variable.",
         (long long)replay->rules.rounds, query.text, commit.text);
  return false;
}

bool fault_bad_matrix(Replay *replay, const Record *call, MatrixId id, const char *role) {
  if (id != NULL_MATRIX && id != WILD_MATRIX)
    return fault_garbled(replay, "a matrix that was never made");
  Diagnostic *fault = report_fail(
      replay->report, STATUS_FAULT, "bad_matrix", replay->last_line, "%s was given %s as its %s",
      call->line ? call_name(replay, call->op).text : "a call at or after this line",
      id == NULL_MATRIX ? "a null pointer" : "a pointer that is not a matrix", role);
  FORMAT(fault->help,
         "Look for a variable that is not set yet, as in the first round of a loop, or an index "
         "past the end of an array.%s",
         replay->language == LANGUAGE_C
             ? ""
             : " A result needs a matrix from Allocate, and a deleted matrix cannot be used.");
  return false;
}

bool fault_misuse(Replay *replay, const Record *call) {
  if (call->b == MISUSE_BAD_MATRIX) return fault_bad_matrix(replay, call, call->a, "matrix");
  if (call->b == MISUSE_NO_TYPES) return fault_extension(replay, call, EXTENSION_TYPES);
  if (call->b >= MISUSE_NO_MASKS && call->b < MISUSE_COUNT) return fault_mask_misuse(replay, call);
  if (call->b >= MISUSE_COUNT ||
      (call->b != MISUSE_VALUES && !machine_has(&replay->machine, call->a)))
    return fault_garbled(replay, "an unknown kind of misuse");
  Diagnostic *fault =
      call->b == MISUSE_VALUES
          ? FAULT("forbidden_call", call,
                  "this Matrix constructor writes values from the host, which would cost no cycles")
          : FAULT("forbidden_call", call,
                  "%s writes the values of %s from the host, which would cost no cycles",
                  call->b == MISUSE_ZERO ? "Zero" : "Rand", matrix_described(replay, call->a).text);
  FORMAT(fault->help,
         "Compute every value on the GPU. To start a sum, use its first term instead of a matrix "
         "of zeros.");
  return false;
}
