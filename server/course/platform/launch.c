/* A launch: the platform sends a browser to us, we send it back with a nonce, and it returns with a
 * signed token that says who it is.
 *
 * No cookie ties the two visits together. The browser keeps a random verifier, the state is its
 * hash, and the nonce is our signature of the state. So only the browser that began can sign in. */
#include <glib.h>
#include <sodium.h>
#include <stdlib.h>

#include "server/course/platform/platform.h"
#include "server/lti/jwt.h"

enum {
  NONCE_SECONDS = 10 * 60,
  TICKET_SECONDS = 30 * 60,
  SESSION_SECONDS = 12 * 3600,
  SKEW_SECONDS = 60,
  KEYS_FRESH_SECONDS = 3600,
  KEYS_PAUSE_SECONDS = 10, /* between fetches, whatever forged tokens ask for */
  FEWEST_VERIFIER_BYTES = 32,
};

#define LINKING(name) "https://purl.imsglobal.org/spec/lti-dl/claim/" name
#define MEMBERS_CLAIM "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
#define GRADES_CLAIM "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"

/* "EXPIRY.SIGNATURE", which vouches for some words until then. */
static Phrase seal(const Platform *platform, const char *purpose, const char *words,
                   int64_t expiry) {
  const Hash key = hash_with_key(platform->secret.text,
                                 string_bytes(phrase("%s %lld", purpose, (long long)expiry).text));
  return phrase("%lld.%s", (long long)expiry, hash_with_key(key.text, string_bytes(words)).text);
}

static int64_t expiry_of(const char *sealed) { return strtoll(sealed, NULL, 10); }

static bool seal_holds(const Platform *platform, const char *purpose, const char *words,
                       const char *given) {
  const Phrase right = seal(platform, purpose, words, expiry_of(given));
  return expiry_of(given) >= time_now() && strlen(given) == strlen(right.text) &&
         sodium_memcmp(given, right.text, strlen(given)) == 0;
}

static Hash state_of(const char *verifier) { return hash_of(string_bytes(verifier)); }

static void add_hint(const Call *call, const char *name, Text *url) {
  g_autofree char *hint = form_field(call, name);
  if (*hint) url_add_argument(url, name, hint);
}

bool start_login(Call *call) {
  g_autofree char *issuer = form_field(call, "iss"), *client = form_field(call, "client_id"),
                  *verifier = form_field(call, "verifier");
  Platform platform;
  if (!find_platform(call, &platform)) return false;
  if (strcmp(issuer, platform.issuer) != 0 || (*client && strcmp(client, platform.client_id) != 0))
    return deny(call, 403, "bad_launch",
                "the issuer '%.100s' and the client '%.100s' are not the registered ones",
                phrase_clean_string(issuer).text, phrase_clean_string(client).text);
  if (strlen(verifier) < FEWEST_VERIFIER_BYTES)
    return deny_argument(call, "the verifier is too short");
  const Hash state = state_of(verifier);
  g_autofree char *back = g_strconcat(platform.own_url, LAUNCH_PATH, NULL);
  const Phrase nonce = seal(&platform, "nonce", state.text, call->now + NONCE_SECONDS);
  const char *const ARGUMENTS[][2] = {{"scope", "openid"},
                                      {"response_type", "id_token"},
                                      {"response_mode", "form_post"},
                                      {"prompt", "none"},
                                      {"client_id", platform.client_id},
                                      {"redirect_uri", back},
                                      {"state", state.text},
                                      {"nonce", nonce.text}};
  AUTO_TEXT Text url = {0};
  text_add_string(&url, platform.auth_url);
  for (size_t i = 0; i < COUNT_OF(ARGUMENTS); ++i)
    url_add_argument(&url, ARGUMENTS[i][0], ARGUMENTS[i][1]);
  add_hint(call, "login_hint", &url);
  add_hint(call, "lti_message_hint", &url);
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_string(json, "url", text_string(&url));
  return url.failed ? deny_memory(call) : call_answer(call, json);
}

static bool is_for_us(const cJSON *claims, const char *client_id) {
  const cJSON *audience = json_get(claims, "aud");
  const char *party = json_string(claims, "azp");
  if (cJSON_IsArray(audience))
    audience = cJSON_GetArraySize(audience) == 1 ? audience->child : NULL;
  return audience && cJSON_IsString(audience) && strcmp(audience->valuestring, client_id) == 0 &&
         (!*party || strcmp(party, client_id) == 0);
}

