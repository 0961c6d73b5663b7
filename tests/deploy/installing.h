/* What the deployment tests share. Nothing here writes outside the test's own folder. */
#ifndef TESTS_DEPLOY_INSTALLING_H
#define TESTS_DEPLOY_INSTALLING_H

#include "tests/support/service.h"

#define EXAMPLE_CYCLES "15881075944"

/* A line of sh that runs make on the program under test, and cannot rebuild it. */
const char *make_line(const char *arguments);

/* Installs into temp(name), and returns that. */
const char *install_under(const char *name);

/* Turns a line of sh into one that an ordinary user runs. */
const char *as_ordinary_user(const char *line);

/* How to call `path` as an ordinary user in a mount namespace of its own, after the lines in
 * `mounts`. It needs user namespaces. */
const char *call_with_mounts(const char *mounts, const char *path);

typedef struct {
  const char *certificate, *key;
} Identity;

/* A self-signed certificate for 127.0.0.1, which curl trusts from now on. */
Identity make_identity(const char *name);

#endif
