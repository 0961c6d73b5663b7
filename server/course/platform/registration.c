/* Registering a platform, by hand or by its own request, and our keys. */
#include <glib.h>

#include "server/course/layout.h"
#include "server/course/platform/platform.h"
#include "server/lti/jwt.h"

enum { INVITATION_DAYS = 7, RETIRING_SECONDS = DAY_SECONDS };

#define TOOL_CONFIGURATION "https://purl.imsglobal.org/spec/lti-tool-configuration"

bool find_platform(Call *call, Platform *platform) {
  platform_read(call->store, platform);
  return *platform->issuer || deny(call, 404, "no_platform", "no learning platform is registered");
}

bool find_connected_platform(Call *call, Platform *platform) {
  return find_platform(call, platform) &&
         (platform->course.id || deny(call, 409, "not_connected",
                                      "no course of the platform's is connected; launch attnjudge "
                                      "from it as a teacher, and "
                                      "then use " OPERATION("lti connect")));
}

void platform_signing_key(Store *store, Text *key) {
  AUTO_QUERY Query keys = signing_keys_current(store);
  const char *jwk;
  if (signing_keys_next(&keys, &jwk)) text_add_string(key, jwk);
}

bool platform_access_token(Store *store, const Platform *platform, const char *scopes, Text *token,
                           Error *error) {
  AUTO_TEXT Text key = {0};
  platform_signing_key(store, &key);
  const Credentials credentials = {platform->token_url, platform->token_audience,
                                   platform->client_id, text_string(&key)};
  return client_get_token(credentials, scopes, token, error);
}

char *form_field(const Call *call, const char *name) {
  g_autoptr(GHashTable) fields = g_uri_parse_params(bundle_text(&call->arguments, "form"), -1, "&",
                                                    G_URI_PARAMS_WWW_FORM, NULL);
  const char *value = fields ? g_hash_table_lookup(fields, name) : NULL;
  return g_strdup(value ? value : "");
}

/* It takes a good part of a second, so it is a reading step. */
bool make_signing_key(Call *call) {
  return jwt_make_key(phrase("%.16s", hash_random().text).text, &call->prepared) ||
         deny_memory(call);
}

bool give_public_keys(Call *call) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  cJSON *list = json_add_array(json, "keys");
  AUTO_QUERY Query keys = signing_keys_current(call->store);
  for (const char *jwk; signing_keys_next(&keys, &jwk);) {
    AUTO_TEXT Text key = {0};
    json_add(list, NULL, jwt_public_key(jwk, &key) ? json_parse(text_bytes(&key)) : NULL);
  }
  return call_answer(call, json);
}

bool rotate_key(Call *call) {
  const bool at_once = call_argument(call, "at-once");
  Platform platform;
  if (!find_platform(call, &platform)) return false;
  signing_keys_add(call->store, text_string(&call->prepared),
                   call->now + (at_once ? 0 : RETIRING_SECONDS));
  call_sum_up(call, "a new key signs from now on, and the old one is %s",
              at_once ? "withdrawn" : "published for another day");
  return true;
}

/* Each copies a value into an array of URL_SIZE or ID_SIZE. */
static bool take_url(Call *call, const char *url, char *to) {
  Error error;
  format_into(to, URL_SIZE, "%s", url);
  return url_check(url, &error) || deny_argument(call, "%s", error.text);
}

static bool take_id(Call *call, const char *what, const char *id, char *to) {
  format_into(to, ID_SIZE, "%s", phrase_clean_string(id).text);
  return (*id && strcmp(id, to) == 0) ||
         deny_argument(call, "the %s needs 1 to %d bytes of plain text", what, ID_SIZE - 1);
}

/* With the key that was prepared, unless there is one. */
static bool start_platform(Call *call, Platform *platform) {
  AUTO_TEXT Text key = {0};
  platform_read(call->store, platform);
  if (!take_url(call, call_argument(call, "url"), platform->own_url)) return false;
  if (strchr(platform->own_url, '?')) return deny_argument(call, "attnjudge's address has no '?'");
  if (g_str_has_suffix(platform->own_url, "/")) *strrchr(platform->own_url, '/') = '\0';
  if (!*platform->secret.text) platform->secret = hash_random();
  platform_signing_key(call->store, &key);
  if (!key.length) signing_keys_add(call->store, text_string(&call->prepared), 0);
  return true;
}

/* A person's id means something only with its issuer. */
static bool save_registration(Call *call, Platform *platform) {
  Platform old;
  platform_read(call->store, &old);
  if (*old.issuer && strcmp(old.issuer, platform->issuer) != 0)
    return deny_conflict(call, "%s is registered; first use " OPERATION("lti remove"), old.issuer);
  const char *const FIELDS[][3] = {{"platform.issuer", old.issuer, platform->issuer},
                                   {"platform.client_id", old.client_id, platform->client_id},
                                   {"platform.auth_url", old.auth_url, platform->auth_url},
                                   {"platform.token_url", old.token_url, platform->token_url},
                                   {"platform.keys_url", old.keys_url, platform->keys_url}};
  for (size_t i = 0; i < COUNT_OF(FIELDS); ++i)
    call_record(
        call, (Change){.field = FIELDS[i][0], datum_text(FIELDS[i][1]), datum_text(FIELDS[i][2])});
  platform->invitation = (Hash){""};
  platform_save(call->store, platform);
  call_sum_up(call, "registered %s", platform->issuer);
  return true;
}

