/* What each side does with what the other says. The test plays the other. */
#include <signal.h>

#include "tests/support/nats_fake.h"

#define FAILURE "{\"failure\":\"no compiler\"}\n"

START_TEST(jobs_go_out_in_the_fair_order) {
  Cluster cluster = {0};
  const char *outcome = real_outcome();
  cluster_start(&cluster, 0);
  Fake worker = fake_open(&cluster, AS_WORKER, 1);
  const char *bob = cli_ok(&cluster.daemon, "user add bob");
  for (int i = 0; i < 3; ++i) post_to_lab(&cluster, cluster.token, EXAMPLE);
  natsMsg *first = fake_take(&worker);
  post_to_lab(&cluster, bob, EXAMPLE); /* too late, had ada's other jobs been published */
  fake_finish(&worker, first, outcome);
  for (int i = 0; i < 3; ++i) fake_finish(&worker, fake_take(&worker), outcome);
  ck_assert_str_eq(sql(&cluster.daemon, "SELECT submission_id FROM results ORDER BY id"),
                   "1\n4\n2\n3");
  fake_close(&worker);
  cluster_stop(&cluster);
}
END_TEST

START_TEST(a_repeated_or_stale_report_changes_nothing) {
  Cluster cluster = {0};
  const char *outcome = real_outcome();
  cluster_start(&cluster, 0);
  Fake worker = fake_open(&cluster, AS_WORKER, 1);
  post_to_lab(&cluster, cluster.token, EXAMPLE);
  natsMsg *job = fake_take(&worker);
  const char *stale = ticket_of(job);
  fake_finish(&worker, job, FAILURE);
  const char *fresh = ticket_of(job = fake_take(&worker));
  for (int i = 0; i < 3; ++i) ck_assert_str_eq(fake_report(&worker, stale, FAILURE), REPORT_STALE);
  ck_assert_str_eq(fake_report(&worker, stale, outcome), REPORT_STALE);
  ck_assert_str_eq(fake_report(&worker, "", ""), REPORT_STALE);
  ck_assert_str_eq(sql(&cluster.daemon, "SELECT failures FROM jobs"), "1");
  fake_finish(&worker, job, outcome);
  const char *before = sql(&cluster.daemon, "SELECT * FROM results; SELECT * FROM submissions");
  ck_assert_str_eq(fake_report(&worker, fresh, outcome), REPORT_STALE);
  ck_assert_str_eq(fake_report(&worker, stale, outcome), REPORT_STALE);
  ck_assert(strcmp(sql(&cluster.daemon, "SELECT * FROM results; SELECT * FROM submissions"),
                   before) == 0);
  assert_each_graded_once(&cluster, 1);
  fake_close(&worker);
  cluster_stop(&cluster);
}
END_TEST

START_TEST(a_job_that_vanishes_from_the_queue_goes_out_again) {
  Cluster cluster = {0};
  cluster_start(&cluster, 0);
  Fake worker = fake_open(&cluster, AS_WORKER, 1);
  post_to_lab(&cluster, cluster.token, EXAMPLE);
  natsMsg *lost = fake_take(&worker);
  assert_nats(natsMsg_Ack(lost, NULL));
  natsMsg *again = fake_take(&worker);
  ck_assert_str_ne(ticket_of(again), ticket_of(lost));
  ck_assert_str_eq(sql(&cluster.daemon, "SELECT failures FROM jobs"), "0");
  natsMsg_Destroy(lost);
  natsMsg_Destroy(again);
  fake_hello(&worker, true);
  fake_close(&worker);
  cluster_stop(&cluster);
}
END_TEST

START_TEST(a_worker_with_other_rules_gets_no_jobs) {
  Cluster cluster = {0};
  cluster_start(&cluster, 0);
  post_to_lab(&cluster, cluster.token, EXAMPLE);
  Fake worker = fake_open(&cluster, AS_WORKER, 1);
  worker.rules_version = RULES_VERSION + 1;
  const cJSON *status;
  do {
    assert_at(parse_json(fake_hello(&worker, false)), "rules_version", str("%d", RULES_VERSION));
  } while (!at(status = cluster_status(&cluster), "workers.0"));
  assert_at(
      status, "workers.0.state",
      str("refuses jobs: its rules are version %d, and ours %d", RULES_VERSION + 1, RULES_VERSION));
  assert_at(status, "queue.running", "0");
  assert_says(service_log(&cluster.daemon), "has another version of the rules");
  fake_close(&worker);
  cluster_stop(&cluster);
}
END_TEST

static void answer_as_newer(natsConnection *connection, natsSubscription *listener, natsMsg *hello,
                            void *context) {
  (void)listener, (void)context;
  natsConnection_PublishString(connection, natsMsg_GetReply(hello), /* if lost, it asks again */
                               phrase("{\"rules_version\":%d}", RULES_VERSION + 1).text);
  natsMsg_Destroy(hello);
}

START_TEST(a_worker_says_why_it_refuses_a_daemon_with_other_rules) {
  Cluster cluster = {0};
  cluster_create(&cluster);
  broker_start(&cluster);
  worker_start(&cluster, 0, 1);
  Fake daemon = fake_open(&cluster, AS_DAEMON, 0);
  assert_nats(natsConnection_Subscribe(&daemon.queue, daemon.connection, HELLO_SUBJECT,
                                       answer_as_newer, NULL));
  AWAIT(strstr(worker_log(0), "refusing jobs"));
  assert_says(worker_log(0),
              str("the daemon has version %d of the rules, and this worker has version %d",
                  RULES_VERSION + 1, RULES_VERSION));
  fake_close(&daemon);
  worker_stop(&cluster, 0, SIGTERM);
  broker_kill(&cluster);
}
END_TEST

START_TEST(status_needs_neither_daemon_nor_broker) {
  Cluster cluster = {0};
  cluster_start(&cluster, 1);
  await_status(&cluster, "workers.0.state", "alive");
  const char *text = cli_ok(&cluster.daemon, "status");
  assert_has(text, "connected");
  assert_has(text, str(":%d", cluster.workers[0]));
  cluster_stop(&cluster);
  hand_in(&cluster.daemon, "ada", hours_from_now(-1), EXAMPLE);
  const cJSON *status = cluster_status(&cluster);
  assert_at(status, "daemon", "stopped");
  assert_at(status, "workers", "[]");
  assert_at(status, "queue.waiting", "1");
  cluster.daemon.options = "--workers 1";
  service_start(&cluster.daemon);
  await_status(&cluster, "workers.0.graded", "1");
  assert_at(cluster_status(&cluster), "broker", "none");
  service_stop(&cluster.daemon);
}
END_TEST

SUITE("nats/protocol") {
  if (!have_broker("nats/protocol")) return;
  tcase_add_test(tests, jobs_go_out_in_the_fair_order);
  tcase_add_test(tests, a_repeated_or_stale_report_changes_nothing);
  tcase_add_test(tests, a_job_that_vanishes_from_the_queue_goes_out_again);
  tcase_add_test(tests, a_worker_with_other_rules_gets_no_jobs);
  tcase_add_test(tests, a_worker_says_why_it_refuses_a_daemon_with_other_rules);
  tcase_add_test(tests, status_needs_neither_daemon_nor_broker);
}
