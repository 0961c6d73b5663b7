/* The real daemon, on a free loopback port, driven with real curl. It dies with the test. */
#ifndef TESTS_SUPPORT_SERVICE_H
#define TESTS_SUPPORT_SERVICE_H

#include <sys/types.h>

#include "tests/support/shell.h"

#define EXAMPLE "examples/attention.c"
#define C_HEAD "#include \"simulator.h\"\n"
#define C_CALCULATE \
  "void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu)"
#define CXX_CALCULATE                                                                             \
  "void sjtu::Calculate(std::vector<Matrix *> keys, std::vector<Matrix *> values, Rater &rater, " \
  "GpuSimulator &gpu, MatrixMemoryAllocator allocator)"

typedef struct {
  const char *options; /* for `serve`; by default two workers */
  bool as_ordinary_user;
  bool keeps_port;  /* when it is started again */
  const char *data; /* by default temp("home/data") */
  const char *call; /* by default program(as_ordinary_user) */
  /* service_start fills in the rest. */
  pid_t pid;
  const char *url;
  int port;
} Service;

/* Starts `line` of sh in the background, with its stdout and stderr added to these files. */
pid_t start_background(const char *line, const char *out, const char *err);
/* Returns the status as sh would. */
int stop_background(pid_t pid, int signal);

/* Returns once it listens. It can be started again after it has stopped. */
void service_start(Service *service);
/* Stops it with SIGTERM, and asserts that it exits with 0. */
void service_stop(Service *service);
/* The same, without waiting for the jobs that are running. */
void service_stop_at_once(Service *service);
/* Its stderr, over all its starts. */
const char *service_log(const Service *service);

/* Runs a subcommand on the service's data folder. */
PRINTF_LIKE(2) Ran cli(Service *service, const char *format, ...);
PRINTF_LIKE(2) const char *cli_ok(Service *service, const char *format, ...);
/* What the sqlite3 shell prints for a statement. */
const char *sql(Service *service, const char *statement);
/* For 18 s, in every assignment, so that a sleeper holds its worker. */
void let_solutions_sleep(Service *service);

typedef struct {
  int status;
  const char *headers, *body;
  const cJSON *json; /* if that is its type */
} Answer;

/* `token` may be NULL; `options` are curl's. */
Answer curl(const Service *service, const char *token, const char *path, const char *options);
Answer get(const Service *service, const char *token, const char *path);
/* Posts the file as a form; `query` is what follows the question mark. */
Answer post(const Service *service, const char *token, const char *file, const char *query);
/* Posts it, and returns the finished submission. */
const cJSON *graded(const Service *service, const char *token, const char *file);
const cJSON *await_submission(const Service *service, const char *token, int64_t id);

/* That they are those of EXAMPLE on the first assignment. */
void check_example_figures(const cJSON *submission);

/* Follows a path such as "entries.0.user". NULL if there is nothing. */
const cJSON *at(const cJSON *json, const char *path);
/* A string as it is, anything else as JSON, and "(missing)" for nothing. */
const char *text_at(const cJSON *json, const char *path);

#define assert_at(json, path, expected)                                                      \
  do {                                                                                       \
    const cJSON *whole = (json);                                                             \
    ck_assert_msg(strcmp(text_at(whole, path), expected) == 0,                               \
                  "%s is %.500s, not %s, in: %.2500s", path, text_at(whole, path), expected, \
                  text_at(whole, ""));                                                       \
  } while (0)

#define assert_error(answer, http_status, code)                                                   \
  do {                                                                                            \
    const Answer given = (answer);                                                                \
    ck_assert_msg(given.status == (http_status), "status %d: %.1000s", given.status, given.body); \
    assert_at(given.json, "error.code", code);                                                    \
  } while (0)

/* For when the wording is what is tested, or when one code has several causes. */
#define assert_refused(answer, http_status, part)                                                 \
  do {                                                                                            \
    const Answer given = (answer);                                                                \
    ck_assert_msg(given.status == (http_status), "status %d: %.1000s", given.status, given.body); \
    ck_assert_ptr_nonnull(at(given.json, "error.code"));                                          \
    assert_has(text_at(given.json, "error.message"), part);                                       \
  } while (0)

#endif