bool register_platform(Call *call) {
  const char *audience = call_argument(call, "token-audience");
  Platform platform;
  if (!start_platform(call, &platform) ||
      !take_id(call, "issuer", call_argument(call, "issuer"), platform.issuer) ||
      !take_id(call, "client's id", call_argument(call, "client-id"), platform.client_id) ||
      !take_url(call, call_argument(call, "auth-url"), platform.auth_url) ||
      !take_url(call, call_argument(call, "token-url"), platform.token_url) ||
      !take_url(call, call_argument(call, "keys-url"), platform.keys_url))
    return false;
  FORMAT(platform.token_audience, "%s", audience ? audience : platform.token_url);
  call_note(call, "now launch attnjudge from your course there, as a teacher");
  return save_registration(call, &platform);
}

static Hash invitation_for(const char *code, const char *url) {
  return hash_with_key(hash_of(string_bytes(code)).text, string_bytes(url_origin(url).text));
}

bool invite_platform(Call *call) {
  const Token code = token_for("invitation", call->token_seed);
  char site[URL_SIZE];
  Platform platform;
  if (!start_platform(call, &platform) || !take_url(call, call_argument(call, "platform"), site))
    return false;
  platform.invitation = invitation_for(code.text, site);
  platform.invited_at = call->now;
  platform_save(call->store, &platform);
  if (call->mode != MODE_DRY_RUN)
    text_printf(call_body(call, BODY_TEXT), "%s" LAUNCH_PATH "?code=%s\n", platform.own_url,
                code.text);
  call_sum_up(call, "%s can register itself by a link that works once, within %d days", site,
              INVITATION_DAYS);
  return true;
}

static bool check_invitation(Call *call, Platform *platform) {
  g_autofree char *code = form_field(call, "code"), *url = form_field(call, "openid_configuration");
  platform_read(call->store, platform);
  return (*platform->invitation.text &&
          call->now < platform->invited_at + INVITATION_DAYS * DAY_SECONDS &&
          strcmp(invitation_for(code, url).text, platform->invitation.text) == 0) ||
         deny(call, 403, "bad_invitation",
              "this link is used, out of date, or for another platform than %s; ask the course's "
              "instructor for a new one",
              url_origin(url).text);
}

static void add_strings(cJSON *parent, const char *key, const char *words) {
  g_auto(GStrv) each = g_strsplit(words, " ", 0);
  json_add(parent, key,
           cJSON_CreateStringArray((const char *const *)each, (int)g_strv_length(each)));
}

static void add_own_url(cJSON *parent, const char *key, const Platform *platform,
                        const char *path) {
  g_autofree char *url = g_strconcat(platform->own_url, path, NULL);
  json_add_string(parent, key, url);
}

/* Canvas reads the placements, and gives names only if its own key asks for them. Moodle needs the
 * port in the domain. */
static void describe_messages(const Platform *platform, cJSON *tool) {
  const char *host = strstr(platform->own_url, "://") + strlen("://");
  g_autofree char *domain = g_strndup(host, strcspn(host, "/"));
  json_add_string(tool, "domain", domain);
  add_own_url(tool, "target_link_uri", platform, LAUNCH_PATH);
  add_strings(tool, "claims", "iss sub name given_name family_name email");
  json_add_string(json_add_object(tool, "custom_parameters"), "login", "$User.username");
  json_add_string(tool, "https://canvas.instructure.com/lti/privacy_level", "public");
  cJSON *picking = json_add_object(json_add_array(tool, "messages"), NULL);
  json_add_string(picking, "type", "LtiDeepLinkingRequest");
  add_own_url(picking, "target_link_uri", platform, PICK_PATH);
  add_strings(picking, "placements", "ContentArea assignment_selection link_selection");
}

static bool describe_tool(const Platform *platform, Text *out) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_string(json, "application_type", "web");
  json_add_string(json, "client_name", "attnjudge");
  add_strings(json, "response_types", "id_token");
  add_strings(json, "grant_types", "implicit client_credentials");
  add_own_url(json, "initiate_login_uri", platform, LAUNCH_PATH);
  add_own_url(json_add_array(json, "redirect_uris"), NULL, platform, LAUNCH_PATH);
  add_own_url(json, "jwks_uri", platform, KEYS_PATH);
  json_add_string(json, "token_endpoint_auth_method", "private_key_jwt");
  json_add_string(json, "scope", MEMBERS_SCOPE " " GRADE_SCOPES);
  describe_messages(platform, json_add_object(json, TOOL_CONFIGURATION));
  return json_write(json, out);
}