static bool is_picking(const cJSON *claims) {
  return strcmp(json_string(claims, CLAIM("message_type")), "LtiDeepLinkingRequest") == 0;
}

/* NULL if all is well. Choosing an assignment signs nobody in, so it needs no verifier. */
static const char *fault_of_claims(const Call *call, const Platform *platform,
                                   const cJSON *claims) {
  g_autofree char *state = form_field(call, "state"), *verifier = form_field(call, "verifier");
  const double now = (double)call->now;
  if (strcmp(json_string(claims, "iss"), platform->issuer) != 0) return "it is from another issuer";
  if (!is_for_us(claims, platform->client_id)) return "it is meant for another tool";
  if (json_real(claims, "exp") + SKEW_SECONDS < now) return "it has expired";
  if (!json_real(claims, "iat") ||
      MAX(json_real(claims, "iat"), json_real(claims, "nbf")) - SKEW_SECONDS > now)
    return "it is not valid yet, so check the two servers' clocks";
  if (strcmp(json_string(claims, CLAIM("version")), "1.3.0") != 0) return "it is not LTI 1.3";
  if (!is_picking(claims) &&
      strcmp(json_string(claims, CLAIM("message_type")), "LtiResourceLinkRequest") != 0)
    return "it is a kind of message that attnjudge does not take";
  if (!seal_holds(platform, "nonce", state, json_string(claims, "nonce")))
    return "its nonce is too old, or does not go with its state";
  if (!is_picking(claims) && strcmp(state_of(verifier).text, state) != 0)
    return "it was begun in another tab or browser";
  return NULL;
}

static const cJSON *find_key(const cJSON *set, const char *id) {
  const cJSON *key;
  cJSON_ArrayForEach(key, json_get(set, "keys")) {
    if (strcmp(json_string(key, "kid"), id) == 0 && strcmp(json_string(key, "kty"), "RSA") == 0)
      return key;
  }
  return NULL;
}

static bool is_signed_by(const cJSON *set, const char *id, const char *token) {
  const cJSON *key = find_key(set, id);
  return key && jwt_verify(token, json_string(key, "n"), json_string(key, "e"));
}

/* Prepares "keys" if it has tried to fetch them. While the platform gives none, the last ones hold.
 */
static bool check_signature(Call *call, const Platform *platform, const char *id, const char *token,
                            Bundle *prepared, Error *error) {
  AUTO_TEXT Text kept = {0};
  const int64_t age = call->now - platform_keys(call->store, &kept);
  AUTO_JSON cJSON *set = json_parse(text_bytes(&kept));
  const bool was_signed = is_signed_by(set, id, token);
  error_set(error, "its signature is not by one of the platform's keys");
  if (age < (was_signed ? KEYS_FRESH_SECONDS : KEYS_PAUSE_SECONDS)) return was_signed;
  AUTO_JSON cJSON *fresh = NULL;
  const bool is_fetched =
      client_exchange((Exchange){platform->keys_url, .type = "application/json"}, &fresh, error);
  if (is_fetched) {
    text_clear(&kept);
    json_write(fresh, &kept);
  }
  bundle_add(prepared, "keys", text_bytes(&kept));
  return is_fetched ? is_signed_by(fresh, id, token) : was_signed;
}

#define deny_launch(call, why)  \
  deny(call, 403, "bad_launch", \
       "this launch is refused: %s; go back to your course, and open it again", why)

/* Prepares the "claims", or else the "fault" that is to be told once the keys are stored. */
bool check_launch(Call *call) {
  g_autofree char *token = form_field(call, "id_token");
  AUTO_TEXT Text head = {0}, body = {0};
  Platform platform;
  Error error;
  if (!find_platform(call, &platform)) return false;
  if (!jwt_open(token, &head, &body)) return deny_launch(call, "it has no token");
  AUTO_JSON cJSON *header = json_parse(text_bytes(&head)), *claims = json_parse(text_bytes(&body));
  if (strcmp(json_string(header, "alg"), "RS256") != 0 || json_get(header, "crit"))
    return deny_launch(call, "it is not signed with RS256");
  const char *fault = fault_of_claims(call, &platform, claims);
  if (fault) return deny_launch(call, fault);
  Bundle prepared = {0};
  const bool is_signed =
      check_signature(call, &platform, json_string(header, "kid"), token, &prepared, &error);
  bundle_add(&prepared, is_signed ? "claims" : "fault",
             is_signed ? text_bytes(&body) : string_bytes(error.text));
  call->prepared = prepared.packed;
  return is_signed || bundle_string(&prepared, "keys") || deny_launch(call, error.text);
}

