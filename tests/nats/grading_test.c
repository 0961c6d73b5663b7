/* Remote workers give what local ones give. */
#include "tests/support/cases.h"
#include "tests/support/nats_cluster.h"

static size_t choose_cases(Case cases[MOST_CASES], bool shared) {
  if (shared) return cases_read("expected.tsv", cases);
  const char *paths[] = {EXAMPLE, "examples/starter.c", solution(3),
                         write_temp("broken.c", "int\n{")};
  for (size_t i = 0; i < COUNT_OF(paths); ++i)
    cases[i] = (Case){.name = paths[i], .path = paths[i]};
  return COUNT_OF(paths);
}

static void grade_all(Service *service, const char *token, const Case *cases, size_t count) {
  enum { AHEAD = 4 }; /* keeps every worker busy */
  for (size_t i = 0; i < count + AHEAD; ++i) {
    if (i < count)
      ck_assert_int_eq(post(service, token, cases[i].path, "assignment=attention").status, 202);
    if (i < AHEAD) continue;
    const cJSON *submission = await_submission(service, token, (int64_t)(i - AHEAD + 1));
    if (cases[i - AHEAD].status) case_check(&cases[i - AHEAD], submission);
  }
}

static const char *report_of(Service *service, size_t id) {
  return sql(service, str("SELECT report FROM results WHERE submission_id = %zu", id));
}

START_TEST(three_workers_give_the_same_reports_as_local_ones) {
  const bool shared = have_shared("nats/grading");
  Case cases[MOST_CASES];
  const size_t count = choose_cases(cases, shared);
  Cluster cluster = {0};
  Service local = {.data = temp("home/local"), .options = "--workers 1"};
  cluster_create(&cluster);
  if (shared) cli_ok(&cluster.daemon, "assignment dataset attention " SHARED "/course-data");
  sh_ok("cp -a %s %s", cluster.daemon.data, local.data);
  cluster_start(&cluster, CLUSTER_WORKERS);
  grade_all(&cluster.daemon, cluster.token, cases, count);
  cluster_stop(&cluster);
  service_start(&local);
  grade_all(&local, cluster.token, cases, count);
  service_stop(&local);
  for (size_t id = 1; id <= count; ++id) {
    const char *ours = report_of(&local, id), *theirs = report_of(&cluster.daemon, id);
    ck_assert_msg(*ours == '{' && strcmp(ours, theirs) == 0, "%s differs: %.1500s\n%.1500s",
                  cases[id - 1].name, ours, theirs);
  }
}
END_TEST

START_TEST(a_large_dataset_is_fetched_once_for_all_slots) {
  enum { JOBS = 4 };
  Cluster cluster = {0};
  cluster_start(&cluster, 0);
  ck_assert_str_eq(sql(&cluster.daemon, "SELECT max(length(floats)) > 1 << 20 FROM datasets"), "1");
  for (int i = 0; i < JOBS; ++i)
    post(&cluster.daemon, cluster.token, EXAMPLE, "assignment=attention");
  worker_start(&cluster, 0, 2);
  for (int id = 1; id <= JOBS; ++id)
    assert_at(await_submission(&cluster.daemon, cluster.token, id), "error_rate", "0");
  ck_assert_int_eq(count_of(service_log(&cluster.daemon), "sending dataset"), 1);
  cluster_stop(&cluster);
}
END_TEST

SUITE("nats/grading") {
  if (!have_broker("nats/grading")) return;
  tcase_add_test(tests, three_workers_give_the_same_reports_as_local_ones);
  tcase_add_test(tests, a_large_dataset_is_fetched_once_for_all_slots);
}
