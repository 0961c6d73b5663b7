/* The school's sign-in, through real nginx and Apache with the shipped files. */
#include <signal.h>

#include "tests/deploy/proxies.h"
#include "tests/support/course.h"

#define AS(name) "-u " name "@example.edu:" SCHOOL_PASSWORD " "
#define FORGED                                                                              \
  "-H 'X-Attnjudge-Login: bo' -H 'x-attnjudge-login: bo' -H 'X-Auth-Request-Email: bo' -H " \
  "'X_Attnjudge_Login: bo' -H 'X-Attnjudge-Secret: " PROXY_SECRET "' "
#define FROM_PAGE "-H 'X-Attnjudge-Page: 1' "

static const struct {
  bool is_apache;
  const char *root;
  int challenge; /* the status that asks for a sign-in */
} PROXIES[] = {{false, "", 302}, {false, "/judge", 302}, {true, "", 401}};

static void assert_forgeries_fail(const Service *proxy, const char *me, int challenge) {
  ck_assert_int_eq(get(proxy, NULL, me).status, challenge);
  ck_assert_int_eq(curl(proxy, NULL, me, FORGED).status, challenge);
  ck_assert_int_eq(curl(proxy, NULL, me, "-u bo@example.edu:wrong").status, challenge);
  assert_at(curl(proxy, NULL, me, AS("ada") FORGED).json, "user", "ada");
  assert_error(curl(proxy, "wrong", me, FORGED), 401, "bad_token");
  assert_refused(curl(proxy, NULL, me, AS("eve") FORGED), 403, "'eve@example.edu', who is not on");
}

static void assert_own_token_works(const Service *proxy, const char *root) {
  const char *tokens = str("%s/api/v1/me/tokens", root), *me = str("%s/api/v1/me", root);
  assert_error(curl(proxy, NULL, tokens, AS("ada") "-d laptop"), 403, "not_from_page");
  const cJSON *made = curl(proxy, NULL, tokens, AS("ada") FROM_PAGE "-d laptop").json;
  const char *token = text_at(made, "token");
  const cJSON *reader = curl(proxy, token, me, FORGED).json;
  assert_at(reader, "user", "ada");
  assert_at(reader, "signed_in_by", "token");
  const char *kit = str("%s/api/v1/assignments/lab/kit.tar", root);
  ck_assert_int_eq(curl(proxy, token, kit, str("-o %s", temp("kit.tar"))).status, 200);
  sh_ok("grep -qF '%s%s' %s", proxy->url, root, temp("kit.tar"));
  const char *own = str("%s/%s", tokens, text_at(made, "id"));
  ck_assert_int_eq(curl(proxy, NULL, own, AS("ada") FROM_PAGE "-X DELETE").status, 200);
  assert_error(get(proxy, token, me), 401, "bad_token");
}

/* One with the same secret would let ada in, if the proxy spoke to it. */
static void assert_impostor_is_not_asked(Service *daemon, const Service *proxy, const char *me) {
  const Identity other = make_identity("attnjudge");
  daemon->call = str(
      "sh -c 'exec %s serve --listen 127.0.0.1:%d --data %s --workers 0 %s --tls-cert %s --tls-key "
      "%s'",
      program(false), daemon->port, daemon->data, trusting_options(), other.certificate, other.key);
  service_start(daemon);
  ck_assert_int_ge(curl(proxy, NULL, me, str(AS("ada") "--cacert %s", temp("proxy.crt"))).status,
                   500);
  service_stop(daemon);
}

static void assert_platform_and_monitor_pass(const Service *proxy, const char *root) {
  assert_at(get(proxy, NULL, str("%s/api/v1/lti/keys", root)).json, "keys", "[]");
  assert_at(get(proxy, NULL, str("%s/healthz", root)).json, "error.code", "unavailable");
  assert_says(curl(proxy, NULL, str("%s/lti", root), "-d iss=x").body, "aXNzPXg=");
}

START_TEST(only_the_school_says_who_is_signed_in) {
  const char *root = PROXIES[_i].root, *me = str("%s/api/v1/me", root);
  Service daemon = {.options = str("--workers 0 %s", trusting_options_with_tls())};
  course_create(&daemon, "");
  cli_ok(&daemon, "roster import %s", write_temp("roster.csv", "login,name\nada,Ada\nbo,Bo\n"));
  service_start(&daemon);
  const Service proxy = PROXIES[_i].is_apache ? start_apache_with_sign_in(&daemon)
                                              : start_nginx_with_sign_in(root, &daemon);
  assert_at(curl(&proxy, NULL, me, AS("bo")).json, "signed_in_by", "proxy");
  assert_forgeries_fail(&proxy, me, PROXIES[_i].challenge);
  assert_platform_and_monitor_pass(&proxy, root);
  if (!PROXIES[_i].is_apache)
    assert_says(get(&proxy, NULL, str("%s?a=1&b=2", me)).headers, str("back=%s?a=1&b=2", me));
  assert_error(
      curl(&daemon, NULL, "/api/v1/me",
           "--insecure -H 'X-Attnjudge-Signed-In: 1' -H 'X-Attnjudge-Secret: " PROXY_SECRET "'"),
      403, "no_login");
  assert_own_token_works(&proxy, root);
  sh_ok("yes | head -c %d >%s", 2 << 20, temp("large.c"));
  assert_refused(curl(&proxy, NULL, str("%s/api/v1/submissions", root),
                      str(AS("ada") FROM_PAGE "-F source=@%s", temp("large.c"))),
                 413, "larger than a source may be");
  service_stop(&daemon);
  assert_impostor_is_not_asked(&daemon, &proxy, me);
  stop_background(proxy.pid, SIGKILL);
}
END_TEST

SUITE("deploy/sign_in") {
  tcase_add_loop_test(tests, only_the_school_says_who_is_signed_in, 0, COUNT_OF(PROXIES));
}
