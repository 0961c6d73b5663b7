#include "grader/grader.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/encoding.h"
#include "grader/report/report_json.h"
#include "grader/run/compiler.h"
#include "grader/run/compiler_messages.h"
#include "grader/run/execution.h"
#include "grader/run/other_data.h"
#include "grader/run/source_hints.h"
#include "grader/run/suspicions.h"
#include "sim/course/instructions.h"

enum { MOST_TRIES_WHEN_STARVED = 3 };

struct Grader {
  Toolchain toolchain;
  DatasetSource source;
  DatasetCache datasets;
  Compiler compilers[LANGUAGE_COUNT];
  Execution execution;
  Job last; /* without its source; the next is most likely of its kind */
  bool last_was_graded;
};

Grader *grader_open(const GraderOptions *options, Error *error) {
  Grader *grader = malloc(sizeof *grader);
  if (!grader) {
    error_set(error, "out of memory");
    return NULL;
  }
  *grader = (Grader){.toolchain.walls = options->walls,
                     .source = options->datasets,
                     .compilers = {NO_COMPILER, NO_COMPILER},
                     .execution = NO_EXECUTION,
                     .last.rules = rules_default()};
  if (options->cache) FORMAT(grader->toolchain.cache.text, "%s", options->cache);
  if (!workspace_open(&grader->toolchain.workspace, error)) free_pointer(&grader);
  return grader;
}

void grader_close(Grader *grader) {
  if (!grader) return;
  execution_close(&grader->execution);
  for (int language = 0; language < LANGUAGE_COUNT; ++language)
    compiler_close(&grader->compilers[language]);
  dataset_cache_close(&grader->datasets);
  workspace_close(&grader->toolchain.workspace);
  free(grader);
}

static bool make_compiler_ready(Grader *grader, Error *error) {
  Workspace *workspace = &grader->toolchain.workspace;
  if (access(workspace->path.text, F_OK) != 0) { /* someone has cleared $TMPDIR */
    workspace_close(workspace);
    if (!workspace_open(workspace, error)) return false;
  }
  return compiler_make_ready(
      &grader->compilers[grader->last.language], &grader->toolchain, grader->last.language,
      grader->last.show_values ? FOR_PRACTICE : FOR_RANKING, &grader->last.rules.limits, error);
}

static bool make_execution_ready(Grader *grader, bool is_recorded, Error *error) {
  return execution_make_ready(&grader->execution, grader->toolchain.walls, &grader->last,
                              is_recorded, error);
}

/* This happens while the compiler runs. */
static bool provide_data(Grader *grader, const Attempt *attempt, Error *error) {
  const Job job = attempt->is_recorded ? job_for_recording(attempt->job) : *attempt->job;
  AUTO_CLOSE int dataset = -1;
  return dataset_cache_open(&grader->datasets, grader->source, &job, &dataset, error) &&
         execution_give_data(&grader->execution, dataset, error);
}

bool grader_get_ready(Grader *grader, Error *error) {
  if (!grader->last_was_graded) execution_close(&grader->execution);
  return (!grader->last_was_graded ||
          make_execution_ready(grader, has_shared_data(&grader->last), error)) &&
         make_compiler_ready(grader, error) &&
         workspace_has_room(&grader->toolchain.workspace, error);
}

static bool run(Grader *grader, Bytes image, Attempt *attempt, Error *error) {
  if (!execution_run(&grader->execution, image, attempt, error)) return false;
  if (attempt->problem && attempt->report->status == STATUS_GRADED)
    return execution_write_problem(&grader->execution, attempt->source, attempt->problem, error);
  if (attempt->is_recorded && !attempt->problem &&
      (attempt->report->status == STATUS_GRADED || report_right_cases(attempt->report) > 0)) {
    const Recording recording = {&grader->execution, attempt, &grader->datasets, grader->source};
    const bool judged = has_shared_data(attempt->job) ? judge_on_shared_data(&recording, error)
                                                      : judge_on_more_data(&recording, error);
    if (!judged) return false;
  }
  hint_deciding_loops(attempt);
  hint_missing_step(attempt);
  if (*attempt->report->log) log_end_line(&attempt->log);
  log_add_string(&attempt->log, attempt->report->log);
  return true;
}

