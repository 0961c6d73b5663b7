#include "server/course/local_grader.h"

#include "grader/report/report_json.h"
#include "sandbox/walls.h"

static bool fetch(void *context, const char *hash, Text *out, Error *error) {
  (void)hash;
  text_add_bytes(out, text_bytes(&((LocalGrader *)context)->data));
  return !out->failed || fail_memory(error);
}

static bool open_grader(LocalGrader *local, Error *error) {
  GraderOptions options = {.datasets = {fetch, local}};
  return local->grader ||
         (walls_choose(local->sandbox ? local->sandbox : "auto", &options.walls, error) &&
          (local->grader = grader_open(&options, error)));
}

void local_grader_close(LocalGrader *local) {
  grader_close(local->grader);
  text_free(&local->data);
}

static bool refuse_reference(const char *name, const Report *report, Error *error) {
  const Diagnostic *first = report->diagnostics;
  if (!report->diagnostic_count) return fail(error, "%s: %s", name, report->message);
  return fail(error, "%s%s: %s%s%s", name,
              first->line ? phrase(":%lld", (long long)first->line).text : "", first->message,
              *first->help ? ". " : "", first->help);
}

bool local_grader_run_reference(LocalGrader *local, Rules *rules, const char *name, Bytes source,
                                Text *report, Error *error) {
  memset(rules->reference, 0, sizeof rules->reference);
  text_free(&local->data);
  const Job job = {.rules = *rules,
                   .language = LANGUAGE_C,
                   .file_name = source_file_name(file_base_name(name), LANGUAGE_C),
                   .show_values = true,
                   .source = source};
  return open_grader(local, error) &&
         grader_run_reference(local->grader, &job, report, &local->data, error);
}

bool local_grader_set_reference(LocalGrader *local, Rules *rules, const char *name, Bytes source,
                                Error *error) {
  AUTO_TEXT Text encoded = {0};
  if (!local_grader_run_reference(local, rules, name, source, &encoded, error)) return false;
  AUTO_FREE Report *report = report_decode(text_bytes(&encoded));
  if (!report) return fail_memory(error);
  if (report->status != STATUS_GRADED) return refuse_reference(name, report, error);
  FORMAT(rules->reference, "%s", hash_of(text_bytes(&local->data)).text);
  return true;
}

bool local_grader_grade(LocalGrader *local, Job job, Text *report, Error *error) {
  AUTO_TEXT Text encoded = {0}, answer = {0};
  if (!open_grader(local, error)) return false;
  if (local->data.length > 0 && !has_tiles(&job.rules))
    job.dataset = hash_of(text_bytes(&local->data));
  if (!job_encode(&job, &encoded) || !grader_grade(local->grader, text_bytes(&encoded), &answer))
    return fail_memory(error);
  const Outcome outcome = outcome_decode(text_bytes(&answer));
  if (bytes_size(outcome.report) == 0) return fail(error, "%s", outcome.failure.text);
  local->compiler = outcome.compiler;
  text_add_bytes(report, outcome.report);
  return !report->failed || fail_memory(error);
}

Report *local_grader_report(LocalGrader *local, Job job, Error *error) {
  AUTO_TEXT Text encoded = {0};
  if (!local_grader_grade(local, job, &encoded, error)) return NULL;
  Report *report = report_decode(text_bytes(&encoded));
  if (!report) error_set(error, "out of memory");
  return report;
}
