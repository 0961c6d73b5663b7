/* The tokens that users make and revoke for themselves. */
#include "server/course/people/people.h"

enum { MOST_TOKENS = 10 };

static void view_token(const Call *call, const StoredToken *token, cJSON *object) {
  json_add_integer(object, "id", token->id);
  json_add_string(object, "name", token->name);
  json_add_time(object, "created_at", token->created_at);
  json_add_id(object, "made_with", token->made_with);
  json_add_bool(object, "current", strcmp(token->hash.text, call->actor.token.text) == 0);
}

bool list_own_tokens(Call *call) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  cJSON *rows = json_add_array(json, "tokens");
  for (StoredToken each = {0}; tokens_next(call->store, call->user.id, &each);)
    view_token(call, &each, json_add_object(rows, NULL));
  json_add_integer(json, "most", MOST_TOKENS);
  return call_answer(call, json);
}

static bool check_room(Call *call, const char *name) {
  Error error;
  if (!name_check(name, &error))
    return deny(call, 400, "bad_name", "name the token, such as laptop; %s", error.text);
  if (strstr(name, TOKEN_PREFIX))
    return deny(call, 400, "bad_name",
                "a name is stored as it is, so it must not look like a token");
  if (tokens_name_is_taken(call->store, call->user.id, name))
    return deny(call, 409, "name_taken",
                "you have a token named '%s'; revoke it, or choose another name", name);
  return tokens_count(call->store, call->user.id) < MOST_TOKENS ||
         deny(call, 409, "too_many_tokens",
              "you have %d tokens, which is the most; revoke one first", MOST_TOKENS);
}

bool make_own_token(Call *call) {
  const char *name = call_argument(call, "name");
  if (!check_room(call, name ? name : "")) return false;
  StoredToken maker;
  tokens_find(call->store, call->actor.token, &maker); /* none, behind the school's sign-in */
  const Token token = token_for(call->user.name, call->token_seed);
  StoredToken made = {.user_id = call->user.id,
                      .hash = token_hash(token.text),
                      .made_with = maker.expires_at ? 0 : maker.id, /* it outlasts a launch */
                      .created_at = call->now};
  FORMAT(made.name, "%s", name);
  tokens_add(call->store, &made);
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  view_token(call, &made, json);
  json_add_string(json, "token", token.text);
  return call_answer(call, json);
}

bool revoke_own_token(Call *call) {
  const int64_t id = argument_integer(&call->arguments, "token", 0);
  StoredToken token = {.id = id - 1};
  if (!tokens_next(call->store, call->user.id, &token) || token.id != id)
    return deny(call, 404, "no_such_token", "you have no token %lld; it may be revoked already",
                (long long)id);
  tokens_remove(call->store, id);
  return list_own_tokens(call);
}
