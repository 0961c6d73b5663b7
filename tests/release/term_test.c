/* Today's program must answer on the release's database as the release did. term/requests.txt has
 * the requests, and says what a reply may add. */
#include <stdlib.h>

#include "tests/release/release_term.h"
#include "tests/support/course.h"

typedef struct {
  const char *status, *body;
} Reply;

/* Takes from the front of `*rest`, and passes over the separator. */
static const char *take_until(const char **rest, const char *separator) {
  const char *start = *rest, *end = strstr(start, separator);
  *rest = end ? end + strlen(separator) : start + strlen(start);
  return end ? str("%.*s", (int)(end - start), start) : start;
}

static const char *take_line(const char **rest) { return take_until(rest, "\n"); }

/* Each of the *_difference functions words the first difference, or gives NULL for none. */
static const char *json_difference(const cJSON *recorded, const cJSON *today, const char *path);

static const char *members_difference(const cJSON *recorded, const cJSON *today, const char *path) {
  for (const cJSON *member = recorded->child; member; member = member->next) {
    const char *difference = json_difference(member, json_get(today, member->string),
                                             str("%s.%s", path, member->string));
    if (difference) return difference;
  }
  return NULL;
}

static const char *elements_difference(const cJSON *recorded, const cJSON *today,
                                       const char *path) {
  const int count = cJSON_GetArraySize(recorded);
  if (cJSON_GetArraySize(today) != count)
    return str("%s has %d elements, not %d", path, cJSON_GetArraySize(today), count);
  for (int i = 0; i < count; ++i) {
    const char *difference = json_difference(cJSON_GetArrayItem(recorded, i),
                                             cJSON_GetArrayItem(today, i), str("%s.%d", path, i));
    if (difference) return difference;
  }
  return NULL;
}

static const char *show_value(const cJSON *value) {
  if (cJSON_IsNumber(value)) return str("%s", phrase_real(value->valuedouble).text);
  return str(cJSON_IsString(value) ? "\"%.300s\"" : "%.300s", text_at(value, ""));
}

static const char *json_difference(const cJSON *recorded, const cJSON *today, const char *path) {
  if (!today) return str("%s is missing", path);
  if (cJSON_IsObject(recorded) && cJSON_IsObject(today))
    return members_difference(recorded, today, path);
  if (cJSON_IsArray(recorded) && cJSON_IsArray(today))
    return elements_difference(recorded, today, path);
  /* cJSON_Compare would let a number's last digit differ. */
  const bool same = cJSON_IsNumber(recorded) && cJSON_IsNumber(today)
                        ? recorded->valuedouble == today->valuedouble
                        : cJSON_Compare(recorded, today, true);
  return same ? NULL : str("%s is %s, not %s", path, show_value(today), show_value(recorded));
}

/* Two spaces start a table's next column. */
static bool line_matches(const char *recorded, const char *today) {
  const size_t length = strlen(recorded);
  if (strncmp(recorded, today, length) != 0) return false;
  return !today[length] || (length > 0 && strncmp(today + length, "  ", 2) == 0);
}

static const char *text_difference(const char *recorded, const char *today) {
  for (int number = 1; *recorded; ++number) {
    const char *line = take_line(&recorded), *candidates = today;
    bool found = false;
    while (*today && !found) found = line_matches(line, take_line(&today));
    if (!found)
      return str("line %d is missing:\n%.300s\nin its place is:\n%.300s", number, line,
                 take_line(&candidates));
  }
  return NULL;
}

static const char *exact_difference(const char *recorded, const char *today) {
  if (strcmp(recorded, today) == 0) return NULL;
  for (int number = 1; *recorded || *today; ++number) {
    const char *expected = take_line(&recorded), *line = take_line(&today);
    if (strcmp(expected, line) != 0)
      return str("line %d is:\n%.300s\nnot:\n%.300s", number, line, expected);
  }
  return "the newlines at the end differ";
}

/* Each row may have more cells at its end. */
static const char *csv_difference(const char *recorded, const char *today) {
  for (int number = 1; *recorded || *today; ++number) {
    const char *expected = take_line(&recorded), *line = take_line(&today);
    const size_t length = strlen(expected);
    if (strncmp(expected, line, length) != 0 || (line[length] && (!length || line[length] != ',')))
      return str("line %d is:\n%.300s\nnot:\n%.300s", number, line, expected);
  }
  return NULL;
}

