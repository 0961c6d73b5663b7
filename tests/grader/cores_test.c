/* The extension `cores`, through real solutions and assignments' files. */
#include "tests/support/service.h"

static Ran grade_on(const char *machine, const char *body, const char *options) {
  const char *file = write_temp(
      "cores.ini",
      str("[assignment]\nname = cores\n[limits]\nsolution_cpu_seconds = 1\n[machine]\n%s\n",
          machine));
  const char *source = write_temp(
      "cores.c",
      str(C_HEAD "#include <stdio.h>\n"
                 "Matrix *twin(Gpu *on, Matrix *a) { return gpu_copy(on, a, HBM); }\n" C_CALCULATE
                 " {\n%s\n}\n",
          body));
  return sh("%s grade %s --assignment %s %s", program(false), options, file, source);
}

static const cJSON *graded_on_cores(const char *body) {
  return parse_json(grade_on("extensions = cores", body, "--json").out);
}

START_TEST(a_race_names_both_lines_their_callers_and_cores) {
  const cJSON *report = graded_on_cores(
      "Matrix *a = twin(gpu_core(gpu, 1), keys[0]);\n"
      "twin(gpu_core(gpu, 3), a);");
  assert_at(report, "diagnostics.0.code", "race");
  assert_has(text_at(report, "message"),
             "on core 3 reads the matrix from line 3 via 5, which core 1 makes");
  assert_at(report, "diagnostics.0.callers.0.line", "6");
  assert_at(report, "diagnostics.0.related.0.callers.0.line", "5");
}
END_TEST

/* `a` is in SRAM, and cores read it. Core 3 makes the peak later, with a larger matrix. */
#define READ_BY(core) "on = gpu_core(gpu, " #core "); gpu_release(on, gpu_copy(on, a, SRAM));"
#define PEAK                                  \
  "on = gpu_core(gpu, 3); twin(on, keys[1]);" \
  "gpu_release(on, gpu_concat(on, wide, wide, 0, SRAM)); gpu_barrier(gpu);"

static const char *const IDLE_ADVICE[][2] = {
    {READ_BY(1) PEAK, "512 (missing)"},
    {READ_BY(1) READ_BY(2) PEAK, "0 (missing)"},
    {READ_BY(1) READ_BY(2) "gpu_barrier(gpu);" PEAK, "512 barrier"},
};

START_TEST(a_matrix_is_idle_only_if_its_release_would_be_no_race) {
  const cJSON *report = graded_on_cores(
      str("Matrix *a = keys[0], *wide = gpu_concat(gpu, keys[1], keys[1], 0, HBM); Gpu *on;"
          "gpu_to_sram(gpu, a); gpu_to_sram(gpu, wide); gpu_run(gpu);\n"
          "%s gpu_release(gpu, a); gpu_run(gpu);",
          IDLE_ADVICE[_i][0]));
  assert_at(report, "status", "graded");
  ck_assert_str_eq(str("%s %s", text_at(report, "profile.peak.idle_floats"),
                       text_at(report, "profile.peak.idle.0.release_at")),
                   IDLE_ADVICE[_i][1]);
}
END_TEST

START_TEST(the_number_of_cores_follows_the_file) {
  const char *body = "printf(\"%zu\", gpu_cores(gpu));\n(void)!gpu_core(gpu, 4);";
  const cJSON *report = graded_on_cores(body);
  assert_at(report, "log", "4");
  assert_at(report, "diagnostics.0.code", "index_out_of_range");
  assert_at(report, "diagnostics.0.line", "6");
  assert_at(parse_json(grade_on("", body, "--json").out), "diagnostics.0.code", "forbidden_call");
  assert_has(grade_on("cores = 2", body, "").err, "6: more than one core needs");
  assert_has(grade_on("extensions = cores\ncores = 65", body, "").err, "from 1 to 64");
}
END_TEST

/* A copy in HBM takes 12,800 cycles. Core 2 makes two, core 0 one, and the others none. */
START_TEST(the_profile_has_each_core_and_barrier) {
  const char *body =
      "twin(gpu, keys[0]); twin(gpu_core(gpu, 2), twin(gpu_core(gpu, 2), keys[0]));\n"
      "gpu_barrier(gpu_core(gpu, 1)); gpu_run(gpu);";
  const Ran ran = grade_on("extensions = cores", body, str("--json --timeline %s", temp("t.json")));
  const cJSON *profile = at(parse_json(ran.out), "profile");
  assert_at(profile, "compute_only", "26600");
  assert_at(profile, "cores.0.busy", "13800");
  assert_at(profile, "cores.2.busy", "26600");
  assert_at(profile, "barriers.0.line", "6");
  assert_at(profile, "barriers.0.waited", "64000");
  assert_at(profile, "barriers.0.last_core", "2");
  assert_at(profile, "core_spans.3.core", "2");
  assert_has(read_file(temp("t.json")), "\"core 3\"");
}
END_TEST

START_TEST(a_run_costs_a_barrier_if_several_cores_have_computed) {
  static const struct {
    const char *cores, *body, *cycles;
  } CASES[] = {{"4", "twin(gpu, keys[0]); gpu_run(gpu); gpu_run(gpu);", "13800"},
               {"4", "twin(gpu, keys[0]); gpu_barrier(gpu); gpu_run(gpu);", "13800"},
               {"4", "gpu_to_sram(gpu, keys[0]); gpu_run(gpu);", "153600"},
               {"1", "twin(gpu, keys[0]); gpu_run(gpu);", "12800"}};
  const char *machine = str("extensions = cores\ncores = %s", CASES[_i].cores);
  assert_at(parse_json(grade_on(machine, CASES[_i].body, "--json").out), "cycles",
            CASES[_i].cycles);
}
END_TEST

