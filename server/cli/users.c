#include "server/cli/commands.h"
#include "server/cli/lookup.h"
#include "server/course/nicknames.h"
#include "server/course/standing.h"
#include "server/store/assignments.h"
#include "server/store/standings.h"

static Exit add(Call *call) {
  const char *name = call->operands[0];
  if (!name_check(name, &call->error)) return EXIT_REFUSED;
  if (users_name_is_taken(call->store, name, 0))
    return refused(call, "the name '%s' is taken; for a new token, use `attnjudge user token`",
                   name);
  text_printf(&call->out, "%s\n", users_add(call->store, name, call_option(call, "--ta")).text);
  return EXIT_DONE;
}

static Exit list(Call *call) {
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  users_list(call->store, rows);
  return print_result(call, rows);
}

static Exit show(Call *call) {
  User user;
  if (!lookup_user(call, call->operands[0], &user)) return EXIT_REFUSED;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  view_user(call->store, &user, true, json);
  return print_result(call, json);
}

static Exit replace_token(Call *call) {
  User user;
  if (!lookup_user(call, call->operands[0], &user)) return EXIT_REFUSED;
  text_printf(&call->out, "%s\n", users_replace_token(call->store, user.id).text);
  return EXIT_DONE;
}

static Exit rename_user(Call *call) {
  const char *name = call->operands[1];
  User user;
  if (!lookup_user(call, call->operands[0], &user) || !name_check(name, &call->error))
    return EXIT_REFUSED;
  if (users_name_is_taken(call->store, name, user.id))
    return refused(call,
                   "the name '%s' is taken; if by a second account of theirs, rename and "
                   "disable that one first",
                   name);
  call_tell(call, "%s is now %s, with the same token and work", user.name, name);
  FORMAT(user.name, "%s", name);
  users_update(call->store, &user);
  return EXIT_DONE;
}

static Exit set_disabled(Call *call, bool disabled) {
  for (int i = 0; i < call->operand_count; ++i) {
    User user;
    if (!lookup_user(call, call->operands[i], &user)) return EXIT_REFUSED;
    user.disabled = disabled;
    users_update(call->store, &user);
    for (Assignment each = {0}; assignments_next(call->store, &each);)
      standings_refresh(call->store, each.id, user.id);
  }
  return EXIT_DONE;
}

static Exit disable(Call *call) { return set_disabled(call, true); }
static Exit enable(Call *call) { return set_disabled(call, false); }

static Exit set_nickname(Call *call) {
  User user;
  Refusal refusal = {0};
  if (!lookup_user(call, call->operands[0], &user)) return EXIT_REFUSED;
  return nickname_change(call->store, &user, call->operands[1], &refusal)
             ? EXIT_DONE
             : refused(call, "%s", refusal.message.text);
}

const Command USER_COMMANDS[] = {
    {"user add",
     "NAME",
     "Add a user, and print the token",
     WRITES,
     add,
     {{"--ta", "a TA, who sees every submission and is not ranked"}}},
    {"user list", "", "List the users", READS, list, {JSON_OPTION}},
    {"user show", "NAME", "Show a user's deadlines, quota and points", READS, show, {JSON_OPTION}},
    {"user token",
     "NAME",
     "Replace a user's token, and print the new one",
     WRITES,
     replace_token,
     {{0}}},
    {"user rename", "NAME NEW", "Change a user's login", WRITES, rename_user, {{0}}},
    {"user disable",
     "NAME...",
     "Shut users out, and take them off the leaderboards",
     WRITES,
     disable,
     {{0}}},
    {"user enable", "NAME...", "Let disabled users back in", WRITES, enable, {{0}}},
    {"user nickname",
     "NAME NICKNAME",
     "Change what other students see of a user",
     WRITES,
     set_nickname,
     {{0}}},
    {0},
};
