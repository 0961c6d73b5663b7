/* Remote workers give what local ones give. */
#include <stdlib.h>

#include "tests/support/cases.h"
#include "tests/support/nats_cluster.h"

static size_t choose_cases(KnownResult cases[MOST_RESULTS], bool shared) {
  if (shared) return known_results_read(SHARED "/cases", "expected.tsv", cases);
  const char *paths[] = {EXAMPLE, "examples/starter.c", solution(3),
                         write_temp("broken.c", "int\n{")};
  for (size_t i = 0; i < COUNT_OF(paths); ++i)
    cases[i] = (KnownResult){.name = paths[i], .path = paths[i]};
  return COUNT_OF(paths);
}

/* Returns how many there are. */
static size_t put_cxx_first(KnownResult *cases, size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < count; ++i) {
    const KnownResult one = cases[i];
    if (!strstr(one.name, ".hpp")) continue;
    cases[i] = cases[found];
    cases[found++] = one;
  }
  return found;
}

static void grade_range(Service *service, const char *token, const KnownResult *cases, size_t from,
                        size_t end) {
  enum { AHEAD = 4 }; /* keeps every worker busy */
  for (size_t i = from; i < end + AHEAD; ++i) {
    if (i < end)
      ck_assert_int_eq(post(service, token, cases[i].path, "assignment=attention").status, 202);
    if (i < from + AHEAD) continue;
    const cJSON *submission = await_submission(service, token, (int64_t)(i - AHEAD + 1));
    if (cases[i - AHEAD].status) case_check_ranked(&cases[i - AHEAD], submission);
  }
}

/* Each worker takes seconds to precompile the C++ header, so two join only for the cases in C. */
static void grade_remotely(Cluster *cluster, KnownResult *cases, size_t count) {
  const size_t in_cxx = put_cxx_first(cases, count);
  cluster_start(cluster, 1);
  grade_range(&cluster->daemon, cluster->token, cases, 0, in_cxx);
  for (int i = 1; i < CLUSTER_WORKERS; ++i) worker_start(cluster, i, 1);
  await_workers(cluster, CLUSTER_WORKERS);
  grade_range(&cluster->daemon, cluster->token, cases, in_cxx, count);
  cluster_stop(cluster);
}

START_TEST(three_workers_give_the_same_reports_as_local_ones) {
  const bool shared = !getenv("FEW_CASES") && have_shared("nats/grading");
  KnownResult cases[MOST_RESULTS];
  const size_t count = choose_cases(cases, shared);
  Cluster cluster = {0};
  Service local = {.data = temp("home/local"), .options = "--workers 1"};
  cluster_create(&cluster);
  if (shared) cli_ok(&cluster.daemon, "assignment dataset attention " SHARED "/course-data");
  sh_ok("cp -a %s %s", cluster.daemon.data, local.data);
  grade_remotely(&cluster, cases, count);
  service_start(&local);
  grade_range(&local, cluster.token, cases, 0, count);
  service_stop(&local);
  for (size_t id = 1; id <= count; ++id) {
    const char *ours = stored_report(&local, (int64_t)id),
               *theirs = stored_report(&cluster.daemon, (int64_t)id);
    ck_assert_msg(*ours == '{' && strcmp(ours, theirs) == 0, "%s differs: %.1500s\n%.1500s",
                  cases[id - 1].name, ours, theirs);
  }
  const char *compilers = "SELECT compiler FROM results ORDER BY submission_id";
  assert_has(sql(&cluster.daemon, compilers),
             str("gcc %s", sh_ok("/usr/bin/gcc -dumpfullversion")));
  ck_assert_str_eq(sql(&cluster.daemon, compilers), sql(&local, compilers));
}
END_TEST

START_TEST(a_large_dataset_is_fetched_once_for_all_slots) {
  enum { JOBS = 4 };
  Cluster cluster = {0};
  cluster_start(&cluster, 0);
  make_data_fixed(&cluster.daemon);
  ck_assert_str_eq(sql(&cluster.daemon, "SELECT max(length(floats)) > 1 << 20 FROM datasets"), "1");
  for (int i = 0; i < JOBS; ++i)
    post(&cluster.daemon, cluster.token, EXAMPLE, "assignment=attention");
  worker_start(&cluster, 0, 2);
  for (int id = 1; id <= JOBS; ++id)
    assert_at(await_submission(&cluster.daemon, cluster.token, id), "error_rate", "0");
  ck_assert_int_eq(count_of(service_log(&cluster.daemon), "sending dataset"), 1);
  const char *live = "/api/v1/runs?assignment=attention"; /* the daemon has no worker of its own */
  assert_at(curl(&cluster.daemon, cluster.token, live, "-F source=@" EXAMPLE).json, "error_rate",
            "0");
  cluster_stop(&cluster);
}
END_TEST

START_TEST(a_damaged_dataset_is_the_servers_error) {
  Cluster cluster = {0};
  cluster_start(&cluster, 1);
  make_data_fixed(&cluster.daemon);
  sql(&cluster.daemon, "UPDATE datasets SET floats = zeroblob(length(floats))");
  post_to_lab(&cluster, cluster.token, EXAMPLE);
  assert_at(await_submission(&cluster.daemon, cluster.token, 1), "status", "server_error");
  assert_says(worker_log(0), "job failed: the daemon did not send dataset");
  cluster_stop(&cluster);
}
END_TEST

SUITE("nats/grading") {
  if (!have_broker("nats/grading")) return;
  tcase_add_test(tests, three_workers_give_the_same_reports_as_local_ones);
  tcase_add_test(tests, a_large_dataset_is_fetched_once_for_all_slots);
  tcase_add_test(tests, a_damaged_dataset_is_the_servers_error);
}
