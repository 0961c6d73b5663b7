/* Slips of typing and endless loops, from real solutions; and the loops that a text shows. */
#include "grader/run/source_hints.h"

#include "base/syntax.h"
#include "sim/course/instructions.h"
#include "tests/support/service.h"

/* In each, the body starts on line 3. */
#define IN_C(body) "a.c", C_HEAD C_CALCULATE " {\n" body "\n}\n"
#define IN_CXX(body) "a.hpp", "#include \"simulator.hpp\"\n" CXX_CALCULATE " {\n" body "\n}\n"
#define ON_TILES(body) "tiles.c", "#include \"tiles.h\"\nvoid Calculate(void) {\n" body "\n}\n"

static const struct {
  const char *name, *source, *code, *line;
} CASES[] = {
    {IN_C("  int a = 1\n\n  gpu_run(gpu);"), "missing_semicolon", "3"},
    {IN_C("  gpu_run(gpu);\n  gpu_run(gpu)\n  gpu_run(gpu);"), "missing_semicolon", "4"},
    {IN_CXX("  int a = 1\n  // b\n  gpu.Run();"), "missing_semicolon", "3"},
    {ON_TILES("  Tile a = tile_full(1, 1, 0)\n  tile_exp(a);"), "missing_semicolon", "3"},
    {IN_C("  rounds = 1\n      rounds;"), "compiler", "3"}, /* an operator is missing */
    {IN_C("  rounds = (1 + 2;\n  rounds++;"), "compiler", "3"},
    {IN_C("  if (rounds) {\n    rounds++; // }\n  rounds--;"), "missing_brace", "4"},
    {IN_CXX("  for (;;) {\n    if (1) {\n      gpu.Run();\n  }"), "missing_brace", "5"},
    {IN_C("  rounds++;\n  if (rounds)\n    rounds++;\n  }\n  rounds--;"), "missing_brace", "4"},
    {IN_C("  rounds++;\n  }\n  return;"), "extra_brace", "4"},
    {IN_C("  unknown++;\n  if (rounds) {\n    rounds++;"), "compiler", "3"},
    {IN_C("  /* not closed"), "compiler", "3"},
    {IN_C("  matrix_name(keys[0], “it's”);"), "pasted_character", "3"},
    {IN_C("  matrix_name(keys[0], \"a”);"), "pasted_character", "3"},
    {IN_C("  rounds = rounds – 1;"), "pasted_character", "3"},
    {IN_C("  \u200brounds++;"), "pasted_character", "3"},
    {IN_C("  gpu_run（gpu）；"), "pasted_character", "3"},
    {IN_C("  gpu_run(gpu）;"), "pasted_character", "3"},
    {IN_CXX("  int a = 1；\n  gpu.Run();"), "pasted_character", "3"},
    {IN_C("  π = *\"“\"; // –"), "compiler", "3"},
    {IN_C("  size_t i = 0;\n  while (i < rounds)\n    gpu_run(gpu);"), "endless_loop", "4"},
    {IN_C("  for (size_t i = 1; i >= 0; --i)\n    for (int j = 0; j < 2; ++j)\n"
          "      gpu_copy(gpu, keys[0], HBM);"),
     "endless_loop", "3"},
    {"a.hpp",
     "void Step(sjtu::GpuSimulator &gpu) { gpu.Run(); }\n" CXX_CALCULATE
     " {\n  for (size_t i = 0, j = 0; j < keys.size(); ++i)\n    Step(gpu);\n}\n",
     "endless_loop", "3"},
    {ON_TILES("  do {\n    tile_full(1, 1, 0);\n  } while (1);"), "endless_loop", "3"},
    {IN_C("  for (int i = 0; i < 9999; ++i)\n    gpu_run(gpu);"), "time_limit", "4"},
};

START_TEST(the_first_diagnostic_is_on_the_line_to_change) {
  const char *problem = str("[problem]\nreference = %s\n[cases]\nsmall = rows 3, columns 5\n",
                            write_temp("reference.c", read_file("examples/new/reference.c")));
  const char *rules = write_temp(
      "few.ini", str("[assignment]\nname = few\n[limits]\ncalls = 2000\nqueued = 1000\n%s",
                     *CASES[_i].name == 't' ? problem : ""));
  const Ran ran = sh("%s grade --json --assignment %s %s", program(false), rules,
                     write_temp(CASES[_i].name, CASES[_i].source));
  ck_assert_msg(*ran.out, "%s", ran.err);
  const cJSON *report = parse_json(ran.out);
  assert_at(report, "diagnostics.0.code", CASES[_i].code);
  assert_at(report, "diagnostics.0.line", CASES[_i].line);
  assert_has(text_at(report, "message"), text_at(report, "diagnostics.0.message"));
  if (strcmp(CASES[_i].code, "time_limit") == 0)
    assert_at(report, "diagnostics.0.related.0.line", "3");
}
END_TEST

/* The lines of the loops around line 2, with a ! for one that looks endless. */
static const char *const LOOPS[][2] = {
    {"for (;;) if (a) b(); else\nc();", "1!"},
    {"for (;;) a();\nb(); // while (1)", ""},
    {"while (i < n) {\nfor (j = 0; j < n; ++j) f(\"}\"); i += 2; }", "2 1"},
    {"do\nf(); while (0);", "1"},
    {"while (1) {\nif (f()) break; }", "1"},
    {"while (i < n)\nf(&i);", "1"},
    {"while (!queue.empty())\nqueue.pop();", "1"},
    {"for (auto key : keys)\nf(key);", "1"},
    {"for (int i = n; i >= 0; --i)\nf();", "1"},
    {"#define LOOP for (;;)\nf();", ""},
    {"do for while ( } ) do '\n\" ; /*", ""},
};

START_TEST(a_loop_looks_endless_only_if_its_text_says_so) {
  AUTO_TOKENS Tokens tokens = tokens_of(string_bytes(LOOPS[_i][0]), WITHOUT_DIRECTIVES);
  Loops loops = {.count = 0};
  loops_add_around(&tokens, 2, &loops);
  const char *found = "";
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; ++loop)
    found = str("%s%s%d%s", found, *found ? " " : "", (int)loop->first->line,
                loop_why_endless(loop) ? "!" : "");
  ck_assert_str_eq(found, LOOPS[_i][1]);
}
END_TEST

START_TEST(missed_turns_get_the_loops_of_the_line_and_its_callers) {
  const Job job = {.rules = rules_default()};
  AUTO_FREE Report *report = report_new();
  Attempt attempt = {&job, string_bytes("for (;;)\na();\nfor (;;)\nfor (;;)\nb();"), report};
  Diagnostic *first = report_add(report, "warning", _i ? "dependence" : "wrong_values", 2, 1);
  callers_add(&first->callers, (Caller){5});
  hint_deciding_loops(&attempt);
  ck_assert_uint_eq(first->related_count, _i ? 2 : 0);
  ck_assert(!_i || (first->related[0].line == 1 && first->related[1].line == 4));
}
END_TEST

SUITE("grader/source_hints") {
  tcase_add_loop_test(tests, the_first_diagnostic_is_on_the_line_to_change, 0, COUNT_OF(CASES));
  tcase_add_loop_test(tests, a_loop_looks_endless_only_if_its_text_says_so, 0, COUNT_OF(LOOPS));
  tcase_add_loop_test(tests, missed_turns_get_the_loops_of_the_line_and_its_callers, 0, 2);
}
