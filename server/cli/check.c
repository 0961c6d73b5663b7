/* Tells a teacher which problems there are, whether one can be solved, and whether it is worth it.
 */
#include <glib.h>
#include <glob.h>
#include <math.h>

#include "grader/report/report_json.h"
#include "server/cli/input_files.h"
#include "server/course/assignments/assignments.h"
#include "server/course/grades/grade.h"
#include "server/course/layout.h"
#include "server/course/submissions/submissions.h"
#include "sim/course/kernels.h"

typedef struct {
  Invocation *invocation;
  AssignmentFile file;
  LocalGrader local;
  int datasets;
  cJSON *rows;
  double lazy_share;  /* of the elements that the mean of the values gets right, at most */
  double worst_error; /* of a solution that solves it, as a share of the tolerance */
  bool is_solved, at_cycle_cap, at_sram_cap;
} Check;

/* What one solution did on all datasets. */
typedef struct {
  int unsolved;
  double worst_error, least_points;
  Figures figures;
  Text worst_report; /* encoded: the first that is not right, or else the last */
} Trial;

/* With queries of zeros all weights are equal, so the answers are the means. */
static bool measure_mean(Check *check) {
  const Rules *rules = &check->file.assignment.rules;
  const Text *data = &check->local.data;
  AUTO_TEXT Text copy = {0};
  text_add_bytes(&copy, text_bytes(data));
  if (copy.failed) return false;
  float *lazy = (float *)copy.bytes;
  const size_t answers = dataset_offset(rules, PART_ANSWERS),
               count = rules_query_floats(rules, rules->rounds);
  memset(lazy + dataset_offset(rules, PART_QUERIES), 0, count * sizeof *lazy);
  if (!dataset_solve(rules, lazy, lazy + answers)) return false;
  const size_t wrong = compare_answer(lazy + answers, (const float *)data->bytes + answers, count,
                                      rules_tolerance(rules))
                           .wrong;
  check->lazy_share = fmax(check->lazy_share, 1 - (double)wrong / (double)count);
  return true;
}

static bool draw_data(Check *check, Job *job, Error *error) {
  if (has_tiles(&job->rules)) {
    job->seed = hash_random();
    return true;
  }
  return dataset_generate(&job->rules, hash_random(), &check->local.data, error) &&
         (measure_mean(check) || fail_memory(error));
}

static void add_row(const Report *report, double points, cJSON *row) {
  verdict_to_json(report->status, &report->figures, row);
  json_add_real(row, "points", points);
  if (report->status == STATUS_GRADED)
    json_add_real(row, "percent_of_tolerance", round(1000 * report->worst_error) / 10);
  else
    json_add_null(row, "percent_of_tolerance");
}

static bool try_dataset(Check *check, Job job, Trial *trial, cJSON *row, Error *error) {
  AUTO_TEXT Text encoded = {0};
  if (!draw_data(check, &job, error) || !local_grader_grade(&check->local, job, &encoded, error))
    return false;
  AUTO_FREE Report *report = report_decode(text_bytes(&encoded));
  if (!report) return fail_memory(error);
  const Assessment worth = grade_assess(&check->file.assignment.grading, &(Schedule){0}, 0,
                                        (Candidate){.verdict = verdict_of(report)});
  add_row(report, round_to_cents(worth.earned), row);
  AUTO_JSON cJSON *whole = json_parse(text_bytes(&encoded));
  cJSON_AddItemToObjectCS(row, "cases", cJSON_DetachItemFromObjectCaseSensitive(whole, "cases"));
  if (!trial->unsolved) {
    text_clear(&trial->worst_report);
    text_add_bytes(&trial->worst_report, text_bytes(&encoded));
  }
  trial->unsolved += !report_is_right(report);
  trial->least_points = fmin(trial->least_points, worth.earned);
  trial->worst_error = fmax(trial->worst_error, report->worst_error);
  trial->figures = report->figures;
  return true;
}

/* A wrong solution's figures are nothing to tune by. */
static void note_solver(Check *check, const Trial *trial) {
  const Scoring *scoring = &check->file.assignment.rules.score;
  check->is_solved = true;
  check->worst_error = fmax(check->worst_error, trial->worst_error);
  check->at_cycle_cap |=
      scoring->cycle_target >= scoring->cycle_cap * (double)trial->figures.cycles;
  check->at_sram_cap |= scoring->sram_cap > 0 &&
                        (double)trial->figures.max_sram >= scoring->sram_cap * scoring->sram_scale;
}

static void write_trial(const Check *check, const Job *job, const Trial *trial, const cJSON *rows,
                        Text *out) {
  AUTO_JSON cJSON *worst = json_parse(text_bytes(&trial->worst_report));
  text_printf(out, "%s earns %.2f of %.15g points.\n", job->file_name.text, trial->least_points,
              check->file.assignment.grading.points);
  if (trial->unsolved) text_printf(out, "%s\n", json_string(worst, "message"));
  table_write(has_tiles(&job->rules) ? json_get(worst, "cases") : rows, out);
  text_printf(out, "Solved on %d of %d fresh datasets.", check->datasets - trial->unsolved,
              check->datasets);
  if (trial->worst_error > 0 && !trial->unsolved)
    text_printf(out, " The worst element is off by %.3g%% of the tolerance.",
                100 * trial->worst_error);
  text_add_string(out, "\n\n");
}

