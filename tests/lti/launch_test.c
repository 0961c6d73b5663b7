/* Who gets in by a launch, and as whom. */
#include "tests/support/platform.h"

static Service service = {.options = "--workers 0", .keeps_port = true}, platform;

static const char *token_of(const char *user, const char *role) {
  const Answer answer = launch(&service, &platform, user, role, "");
  assert_at(answer.json, "outcome", "signed_in");
  return text_at(answer.json, "token");
}

static const char *who_has(const char *token) {
  const cJSON *me = get(&service, token, "/api/v1/me").json;
  return str("%s %s", text_at(me, "user"), text_at(me, "role"));
}

#define CLAIMS(members) ", 'claims': {" members "}"

static const char *const SPOILED[][2] = {
    {", 'forgery': 'stranger'", "bad_launch"},
    {", 'forgery': 'none'", "bad_launch"},
    {", 'forgery': 'hmac'", "bad_launch"},
    {CLAIMS("'iss': 'https://other.test'"), "bad_launch"},
    {CLAIMS("'aud': 'client-2'"), "bad_launch"},
    {CLAIMS("'aud': ['client-1', 'client-2']"), "bad_launch"},
    {CLAIMS("'azp': 'client-2'"), "bad_launch"},
    {CLAIMS("'exp': 1000"), "bad_launch"},
    {CLAIMS("'exp': null"), "bad_launch"},
    {CLAIMS("'iat': 99999999999"), "bad_launch"},
    {CLAIMS("'nonce': '99999999999.00'"), "bad_launch"},
    {CLAIMS("'sub': ''"), "bad_launch"},
    {CLAIMS("'lti:version': '1.1'"), "bad_launch"},
    {CLAIMS("'lti:message_type': 'Other'"), "bad_launch"},
    {CLAIMS("'lti:deployment_id': 'deployment-2'"), "other_course"},
    {CLAIMS("'lti:context': {'id': 'course-2'}"), "other_course"},
    {CLAIMS("'lti:message_type': 'LtiDeepLinkingRequest'"), "role_too_low"},
    {CLAIMS(
         "'lti:roles': ['http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor']"),
     "role_too_low"},
};

static void check_spoiled_launches(void) {
  for (size_t i = 0; i < COUNT_OF(SPOILED); ++i) {
    const Answer answer = launch(&service, &platform, "eve", LEARNER, SPOILED[i][0]);
    ck_assert_msg(answer.status == 403, "%s: %s", SPOILED[i][0], answer.body);
    assert_at(answer.json, "error.code", SPOILED[i][1]);
  }
  const Answer teacher =
      launch(&service, &platform, "eve", TEACHER, CLAIMS("'lti:context': {'id': 'course-2'}"));
  assert_at(teacher.json, "", "{\"outcome\":\"not_connected\",\"number\":2}");
  ck_assert_str_eq(sql(&service, "SELECT count(*) FROM users"), "0");
}

static void check_replays(void) {
  const char *hint = launch_hint("ada", LEARNER, "");
  const char *form = launch_form(&service, &platform, hint);
  const char *unverified = str("%.*s", (int)(strrchr(form, '&') - form), form);
  assert_error(post_form(&service, NULL, "launch", unverified), 403, "bad_launch");
  assert_error(post_form(&service, NULL, "launch", str("%s0", form)), 403, "bad_launch");
  assert_at(post_form(&service, NULL, "launch", form).json, "assignment", "lab");
  service_stop(&service);
  service_start(&service);
  assert_error(post_form(&service, NULL, "launch", form), 403, "bad_launch");
}

static void check_their_new_key(void) {
  token_of("ada", LEARNER);
  const char *fetches = text_at(platform_state(&platform, "{'key': 'second'}"), "key_fetches");
  sql(&service, "UPDATE platform SET keys_fetched_at = keys_fetched_at + 3000");
  assert_error(launch(&service, &platform, "ada", LEARNER, ""), 403, "bad_launch");
  assert_at(platform_state(&platform, "{}"), "key_fetches", fetches);
  sql(&service, "UPDATE platform SET keys_fetched_at = keys_fetched_at - 3060");
  token_of("ada", LEARNER);
}

static void check_roles_and_tokens(void) {
  ck_assert_str_eq(who_has(token_of("tia", TEACHER " /Instructor#TeachingAssistant")),
                   "tia assistant");
  ck_assert_str_eq(who_has(token_of("tess", TEACHER)), "tess instructor");
  cli_ok(&service, "user role tia observer");
  ck_assert_str_eq(who_has(token_of("tia", "/Instructor#TeachingAssistant")), "tia observer");
  ck_assert_str_eq(who_has(token_of("tia", TEACHER)), "tia observer");
  assert_error(launch(&service, &platform, "tia", LEARNER, ""), 403, "role_too_low");
  cli_ok(&service, "user role tia student");
  ck_assert_str_eq(who_has(token_of("tia", LEARNER)), "tia student");
  ck_assert_str_eq(who_has(token_of("tia", TEACHER)), "tia instructor");
  ck_assert_str_eq(who_has(token_of("tia", "/Instructor#Grader")), "tia assistant");
  const char *session = token_of("ada", LEARNER);
  const char *own =
      text_at(curl(&service, session, "/api/v1/me/tokens", "-d laptop").json, "token");
  sql(&service, "UPDATE tokens SET expires_at = 1 WHERE expires_at");
  assert_error(get(&service, session, "/api/v1/me"), 401, "bad_token");
  token_of("ada", LEARNER);
  ck_assert_str_eq(who_has(own), "ada student");
  cli_ok(&service, "user disable ada");
  assert_error(launch(&service, &platform, "ada", LEARNER, ""), 403, "disabled");
}

static void check_likenesses(void) {
  const char *bob = cli_ok(&service, "user add bob");
  const cJSON *asked = launch(&service, &platform, "bob", LEARNER, "").json;
  assert_at(asked, "outcome", "needs_token");
  const char *ticket = text_at(asked, "ticket");
  assert_error(post_form(&service, NULL, "claim", str("id=id-bob&ticket=%s", ticket)), 401,
               "no_token");
  assert_error(post_form(&service, bob, "claim", str("id=id-eve&ticket=%s", ticket)), 403,
               "bad_launch");
  const char *form = str("id=id-bob&ticket=%s", ticket);
  assert_at(post_form(&service, bob, "claim", form).json, "user", "bob");
  assert_error(post_form(&service, bob, "claim", form), 409, "linked_already");
  ck_assert_str_eq(who_has(token_of("bob", LEARNER)), "bob student");
  const Answer twin =
      launch(&service, &platform, "eve", LEARNER, CLAIMS("'email': 'tess@example.org'"));
  ck_assert_str_eq(who_has(text_at(twin.json, "token")), "tess-2 student");
}

START_TEST(only_a_sound_launch_from_our_course_gets_in) {
  platform = platform_start_connected(&service);
  check_spoiled_launches();
  check_replays();
  check_their_new_key();
  check_roles_and_tokens();
  check_likenesses();
  const char *session = token_of("bob", LEARNER);
  cli_ok(&service, "user erase tia --yes");
  cli_ok(&service, "lti remove --yes");
  assert_error(get(&service, session, "/api/v1/me"), 401, "bad_token");
  assert_error(post_form(&service, NULL, "login", ""), 404, "no_platform");
  assert_at(get(&service, NULL, "/api/v1/lti/keys").json, "keys", "[]");
  service_stop(&service);
}
END_TEST

SUITE("lti/launch") { tcase_add_test(tests, only_a_sound_launch_from_our_course_gets_in); }
