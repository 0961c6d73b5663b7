/* The counters, the peaks and the error rate. */
#include "tests/rater/script.h"

static void assert_used(const Script *s, int64_t hbm, int64_t sram) {
  ck_assert_int_eq(s->replay->used.hbm, 4 * hbm);
  ck_assert_int_eq(s->replay->used.sram, 4 * sram);
}

static void assert_peaks(Script *s, int64_t hbm, int64_t sram) {
  ck_assert_int_eq(script_finish(s)->status, STATUS_GRADED);
  ck_assert_int_eq(s->report->figures.max_hbm, hbm);
  ck_assert_int_eq(s->report->figures.max_sram, sram);
}

START_TEST(peaks_are_zero_without_a_run) {
  SCRIPT(s);
  assert_peaks(s, 0, 0);
  ck_assert_double_eq(s->report->figures.error_rate, 1);
  ck_assert_double_eq(s->report->figures.score, 0);
}

START_TEST(an_empty_run_samples_the_peaks) {
  SCRIPT(s);
  script_run(s);
  assert_peaks(s, SCRIPT_HBM, 0);
}

START_TEST(peaks_are_sampled_after_each_instruction) {
  SCRIPT(s);
  script_fetch(s, KEY_0);
  script_op(s, 2, OP_RELEASE, script_op(s, 1, OP_CONCAT, KEY_0, KEY_0), 0);
  script_op(s, 3, OP_RELEASE, KEY_1, 0);
  script_run(s);
  assert_used(s, SCRIPT_HBM - 6, 3);
  assert_peaks(s, SCRIPT_HBM - 3, 9);
}

START_TEST(a_move_there_and_back_restores_the_counters) {
  SCRIPT(s);
  script_op(s, 1, OP_TO_HBM, script_fetch(s, KEY_0), 0);
  script_run(s);
  assert_used(s, SCRIPT_HBM, 0);
}

START_TEST(needless_moves_to_sram_take_hbm_below_zero) {
  SCRIPT(s);
  for (int i = 0; i < 11; ++i) script_fetch(s, KEY_0);
  assert_used(s, -3, 33);
}

START_TEST(a_needless_move_to_hbm_takes_nothing_from_sram) {
  SCRIPT(s);
  script_fetch(s, KEY_0);
  script_op(s, 1, OP_TO_HBM, KEY_1, 0);
  script_run(s);
  assert_used(s, SCRIPT_HBM, 3);
}

START_TEST(an_overwritten_matrix_stays_counted) {
  SCRIPT(s);
  script_fetch(s, KEY_0);
  script_call(s, (Record){.op = OP_SUM, .a = KEY_0, .result = KEY_0});
  script_op(s, 2, OP_RELEASE, KEY_0, 0);
  script_run(s);
  assert_used(s, SCRIPT_HBM - 3, 3);
}

START_TEST(a_commit_changes_no_counter_and_missing_rounds_are_wrong) {
  SCRIPT(s);
  script_op(s, 1, OP_QUERY, 0, 0);
  script_op(s, 2, OP_COMMIT, VALUE_0, 0);
  assert_used(s, SCRIPT_HBM, 0);
  ck_assert_int_eq(place_of(s->replay, VALUE_0), IN_NOWHERE);
  ck_assert_double_eq(script_finish(s)->figures.error_rate, 6.F / 9.F);
}

START_TEST(right_answers_have_no_errors_and_no_warnings) {
  SCRIPT(s);
  script_op(s, 1, OP_QUERY, 0, 0);
  const MatrixId first = script_in_hbm(s, 2, OP_COPY, VALUE_0, 0);
  const MatrixId two = script_fetch(s, script_in_hbm(s, 3, OP_COLUMN, KEY_0, 1));
  script_op(s, 4, OP_COMMIT, first, 0);
  script_op(s, 5, OP_QUERY, 0, 0);
  const MatrixId both = script_op(s, 6, OP_ADD, script_fetch(s, VALUE_0), script_fetch(s, VALUE_1));
  const MatrixId mean = script_op(s, 7, OP_DIV, both, two);
  const MatrixId second = script_op(s, 8, OP_CONCAT, mean, mean);
  script_op(s, 9, OP_TO_HBM, second, 0);
  script_run(s);
  script_op(s, 10, OP_COMMIT, second, 0);
  assert_peaks(s, SCRIPT_HBM + 4, 19);
  ck_assert_int_eq(s->report->figures.cycles, 75 + 25 + 300 + 900 + 900 + 3 + 48 + 6 + 1800);
  ck_assert_double_eq(s->report->figures.error_rate, 0);
  ck_assert_double_eq_tol(s->report->figures.score, 1249984.17, 0.01);
  ck_assert_uint_eq(s->report->diagnostic_count, 0);
}

SUITE("rater/figures") {
  tcase_add_test(tests, peaks_are_zero_without_a_run);
  tcase_add_test(tests, an_empty_run_samples_the_peaks);
  tcase_add_test(tests, peaks_are_sampled_after_each_instruction);
  tcase_add_test(tests, a_move_there_and_back_restores_the_counters);
  tcase_add_test(tests, needless_moves_to_sram_take_hbm_below_zero);
  tcase_add_test(tests, a_needless_move_to_hbm_takes_nothing_from_sram);
  tcase_add_test(tests, an_overwritten_matrix_stays_counted);
  tcase_add_test(tests, a_commit_changes_no_counter_and_missing_rounds_are_wrong);
  tcase_add_test(tests, right_answers_have_no_errors_and_no_warnings);
}
