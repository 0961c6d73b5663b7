/* What a job costs for going through NATS, and how many the daemon can pass in a second. */
#include <stdlib.h>

#include "tests/bench/measure.h"
#include "tests/support/nats_fake.h"

static double last_logged(const char *log, const char *key) {
  const char *last = NULL;
  for (const char *found = log; (found = strstr(found, key)); ++found) last = found;
  ck_assert_ptr_nonnull(last);
  return strtod(last + strlen(key), NULL);
}

/* From the POST to the reply, less the compiling and running, which vary far more than the rest. */
static double time_overhead(const Service *service, const char *token) {
  const double whole = time_submission(service, token, "assignment=attention", read_file(EXAMPLE));
  let_settle();
  const char *log = service_log(service);
  return whole - last_logged(log, "compile_ms=") - last_logged(log, "run_ms=");
}

START_TEST(added_latency) {
  enum { PAIRS = 2 * RUNS + 1 };
  Cluster cluster = {0};
  Service local = {.data = temp("home/local"), .options = "--workers 1"};
  cluster_start(&cluster, 1);
  service_start(&local);
  const char *token = cli_ok(&local, "user add ada");
  double here[PAIRS], there[PAIRS];
  for (int run = 0; run < PAIRS; ++run) {
    here[run] = time_overhead(&local, token);
    there[run] = time_overhead(&cluster.daemon, cluster.token);
  }
  printf(
      "NATS adds %.2f ms to a job (target 5): %.2f ms around the grading, against %.2f locally\n",
      median(there, PAIRS) - median(here, PAIRS), median(there, PAIRS), median(here, PAIRS));
  service_stop(&local);
  cluster_stop(&cluster);
}
END_TEST

enum { USERS = 100, JOBS = 20 * USERS, SLOTS = 32 };

static void fill_queue(Cluster *cluster) {
  const char *source = read_file(EXAMPLE);
  for (int user = 0; user < USERS; ++user) {
    const char *token = cli_ok(&cluster->daemon, "user add user%d", user);
    for (int i = 0; i < JOBS / USERS; ++i) {
      const Answer answer =
          client_finish(client_post(&cluster->daemon, token, "assignment=lab", "", source));
      ck_assert_msg(answer.status == 202, "%.1000s", answer.headers);
    }
  }
}

/* It does not wait for the answer, so that one thread can stand for many workers. */
static void answer_at_once(Fake *worker, const char *outcome) {
  natsMsg *job = fake_take(worker);
  assert_nats(natsConnection_PublishRequestString(worker->connection, REPORTS_SUBJECT,
                                                  WORKER_INBOX ".unheard",
                                                  str("%s%s", ticket_of(job), outcome)));
  assert_nats(natsMsg_Ack(job, NULL));
  natsMsg_Destroy(job);
}

START_TEST(jobs_a_second_when_grading_is_free) {
  Cluster cluster = {0};
  const char *outcome = real_outcome();
  cluster_start(&cluster, 0);
  fill_queue(&cluster);
  Fake worker = fake_open(&cluster, AS_WORKER, SLOTS);
  const int64_t start = now_microseconds();
  for (int i = 0; i < JOBS; ++i) answer_at_once(&worker, outcome);
  await_queue(&cluster.daemon);
  printf("the daemon hands out and stores %.0f jobs a second (%d jobs, reports of %zu bytes)\n",
         JOBS * 1e3 / milliseconds_since(start), JOBS, strlen(outcome));
  assert_each_graded_once(&cluster, JOBS);
  fake_close(&worker);
  cluster_stop(&cluster);
}
END_TEST

SUITE("bench/nats") {
  tcase_add_test(tests, added_latency);
  tcase_add_test(tests, jobs_a_second_when_grading_is_free);
}