static bool compile_and_run(Grader *grader, Attempt *attempt, Error *error) {
  const Job *job = attempt->job;
  Compiler *compiler = &grader->compilers[job->language];
  AUTO_TEXT Text image = {0};
  const int64_t start = now_microseconds();
  if (!make_compiler_ready(grader, error) || !compiler_begin(compiler, attempt, error) ||
      !make_execution_ready(grader, attempt->is_recorded, error) ||
      !provide_data(grader, attempt, error) || !compiler_finish(compiler, attempt, &image, error))
    return false;
  const int64_t compiled = now_microseconds();
  attempt->compiler = compiler->name;
  attempt->usage.compile_microseconds = compiled - start;
  if (attempt->report->status != STATUS_RUNNING) return true;
  const bool ran = run(grader, text_bytes(&image), attempt, error);
  attempt->usage.run_microseconds = now_microseconds() - compiled;
  if (ran && job->show_values && !attempt->starved && may_be_uninitialised(attempt->report))
    compiler_review(&grader->toolchain, attempt);
  return ran;
}

static bool try_once(Grader *grader, Attempt *attempt, Text *report, Error *error) {
  attempt->report = report_new();
  if (attempt->report) attempt->report->status = STATUS_RUNNING;
  bool graded = attempt->report ? compile_and_run(grader, attempt, error) : fail_memory(error);
  if (graded) {
    if (!attempt->is_recorded && could_be_luck(attempt->job, attempt->report))
      attempt->edge = attempt->report->edge;
    if (attempt->report->status == STATUS_COMPILE_ERROR) compiler_hint_one_line(attempt);
    log_finish(&attempt->log, attempt->report->log);
    text_clear(report);
    graded = report_encode(attempt->report, report) || fail_memory(error);
  }
  log_free(&attempt->log);
  free_pointer(&attempt->report);
  return graded;
}

/* Keeping a trace takes time and memory, so a solution is run again for that once it has come near
 * an edge. Only the second run counts, since it need not make the same calls. */
static bool try_on_enough_data(Grader *grader, Attempt *attempt, Text *report, Error *error) {
  attempt->is_recorded = has_shared_data(attempt->job);
  if (!try_once(grader, attempt, report, error)) return false;
  if (attempt->edge.kind == EDGE_NONE) return true;
  *attempt = (Attempt){
      .job = attempt->job, .source = attempt->source, .is_recorded = true, .edge = attempt->edge};
  return try_once(grader, attempt, report, error);
}

static bool grade(Grader *grader, Bytes bytes, Text *report, Outcome *outcome, Error *error) {
  Job job;
  AUTO_TEXT Text source = {0};
  if (!job_decode(bytes, &job, error) || !source_decode(job.source, &source, error)) return false;
  grader->last = job;
  grader->last.source = (Bytes){0};
  for (int tries = 1;; ++tries) {
    Attempt attempt = {.job = &job, .source = text_bytes(&source)};
    if (!try_on_enough_data(grader, &attempt, report, error)) return false;
    outcome->usage = attempt.usage;
    outcome->usage.tries = tries;
    outcome->compiler = attempt.compiler;
    if (!attempt.starved || tries == MOST_TRIES_WHEN_STARVED) return true;
  }
}

bool grader_run_reference(Grader *grader, const Job *job, Text *report, Text *problem,
                          Error *error) {
  Attempt attempt = {.job = job, .source = job->source, .is_recorded = true, .problem = problem};
  grader->last = *job;
  grader->last.source = (Bytes){0};
  return try_once(grader, &attempt, report, error);
}

bool grader_grade(Grader *grader, Bytes job, Text *outcome) {
  AUTO_TEXT Text report = {0};
  Outcome found = {0};
  grader->last_was_graded = grade(grader, job, &report, &found, &found.failure);
  if (grader->last_was_graded) found.report = text_bytes(&report);
  return outcome_encode(&found, outcome);
}
