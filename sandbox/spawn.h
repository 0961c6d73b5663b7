/* Starts a program with exactly the descriptors that it is given, in a session of its own. It dies
 * with its parent. */
#ifndef SANDBOX_SPAWN_H
#define SANDBOX_SPAWN_H

#include <sys/types.h>

#include "base/system.h"

/* What root becomes. Debian reserves this number, so it owns no file and no other service. */
enum { UNPRIVILEGED_ID = 65533, MOST_SPAWN_FDS = 12 };

typedef struct {
  const char *const *argv, *const *environment;
  int program;    /* a descriptor to execute, or -1 for the path in argv[0] */
  const int *fds; /* the child's 0, 1, 2 and so on; -1 gives /dev/null */
  size_t fd_count;
  bool drops_root;
  bool outlives_parent; /* for one that notices the death by itself, and has to clean up */
  bool uses_idle_time;  /* it and all that it starts run only when nothing else wants to */
} Spawn;

bool spawn(const Spawn *how, pid_t *pid, Error *error);

/* Kills the child, if there is one, and waits for it. */
void spawn_kill(pid_t *pid);

/* Gives a file to the user that `drops_root` leads to. */
bool give_to_unprivileged(const char *path, Error *error);

#endif
