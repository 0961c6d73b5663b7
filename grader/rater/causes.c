/* Guesses why an answer's values are wrong. A guess rests on the calls, or on one comparison with
 * the answer to a slightly different problem, so it gives away no hidden value. */
#include <math.h>

#include "grader/rater/dataset.h"
#include "grader/rater/state.h"

/* Whether the row would be right under these rules. */
static bool is_right_under(const Replay *replay, const Rules *rules, const float *row_values,
                           size_t row) {
  float *expected = calloc((size_t)rules->dimension, sizeof *expected);
  const bool right =
      expected && dataset_solve_row(rules, replay->data, (size_t)replay->round, row, expected) &&
      compare_answer(row_values, expected, (size_t)rules->dimension, rules_tolerance(rules))
              .wrong == 0;
  free(expected);
  return right;
}

static bool explain_other_problem(const Replay *replay, const float *row_values, size_t row,
                                  Diagnostic *out) {
  Rules unmasked = replay->rules, unscaled = replay->rules;
  unmasked.mask = MASK_NONE;
  unscaled.scaled = false;
  if (replay->rules.mask != MASK_NONE && is_right_under(replay, &unmasked, row_values, row)) {
    FORMAT(out->help,
           "That row is what you get without the mask. The keys that a row does not attend to must "
           "get weight 0%s.",
           replay->extensions & EXTENSION_MASKS
               ? ": get them from rater_mask, and use gpu_gather, or gpu_select before the exp"
               : "");
  } else if (replay->rules.scaled && is_right_under(replay, &unscaled, row_values, row)) {
    FORMAT(out->help,
           "That row is what you get without scaling. Divide the scores by the square root of the "
           "dimension before the exp.");
  }
  return *out->help;
}

static void explain_overflow(const Replay *replay, Diagnostic *out) {
  if (replay->exp_line) diagnostic_relate(out, replay->exp_line, "this is the exp that ran last");
  FORMAT(out->help,
         "An exp of more than 88 overflows to infinity, and infinity divided by infinity gives "
         "NaN. %s",
         replay->extensions & EXTENSION_SCALARS ? "Subtract each row's maximum (gpu_max) before "
                                                  "the exp; that leaves the softmax as it is."
                                                : "Check what goes into each exp.");
}

static void explain_rounding(const Replay *replay, Diagnostic *out) {
  const int scale = conversion_scale(replay->coarsest_convert.b);
  diagnostic_relate(out, replay->coarsest_convert.line,
                    "this is the coarsest scale: it rounds to steps of 2^%d = %g", scale,
                    ldexp(1, scale));
  FORMAT(out->help,
         "The scale may be too coarse for the tolerance of %g. Use a lower one, in a wider type if "
         "the values then saturate.",
         replay->rules.absolute_tolerance);
}

void explain_wrong_values(const Replay *replay, const Record *commit, Comparison found,
                          Diagnostic *out) {
  const Shape shape = shape_of(replay, commit->a);
  const size_t row = found.first_wrong / shape.columns;
  if (found.infinite + found.nan > 0) {
    explain_overflow(replay, out);
  } else if (explain_other_problem(
                 replay, replay->facts[commit->a].block->values + row * shape.columns, row, out)) {
    return;
  } else if (replay->has_saturated && replay->show_values) { /* a ranked run must not say when */
    FORMAT(out->help, "Some numbers did not fit their type. Mend the warning `saturated` first.");
  } else if (replay->coarsest_convert.op == OP_CONVERT &&
             ldexp(16, conversion_scale(replay->coarsest_convert.b)) >
                 replay->rules.absolute_tolerance) {
    explain_rounding(replay, out);
  } else if ((int64_t)found.wrong < shape_size(shape) / 2) {
    FORMAT(out->help,
           "Most of the answer is right. Look at how that row or column is handled, and at steps "
           "that lose precision.");
  } else {
    FORMAT(out->help,
           "Round i uses keys and values 0 to i, in order, and softmax divides each row by the sum "
           "of that row alone. "
           "In a practice run you can print a matrix to see its values.");
  }
}
