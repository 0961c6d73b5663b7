#include "server/course/views.h"

#include "grader/formats/encoding.h"
#include "grader/formats/rules_json.h"
#include "grader/formats/times.h"
#include "server/store/jobs.h"

/* The stored JSON is passed on as it is, which keeps every digit and saves parsing it. */
void view_join(const cJSON *head, Bytes report, Text *out) {
  if (!json_write(head, out) || bytes_size(report) == 0) return;
  out->bytes[out->length - 1] = ',';
  text_add_bytes(out, (Bytes){report.start + 1, report.end});
}

void view_report_text(Bytes report, const char *file_name, Bytes source, Text *out) {
  AUTO_FREE Report *decoded = report_decode(report);
  AUTO_TEXT Text text = {0};
  Error ignored; /* then the report only lacks its quotations */
  text_decode(source, &text, &ignored);
  if (decoded)
    report_write_text(decoded, (Listing){file_name, text_string(&text), text.length}, out);
  if (!decoded) out->failed = true;
}

static Phrase waiting_message(int64_t position) {
  return position ? phrase("number %lld in the queue", (long long)position)
                  : phrase("being graded");
}

static void add_unfinished(Store *store, int64_t id, cJSON *object) {
  const int64_t position = jobs_position(store, id);
  verdict_to_json(position ? STATUS_QUEUED : STATUS_RUNNING, NULL, object);
  json_add_integer(object, "queue_position", position);
  json_add_string(object, "message", waiting_message(position).text);
  json_add_array(object, "diagnostics");
  json_add_null(object, "profile");
  json_add_string(object, "log", "");
}

void view_submission_json(Store *store, const Submission *submission, Text *out) {
  AUTO_JSON cJSON *head = cJSON_CreateObject();
  AUTO_TEXT Text report = {0};
  submissions_head(store, submission->id, head);
  if (submission->finished) submissions_report(store, submission->id, &report);
  if (!submission->finished) add_unfinished(store, submission->id, head);
  view_join(head, text_bytes(&report), out);
  out->failed |= report.failed;
}

void view_submission_text(Store *store, const Submission *submission, Text *out) {
  text_printf(out, "Submission %lld, to %s\n", (long long)submission->id, submission->assignment);
  if (!submission->finished) {
    const int64_t position = jobs_position(store, submission->id);
    text_printf(out, "%s: %s; ask again with ?wait=60\n", position ? "queued" : "running",
                waiting_message(position).text);
    return;
  }
  AUTO_TEXT Text report = {0}, source = {0};
  submissions_report(store, submission->id, &report);
  submissions_source(store, submission->id, &source);
  view_report_text(text_bytes(&report), submission->file_name.text, text_bytes(&source), out);
}

static Phrase score_formula(const Scoring *score) {
  return phrase("1e6 * (1 - error_rate) * min(%s, %s / cycles) * exp(-min(%s, max_sram / %s))",
                phrase_real(score->cycle_cap).text, phrase_real(score->cycle_target).text,
                phrase_real(score->sram_cap).text, phrase_real(score->sram_scale).text);
}

static void add_links(const Assignment *assignment, const char *root, cJSON *links) {
  const Phrase base = phrase("%s/api/v1/assignments/%s", root, assignment->name);
  if (assignment_takes(assignment, LANGUAGE_C)) {
    json_add_string(links, "header", phrase("%s/simulator.h", base.text).text);
    json_add_string(links, "starter", phrase("%s/starter.c", base.text).text);
    json_add_string(links, "kit", phrase("%s/kit.tar", base.text).text);
  }
  if (assignment_takes(assignment, LANGUAGE_CXX))
    json_add_string(links, "cxx_header", phrase("%s/simulator.hpp", base.text).text);
}

void view_assignment(const Assignment *assignment, const char *root, cJSON *object) {
  json_add_string(object, "name", assignment->name);
  json_add_string(object, "title", assignment->title);
  cJSON *languages = json_add_array(object, "languages");
  for (int language = 0; language < LANGUAGE_COUNT; ++language)
    if (assignment_takes(assignment, (Language)language))
      json_add_string(languages, NULL, LANGUAGE_NAMES[language]);
  rules_to_json(&assignment->rules, object);
  json_add_string(object, "score_formula", score_formula(&assignment->rules.score).text);
  cJSON *schedule = json_add_object(object, "schedule");
  json_add_time(schedule, "opens", assignment->schedule.opens);
  json_add_time(schedule, "due", assignment->schedule.due);
  json_add_time(schedule, "closes", assignment->schedule.closes);
  add_links(assignment, root, json_add_object(object, "links"));
}