static const char *reply_difference(const char *kind, Reply recorded, Reply today) {
  if (strcmp(recorded.status, today.status) != 0)
    return str("the status is %s, not %s, with: %.300s", today.status, recorded.status, today.body);
  if (strcmp(kind, "text") == 0) return text_difference(recorded.body, today.body);
  if (strcmp(kind, "exact") == 0) return exact_difference(recorded.body, today.body);
  if (strcmp(kind, "csv") == 0) return csv_difference(recorded.body, today.body);
  ck_assert_str_eq(kind, "json");
  AUTO_JSON cJSON *expected = cJSON_Parse(recorded.body);
  AUTO_JSON cJSON *given = cJSON_ParseWithOpts(today.body, NULL, true);
  ck_assert_msg(expected, "the recorded reply is not JSON: %.300s", recorded.body);
  if (!given) return str("it is not JSON: %.300s", today.body);
  return json_difference(expected, given, "reply");
}

static Reply take_recorded(const char **replies, const char *request) {
  ck_assert_msg(strcmp(take_line(replies), request) == 0,
                "no reply is recorded here for `%s`; run record.sh with the release", request);
  const char *status = take_line(replies);
  const int size = (int)strtol(take_line(replies), NULL, 10);
  ck_assert_uint_gt(strlen(*replies), size);
  const Reply reply = {status, str("%.*s", size, *replies)};
  *replies += size + 1;
  return reply;
}

/* In a folder of its own, so that the files in a command have the names that the release saw. */
static Reply run_command(const Service *service, const char *words) {
  const Ran ran =
      sh("cd %s && ATTNJUDGE_DATA=%s %s %s", temp("work"), service->data, service->call, words);
  return (Reply){str("exit %d", ran.status), ran.out};
}

static Reply fetch(const Service *service, const char *who, const char *path) {
  const char *token = strcmp(who, "anyone") == 0 ? NULL : release_term_token(who);
  const Answer answer = curl(service, token, path, "-H 'Host: course.test'");
  const char *headers = answer.headers;
  take_until(&headers, "Content-Type: ");
  return (Reply){str("%d %s", answer.status, take_until(&headers, "\r")), answer.body};
}

/* The migration gives everyone a random nickname, which no recorded reply can have. The one student
 * who had none gets their login, so that the public board is as it was. */
static void take_back_new_nicknames(Service *service) {
  cli_ok(service, "audit");
  ck_assert_str_eq(sql(service, "SELECT count(*) FROM users WHERE nickname IS NULL"), "0");
  sql(service, "UPDATE users SET nickname = iif(is_ta, NULL, name) WHERE NOT on_roster");
}

static const char *without_guests_nickname(const char *reply) {
  return sh("sed -E -e 's/(\"nickname\": ?)\"guest\"/\\1null/g; s/^(nickname: )guest/\\1-/'"
            " -e 's/^([0-9 ]*guest +)guest/\\1-    /' %s",
            write_temp("reply", reply))
      .out;
}

/* A wrong answer's text has its first diagnostic before the figures, and its profile is only in the
 * JSON, which is compared too. */
static const char *with_the_cause_first(const char *recorded) {
  return sh("awk -v RS= -v ORS='\\n\\n' '/^Error Rate:/ { figures = $0; next }"
            " /^Cycles by line:/ { skips = 1 } /^(Log|Points|Since|Comments|Compiled)/ { skips = 0 "
            "}"
            " !skips { print } figures { print figures; figures = \"\" }' %s | sed '$d'",
            write_temp("recorded", recorded))
      .out;
}

/* The reasons for a grade now name each mark, and a submission's have their sum too. */
static const char *without_marks_reasons(const char *reply, const char *request) {
  const char *sum = strstr(request, "/submissions/") ? "|Marks add" : "";
  return sh("sed -E 's/,\"(A mark gives%s)[^\"]*\"//g' %s", sum, write_temp("reply", reply)).out;
}

