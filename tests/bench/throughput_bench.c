/* A burst of submissions, on one core and on two. */
#include <sched.h>

#include "tests/bench/measure.h"

enum { BURST = 300, STUDENTS = 20 };

static const char *first_cores(int count) {
  cpu_set_t allowed;
  ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  const char *list = "";
  for (int core = 0; count > 0; ++core)
    if (CPU_ISSET(core, &allowed)) list = str("%s%d%s", list, core, --count ? "," : "");
  return list;
}

static double seconds_to_clear(int cores, const char *source) {
  Service service = {.options = str("--workers %d", cores),
                     .data = temp(str("home/%d", cores)),
                     .call = str("taskset -c %s %s", first_cores(cores), program(false))};
  service_start(&service);
  const char *tokens[STUDENTS];
  for (int i = 0; i < STUDENTS; ++i) tokens[i] = cli_ok(&service, "user add student%d", i);
  time_submission(&service, tokens[0], "", source);
  int connections[BURST];
  const int64_t start = now_microseconds();
  for (int i = 0; i < BURST; ++i)
    connections[i] =
        client_post(&service, tokens[i % STUDENTS], "wait=120", "", str("%s// %d\n", source, i));
  for (int i = 0; i < BURST; ++i) assert_at(client_finish(connections[i]).json, "error_rate", "0");
  const double seconds = milliseconds_since(start) / 1e3;
  service_stop(&service);
  return seconds;
}

START_TEST(a_burst_on_one_core_and_on_two) {
  const char *path = have_shared("bench/throughput") ? SHARED "/cases/plain.c" : EXAMPLE;
  const double one = seconds_to_clear(1, read_file(path)),
               two = seconds_to_clear(2, read_file(path));
  printf("%d of %s clear in %.1f s on one core and %.1f s on two: %.2f x (target 1.6)\n", BURST,
         file_base_name(path), one, two, one / two);
}
END_TEST

SUITE("bench/throughput") {
  if (core_count() >= 2) tcase_add_test(tests, a_burst_on_one_core_and_on_two);
}
