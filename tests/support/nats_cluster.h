/* A real nats-server with the shipped configuration, on a loopback port of the test's own, and a
 * daemon and workers around it. All of them die with the test. */
#ifndef TESTS_SUPPORT_NATS_CLUSTER_H
#define TESTS_SUPPORT_NATS_CLUSTER_H

#include "tests/support/course.h"

#define PASSWORD_START "sesame" /* each role's password is this and its name */

enum { CLUSTER_WORKERS = 3 };

typedef struct {
  const char *broker_options, *client_options; /* each may be NULL */
  /* The functions fill in the rest. A process that is not running is 0. */
  int port;
  pid_t broker, workers[CLUSTER_WORKERS];
  Service daemon;
  const char *token; /* ada's */
} Cluster;

/* Says so unless ALL_SUITES is set; the caller then adds no test. */
bool have_broker(const char *suite);

/* Takes a port and makes a data folder with "attention" and "lab". Starts nothing. */
void cluster_create(Cluster *cluster);
/* Creates it if need be, starts it, and returns once the daemon has heard from every worker. */
void cluster_start(Cluster *cluster, int workers);
/* Stops what runs, and asserts that all ends well and that no log has a password. */
void cluster_stop(Cluster *cluster);

/* `role` is "daemon" or "worker". */
const char *broker_url(const Cluster *cluster, const char *role);
void broker_start(Cluster *cluster);
void broker_kill(Cluster *cluster);

void worker_start(Cluster *cluster, int worker, int slots);
/* Sends the signal, which may be 0, and asserts that it exits with 0. */
void worker_stop(Cluster *cluster, int worker, int signal);
const char *worker_log(int worker);

/* What `attnjudge status --json` prints. */
const cJSON *cluster_status(Cluster *cluster);
void await_status(Cluster *cluster, const char *path, const char *expected);
void await_workers(Cluster *cluster, int count);

/* Posts it to "lab", and does not wait. */
void post_to_lab(const Cluster *cluster, const char *token, const char *file);
/* Asserts that there are so many submissions, each with one result, which has full marks. */
void assert_each_graded_once(Cluster *cluster, int count);

#endif