bool refuse_failed_launch(Call *call) {
  const char *fault = bundle_string(&(Bundle){call->prepared}, "fault");
  return !fault || deny_launch(call, fault);
}

static void take_service_url(const char *url, char *to) {
  Error ignored;
  if (url_check(url, &ignored)) format_into(to, URL_SIZE, "%s", url);
}

static bool read_course(const cJSON *claims, PlatformCourse *course) {
  const cJSON *context = json_get(claims, CLAIM("context"));
  const char *deployment = json_string(claims, CLAIM("deployment_id")),
             *id = json_string(context, "id");
  const char *title = json_string(context, "title");
  *course = (PlatformCourse){0};
  FORMAT(course->deployment, "%s", deployment);
  FORMAT(course->context, "%s", id);
  FORMAT(course->title, "%s", phrase_clean_string(*title ? title : id).text);
  take_service_url(json_string(json_get(claims, MEMBERS_CLAIM), "context_memberships_url"),
                   course->members_url);
  take_service_url(json_string(json_get(claims, GRADES_CLAIM), "lineitems"), course->columns_url);
  return *deployment && *id && strcmp(deployment, course->deployment) == 0 &&
         strcmp(id, course->context) == 0;
}

static void describe_link(Call *call, const Platform *platform, const Assignment *assignment,
                          cJSON *item) {
  g_autofree char *url = g_strconcat(platform->own_url, LAUNCH_PATH, NULL);
  json_add_string(item, "type", "ltiResourceLink");
  json_add_string(item, "title", assignment->title);
  json_add_string(item, "url", url);
  json_add_string(json_add_object(item, "custom"), "assignment", assignment->name);
  json_add_string(json_add_object(item, "window"), "targetName", "_blank");
  if (assignment->grading.points > 0 && !deliveries_exist(call->store, assignment->id))
    line_item_describe(assignment, json_add_object(item, "lineItem"));
}

static bool sign_choice(Call *call, const Platform *platform, const cJSON *settings,
                        const Assignment *assignment, Text *token) {
  AUTO_JSON cJSON *claims = cJSON_CreateObject();
  AUTO_TEXT Text text = {0}, key = {0};
  json_add_string(claims, "iss", platform->client_id);
  json_add_string(claims, "aud", platform->issuer);
  json_add_integer(claims, "iat", call->now);
  json_add_integer(claims, "exp", call->now + NONCE_SECONDS);
  json_add_string(claims, "nonce", hash_random().text);
  json_add_string(claims, CLAIM("deployment_id"), platform->course.deployment);
  json_add_string(claims, CLAIM("message_type"), "LtiDeepLinkingResponse");
  json_add_string(claims, CLAIM("version"), "1.3.0");
  if (json_get(settings, "data"))
    json_add(claims, LINKING("data"), cJSON_Duplicate(json_get(settings, "data"), true));
  describe_link(call, platform, assignment,
                json_add_object(json_add_array(claims, LINKING("content_items")), NULL));
  platform_signing_key(call->store, &key);
  return json_write(claims, &text) && jwt_sign(text_string(&key), text.bytes, token);
}

static bool offer_assignments(Call *call, const Platform *platform, const cJSON *claims,
                              cJSON *reply) {
  const cJSON *settings = json_get(claims, LINKING("deep_linking_settings"));
  Error error;
  if (!url_check(json_string(settings, "deep_link_return_url"), &error))
    return deny_launch(call, error.text);
  json_add_string(reply, "outcome", "pick");
  json_add_string(reply, "return_url", json_string(settings, "deep_link_return_url"));
  cJSON *choices = json_add_array(reply, "choices");
  for (Assignment each = {0}; assignments_next(call->store, &each);) {
    AUTO_TEXT Text token = {0};
    if (!sign_choice(call, platform, settings, &each, &token)) return deny_memory(call);
    cJSON *choice = json_add_object(choices, NULL);
    json_add_string(choice, "name", each.name);
    json_add_string(choice, "title", each.title);
    json_add_bool(choice, "draft", !each.schedule.published);
    json_add_string(choice, "response", token.bytes);
  }
  return true;
}

