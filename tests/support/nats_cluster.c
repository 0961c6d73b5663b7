#include "tests/support/nats_cluster.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>

bool have_broker(const char *suite) {
  const bool wanted = getenv("ALL_SUITES") != NULL;
  if (!wanted)
    printf("%s: skipping the tests that need nats-server; make check runs them\n", suite);
  return wanted;
}

/* The socket stays bound and never listens, so that only the broker can have the port, even while
 * it is down. */
static int reserve_port(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ck_assert(fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
            setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
            getsockname(fd, (struct sockaddr *)&address, &size) == 0);
  return ntohs(address.sin_port);
}

static const char *or_nothing(const char *options) { return options ? options : ""; }

const char *broker_url(const Cluster *cluster, const char *role) {
  return str("nats://%s:" PASSWORD_START "%s@127.0.0.1:%d", role, role, cluster->port);
}

/* Debian keeps the program in /usr/sbin, which an ordinary user's PATH lacks. */
void broker_start(Cluster *cluster) {
  const char *log = write_temp("broker.log", "");
  cluster->broker = start_background(
      str("env PATH=\"$PATH:/usr/sbin\" ATTNJUDGE_DAEMON_PASSWORD=" PASSWORD_START "daemon "
          "ATTNJUDGE_WORKER_PASSWORD=" PASSWORD_START "worker "
          "nats-server -c deploy/nats/server.conf -a 127.0.0.1 -p %d -sd %s %s",
          cluster->port, temp("store"), or_nothing(cluster->broker_options)),
      log, log);
  for (; !strstr(read_file(log), "Server is ready"); pause_briefly())
    ck_assert_msg(waitpid(cluster->broker, NULL, WNOHANG) == 0, "the broker did not start: %.2000s",
                  read_file(log));
}

void broker_kill(Cluster *cluster) {
  ck_assert_int_eq(stop_background(cluster->broker, SIGKILL), 128 + SIGKILL);
  cluster->broker = 0;
}

static const char *worker_log_path(int worker) { return temp(str("worker%d.log", worker)); }

const char *worker_log(int worker) { return read_file(worker_log_path(worker)); }

void worker_start(Cluster *cluster, int worker, int slots) {
  const char *log = write_temp(file_base_name(worker_log_path(worker)), "");
  cluster->workers[worker] = start_background(
      str("env ATTNJUDGE_NATS=%s %s worker --workers %d %s", broker_url(cluster, "worker"),
          program(false), slots, or_nothing(cluster->client_options)),
      log, log);
}

void worker_stop(Cluster *cluster, int worker, int signal) {
  const int status = stop_background(cluster->workers[worker], signal);
  const char *log = worker_log(worker);
  ck_assert_msg(status == 0, "worker %d ended with %d: %.3000s", worker, status, log);
  assert_lacks(log, PASSWORD_START);
  cluster->workers[worker] = 0;
}

void cluster_create(Cluster *cluster) {
  cluster->port = reserve_port();
  cluster->daemon.options = str("--workers 0 --nats %s %s", broker_url(cluster, "daemon"),
                                or_nothing(cluster->client_options));
  cli_ok(&cluster->daemon, "init");
  cli_ok(&cluster->daemon, "assignment add %s", lab_file(""));
  cluster->token = cli_ok(&cluster->daemon, "user add ada");
}

void cluster_start(Cluster *cluster, int workers) {
  if (!cluster->port) cluster_create(cluster);
  broker_start(cluster);
  service_start(&cluster->daemon);
  AWAIT(strstr(service_log(&cluster->daemon), "broker: connected"));
  for (int i = 0; i < workers; ++i) worker_start(cluster, i, 1);
  AWAIT(count_of(service_log(&cluster->daemon), "is ready") >= workers);
}

void cluster_stop(Cluster *cluster) {
  for (int i = 0; i < CLUSTER_WORKERS; ++i)
    if (cluster->workers[i]) ck_assert_int_eq(kill(cluster->workers[i], SIGTERM), 0);
  for (int i = 0; i < CLUSTER_WORKERS; ++i)
    if (cluster->workers[i]) worker_stop(cluster, i, 0);
  service_stop(&cluster->daemon);
  if (cluster->broker) broker_kill(cluster);
  ck_assert_int_eq(sh("grep -r " PASSWORD_START " %s", cluster->daemon.data).status, 1);
  assert_lacks(service_log(&cluster->daemon), PASSWORD_START);
}

const cJSON *cluster_status(Cluster *cluster) {
  return parse_json(cli_ok(&cluster->daemon, "status --json"));
}

/* Each look starts the program, so they are further apart than AWAIT's. */
static void pause_longer(void) {
  for (int i = 0; i < 15; ++i) pause_briefly();
}

void await_status(Cluster *cluster, const char *path, const char *expected) {
  while (strcmp(text_at(cluster_status(cluster), path), expected) != 0) pause_longer();
}

void await_workers(Cluster *cluster, int count) {
  while (cJSON_GetArraySize(at(cluster_status(cluster), "workers")) != count) pause_longer();
}

void post_to_lab(const Cluster *cluster, const char *token, const char *file) {
  const Answer answer = post(&cluster->daemon, token, file, "assignment=lab");
  ck_assert_msg(answer.status == 202, "status %d: %.1000s", answer.status, answer.body);
}

void assert_each_graded_once(Cluster *cluster, int count) {
  ck_assert_str_eq(sql(&cluster->daemon,
                       "SELECT count(*), count(DISTINCT submission_id), sum(score = 1e6), "
                       "(SELECT count(result_id) || '/' || count(*) FROM submissions), "
                       "(SELECT count(*) FROM jobs) FROM results"),
                   str("%d|%d|%d|%d/%d|0", count, count, count, count, count));
}
