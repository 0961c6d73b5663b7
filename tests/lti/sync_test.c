/* The roster from the platform, and grades to it. */
#include "tests/support/client.h"
#include "tests/support/platform.h"

static Service service = {.options = "--workers 0", .keeps_port = true}, platform;
static const char *teacher;

static Answer staff(const char *call) {
  return curl(&service, teacher, str("/api/v1/staff/%s", call), "-X POST");
}

/* Returns the records of its dry run. Sent again with its key, it must do nothing more. */
static const cJSON *try_and_repeat(const char *call) {
  const char *before = sql(&service, ".dump"), *path = str("/api/v1/staff/%s", call);
  const cJSON *records = at(staff(str("%s?dry-run=1", call)).json, "records");
  ck_assert(strcmp(sql(&service, ".dump"), before) == 0);
  const char *keyed = str("-X POST -H 'Idempotency-Key: %s'", call + strlen("lti/"));
  const Answer first = curl(&service, teacher, path, keyed);
  ck_assert_str_eq(curl(&service, teacher, path, keyed).body, first.body);
  return records;
}

static const char *links(void) {
  return sql(&service,
             "SELECT group_concat(name, ' ') FROM (SELECT name FROM users JOIN platform_accounts "
             "ON user_id = id ORDER BY name)");
}

static void check_roster(void) {
  platform_state(&platform,
                 "{'members': [['ada', '#Learner', 'Active'], ['bob', '#Learner', 'Active'],"
                 " ['cy', '#Learner', 'Active'], ['dee', '#Learner', 'Inactive'],"
                 " ['boss', '#Learner', 'Active'], ['tess', '#Instructor', 'Active']]}");
  cli_ok(&service, "user add bob");
  ck_assert_str_eq(each_of(try_and_repeat("lti/roster"), "user"), "ada cy tess");
  ck_assert_str_eq(links(), "ada cy tess");
  cli_ok(&service, "lti rotate --at-once");
  cli_ok(&service, "lti roster --link");
  ck_assert_str_eq(links(), "ada bob cy tess");
  ck_assert_str_eq(sql(&service, "SELECT email FROM users WHERE name = 'bob'"), "bob@example.org");
  platform_state(&platform, str("{'next_origin': '%s'}", service.url));
  assert_error(staff("lti/roster"), 424, "platform_failed");
  ck_assert_ptr_null(strstr(service_log(&service), "/members"));
  platform_state(&platform, "{'next_origin': '', 'members': [['tess', '#Learner', 'Active']]}");
  assert_at(staff("lti/roster?dry-run=1").json, "records", "[]");
}

static const char *delivered_grades(void) {
  AWAIT(strcmp(sql(&service, "SELECT count(*) FROM deliveries WHERE state = 'waiting'"), "0") == 0);
  return text_at(platform_state(&platform, "{}"), "grades");
}

static void check_first_grades(void) {
  staff("override?user=ada&points=80&reason=oral");
  staff("override?user=bob&points=60&reason=oral");
  staff("adjust?user=cy&points=5&reason=tidy");
  cli_ok(&service, "submit --as cy " EXAMPLE);
  staff("lti/grades?dry-run=1");
  assert_at(platform_state(&platform, "{}"), "columns", "[]");
  assert_at(try_and_repeat("lti/grades"), "1.to", "60");
  ck_assert_str_eq(delivered_grades(), "{\"id-bob\":60,\"id-ada\":80}");
  staff("marks/release");
  staff("lti/grades");
  ck_assert_str_eq(delivered_grades(), "{\"id-bob\":60,\"id-ada\":80,\"id-cy\":5}");
  assert_at(platform_state(&platform, "{}"), "scores", "3");
}

