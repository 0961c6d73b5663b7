/* A submission as users see it, for routes and commands alike. */
#include <stdlib.h>

#include "base/encoding.h"
#include "server/course/layout.h"
#include "server/course/submissions/submissions.h"
#include "server/store/jobs.h"

static void add_previous(Store *store, const Submission *submission, cJSON *object) {
  Submission previous;
  if (submission->verdict.status != STATUS_GRADED || submission->is_earlier ||
      !submissions_find_previous(store, submission, &previous)) {
    json_add_null(object, "previous");
    return;
  }
  const Figures *before = &previous.verdict.figures, *after = &submission->verdict.figures;
  const Figures change = {.error_rate = after->error_rate - before->error_rate,
                          .score = after->score - before->score,
                          .max_hbm = after->max_hbm - before->max_hbm,
                          .max_sram = after->max_sram - before->max_sram,
                          .cycles = after->cycles - before->cycles};
  cJSON *json = json_add_object(object, "previous");
  json_add_integer(json, "id", previous.id);
  figures_to_json(before, json);
  figures_to_json(&change, json_add_object(json, "change"));
}

/* The stored JSON is passed on as text, which keeps every digit and saves parsing it. */
void view_join(const cJSON *head, Bytes report, Text *out) {
  if (json_write(head, out) && bytes_size(report) > 0) {
    out->bytes[out->length - 1] = ',';
    text_add_bytes(out, (Bytes){report.start + 1, report.end});
  }
  text_add_string(out, "\n");
}

void view_report_text(Bytes report, const char *file_name, Bytes source, const char *shown_case,
                      Text *out) {
  AUTO_FREE Report *decoded = report_decode(report);
  AUTO_TEXT Text text = {0};
  Error ignored; /* then the report only lacks its quotations */
  source_decode(source, &text, &ignored);
  if (decoded)
    report_write_text(decoded, (Listing){file_name, text_string(&text), text.length, shown_case},
                      out);
  else
    out->failed = true;
}

static void add_unfinished(Store *store, int64_t id, cJSON *object) {
  const int64_t position = jobs_position(store, id);
  verdict_to_json(position ? STATUS_QUEUED : STATUS_RUNNING, NULL, object);
  json_add_integer(object, "queue_position", position);
  const Phrase waiting = phrase("number %lld in the queue", (long long)position);
  json_add_string(object, "message", position ? waiting.text : "being graded");
  json_add_null(object, "wrong_elements");
  json_add_null(object, "elements");
  json_add_array(object, "diagnostics");
  json_add_integer(object, "diagnostics_omitted", 0);
  json_add_null(object, "profile");
  json_add_string(object, "log", "");
}

static bool is_late_for_rank(Store *store, const Assignment *assignment, const User *student,
                             const Submission *submission) {
  const Schedule ranked = schedule_for_rank(store, assignment, student);
  return grade_assess(&assignment->grading, &ranked, 0, submission_as_candidate(submission))
      .days_late;
}

static void add_reasons(Call *call, const Assignment *assignment, Enrolment who, const Grade *grade,
                        const Submission *submission, const Assessment *worth, cJSON *why) {
  const Grading *grading = &assignment->grading;
  if (!submission->finished) return;
  if (submission->practice) {
    json_add_string(why, NULL, "A practice run earns no points.");
  } else if (submission->is_earlier) {
    reasons_for_assessment(grading, &grade->schedule, worth, why);
  } else {
    reasons_for_submission(grading, grade, worth, why);
    if (grade->counted.submission.id == submission->id)
      reasons_for_marks(call->store, who, grade, call_is_by_staff(call), why);
  }
}

/* How it stands under its assignment's terms, as of now. A teammate reads their own terms, and
 * staff read the sender's. */
static void add_terms(Call *call, const Submission *submission, cJSON *object) {
  Store *store = call->store;
  Assignment assignment;
  User student;
  Assessment worth = {0};
  Quota quota = {0};
  bool misses_rank = false;
  cJSON *why = json_add_array(object, "why");
  const int64_t whose = call_is_by_staff(call) ? submission->user_id : call->user.id;
  if (!submission->is_a_tas && users_find_by_id(store, whose, &student) &&
      assignments_find_by_id(store, submission->assignment_id, &assignment)) {
    const Grade grade = submission->finished && !submission->practice
                            ? grade_for(store, &assignment, &student)
                            : (Grade){.schedule = schedule_for(store, &assignment, &student)};
    worth = grade_assess(&assignment.grading, &grade.schedule, grade.late_days,
                         submission_as_candidate(submission));
    add_reasons(call, &assignment, (Enrolment){assignment.id, whose}, &grade, submission, &worth,
                why);
    misses_rank =
        !submission->practice && is_late_for_rank(store, &assignment, &student, submission);
    quota = quota_for(store, &assignment, whose, time_now());
  }
  json_add_integer(object, "days_late", submission->practice ? 0 : worth.days_late);
  json_add_bool(object, "late_for_rank", misses_rank);
  quota_to_json(&quota, object);
}

