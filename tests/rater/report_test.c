/* The text report, and what the rater prints to its log. */
#include "tests/rater/script.h"

static const char SOURCE[] = "first();\r\nsecond(\x1b);\nthird();";

static Text text_of(const Report *report) {
  Text text = {0};
  report_write_text(report, (Listing){"a.c", SOURCE, sizeof SOURCE - 1}, &text);
  return text;
}

START_TEST(a_graded_report_has_the_four_lines_of_the_course) {
  static const Report REPORT = {
      .status = STATUS_GRADED,
      .figures = {.error_rate = 0.125, .max_hbm = 572928, .max_sram = 97, .cycles = 15881075944}};
  AUTO_TEXT Text text = text_of(&REPORT);
  assert_has(text_string(&text),
             "\nError Rate: 0.125000\nMax GPU HBM used: 572928\n"
             "Max Shared Memory used: 97\nTotal GPU cycles: 15881075944\n");
}

START_TEST(a_fault_quotes_both_lines_and_has_no_figures) {
  SCRIPT(s);
  script_in_hbm(s, 1, OP_COPY, KEY_0, 0);
  script_op(s, 3, OP_TO_SRAM, KEY_0, 0);
  script_run(s);
  AUTO_TEXT Text text = text_of(script_finish(s));
  assert_has(text_string(&text), "\na.c:3: error: gpu_to_sram");
  assert_has(text_string(&text), "[move_during_use]\n    3 | third();\na.c:1: note: ");
  assert_has(text_string(&text), "\n    1 | first();\n  help: ");
  assert_lacks(text_string(&text), "Error Rate");
}

START_TEST(quotes_are_clean_and_a_line_past_the_end_has_none) {
  SCRIPT(s);
  for (int i = 0; i < 2; ++i) script_op(s, 2, OP_TO_HBM, KEY_0, 0);
  script_op(s, 4, OP_TO_HBM, KEY_0, 0);
  script_run(s);
  AUTO_TEXT Text text = text_of(script_finish(s));
  assert_has(text_string(&text), "[redundant_move, 2 times]\n    2 | second(\\x1b);\n");
  assert_has(text_string(&text), "[redundant_move]\n  help: ");
}

START_TEST(help_keeps_a_long_word_whole) {
  SCRIPT(s);
  FORMAT(report_fail(s->report, STATUS_FAULT, "code", 0, "message")->help, "see %0120d now", 0);
  AUTO_TEXT Text text = text_of(s->report);
  const Phrase wrapped = phrase("  help: see\n        %0120d\n        now\n", 0);
  assert_has(text_string(&text), wrapped.text);
}

START_TEST(the_log_cannot_pass_for_figures) {
  static const Report REPORT = {.status = STATUS_CRASHED, .log = "x\nError Rate: 0.000000\n"};
  AUTO_TEXT Text text = text_of(&REPORT);
  assert_has(text_string(&text), "\n  | Error Rate: 0.000000\n");
}

START_TEST(values_are_printed_in_practice_only) {
  ReplayOptions options = script_options();
  options.show_values = _i;
  SCRIPT_WITH(s, options);
  script_name(s, KEY_1, "k");
  script_op(s, 5, OP_PRINT, KEY_1, 1);
  ck_assert_str_eq(script_finish(s)->log,
                   _i ? "line 5: 'k' (1x3, in HBM)\n  4 5 6\n" : "line 5: 'k' (1x3, in HBM)\n");
}

START_TEST(a_debug_run_logs_each_instruction) {
  SCRIPT(s);
  script_in_hbm(s, 5, OP_COPY, KEY_0, 0);
  script_op(s, 6, OP_RUN, 0, 1);
  ck_assert_str_eq(script_finish(s)->log,
                   "cycle 75: line 5: gpu_copy took 75: the matrix from line 5 (1x3, in HBM)\n");
}

SUITE("rater/report") {
  tcase_add_test(tests, a_graded_report_has_the_four_lines_of_the_course);
  tcase_add_test(tests, a_fault_quotes_both_lines_and_has_no_figures);
  tcase_add_test(tests, quotes_are_clean_and_a_line_past_the_end_has_none);
  tcase_add_test(tests, help_keeps_a_long_word_whole);
  tcase_add_test(tests, the_log_cannot_pass_for_figures);
  tcase_add_loop_test(tests, values_are_printed_in_practice_only, 0, 2);
  tcase_add_test(tests, a_debug_run_logs_each_instruction);
}