/* By its end, many matrices' numbers have been used again. */
#define LONG_START \
  "for (int i = 0; i < 40000; ++i) gpu_release(gpu, twin(gpu, values[0]));\ngpu_run(gpu);\n"

START_TEST(a_long_solution_still_knows_shapes_and_places) {
  const cJSON *report = parse_json(
      grade_on(
          "extensions = cores, masks, types",
          LONG_START
          "Gpu *other = gpu_core(gpu, 1); Mask *some = mask_new(512, 0); mask_set(some, 7, 1); "
          "mask_set(some, 9, 1);\n"
          "Matrix *gone = twin(gpu, keys[1]), *a = gpu_gather(other, keys[0], some, 1, HBM);\n"
          "gpu_to_sram(gpu, a); gpu_transpose(other, a, SRAM);\n"
          "Matrix *b = gpu_convert(other, a, INT8, -2, SRAM); gpu_to_hbm(gpu, b); gpu_release(gpu, "
          "gone);\n"
          "printf(\"%d \", matrix_place(a) == NOWHERE); gpu_run(gpu);\n"
          "printf(\"%zux%zu %d %d %d %d\", matrix_rows(b), matrix_columns(b), matrix_scale(b),\n"
          "matrix_place(a) == SRAM, matrix_place(b) == HBM, matrix_place(gone) == NOWHERE);",
          "--json")
          .out);
  assert_at(report, "status", "graded");
  assert_at(report, "log", "1 2x1 -2 1 1 1");
}
END_TEST

START_TEST(a_call_shows_only_after_its_run_however_long_the_solution) {
  const cJSON *report = graded_on_cores(
      "#define SHOW(m) printf(\"%zu%c \", matrix_rows(m), \"hs-\"[matrix_place(m) - HBM])\n"
      "for (int time = 0; time < 2; ++time) {\n"
      "Matrix *a = keys[time], *b = twin(gpu, values[1]), *gone = twin(gpu, b); gpu_run(gpu);\n"
      "gpu_to_sram(gpu, a); gpu_transpose(gpu, a, SRAM); gpu_release(gpu, gone);\n"
      "Matrix *late = twin(gpu, b); (void)!rater_next_query(rater); rater_commit(rater, late);\n"
      "SHOW(a); SHOW(gone); SHOW(late); gpu_run(gpu); SHOW(a); SHOW(gone); SHOW(late);\n"
      "(void)!rater_next_query(rater); rater_commit(rater, b); SHOW(b); gpu_run(gpu); "
      "SHOW(b);\n" LONG_START "}");
  assert_at(report, "status", "graded");
  assert_at(report, "log", "1h 1h 0- 512s 1- 1h 1- 1- 1h 1h 0- 512s 1- 1h 1- 1- ");
}
END_TEST

START_TEST(a_solution_with_a_million_matrices_stops_at_its_deadlock) {
  const cJSON *report = graded_on_cores(
      LONG_START
      "Gpu *on = gpu_core(gpu, 2); Matrix *a = gpu_column(on, keys[0], 0, HBM);\n"
      "for (int i = 0; i < 1 << 20; ++i) (void)!gpu_copy(on, a, HBM);\n"
      "gpu_run(gpu); a = twin(on, twin(on, a)); gpu_to_sram(gpu, a); gpu_run(gpu);\n"
      "printf(\"%zu %d\", matrix_columns(a), matrix_place(a) == SRAM); fflush(stdout);\n"
      "(void)!gpu_exp(on, keys[0]); gpu_run(gpu); printf(\" and on\");");
  assert_has(text_at(report, "message"), "gpu_exp on core 2 waits forever");
  assert_at(report, "log", "1 1");
}
END_TEST

START_TEST(a_long_solution_is_told_of_a_second_release) {
  const cJSON *report = graded_on_cores(LONG_START
                                        "Matrix *a = twin(gpu, keys[0]); gpu_release(gpu, a);\n"
                                        "gpu_release(gpu, a); gpu_run(gpu);");
  assert_at(report, "status", "fault");
  assert_has(text_at(report, "message"), "line 8: gpu_release on core 0 waits forever");
}
END_TEST

START_TEST(a_long_solution_prints_nothing_after_its_deadlock) {
  const cJSON *report = graded_on_cores(
      LONG_START
      "(void)!gpu_exp(gpu_core(gpu, 2), keys[0]); printf(\"before\"); gpu_run(gpu);\n"
      "printf(\" and after\"); fflush(stdout); *(volatile int *)0 = 1;");
  assert_at(report, "status", "fault");
  assert_has(text_at(report, "message"), "line 7: gpu_exp on core 2 waits forever");
  assert_at(report, "log", "before");
}
END_TEST

SUITE("grader/cores") {
  tcase_add_test(tests, a_race_names_both_lines_their_callers_and_cores);
  tcase_add_loop_test(tests, a_matrix_is_idle_only_if_its_release_would_be_no_race, 0,
                      COUNT_OF(IDLE_ADVICE));
  tcase_add_test(tests, the_number_of_cores_follows_the_file);
  tcase_add_test(tests, the_profile_has_each_core_and_barrier);
  tcase_add_loop_test(tests, a_run_costs_a_barrier_if_several_cores_have_computed, 0, 4);
  tcase_add_test(tests, a_long_solution_still_knows_shapes_and_places);
  tcase_add_test(tests, a_call_shows_only_after_its_run_however_long_the_solution);
  tcase_add_test(tests, a_solution_with_a_million_matrices_stops_at_its_deadlock);
  tcase_add_test(tests, a_long_solution_is_told_of_a_second_release);
  tcase_add_test(tests, a_long_solution_prints_nothing_after_its_deadlock);
}