static void add_earlier_results(Store *store, int64_t submission_id, cJSON *rows) {
  AUTO_QUERY Query results = results_earlier(store, submission_id);
  for (EarlierResult result; results_next(&results, &result);) {
    cJSON *row = json_add_object(rows, NULL);
    json_add_integer(row, "result", result.id);
    json_add_time(row, "graded_at", result.graded_at);
    json_add_text(row, "compiler", result.compiler);
    verdict_to_json(result.verdict.status, &result.verdict.figures, row);
  }
}

static void add_head(const Submission *submission, cJSON *object) {
  json_add_integer(object, "id", submission->id);
  json_add_string(object, "user", submission->login);
  json_add_string(object, "assignment", submission->assignment);
  json_add_string(object, "language", LANGUAGE_NAMES[submission->language]);
  json_add_bool(object, "practice", submission->practice);
  json_add_time(object, "submitted_at", submission->arrived);
  json_add_string(object, "file_name", submission->file_name.text);
  json_add_text(object, "disqualified", submission->disqualified);
}

void view_submissions(Store *store, Selection selection, Page page, cJSON *rows) {
  AUTO_QUERY Query submissions = submissions_page(store, selection, page);
  for (Submission each; submissions_next(&submissions, &each);) {
    cJSON *row = json_add_object(rows, NULL);
    add_head(&each, row);
    verdict_to_json(each.verdict.status, &each.verdict.figures, row);
    json_add_string(row, "message", each.finished ? each.message : "not finished yet");
    json_add_text(row, "code", each.code);
  }
}

/* The same for a terminal, worded from the JSON. */

static void write_terms(const cJSON *head, Text *out) {
  const char *disqualified = json_string(head, "disqualified");
  const cJSON *quota = json_get(head, "quota");
  const char *next_free = json_string(quota, "next_free_at");
  if (*disqualified) {
    text_add_string(out, "Disqualified: ");
    text_add_clean_line(out, disqualified, strlen(disqualified));
    text_add_string(out, "\n");
  }
  if (json_integer(head, "days_late"))
    text_printf(out, "Late by %s, %s\n", phrase_count(json_integer(head, "days_late"), "day").text,
                json_bool(head, "late_for_rank") ? "so it is not ranked"
                                                 : "but in time for the team's rank");
  if (cJSON_IsObject(quota))
    text_printf(out, "Quota: %.0f of %.0f left%s%s\n", json_real(quota, "left"),
                json_real(quota, "limit"), *next_free ? "; the next frees at " : "", next_free);
}

static void write_earlier_results(const cJSON *results, Text *out) {
  const cJSON *result;
  cJSON_ArrayForEach(result, results) {
    const char *status = json_string(result, "status");
    text_printf(out, "Before a rejudge it had result %.0f: %s", json_real(result, "result"),
                status);
    if (strcmp(status, STATUS_NAMES[STATUS_GRADED]) == 0)
      text_printf(out, ", score %.2f", json_real(result, "score"));
    text_add_string(out, "\n");
  }
}

static void write_comment(const cJSON *comment, const char *place, Text *out) {
  const char *text = json_string(comment, "text");
  text_printf(out, "  %s:%.0f: ", place, json_real(comment, "line"));
  text_add_clean_line(out, text, strlen(text));
  text_printf(out, " (%s)\n", json_string(comment, "author"));
}

static void write_comments(const cJSON *head, bool are_released, Text *out) {
  const cJSON *own = json_get(head, "comments"), *others = json_get(head, "other_comments"), *each;
  if (cJSON_GetArraySize(own) + cJSON_GetArraySize(others) == 0) return;
  text_printf(out, "\nComments%s:\n", are_released ? "" : ", not yet released");
  cJSON_ArrayForEach(each, own) write_comment(each, json_string(head, "file_name"), out);
  cJSON_ArrayForEach(each, others)
      write_comment(each, phrase("submission %.0f", json_real(each, "submission")).text, out);
}

