#include "grader/report/report_json.h"
#include "server/cli/command.h"
#include "server/cli/input_files.h"
#include "server/course/grades/grades.h"
#include "server/course/submissions/submissions.h"

static void write_json(Invocation *invocation, const Assignment *assignment, const Job *job,
                       Report *report, const CompilerName *compiler) {
  AUTO_JSON cJSON *head = cJSON_CreateObject();
  json_add_string(head, "assignment", assignment->name);
  json_add_string(head, "language", LANGUAGE_NAMES[job->language]);
  json_add_bool(head, "practice", !argument(invocation, "dataset"));
  json_add_string(head, "file_name", job->file_name.text);
  json_add_null(head, "disqualified");
  json_add_integer(head, "days_late", 0);
  json_add_bool(head, "late_for_rank", false);
  json_add_null(head, "quota");
  const Assessment worth = grade_assess(&assignment->grading, &(Schedule){0}, 0,
                                        (Candidate){.verdict = verdict_of(report)});
  reasons_for_assessment(&assignment->grading, &(Schedule){0}, &worth, json_add_array(head, "why"));
  json_add_string(head, "compiler", compiler->text);
  json_add_bool(head, "superseded", false);
  json_add_array(head, "earlier_results");
  AUTO_TEXT Text shown = {0};
  *report->fingerprint = *report->dataflow = '\0';
  invocation->out.failed |= !report_encode(report, &shown);
  view_join(head, text_bytes(&shown), &invocation->out);
}

/* A run of its own, so that the report stays as the service would give it. */
static bool write_timeline(LocalGrader *local, Job job, const char *path, Error *error) {
  AUTO_TEXT Text trace = {0};
  job.detailed = true;
  AUTO_FREE Report *report = local_grader_report(local, job, error);
  if (!report) return false;
  if (!chrome_trace_write(&report->profile, &trace)) return fail_memory(error);
  if (report->status != STATUS_GRADED) {
    remark("there is no timeline, since the run did not finish");
    return true;
  }
  if (report->profile.grain)
    remark("the timeline is thinned: instructions within %s cycles may share a slice",
           phrase_number(report->profile.grain).text);
  return file_write(path, text_bytes(&trace), error);
}

static bool load_dataset(const Rules *rules, const char *folder, Text *data, Error *error) {
  AUTO_BUNDLE Bundle files = {0};
  if (has_tiles(rules)) return fail(error, ONLY_GENERATED_DATA);
  return dataset_read_files(folder, &files, error) &&
         dataset_parse(rules, &files, folder, data, error);
}

static bool grade_job(Invocation *invocation, LocalGrader *local, const Job *job, Text *report) {
  const char *folder = argument(invocation, "dataset"),
             *timeline = argument(invocation, "timeline");
  return (!folder || load_dataset(&job->rules, folder, &local->data, &invocation->error)) &&
         local_grader_grade(local, *job, report, &invocation->error) &&
         (!timeline || write_timeline(local, *job, timeline, &invocation->error));
}

static Exit grade(Invocation *invocation) {
  const char *path = argument(invocation, "assignment");
  AUTO_ASSIGNMENT_FILE AssignmentFile file = {.assignment = assignment_default()};
  AUTO_LOCAL_GRADER LocalGrader local = {argument(invocation, "sandbox")};
  if (path && input_assignment(path, &file, &local, &invocation->error) != EXIT_DONE)
    return EXIT_BROKEN;
  const Assignment assignment = file.assignment;
  AUTO_TEXT Text source = {0}, report = {0};
  Job job;
  const Exit status =
      input_job(argument(invocation, "file"), &assignment, &source, &job, &invocation->error);
  if (status != EXIT_DONE) return status;
  if (!grade_job(invocation, &local, &job, &report)) return EXIT_BROKEN;
  AUTO_FREE Report *found = report_decode(text_bytes(&report));
  if (!found) return misused(invocation, "out of memory");
  if (argument(invocation, "json")) {
    write_json(invocation, &assignment, &job, found, &local.compiler);
  } else {
    view_report_text(text_bytes(&report), job.file_name.text, job.source,
                     argument(invocation, "case"), &invocation->out);
  }

  invocation->error = (Error){0};
  return report_is_right(found) ? EXIT_DONE : EXIT_REFUSED;
}

const Command GRADE_COMMAND = {
    {"grade",
     "Grade one file with no server, and print its report",
     {OPERAND("file", "FILE"),
      FLAG("json", "print the report as JSON"),
      {"dataset", "DIR", "use keys.txt, values.txt, queries.txt and ans.txt, not the sample data"},
      {"assignment", "FILE", "by the rules of this INI file, not the course's"},
      {"case", "NAME", "the case whose kernels are shown; by default the slowest"},
      {"timeline", "FILE", "also write a timeline that Perfetto opens"},
      SANDBOX_PARAMETER}},
    grade};