static bool read_configuration(Call *call, const cJSON *configuration, Platform *platform) {
  const char *audience = json_string(configuration, "authorization_server");
  const char *issuer = json_string(configuration, "issuer");
  if (*platform->issuer && strcmp(platform->issuer, issuer) != 0)
    return deny_conflict(call, "another platform is registered");
  FORMAT(platform->token_audience, "%s",
         *audience ? audience : json_string(configuration, "token_endpoint"));
  return take_id(call, "issuer", issuer, platform->issuer) &&
         take_url(call, json_string(configuration, "authorization_endpoint"), platform->auth_url) &&
         take_url(call, json_string(configuration, "token_endpoint"), platform->token_url) &&
         take_url(call, json_string(configuration, "jwks_uri"), platform->keys_url);
}

/* Prepares the Platform. */
bool fetch_registration(Call *call) {
  g_autofree char *url = form_field(call, "openid_configuration"),
                  *token = form_field(call, "registration_token");
  AUTO_JSON cJSON *configuration = NULL, *reply = NULL;
  AUTO_TEXT Text tool = {0};
  Platform platform;
  Error error;
  if (!check_invitation(call, &platform)) return false;
  Exchange exchange = {url, *token ? token : NULL, "application/json"};
  if (!client_exchange(exchange, &configuration, &error)) return deny_platform(call, error);
  if (!read_configuration(call, configuration, &platform)) return false;
  if (!describe_tool(&platform, &tool)) return deny_memory(call);
  exchange.url = json_string(configuration, "registration_endpoint");
  exchange.body = tool.bytes;
  if (!client_exchange(exchange, &reply, &error)) return deny_platform(call, error);
  if (!take_id(call, "client's id", json_string(reply, "client_id"), platform.client_id))
    return false;
  text_add(&call->prepared, &platform, sizeof platform);
  return true;
}

bool store_registration(Call *call) {
  Platform now, *fetched = (Platform *)call->prepared.bytes;
  if (!check_invitation(call, &now)) return false;
  fetched->course = now.course;
  if (!save_registration(call, fetched)) return false;
  call->is_noteworthy = true;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_string(json, "issuer", fetched->issuer);
  return call_answer(call, json);
}

bool connect_course(Call *call) {
  Platform platform;
  PlatformCourse course;
  if (!find_platform(call, &platform)) return false;
  if (!platform_courses_find(call->store, argument_integer(&call->arguments, "number", 0), &course))
    return deny(call, 404, "no_course",
                "no launch has shown that number; see " OPERATION("lti show"));
  call_record(call, (Change){.field = "platform.course",
                             datum_text(platform.course.title),
                             datum_text(course.title)});
  if (platform.course.id && platform.course.id != course.id) {
    call_note(call, "'%s' gets nobody in any more, and no grades", platform.course.title);
    call->result.is_drastic = true;
    deliveries_remove_all(call->store);
  }
  platform.course = course;
  platform_save(call->store, &platform);
  call_sum_up(call,
              "the members of '%s' can launch this course, and its teachers become instructors",
              course.title);
  return true;
}

bool remove_platform(Call *call) {
  Platform platform;
  platform_read(call->store, &platform);
  if (!*platform.own_url)
    return deny(call, 404, "no_platform", "no learning platform is registered");
  call_record(call, (Change){.field = "platform.issuer", datum_text(platform.issuer)});
  platform_remove(call->store);
  call->result.is_drastic = true;
  call_sum_up(
      call,
      "removed the platform and every link to it; users keep their work and their tokens for curl");
  return true;
}

static void write_platform(cJSON *json, Text *out) {
  static const char *const TABLES[][2] = {{"other_courses", "Other courses that have launched"},
                                          {"undelivered", "Grades that have not arrived"}};
  AUTO_TEXT Text tables = {0};
  for (size_t i = 0; i < COUNT_OF(TABLES); ++i) {
    AUTO_JSON cJSON *rows = cJSON_DetachItemFromObjectCaseSensitive(json, TABLES[i][0]);
    if (cJSON_GetArraySize(rows) == 0) continue;
    text_printf(&tables, "\n%s\n", TABLES[i][1]);
    table_write(rows, &tables);
  }
  outline_write(json, out);
  text_add_bytes(out, text_bytes(&tables));
  out->failed |= tables.failed;
}

bool show_platform(Call *call) {
  Platform platform;
  platform_read(call->store, &platform);
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_text(json, "url", platform.own_url);
  json_add_text(json, "issuer", platform.issuer);
  json_add_text(json, "client_id", platform.client_id);
  json_add_text(json, "course", platform.course.title);
  json_add_bool(json, "offers_roster", *platform.course.members_url);
  json_add_bool(json, "offers_grades", *platform.course.columns_url);
  json_add_integer(json, "delivered", deliveries_count(call->store, DELIVERY_DELIVERED));
  platform_courses_list(call->store, json_add_array(json, "other_courses"));
  deliveries_list_open(call->store, json_add_array(json, "undelivered"));
  if (!call->wants_text) return call_answer(call, json);
  write_platform(json, call_text_body(call, json));
  return true;
}
