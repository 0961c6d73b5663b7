/* The explanations of the faults that only extensions and other machines have. */
#include "grader/rater/state.h"

bool fault_extension(Replay *replay, const Record *call, unsigned extension) {
  Diagnostic *fault = FAULT(
      "forbidden_call", call, "%s belongs to the extension '%s', which %s",
      call_name(replay, call->op).text, extension_name(extension),
      replay->language == LANGUAGE_C ? "this assignment has not switched on" : "is for C only");
  FORMAT(fault->help, "Use only what the assignment's own header declares.");
  return false;
}

bool fault_sram_full(Replay *replay, Step step) {
  Diagnostic *fault =
      FAULT("sram_full", step.call, "%s of %s takes SRAM to %s floats, past its capacity of %s",
            call_name(replay, step.op).text, matrix_described(replay, step.target).text,
            phrase_number(floats_in(replay->used.sram)).text,
            phrase_number(replay->rules.sram_capacity).text);
  FORMAT(fault->help,
         "Work on smaller pieces, and release each after its last use. Moves do not wait for "
         "releases: call %s "
         "between pieces, or the next ones arrive while the last are still there.",
         call_name(replay, OP_RUN).text);
  return false;
}

void explain_mask_shape(Replay *replay, const Record *call) {
  const Bits mask = machine_mask(&replay->machine);
  const Phrase name = call_name(replay, call->op), a = matrix_described(replay, call->a);
  const bool by_rows = call->op == OP_GATHER && call->axis == 0;
  const unsigned long wanted =
      by_rows ? shape_of(replay, call->a).rows : shape_of(replay, call->a).columns;
  if (call->op == OP_GATHER && call->axis > 1) {
    FORMAT(
        FAULT("shape_mismatch", call, "the axis of %s of %s is neither 0 nor 1", name.text, a.text)
            ->help,
        "Axis 0 picks rows, and axis 1 picks columns.");
  } else if (mask.length != wanted) {
    FORMAT(FAULT("shape_mismatch", call,
                 "%s needs one bit for each of the %lu %s of %s, but its mask has %lu", name.text,
                 wanted, by_rows ? "rows" : "columns", a.text, (unsigned long)mask.length)
               ->help,
           "The mask from rater_mask has one bit for each key of this round. Check the axis, and "
           "whether the matrix is transposed.");
  } else if (call->op == OP_GATHER) {
    FORMAT(FAULT("shape_mismatch", call, "%s of %s has a mask with no bit set", name.text, a.text)
               ->help,
           "A matrix cannot be empty. Skip this piece if mask_is_zero says so.");
  } else {
    FORMAT(FAULT("shape_mismatch", call, "%s needs one element to fill in with, but got %s",
                 name.text, matrix_described(replay, call->b).text)
               ->help,
           "Make it with gpu_constant.");
  }
}

void explain_types(Replay *replay, const Record *call) {
  static const char *const WORDS[][2] = {
      [TYPES_FIT] = {"", ""},
      [TYPES_DIFFER] =
          {"needs operands of one type",
           "Bring one to the other's type with gpu_convert. Inputs and constants are FLOAT."},
      [TYPES_SCALES_DIFFER] = {"needs operands of one scale",
                               "Bring one to the other's scale with gpu_convert."},
      [TYPES_SCALE_OUT_OF_RANGE] = {"would give a scale outside -126 to 127",
                                    "A product's scale is the sum of its operands' scales."},
      [TYPES_NOT_FLOATING] = {"takes only FLOAT and DOUBLE",
                              "Convert to FLOAT first, with gpu_convert."},
      [TYPES_NO_ARITHMETIC] = {"is arithmetic, which BOOL and INT64 do not have",
                               "Convert to INT32 or FLOAT first, with gpu_convert."},
      [TYPES_UNKNOWN] =
          {"was given something that is no type",
           "Its arguments are the matrix, the type, the scale and the place, in that order."},
  };
  const bool binary = INSTRUCTIONS[call->op].operands == 2;
  Format ignored;
  const TypeVerdict verdict = format_after(call, format_at(replay, call->a),
                                           format_at(replay, binary ? call->b : call->a), &ignored);
  Diagnostic *fault =
      FAULT("type_mismatch", call, "%s %s: it got %s%s%s", call_name(replay, call->op).text,
            WORDS[verdict][0], matrix_described(replay, call->a).text, binary ? " and " : "",
            binary ? matrix_described(replay, call->b).text : "");
  FORMAT(fault->help, "%s", WORDS[verdict][1]);
}

bool fault_answer_type(Replay *replay, const Record *commit) {
  FORMAT(FAULT("type_mismatch", commit, "an answer must be FLOAT, but this is %s",
               matrix_described(replay, commit->a).text)
             ->help,
         "Convert it first: gpu_convert(gpu, answer, FLOAT, 0, HBM).");
  return false;
}

bool fault_mask_misuse(Replay *replay, const Record *call) {
  static const char *const WORDS[][3] = {
      [MISUSE_NULL_MASK] = {"bad_matrix", "the mask of this call is a null pointer",
                            "Make one with mask_new, or get one from rater_mask."},
      [MISUSE_MASK_INDEX] = {"index_out_of_range", "this index is past the end of the mask",
                             "Its bits are numbered from 0 to mask_length(mask) - 1."},
      [MISUSE_MASK_LENGTHS] = {"shape_mismatch", "these two masks differ in length",
                               "Make both with the same number of bits."},
      [MISUSE_MASK_ROW] = {"index_out_of_range",
                           "rater_mask asks for a row that the query does not have",
                           "Round i has rows 0 to i."},
      [MISUSE_MASK_ROUND] = {"query_order",
                             "rater_mask was called with no query waiting for an answer",
                             "Call it between rater_next_query and rater_commit."},
  };
  if (call->b == MISUSE_NO_MASKS) return fault_extension(replay, call, EXTENSION_MASKS);
  FORMAT(FAULT(WORDS[call->b][0], call, "%s", WORDS[call->b][1])->help, "%s", WORDS[call->b][2]);
  return false;
}