static const char *request_difference(const Service *service, const char *request, Reply recorded) {
  const char *kind = take_until(&request, " ");
  const char *who = take_until(&request, " ");
  const char *what = take_until(&request, " ## ");
  Reply today = strcmp(who, "cli") == 0 ? run_command(service, what) : fetch(service, who, what);
  if (strstr(today.body, "\"A mark gives")) today.body = without_marks_reasons(today.body, what);
  if (strstr(today.body, "guest")) today.body = without_guests_nickname(today.body);
  if (strcmp(kind, "text") == 0 && strstr(recorded.body, "[wrong_values"))
    recorded.body = with_the_cause_first(recorded.body);
  return reply_difference(kind, recorded, today);
}

static void restart(Service *service, const char *workers) {
  if (service->pid) service_stop(service);
  service->options = str("--workers %s", workers);
  service_start(service);
}

START_TEST(every_reply_is_as_released) {
  const char *term = _i ? VERSION_9_TERM : RELEASE_TERM;
  Service service = {0};
  release_term_choose(term);
  release_term_restore(&service);
  take_back_new_nicknames(&service);
  sh_ok("mkdir %s && cp " RELEASE_TERM "/gradebook.csv %s", temp("work"), temp("work"));
  const char *requests = read_file(str("%s/requests.txt", term));
  const char *replies = sh("gzip -dc %s/replies.txt.gz", term).out;
  const char *differences = "";
  int count = 0;
  while (*requests) {
    const char *line = take_line(&requests);
    if (!*line || *line == '#') continue;
    if (strncmp(line, "serve ", 6) == 0) {
      restart(&service, line + 6);
    } else if (strcmp(line, "await queue") == 0) {
      await_queue(&service);
    } else {
      const char *difference = request_difference(&service, line, take_recorded(&replies, line));
      if (!difference) continue;
      differences = str("%s\n\n`%s`: %s", differences, line, difference);
      ++count;
    }
  }
  ck_assert_msg(count == 0, "%d replies differ from the release's:%.3500s", count, differences);
  ck_assert_msg(!*replies, "requests.txt no longer asks `%s`", take_line(&replies));
  service_stop(&service);
}
END_TEST

static const struct {
  const char *kind, *recorded, *today, *difference;
} COMPARISONS[] = {
    {"json", "{\"a\":[{\"b\":1}]}", "{\"c\":2,\"a\":[{\"b\":1.0,\"d\":3}]}", NULL},
    {"json", "{\"a\":null}", "{}", "reply.a is missing"},
    {"json", "{\"a\":[1]}", "{\"a\":[1,2]}", "reply.a has 2 elements, not 1"},
    {"json", "{\"a\":[1,2]}", "{\"a\":[2,1]}", "reply.a.0 is 2, not 1"},
    {"json", "{\"a\":true}", "{\"a\":1}", "reply.a is 1, not true"},
    {"json", "{\"a\":\"1\"}", "{\"a\":1}", "reply.a is 1, not \"1\""},
    {"json", "{\"a\":0.3}", "{\"a\":0.30000000000000004}", "not 0.3"},
    {"json", "{}", "{} and more", "not JSON"},
    {"text", "a  1\nb  2\n", "new\na  1  x\nb  2  y\nnew\n", NULL},
    {"text", "a  1\n", "a  10\n", "line 1 is missing"},
    {"text", "a\nb\n", "b\na\n", "line 2 is missing"},
    {"exact", "a,1\n", "a,1\nb,2\n", "line 2 is"},
    {"csv", "a,1\n", "a,1,new\n", NULL},
    {"csv", "a,1\n", "a,10\n", "line 1 is"},
    {"csv", "a,1\n", "a,1\nb,2\n", "line 2 is"},
    {"exact", "a,1\n", "a,1", "newlines"},
};

START_TEST(only_additions_pass_the_comparison) {
  const char *expected = COMPARISONS[_i].difference;
  const char *difference =
      reply_difference(COMPARISONS[_i].kind, (Reply){"exit 0", COMPARISONS[_i].recorded},
                       (Reply){"exit 0", COMPARISONS[_i].today});
  if (expected)
    assert_says(difference ? difference : "no difference", expected);
  else
    ck_assert_pstr_eq(difference, NULL);
}
END_TEST

SUITE("release/term") {
  tcase_add_loop_test(tests, every_reply_is_as_released, 0, 2);
  tcase_add_loop_test(tests, only_additions_pass_the_comparison, 0, COUNT_OF(COMPARISONS));
}