static bool sign_in_member(Call *call, const Platform *platform, const Member *member,
                           cJSON *reply) {
  const char *subject = member->account.subject;
  User user;
  const Admission admission = member_admit(call, member, &user);
  if (admission == MEMBER_DEMOTED)
    return deny(call, 403, "role_too_low",
                "you are staff here, but come as a student; return to your usual role on the "
                "platform, or ask an instructor to change yours here");
  if (admission == MEMBER_RESEMBLES) {
    json_add_string(reply, "outcome", "needs_token");
    json_add_string(reply, "id", subject);
    json_add_string(reply, "ticket",
                    seal(platform, "ticket", subject, call->now + TICKET_SECONDS).text);
    return true;
  }
  if (!permission_check(FOR_USERS, true, &user, &call->result.refusal)) return false;
  const Token token = token_for(user.name, call->token_seed);
  StoredToken session = {.user_id = user.id,
                         .hash = token_hash(token.text),
                         .created_at = call->now,
                         .expires_at = call->now + SESSION_SECONDS};
  FORMAT(session.name, "launch %.16s", session.hash.text);
  tokens_add(call->store, &session);
  tokens_prune_launches(call->store, user.id);
  json_add_string(reply, "outcome", "signed_in");
  json_add_string(reply, "token", token.text);
  return true;
}

static bool answer_launch(Call *call, const Platform *platform, const cJSON *claims, cJSON *reply) {
  PlatformCourse course;
  Member member;
  if (!member_read(claims, json_string(claims, "sub"), json_get(claims, CLAIM("roles")), &member) ||
      !read_course(claims, &course))
    return deny_launch(call, "it names no person, no deployment or no course");
  const bool is_teacher = strcmp(member.account.role, "instructor") == 0;
  const bool is_ours = strcmp(course.deployment, platform->course.deployment) == 0 &&
                       strcmp(course.context, platform->course.context) == 0;
  if (!is_ours && !is_teacher)
    return deny(call, 403, "other_course",
                "'%s' is not connected to this attnjudge; tell your teacher", course.title);
  if (!*member.account.role || (is_picking(claims) && !is_teacher))
    return deny(call, 403, "role_too_low", "your role in '%s' does not allow this", course.title);
  platform_courses_note(call->store, &course, call->now);
  if (!is_ours) {
    json_add_string(reply, "outcome", "not_connected");
    json_add_integer(reply, "number", course.id);
    return true;
  }
  json_add_text(reply, "assignment", json_string(json_get(claims, CLAIM("custom")), "assignment"));
  return is_picking(claims) ? offer_assignments(call, platform, claims, reply)
                            : sign_in_member(call, platform, &member, reply);
}

bool admit_launch(Call *call) {
  const Bundle prepared = {call->prepared};
  AUTO_JSON cJSON *claims = json_parse(bundle_get(&prepared, "claims")),
                  *reply = cJSON_CreateObject();
  Platform platform;
  if (!find_platform(call, &platform)) return false;
  if (bundle_string(&prepared, "keys"))
    platform_save_keys(call->store, bundle_string(&prepared, "keys"), call->now);
  if (bundle_string(&prepared, "fault")) return true;
  const char *nonce = json_string(claims, "nonce");
  if (!nonces_use(call->store, nonce, expiry_of(nonce)))
    return deny_launch(call, "it has been used");
  return answer_launch(call, &platform, claims, reply) && call_answer(call, reply);
}

/* The ticket proves the person on the platform, and the token the account here. */
bool claim_account(Call *call) {
  g_autofree char *subject = form_field(call, "id"), *ticket = form_field(call, "ticket");
  PlatformAccount account = {0};
  Platform platform;
  if (!find_platform(call, &platform)) return false;
  if (!seal_holds(&platform, "ticket", subject, ticket)) return deny_launch(call, "it is too old");
  FORMAT(account.subject, "%s", subject);
  return member_link(call, account, &call->user) && show_own_grades(call);
}
