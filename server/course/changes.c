#include "server/course/changes.h"

#include "server/course/times.h"

static Phrase value_in_words(const cJSON *record, const char *key) {
  const cJSON *value = json_get(record, key);
  if (cJSON_IsNull(value)) return phrase("none");
  if (!cJSON_IsString(value)) return phrase_real(json_real(record, key));
  return phrase("'%.80s'", phrase_clean_string(value->valuestring).text);
}

static Phrase subject_of(const cJSON *record) {
  const char *user = json_string(record, "user"), *assignment = json_string(record, "assignment");
  if (*user && *assignment) return phrase("%s in %s: ", user, assignment);
  return *user || *assignment ? phrase("%s%s: ", user, assignment) : (Phrase){""};
}

Phrase change_in_words(const cJSON *record) {
  const char *item = json_string(record, "item");
  return phrase("%s%s%s from %s to %s", subject_of(record).text, json_string(record, "field"),
                *item ? phrase(" '%.60s'", phrase_clean_string(item).text).text : "",
                value_in_words(record, "from").text, value_in_words(record, "to").text);
}

static Phrase deadline_in_words(const cJSON *record, const char *key) {
  int64_t time;
  Error none;
  if (!time_parse(json_string(record, key), "", AS_MOMENT, &time, &none)) return phrase("never");
  return phrase_time_in_zone(json_string(record, "timezone"), time);
}

/* `part` is what follows GRADE_FIELD in the record's field. */
static void write_grade_part(const cJSON *record, const char *part, Text *line) {
  const double from = json_real(record, "from"), to = json_real(record, "to");
  if (strcmp(part, "points") == 0 && from == to)
    text_printf(line, "%spoints stay at %.2f", subject_of(record).text, to);
  else if (strcmp(part, "points") == 0)
    text_printf(line, "%spoints from %.2f to %.2f", subject_of(record).text, from, to);
  else if (strcmp(part, "platform") == 0)
    text_printf(line, "%spoints on the platform from %s to %s", subject_of(record).text,
                value_in_words(record, "from").text, value_in_words(record, "to").text);
  else if (strcmp(part, "earned") == 0)
    text_printf(line, " by an override (without it, from %.2f to %.2f)", from, to);
  else if (strcmp(part, "excused") == 0)
    text_printf(line, ", %s excused",
                strcmp(json_string(record, "to"), "yes") ? "no longer" : "now");
  else if (strcmp(part, "late_days") == 0)
    text_printf(line, ", late days spent from %.0f to %.0f", from, to);
  else
    text_printf(line, ", %s from %s to %s", part, deadline_in_words(record, "from").text,
                deadline_in_words(record, "to").text);
}

static void end_line(Text *line, cJSON *lines) {
  if (line->failed) json_add(lines, NULL, NULL);
  if (line->length) json_add_string(lines, NULL, line->bytes);
  text_clear(line);
}

/* A grade's records stand together, and its points come first. */
void grade_changes_in_words(const cJSON *records, cJSON *lines) {
  AUTO_TEXT Text line = {0};
  const cJSON *record;
  cJSON_ArrayForEach(record, records) {
    const char *field = json_string(record, "field");
    if (strncmp(field, GRADE_FIELD, strlen(GRADE_FIELD)) != 0) continue;
    if (strcmp(field, GRADE_FIELD "points") == 0 || strcmp(field, PLATFORM_FIELD) == 0)
      end_line(&line, lines);
    write_grade_part(record, field + strlen(GRADE_FIELD), &line);
  }
  end_line(&line, lines);
}
