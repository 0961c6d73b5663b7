#include "server/store/users.h"

#include "server/cli/commands.h"

static Exit add(Call *call) {
  const char *name = call->operands[0];
  User taken;
  if (!name_check(name, &call->error)) return EXIT_REFUSED;
  if (users_find(call->store, name, &taken))
    return refused(call, "there is a user '%s' already", taken.name);
  text_printf(&call->out, "%s\n", users_add(call->store, name, call_option(call, "--ta")).text);
  return EXIT_DONE;
}

const Command USER_COMMANDS[] = {
    {"user add",
     "NAME",
     "Add a user, and print the token",
     WRITES,
     add,
     {{"--ta", "a TA, who sees every submission and is not ranked"}}},
    {0},
};
