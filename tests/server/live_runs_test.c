/* Runs that the editor asks for as one types. */
#include <poll.h>
#include <sched.h>
#include <stdlib.h>

#include "tests/support/client.h"
#include "tests/support/course.h"
#include "tests/support/tile_problems.h"

static Service service = {.options = "--workers 1"};

static Answer run(const char *token, const char *query, const char *source) {
  return client_finish(client_run(&service, token, query, source));
}

static const char *stored_bytes(void) {
  return sh_ok("cat %s/attnjudge.db %s/attnjudge.db-wal | cksum", service.data, service.data);
}

START_TEST(a_run_is_a_practice_run_that_leaves_nothing) {
  course_create(&service, "");
  cli_ok(&service, "assignment add --draft %s",
         tile_lab_file("tiles", NULL, "[cases]\nonly = n 64\n"));
  const char *token = cli_ok(&service, "user add ada"),
             *staff = cli_ok(&service, "user add tia --ta");
  service_start(&service);
  const cJSON *practice = post(&service, token, solution(2), "practice=1&wait=120").json;
  const char *before = stored_bytes();
  const cJSON *live = run(token, "", read_file(solution(2))).json;
  assert_at(live, "cycles", text_at(practice, "cycles"));
  assert_at(live, "profile", text_at(practice, "profile"));
  assert_at(run(token, "", "int x;\nint y = ;\n").json, "diagnostics.0.line", "2");
  ck_assert(!at(live, "fingerprint") && !at(live, "dataflow"));
  assert_error(run(token, "", " "), 400, "no_source");
  assert_error(run(token, "assignment=tiles", tile_source(DOUBLING)), 404, "no_assignment");

  const char *mixed_up = tile_source("tile_max(" WHOLE_X ", " WHOLE_X ");");
  assert_says(text_at(run(staff, "assignment=tiles", mixed_up).json, "message"), "'tile_max'");
  const char *flawed = tile_source("part(y, x, 0, 16, 2); part(y, x, 16, 1, 3);");
  const cJSON *map = at(run(staff, "assignment=tiles", flawed).json, "maps.0");
  assert_at(map, "wrong", "64");
  assert_at(map, "unwritten", "3008");
  const char *cells = text_at(map, "cells");
  ck_assert_str_eq(
      str("%zu %zu %zu", strspn(cells, "."), strspn(cells + 256, "u"), strspn(cells + 288, "U")),
      "256 32 736");
  ck_assert_str_eq(stored_bytes(), before);
  const Answer ranked =
      post(&service, staff, write_temp("flawed.c", flawed), "assignment=tiles&wait=120");
  assert_at(ranked.json, "wrong_elements", "3072");
  ck_assert_ptr_null(at(ranked.json, "maps"));
  service_stop(&service);
}
END_TEST

/* Of two runs that wait, the daemon replaces whichever it took first. Gives the other. */
static int await_replacement(int first, int second) {
  struct pollfd both[] = {{first, POLLIN, 0}, {second, POLLIN, 0}};
  ck_assert_int_eq(poll(both, 2, -1), 1);
  assert_error(client_finish(both[0].revents ? first : second), 409, "replaced");
  return both[0].revents ? second : first;
}

START_TEST(a_run_that_hangs_delays_no_submission) {
  course_create(&service, "");
  const char *ada = cli_ok(&service, "user add ada");
  let_solutions_sleep(&service);
  service_start(&service);
  const int sleeper = client_run(&service, ada, "", ENDLESS_SLEEPER);
  AWAIT(count_of(service_log(&service), "is ready") == 2);
  const int waiting = await_replacement(client_run(&service, ada, "", read_file(solution(0))),
                                        client_run(&service, ada, "", read_file(solution(1))));
  assert_at(graded(&service, ada, solution(1)), "status", "graded");
  ck_assert(!is_readable(sleeper, 0) && !is_readable(waiting, 0));
  const pid_t live_worker =
      (pid_t)strtol(sh_ok("pgrep -n -P %d -f local-worker", service.pid), NULL, 10);
  ck_assert_int_eq(sched_getscheduler(live_worker), SCHED_IDLE);
  service_stop(&service);
  assert_error(client_finish(sleeper), 503, "unavailable");
  assert_error(client_finish(waiting), 503, "unavailable");
}
END_TEST

SUITE("server/live_runs") {
  tcase_add_test(tests, a_run_is_a_practice_run_that_leaves_nothing);
  tcase_add_test(tests, a_run_that_hangs_delays_no_submission);
}
