/* Adding users, and changing who they are. */
#include "server/course/people/people.h"

static bool check_login(Call *call, const char *login) {
  Error error;
  return name_check(login, &error) || deny(call, 400, "bad_login", "%s", error.text);
}

static bool give_token(Call *call, Token token) {
  if (call->mode != MODE_DRY_RUN) text_printf(call_body(call, BODY_TEXT), "%s\n", token.text);
  return true;
}

static bool read_role(Call *call, const char *role, User *user) {
  return role_assign(user, role) ||
         deny_argument(call,
                       "'%s' is no role; there are student, observer, assistant and instructor",
                       phrase_clean_string(role).text);
}

bool add_user(Call *call) {
  const char *login = call_argument(call, "user"), *role = call_argument(call, "role");
  if (!check_login(call, login)) return false;
  if (users_name_is_taken(call->store, login, 0))
    return deny_conflict(
        call, "the name '%s' is taken; for a new token, use " OPERATION("user token"), login);
  User user = {.is_ta = call_argument(call, "ta"), .school_sign_in = call_argument(call, "school")};
  FORMAT(user.name, "%s", login);
  if (role && !read_role(call, role, &user)) return false;
  nickname_generate(call->store, &user);
  const Token token = token_for(login, call->token_seed);
  users_add(call->store, &user, token_hash(token.text));
  call_record(call, (Change){user.id, .field = "role", .to = datum_text(role_name(&user))});
  call_record(call,
              (Change){user.id, .field = "school_sign_in", .to = datum_truth(user.school_sign_in)});
  return give_token(call, token);
}

bool list_users(Call *call) {
  if (!check_section(call)) return false;
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  for (User each = {0}; users_next(call->store, &each);) {
    if (!call_covers(call, &each)) continue;
    cJSON *row = json_add_object(rows, NULL);
    json_add_string(row, "login", each.name);
    json_add_string(row, "name", each.full_name);
    json_add_string(row, "email", each.email);
    json_add_text(row, "nickname", each.nickname);
    json_add_bool(row, "ta", each.is_ta);
    json_add_bool(row, "disabled", each.disabled);
    json_add_integer(row, "submissions",
                     submissions_count(call->store, (Selection){.whose.user_id = each.id}));
    json_add_text(row, "section", each.section);
    json_add_string(row, "role", role_name(&each));
    json_add_bool(row, "school_sign_in", each.school_sign_in);
  }
  return call_answer(call, rows);
}

bool show_user(Call *call) {
  User user;
  if (!find_user(call, call_argument(call, "user"), &user)) return false;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  view_user(call->store, &user, call_is_by_staff(call), json);
  return call_answer(call, json);
}

bool show_own_grades(Call *call) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  view_user(call->store, &call->user, call_is_by_staff(call), json);
  json_add_string(json, "signed_in_by", call->actor.user_id ? "proxy" : "token");
  return call_answer(call, json);
}

bool replace_token(Call *call) {
  User user;
  if (!find_user(call, call_argument(call, "user"), &user)) return false;
  const bool is_by_assistant = !*call->actor.account && call->user.role < ROLE_INSTRUCTOR;
  if (user.is_ta && is_by_assistant)
    return deny(call, 403, "role_too_low",
                "%s is staff, so only an instructor may replace that token", user.name);
  const Token token = token_for(user.name, call->token_seed);
  tokens_replace_all(call->store, user.id, token_hash(token.text));
  if (is_by_assistant) tokens_note_assistant(call->store, user.id);
  return give_token(call, token);
}

bool change_role(Call *call) {
  const char *role = call_argument(call, "role");
  User user;
  if (!find_user(call, call_argument(call, "user"), &user)) return false;
  const User before = user;
  if (!read_role(call, role, &user)) return false;
  if (user.id == call->user.id && user.role != before.role)
    return deny_conflict(call, SHUTS_ONESELF_OUT);
  save_user(call, &user);
  if (user.is_ta && tokens_remove_assistants(call->store, user.id))
    call_note(call,
              "%s's token came from an assistant, and so no longer works; " OPERATION(
                  "user token") " gives a new one",
              user.name);
  if (user.is_ta && !before.is_ta &&
      submissions_count(call->store, (Selection){.whose.user_id = user.id})) {
    call_note(call, "%s's work no longer earns a grade or a rank", user.name);
    call->result.is_drastic = true;
  }
  call_sum_up(call, "%s was %s, and is now %s", user.name, role_name(&before), role_name(&user));
  return true;
}

bool rename_user(Call *call) {
  const char *login = call_argument(call, "login");
  User user;
  if (!find_user(call, call_argument(call, "user"), &user) || !check_login(call, login))
    return false;
  if (users_name_is_taken(call->store, login, user.id))
    return deny_conflict(call,
                         "the name '%s' is taken; if by a second account of theirs, rename and "
                         "disable that one first",
                         login);
  call_sum_up(call, "%s is now %s, with the same token and work", user.name, login);
  FORMAT(user.name, "%s", login);
  if (user.is_ta && user.school_sign_in) { /* the new login may be a stranger's at the school */
    user.school_sign_in = false;
    call_note(
        call,
        "if %s is their login at the school, run " OPERATION("user set %s school_sign_in=yes"),
        login, login);
  }
  save_user(call, &user);
  return true;
}

static bool set_disabled(Call *call, bool disabled) {
  for (Piece name = {0}; bundle_next(&call->arguments, "user", &name);) {
    User user;
    if (!find_user(call, name.value.start, &user)) return false;
    if (disabled && user.id == call->user.id) return deny_conflict(call, SHUTS_ONESELF_OUT);
    user.disabled = disabled;
    save_user(call, &user);
  }
  return true;
}

bool disable_users(Call *call) { return set_disabled(call, true); }
bool enable_users(Call *call) { return set_disabled(call, false); }
