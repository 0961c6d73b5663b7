#include "tests/support/platform.h"

#include <glib.h>

#include "base/hash.h"

static const char *requoted(const char *json) {
  g_autofree char *copy = g_strdup(json);
  return str("%s", g_strdelimit(copy, "'", '"'));
}

Service platform_start(void) {
  const char *log = write_temp("platform.out", "");
  Service platform = {
      .pid = start_background("/usr/bin/python3 tests/lti/platform.py", log, temp("platform.err"))};
  AWAIT(strchr(read_file(log), '\n'));
  platform.url = str("%.*s", (int)strcspn(read_file(log), "\n"), read_file(log));
  return platform;
}

Service platform_start_connected(Service *service) {
  const Service platform = platform_start();
  course_create(service, "");
  service_start(service);
  const char *url = platform.url;
  cli_ok(service,
         "lti register --url %s/ --issuer %s --client-id client-1 --auth-url %s/auth --token-url "
         "%s/token --keys-url %s/keys",
         service->url, url, url, url, url);
  platform_state(&platform, str("{'tool': '%s'}", service->url));
  const cJSON *first = launch(service, &platform, "tess", TEACHER, "").json;
  assert_at(first, "outcome", "not_connected");
  cli_ok(service, "lti connect %s", text_at(first, "number"));
  return platform;
}

const cJSON *platform_state(const Service *platform, const char *changes) {
  return curl(platform, NULL, "/state", str("-d '%s'", requoted(changes))).json;
}

const char *launch_hint(const char *user, const char *role, const char *more) {
  const char *hint = requoted(str("{'user': '%s', 'role': '%s'%s}", user, role, more));
  g_autofree char *encoded = g_base64_encode((const guchar *)hint, strlen(hint));
  g_autofree char *escaped = g_uri_escape_string(encoded, NULL, false);
  return str("%s", escaped);
}

Answer post_form(const Service *service, const char *token, const char *name, const char *form) {
  return curl(service, token, str("/api/v1/lti/%s", name), str("--data-binary '%s'", form));
}

const char *launch_form(const Service *service, const Service *platform, const char *hint) {
  const Hash verifier = hash_random();
  const Answer begun =
      post_form(service, NULL, "login",
                str("iss=%s&login_hint=%s&verifier=%s", platform->url, hint, verifier.text));
  ck_assert_msg(begun.status == 200, "%s", begun.body);
  const cJSON *fields =
      get(platform, NULL, text_at(begun.json, "url") + strlen(platform->url)).json;
  return str("id_token=%s&state=%s&verifier=%s", text_at(fields, "id_token"),
             text_at(fields, "state"), verifier.text);
}

Answer launch(const Service *service, const Service *platform, const char *user, const char *role,
              const char *more) {
  return post_form(service, NULL, "launch",
                   launch_form(service, platform, launch_hint(user, role, more)));
}