/* With no digits after the point it is a count. */
static void write_change(const cJSON *previous, const char *key, const char *name, int digits,
                         Text *out) {
  const double before = json_real(previous, key),
               change = json_real(json_get(previous, "change"), key);
  text_printf(out, "  %-11s", name);
  if (change == 0)
    text_add_string(out, "the same\n");
  else if (digits)
    text_printf(out, "%+.*f, from %.*f\n", digits, change, digits, before);
  else
    text_printf(out, "%c%s, from %s\n", change > 0 ? '+' : '-',
                phrase_number(llabs((int64_t)change)).text, phrase_number((int64_t)before).text);
}

static void write_footer(const cJSON *head, Text *out) {
  const cJSON *why = json_get(head, "why"), *previous = json_get(head, "previous");
  if (cJSON_GetArraySize(why) > 0) {
    text_add_string(out, "\nPoints:\n");
    sentences_write(why, 2, out);
  }
  if (cJSON_IsObject(previous)) {
    text_printf(out, "\nSince %s %.0f:\n",
                json_bool(head, "practice") ? "practice run" : "submission",
                json_real(previous, "id"));
    write_change(previous, "score", "score", 2, out);
    write_change(previous, "cycles", "cycles", 0, out);
    write_change(previous, "max_sram", "peak SRAM", 0, out);
    write_change(previous, "error_rate", "error rate", 6, out);
  }
  if (*json_string(head, "compiler"))
    text_printf(out, "\nCompiled by %s\n", json_string(head, "compiler"));
}

static void write_text(Store *store, const Submission *submission, const cJSON *head, Bytes report,
                       const char *shown_case, Text *out) {
  text_printf(out, "Submission %lld, to %s\n", (long long)submission->id, submission->assignment);
  write_terms(head, out);
  if (submission->is_earlier)
    text_printf(out, "This is result %lld, which a rejudge has replaced\n",
                (long long)submission->result_id);
  else
    write_earlier_results(json_get(head, "earlier_results"), out);
  if (submission->finished) {
    AUTO_TEXT Text source = {0};
    submissions_source(store, submission->id, &source);
    view_report_text(report, submission->file_name.text, text_bytes(&source), shown_case, out);
  } else {
    text_printf(out, "%s: %s; ask again with ?wait=60\n", json_string(head, "status"),
                json_string(head, "message"));
  }
  write_comments(head, marks_are_released(store, submission->assignment_id), out);
  write_footer(head, out);
}

bool answer_with_submission(Call *call, const Submission *submission) {
  Store *store = call->store;
  AUTO_JSON cJSON *head = cJSON_CreateObject();
  AUTO_TEXT Text report = {0};
  call->result.submission = submission->id;
  call->result.is_unfinished = !submission->finished;
  add_head(submission, head);
  add_terms(call, submission, head);
  json_add_text(head, "compiler", results_compiler(store, submission->result_id).text);
  add_previous(store, submission, head);
  json_add_bool(head, "superseded", submission->is_earlier);
  view_comments_json(store, submission, call_is_by_staff(call), head);
  add_earlier_results(store, submission->id, json_add_array(head, "earlier_results"));
  if (submission->finished)
    results_report(store, submission->result_id, &report);
  else
    add_unfinished(store, submission->id, head);
  if (call->wants_text)
    write_text(store, submission, head, text_bytes(&report), call_argument(call, "case"),
               call_text_body(call, head));
  else
    view_join(head, text_bytes(&report), call_body(call, BODY_JSON));
  return true;
}

void answer_with_live_run(Call *call, Report *report, const char *compiler) {
  AUTO_JSON cJSON *head = cJSON_CreateObject();
  AUTO_TEXT Text encoded = {0};
  Job job;
  Error error;
  *report->fingerprint = *report->dataflow = '\0'; /* they would let a copier check a disguise */
  json_add_text(head, "compiler", compiler);
  if (!report_encode(report, &encoded) || !job_decode(text_bytes(&call->prepared), &job, &error))
    refusal_set(&call->result.refusal, 503, UNAVAILABLE, "out of memory");
  else if (call->wants_text)
    view_report_text(text_bytes(&encoded), job.file_name.text, job.source,
                     call_argument(call, "case"), call_body(call, BODY_TEXT));
  else
    view_join(head, text_bytes(&encoded), call_body(call, BODY_JSON));
}

void submission_source_text(Store *store, int64_t id, Text *out) {
  AUTO_TEXT Text sent = {0};
  Error error;
  submissions_source(store, id, &sent);
  if (!source_decode(text_bytes(&sent), out, &error)) store_fail(store, "%s", error.text);
}