static Exit try_solution(Check *check, const char *path, bool is_alone) {
  Invocation *invocation = check->invocation;
  AUTO_TEXT Text source = {0};
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  Job job;
  Exit status = input_job(path, &check->file.assignment, &source, &job, &invocation->error);
  Trial trial = {.least_points = INFINITY};
  job.measures_error = true;
  for (int i = 0; status == EXIT_DONE && i < check->datasets; ++i)
    if (!try_dataset(check, job, &trial, json_add_object(rows, NULL), &invocation->error))
      status = EXIT_BROKEN;
  if (status == EXIT_DONE && !trial.unsolved) note_solver(check, &trial);
  if (status == EXIT_DONE && !argument(invocation, "json")) {
    if (trial.unsolved && is_alone)
      view_report_text(text_bytes(&trial.worst_report), job.file_name.text, job.source, NULL,
                       &invocation->out);
    write_trial(check, &job, &trial, rows, &invocation->out);
  }
  for (cJSON *row; (row = cJSON_DetachItemFromArray(rows, 0));
       cJSON_AddItemToArray(check->rows, row))
    json_add_string(row, "solution", job.file_name.text);
  text_free(&trial.worst_report);
  return status;
}

/* Those that were named, or else the C files beside the assignment's, but for a reference that is
 * not the starter too. */
static void list_solutions(const Check *check, Bundle *paths) {
  for (Piece named = {0}; bundle_next(&check->invocation->arguments, "solution", &named);)
    bundle_add_string(paths, "path", named.value.start);
  if (paths->packed.length) return;
  g_autofree char *folder = g_path_get_dirname(argument(check->invocation, "file"));
  const struct NamedText *texts = check->file.texts;
  const char *reference =
      *texts[TEXT_STARTER].name ? file_base_name(texts[TEXT_REFERENCE].name) : "";
  glob_t found;
  if (glob(path_join(folder, "*.c").text, GLOB_NOESCAPE, NULL, &found) != 0) return;
  for (size_t i = 0; i < found.gl_pathc; ++i)
    if (strcmp(file_base_name(found.gl_pathv[i]), reference) != 0)
      bundle_add_string(paths, "path", found.gl_pathv[i]);
  globfree(&found);
}

static void add_warnings(const Check *check, cJSON *warnings) {
  if (check->lazy_share > 0.5)
    json_add_string(
        warnings, NULL,
        phrase(
            "the plain mean of the values passes %.1f%% of the elements, with no attention at all; "
            "tighten the tolerances, or spread the data more",
            100 * check->lazy_share)
            .text);
  if (check->worst_error > 0.8)
    json_add_string(warnings, NULL,
                    "a solution comes so close to the tolerance that other data may fail it");
  if (check->at_cycle_cap)
    json_add_string(
        warnings, NULL,
        "a solution is at cycle_cap, so a faster one would score no more; lower cycle_target");
  if (check->at_sram_cap)
    json_add_string(
        warnings, NULL,
        "a solution is at sram_cap, so more SRAM would cost it nothing; raise sram_scale");
}

static Exit try_all(Check *check, cJSON *json) {
  Invocation *invocation = check->invocation;
  AUTO_BUNDLE Bundle paths = {0};
  int count = 0;
  list_solutions(check, &paths);
  for (Piece path = {0}; bundle_next(&paths, NULL, &path);) ++count;
  if (!count)
    return misused(invocation, "there is no C file beside %s, so name a solution",
                   argument(invocation, "file"));
  for (Piece path = {0}; bundle_next(&paths, NULL, &path);) {
    const Exit status = try_solution(check, path.value.start, count == 1);
    if (status != EXIT_DONE) return status;
  }
  json_add_bool(json, "solved", check->is_solved);
  add_warnings(check, json_add_array(json, "warnings"));
  const cJSON *warning;
  if (argument(invocation, "json"))
    print_json(invocation, json);
  else
    cJSON_ArrayForEach(warning, json_get(json, "warnings"))
        text_printf(&invocation->out, "warning: %s\n", warning->valuestring);
  if (check->is_solved) return EXIT_DONE;
  return refused(invocation, count == 1 ? "the solution does not solve this problem"
                                        : "no solution solves this problem");
}

static Exit check_assignment(Invocation *invocation) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  Check check = {invocation, .local = {argument(invocation, "sandbox")},
                 .datasets = (int)argument_integer(&invocation->arguments, "datasets", 5),
                 .rows = json_add_array(json, "datasets")};
  if (!check.rows) return misused(invocation, "out of memory");
  Exit status =
      input_assignment(argument(invocation, "file"), &check.file, &check.local, &invocation->error);
  if (status == EXIT_DONE) status = try_all(&check, json);
  local_grader_close(&check.local);
  assignment_file_free(&check.file);
  return status;
}

const Command CHECK_COMMAND = {
    {"assignment check",
     "Say what solutions earn on fresh data; by default the C files beside FILE",
     {OPERAND("file", "FILE"),
      {"datasets", "N", "how many; by default 5", KIND_INTEGER, .least = 1, .most = 1000},
      SANDBOX_PARAMETER,
      FORMAT_PARAMETER,
      {"solution", "SOLUTION", .position = AS_OPERAND, .may_be_left_out = true, .repeats = true}}},
    check_assignment,
    .takes_data = true};

static Exit list_labs(Invocation *invocation) {
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  labs_to_json(rows);
  if (argument(invocation, "json"))
    print_json(invocation, rows);
  else
    table_write(rows, &invocation->out);
  return EXIT_DONE;
}

const Command LAB_LIST_COMMAND = {
    {"lab list", "List the labs that are built in", {FORMAT_PARAMETER}},
    list_labs,
    .takes_data = true};
