/* Raw HTTP to the test's own daemon, for more connections than curl could be started for. */
#ifndef TESTS_SUPPORT_CLIENT_H
#define TESTS_SUPPORT_CLIENT_H

#include "tests/support/service.h"

/* Connects, and sends these bytes. */
int client_open(const Service *service, const char *bytes);

/* Sends more, and returns once the other end's kernel has it all. */
void client_send(int connection, const char *bytes);

/* Whole requests. With no token they are anonymous. */
const char *get_request(const char *token, const char *path);
const char *post_request(const char *token, const char *query, const char *headers,
                         const char *source);

/* Send a whole request, and leave the reply to client_finish. `headers` each end with CRLF. */
int client_get(const Service *service, const char *token, const char *path);
int client_post(const Service *service, const char *token, const char *query, const char *headers,
                const char *source);

/* Likewise a live run. */
int client_run(const Service *service, const char *token, const char *query, const char *source);

/* Whether there is something to read. A patience of -1 has no end. */
bool is_readable(int descriptor, int patience_milliseconds);

/* Reads the reply and closes. The status is 0 if the connection broke before the reply's end. */
Answer client_finish(int connection);

/* A solution that takes exactly 300 * 512 * moves cycles. */
const char *source_with_moves(int moves);

#endif