static void check_a_teachers_change(void) {
  platform_state(&platform, "{'grades': {'id-ada': 85, 'id-bob': 60, 'id-cy': 5}}");
  staff("excuse?user=cy");
  staff("lti/grades");
  ck_assert_str_eq(delivered_grades(), "{\"id-ada\":85,\"id-bob\":60,\"id-cy\":null}");
  assert_at(staff("lti/show").json, "result.undelivered.0.state", "held");
  const char *seen = text_at(staff("lti/grades?overwrite=1&dry-run=1").json, "digest");
  platform_state(&platform, "{'grades': {'id-ada': 90, 'id-bob': 60}}");
  assert_error(staff(str("lti/grades?overwrite=1&expect=%s", seen)), 409, "course_changed");
  platform_state(&platform, "{'overridden': ['id-ada']}");
  staff("lti/grades?overwrite=1");
  AWAIT(strstr(text_at(staff("lti/show").json, "result.undelivered.0.trouble"), "90.00"));
  platform_state(&platform, "{'overridden': []}");
  staff("lti/grades?overwrite=1");
  ck_assert_str_eq(delivered_grades(), "{\"id-ada\":80,\"id-bob\":60}");
}

/* Meanwhile a teacher changes one of the two. */
static void check_a_restart(void) {
  staff("override?user=ada&points=81&reason=oral");
  staff("override?user=bob&points=61&reason=oral");
  platform_state(&platform, "{'refuses': true}");
  staff("lti/grades");
  AWAIT(strstr(text_at(staff("lti/show").json, "result.undelivered.1.trouble"), "500"));
  service_stop(&service);
  sql(&service, "UPDATE deliveries SET next_try_at = next_try_at + 9999");
  platform_state(&platform, "{'refuses': false, 'grades': {'id-ada': 80, 'id-bob': 70}}");
  service_start(&service);
  ck_assert_str_eq(delivered_grades(), "{\"id-ada\":81,\"id-bob\":70}");
  ck_assert_str_eq(each_of(at(staff("lti/show").json, "result.undelivered"), "user"), "bob");
}

static void check_a_stall(void) {
  enum { CALLS = 4 }; /* as many as there are readers */
  int calls[CALLS];
  platform_state(&platform, "{'stalls': true}");
  for (int i = 0; i < CALLS; ++i)
    calls[i] = client_open(
        &service,
        str("POST /api/v1/staff/lti/roster HTTP/1.1\r\nHost: test\r\nConnection: close\r\n"
            "Authorization: Bearer %s\r\nContent-Length: 0\r\n\r\n",
            teacher));
  AWAIT(strcmp(text_at(platform_state(&platform, "{}"), "stalled"), str("%d", CALLS)) == 0);
  assert_at(get(&service, teacher, "/api/v1/me").json, "user", "boss");
  ck_assert_int_eq(post(&service, teacher, EXAMPLE, "").status, 202);
  ck_assert(!is_readable(calls[0], 0));
  platform_state(&platform, "{'stalls': false}");
  for (int i = 0; i < CALLS; ++i) ck_assert_int_eq(client_finish(calls[i]).status, 200);
}

static void check_the_next_term(void) {
  Service next = {.data = temp("next")};
  cli_ok(&service, "term new %s", next.data);
  ck_assert_str_eq(sql(&next, "SELECT issuer, course_id FROM platform"), str("%s|0", platform.url));
  ck_assert_str_eq(sql(&next, "SELECT subject FROM platform_accounts"), "id-tess");
  ck_assert_str_eq(sql(&next, "SELECT jwk FROM signing_keys"),
                   sql(&service, "SELECT jwk FROM signing_keys"));
}

START_TEST(the_roster_comes_and_the_grades_go) {
  platform = platform_start_connected(&service);
  teacher = cli_ok(&service, "user add boss --role instructor");
  check_roster();
  check_first_grades();
  check_a_teachers_change();
  check_a_restart();
  check_a_stall();
  check_the_next_term();
  assert_says(each_of(at(staff("audit").json, "result"), "operation"),
              "lti roster lti rotate lti roster");
  service_stop(&service);
}
END_TEST

SUITE("lti/sync") { tcase_add_test(tests, the_roster_comes_and_the_grades_go); }
