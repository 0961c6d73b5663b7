/* Raw HTTP to the test's own daemon, for more connections than curl could be started for. */
#ifndef TESTS_SUPPORT_CLIENT_H
#define TESTS_SUPPORT_CLIENT_H

#include "tests/support/service.h"

/* Connects, and sends these bytes. */
int client_open(const Service *service, const char *bytes);

/* Send a whole request, and leave the reply to client_finish. `headers` each end with CRLF. */
int client_get(const Service *service, const char *token, const char *path);
int client_post(const Service *service, const char *token, const char *query, const char *headers,
                const char *source);

/* Reads the reply and closes. The status is 0 if the connection broke before the reply's end. */
Answer client_finish(int connection);

/* A solution that takes exactly 300 * 512 * moves cycles. */
const char *source_with_moves(int moves);

#endif
