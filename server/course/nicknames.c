#include "server/course/nicknames.h"

#include <sodium.h>

enum { MOST_NICKNAME_BYTES = 40 };

void nickname_generate(Store *store, User *user) {
  static const char COLOURS[][8] = {"amber",  "azure",  "coral", "cyan",  "golden", "hazel",
                                    "indigo", "ivory",  "jade",  "lilac", "maroon", "olive",
                                    "ruby",   "silver", "teal",  "violet"};
  static const char THINGS[][8] = {"basalt", "birch",  "canyon", "cedar",  "comet",
                                   "delta",  "fjord",  "geyser", "harbor", "lagoon",
                                   "maple",  "meadow", "nebula", "orbit",  "pebble",
                                   "quartz", "reef",   "summit", "tundra", "willow"};
  do {
    FORMAT(user->nickname, "%s-%s-%u", COLOURS[randombytes_uniform(COUNT_OF(COLOURS))],
           THINGS[randombytes_uniform(COUNT_OF(THINGS))], 100 + randombytes_uniform(900));
  } while (users_name_is_taken(store, user->nickname, user->id));
}

bool nickname_change(Store *store, User *user, const char *nickname, Refusal *refusal) {
  Error why;
  if (!*nickname || strlen(nickname) > MOST_NICKNAME_BYTES)
    return refuse(refusal, 400, "bad_nickname", "a nickname must have 1 to %d bytes",
                  MOST_NICKNAME_BYTES);
  if (!name_check(nickname, &why)) return refuse(refusal, 400, "bad_nickname", "%s", why.text);
  if (users_name_is_taken(store, nickname, user->id))
    return refuse(refusal, 409, "nickname_taken", "'%s' is taken; choose another", nickname);
  FORMAT(user->nickname, "%s", nickname);
  users_update(store, user);
  return true;
}
