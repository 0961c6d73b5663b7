/* Credentials, the permissions of the shipped configuration, and TLS. */
#include <signal.h>
#include <sys/wait.h>

#include "tests/deploy/installing.h"
#include "tests/support/nats_fake.h"

/* False if the broker was too slow to answer, so that the program settled down to wait for it. */
static bool try_to_connect(const Service *service, const char *words, Ran *ran) {
  const char *out = write_temp("try.out", ""), *err = write_temp("try.err", "");
  const pid_t pid = start_background(
      str("env ATTNJUDGE_DATA=%s %s %s", service->data, program(false), words), out, err);
  int status;
  for (; waitpid(pid, &status, WNOHANG) == 0; pause_briefly()) {
    if (!*read_file(out) && !strstr(read_file(err), "waiting: ")) continue;
    stop_background(pid, SIGKILL);
    assert_lacks(read_file(err), PASSWORD_START);
    return false;
  }
  *ran = (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(out), read_file(err)};
  return true;
}

/* The role's name goes between the two parts of the URL. */
static void assert_both_refused(Cluster *cluster, const char *before_role, const char *after_role,
                                const char *why) {
  static const char *const ROLES[][2] = {{"daemon", "serve --listen 127.0.0.1:0 --workers 0"},
                                         {"worker", "worker --workers 1"}};
  for (size_t i = 0; i < COUNT_OF(ROLES); ++i) {
    const char *words = str("%s --nats %s%s%s", ROLES[i][1], before_role, ROLES[i][0], after_role);
    Ran ran;
    for (int tries = 1; !try_to_connect(&cluster->daemon, words, &ran); ++tries)
      ck_assert_msg(tries < 10, "it is never refused: %.2000s", read_file(temp("try.err")));
    ck_assert_msg(ran.status == 2 && !*ran.out, "it ended with %d: %.2000s", ran.status, ran.err);
    assert_has(ran.err, why);
    assert_lacks(ran.err, PASSWORD_START);
  }
}

START_TEST(a_wrong_credential_is_refused_and_never_shown) {
  Cluster cluster = {0};
  cluster_create(&cluster);
  broker_start(&cluster);
  assert_both_refused(&cluster, "nats://", str(":" PASSWORD_START "@127.0.0.1:%d", cluster.port),
                      "refused the credential");
  assert_both_refused(&cluster, "nats://127.0.0.1:" PASSWORD_START, "", "URL is not like");
  broker_kill(&cluster);
}
END_TEST

static void assert_forbidden(Fake *fake, const char *subject) {
  assert_nats(natsConnection_PublishString(fake->connection, subject, ""));
  const char *violation = str("Publish Violation - User \"worker\", Subject \"%s\"", subject);
  AWAIT(strstr(read_file(temp("broker.log")), violation));
}

START_TEST(a_worker_can_neither_add_jobs_nor_delete_the_queue) {
  Cluster cluster = {0};
  cluster_start(&cluster, 0);
  Fake worker = fake_open(&cluster, AS_WORKER, 0);
  assert_forbidden(&worker, JOBS_SUBJECT);
  assert_forbidden(&worker, "$JS.API.STREAM.DELETE." STREAM);
  assert_forbidden(&worker, "$JS.API.STREAM.PURGE." STREAM);
  const char *question = str("$JS.API.CONSUMER.INFO." STREAM ".%s", consumer_name().text);
  assert_at(parse_json(fake_ask(&worker, question, "")), "num_pending", "0");
  fake_close(&worker);
  cluster_stop(&cluster);
}
END_TEST

START_TEST(tls_trusts_only_the_given_authority) {
  const Identity ours = make_identity("ours"), other = make_identity("other");
  Cluster cluster = {
      .broker_options = str("--tls --tlscert %s --tlskey %s", ours.certificate, ours.key),
      .client_options = str("--nats-ca %s", ours.certificate)};
  cluster_start(&cluster, 1);
  post_to_lab(&cluster, cluster.token, EXAMPLE);
  await_submission(&cluster.daemon, cluster.token, 1);
  assert_each_graded_once(&cluster, 1);
  Cluster strangers = {.daemon.data = temp("home/strangers")};
  assert_both_refused(&strangers, "nats://",
                      str(":x@127.0.0.1:%d --nats-ca %s", cluster.port, other.certificate), "SSL");
  assert_both_refused(&strangers, "tls://", str(":x@127.0.0.1:%d", cluster.port), "SSL");
  assert_both_refused(&strangers, "nats://",
                      str(":x@localhost:%d %s", cluster.port, cluster.client_options), "mismatch");
  cluster_stop(&cluster);
}
END_TEST

START_TEST(asking_for_tls_never_falls_back_to_plain_text) {
  Cluster cluster = {0};
  cluster_create(&cluster);
  broker_start(&cluster);
  assert_both_refused(
      &cluster, "nats://",
      str(":x@127.0.0.1:%d --nats-ca %s", cluster.port, make_identity("ours").certificate),
      "Secure Connection");
  broker_kill(&cluster);
}
END_TEST

SUITE("nats/access") {
  if (!have_broker("nats/access")) return;
  tcase_add_test(tests, a_wrong_credential_is_refused_and_never_shown);
  tcase_add_test(tests, a_worker_can_neither_add_jobs_nor_delete_the_queue);
  tcase_add_test(tests, tls_trusts_only_the_given_authority);
  tcase_add_test(tests, asking_for_tls_never_falls_back_to_plain_text);
}
