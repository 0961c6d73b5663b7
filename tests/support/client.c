#include "tests/support/client.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

int client_open(const Service *service, const char *bytes) {
  const struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons((uint16_t)service->port),
                                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ck_assert(fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
            send(fd, bytes, strlen(bytes), MSG_NOSIGNAL) == (ssize_t)strlen(bytes));
  return fd;
}

void client_send(int connection, const char *bytes) {
  ck_assert(send(connection, bytes, strlen(bytes), MSG_NOSIGNAL) == (ssize_t)strlen(bytes));
  for (int unacknowledged = 1; unacknowledged; usleep(100))
    ck_assert_int_eq(ioctl(connection, SIOCOUTQ, &unacknowledged), 0);
}

static const char *head(const char *method, const char *path, const char *token) {
  return str("%s %s HTTP/1.1\r\nHost: test\r\nConnection: close\r\n%s", method, path,
             token ? str("Authorization: Bearer %s\r\n", token) : "");
}

const char *get_request(const char *token, const char *path) {
  return str("%s\r\n", head("GET", path, token));
}

const char *post_request(const char *token, const char *query, const char *headers,
                         const char *source) {
  return str("%s%sContent-Length: %zu\r\n\r\n%s",
             head("POST", str("/api/v1/submissions?%s", query), token), headers, strlen(source),
             source);
}

int client_get(const Service *service, const char *token, const char *path) {
  return client_open(service, get_request(token, path));
}

int client_post(const Service *service, const char *token, const char *query, const char *headers,
                const char *source) {
  return client_open(service, post_request(token, query, headers, source));
}

bool is_readable(int descriptor, int patience_milliseconds) {
  return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, patience_milliseconds) == 1;
}

Answer client_finish(int connection) {
  Text text = {0};
  Error error;
  const bool ended = descriptor_read(connection, SIZE_MAX, &text, &error);
  close_descriptor(&connection);
  const char *reply = keep_text(&text), *body = strstr(reply, "\r\n\r\n");
  if (!ended || !body || !strstr(body, "}\n")) return (Answer){0, reply, "", NULL};
  return (Answer){(int)strtol(strchr(reply, ' '), NULL, 10), reply, body + 4, parse_json(body + 4)};
}

const char *source_with_moves(int moves) {
  return str(C_HEAD C_CALCULATE
             " {\n  for (int i = 0; i < %d; ++i) (i %% 2 ? gpu_to_hbm : gpu_to_sram)(gpu, "
             "keys[0]);\n  gpu_run(gpu);\n}\n",
             moves);
}

int client_run(const Service *service, const char *token, const char *query, const char *source) {
  return client_open(service,
                     str("POST /api/v1/runs?%s HTTP/1.1\r\nHost: test\r\nConnection: close\r\n"
                         "Authorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n%s",
                         query, token, strlen(source), source));
}
