/* A worker on another machine. Each of its slots is a thread that pulls one job at a time. The main
 * thread keeps telling the daemon that it is alive, and the broker that its jobs are in progress.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/channel.h"
#include "base/journal.h"
#include "sandbox/workspace.h"
#include "server/nats/broker.h"

enum {
  FETCH_MILLISECONDS = 1000,
  RETRY_MILLISECONDS = 200,
  TIMEOUT_MILLISECONDS = 10000,
  PAUSE_MILLISECONDS = 2000,
  REPORT_TRIES = 3
};

typedef struct RemoteWorker RemoteWorker;

typedef struct {
  RemoteWorker *worker;
  pthread_t thread;
  Grader *grader;
  natsSubscription *queue;
  natsMsg *job; /* the one in progress; under the worker's lock */
  bool needs_trial;
  atomic_bool is_unfit;
} Slot;

struct RemoteWorker {
  natsConnection *connection;
  jsCtx *stream;
  Phrase name;
  Slot *slots;
  int slot_count;
  pthread_mutex_t lock, dataset_lock; /* default mutexes, which cannot fail */
  atomic_bool stopping;
  atomic_int running_threads;
  atomic_llong graded;
  int64_t daemon_version; /* 0 while no daemon answers */
  struct {
    Hash hash;
    Text bytes;
  } datasets[4]; /* for all slots, so that each is fetched once */
  size_t next_dataset;
};

static bool ask(RemoteWorker *worker, const char *subject, Bytes question, int64_t milliseconds,
                Text *answer, Error *error) {
  natsMsg *reply = NULL;
  const natsStatus status = natsConnection_Request(
      &reply, worker->connection, subject, question.start, (int)bytes_size(question), milliseconds);
  if (status == NATS_OK && answer) text_add_bytes(answer, message_bytes(reply));
  natsMsg_Destroy(reply);
  return nats_check(status, "reach the daemon", error) &&
         (!answer || !answer->failed || fail_memory(error));
}

static bool download(RemoteWorker *worker, const char *hash, Text *out, Error *error) {
  for (size_t piece = 0; out->length == piece * PIECE_BYTES; ++piece)
    if (!ask(worker, DATASETS_SUBJECT, string_bytes(phrase("%s %zu", hash, piece).text),
             TIMEOUT_MILLISECONDS, out, error))
      return false;
  return strcmp(hash_of(text_bytes(out)).text, hash) == 0 ||
         fail(error, "the daemon did not send dataset %s whole", hash);
}

static bool fetch_dataset(void *context, const char *hash, Text *out, Error *error) {
  RemoteWorker *worker = context;
  pthread_mutex_lock(&worker->dataset_lock);
  size_t at = 0;
  while (at < COUNT_OF(worker->datasets) && strcmp(worker->datasets[at].hash.text, hash) != 0) ++at;
  bool found = at < COUNT_OF(worker->datasets);
  if (!found) {
    at = worker->next_dataset++ % COUNT_OF(worker->datasets);
    text_free(&worker->datasets[at].bytes);
    found = download(worker, hash, &worker->datasets[at].bytes, error);
    FORMAT(worker->datasets[at].hash.text, "%s", found ? hash : "");
  }
  if (found) text_add_bytes(out, text_bytes(&worker->datasets[at].bytes));
  pthread_mutex_unlock(&worker->dataset_lock);
  return found && (!out->failed || fail_memory(error));
}

static bool is_redelivered(natsMsg *job) {
  jsMsgMetaData *facts = NULL;
  const bool again = natsMsg_GetMetaData(&facts, job) == NATS_OK && facts->NumDelivered > 1;
  jsMsgMetaData_Destroy(facts);
  return again;
}

/* A job that comes again has lost a worker. The daemon counts that, and sends it out afresh. */
static bool grade(Slot *slot, natsMsg *job, Text *report) {
  const Bytes bytes = message_bytes(job);
  text_add(report, bytes.start, TICKET_BYTES);
  if (is_redelivered(job))
    return outcome_encode(&(Outcome){.failure = {"its worker died"}}, report);
  slot->worker->graded++;
  const bool graded =
      trial_grade(slot->grader, (Bytes){bytes.start + TICKET_BYTES, bytes.end}, report);
  slot->needs_trial = report->length == TICKET_BYTES;
  return graded;
}

static void set_job(Slot *slot, natsMsg *job) {
  pthread_mutex_lock(&slot->worker->lock);
  slot->job = job;
  pthread_mutex_unlock(&slot->worker->lock);
}

static bool send_report(RemoteWorker *worker, const Text *report, Text *answer, Error *error) {
  for (int tries = 0; tries < REPORT_TRIES; ++tries) {
    if (ask(worker, REPORTS_SUBJECT, text_bytes(report), TIMEOUT_MILLISECONDS, answer, error))
      return true;
    nats_Sleep(RETRY_MILLISECONDS);
  }
  return false;
}

/* An acknowledgement names only a place in the queue. A stale job may be from a queue that has been
 * made anew, where another job has that place; if it is not, it comes again and is cleared then. */
static bool may_acknowledge(natsMsg *job, const Text *answer, Error *error) {
  return strcmp(text_string(answer), REPORT_TAKEN) == 0 || is_redelivered(job) ||
         fail(error, "the daemon has taken it back");
}

/* So that the job's next try goes to another worker, if there is one. */
static void pause_after_failure(const Text *report) {
  const Outcome outcome =
      outcome_decode((Bytes){report->bytes + TICKET_BYTES, report->bytes + report->length});
  if (!*outcome.failure.text) return;
  journal("job failed: %s", outcome.failure.text);
  nats_Sleep(PAUSE_MILLISECONDS);
}

/* A job is acknowledged only once the daemon has its report. */
static void do_job(Slot *slot, natsMsg *job) {
  AUTO_TEXT Text report = {0}, answer = {0};
  Error error = {"out of memory"};
  const bool is_job = bytes_size(message_bytes(job)) >= TICKET_BYTES;
  set_job(slot, job);
  const bool reported =
      is_job && grade(slot, job, &report) && send_report(slot->worker, &report, &answer, &error);
  set_job(slot, NULL);
  if ((!is_job || (reported && may_acknowledge(job, &answer, &error))) &&
      nats_check(natsMsg_Ack(job, NULL), "acknowledge it", &error)) {
    journal("job done");
  } else {
    journal("job dropped: %s", error.text);
  }
  if (reported && !is_redelivered(job) && !slot->needs_trial) pause_after_failure(&report);
}

/* It binds to the daemon's consumer. One that it made itself would be deleted when it leaves. */
static bool join_queue(Slot *slot) {
  const Phrase consumer = consumer_name();
  jsSubOptions binding = {.Stream = STREAM, .Consumer = consumer.text};
  return slot->queue || (jsConsumerConfig_Init(&binding.Config) == NATS_OK &&
                         js_PullSubscribe(&slot->queue, slot->worker->stream, JOBS_SUBJECT,
                                          consumer.text, NULL, &binding, NULL) == NATS_OK);
}

static void *work(void *context) {
  Slot *slot = context;
  while (!slot->worker->stopping) {
    natsMsgList jobs = {0};
    Error error;
    slot->needs_trial = !trial_get_ready(slot->grader, slot->needs_trial, &error);
    slot->is_unfit = slot->needs_trial;
    if (slot->needs_trial) {
      journal("cannot grade: %s", error.text);
      nats_Sleep(HELLO_MILLISECONDS);
      continue;
    }
    const natsStatus status =
        join_queue(slot) ? natsSubscription_Fetch(&jobs, slot->queue, 1, FETCH_MILLISECONDS, NULL)
                         : NATS_ERR;
    for (int i = 0; status == NATS_OK && i < jobs.Count; ++i) do_job(slot, jobs.Msgs[i]);
    if (status != NATS_OK && status != NATS_TIMEOUT) nats_Sleep(RETRY_MILLISECONDS);
    natsMsgList_Destroy(&jobs);
  }
  natsSubscription_Destroy(slot->queue);
  nats_ReleaseThreadMemory();
  slot->worker->running_threads--;
  return NULL;
}

/* Returns how many there are. */
static int extend_jobs(RemoteWorker *worker) {
  int busy = 0;
  pthread_mutex_lock(&worker->lock);
  for (int i = 0; i < worker->slot_count; ++i) {
    if (!worker->slots[i].job) continue;
    natsMsg_InProgress(worker->slots[i].job, NULL); /* if it is lost, the job only comes again */
    ++busy;
  }
  pthread_mutex_unlock(&worker->lock);
  return busy;
}

static int count_fit_slots(const RemoteWorker *worker) {
  int fit = 0;
  for (int i = 0; i < worker->slot_count; ++i) fit += !worker->slots[i].is_unfit;
  return fit;
}

static void send_hello(RemoteWorker *worker, bool leaving) {
  AUTO_JSON cJSON *hello = cJSON_CreateObject();
  AUTO_TEXT Text question = {0}, answer = {0};
  Error error = {"out of memory"};
  json_add_string(hello, "name", worker->name.text);
  json_add_integer(hello, "rules_version", RULES_VERSION);
  json_add_integer(hello, "slots", worker->stopping ? 0 : count_fit_slots(worker));
  json_add_integer(hello, "busy", extend_jobs(worker));
  json_add_integer(hello, "graded", worker->graded);
  json_add_bool(hello, "leaving", leaving);
  const bool answered =
      json_write(hello, &question) &&
      ask(worker, HELLO_SUBJECT, text_bytes(&question), HELLO_MILLISECONDS, &answer, &error);
  AUTO_JSON cJSON *reply = answered ? json_parse(text_bytes(&answer)) : NULL;
  const long long version = json_integer(reply, "rules_version");
  if (version == worker->daemon_version) return;
  worker->daemon_version = version;
  if (!answered) {
    journal("waiting: %s", error.text);
  } else if (version == RULES_VERSION) {
    journal("taking jobs as %s, %d at a time", worker->name.text, worker->slot_count);
  } else {
    journal(
        "refusing jobs: the daemon has version %lld of the rules, and this worker has version %d; "
        "install the same release on both",
        version, RULES_VERSION);
  }
}

static bool is_told_to_stop(const sigset_t *stops, long milliseconds) {
  return sigtimedwait(stops, NULL,
                      &(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}) > 0;
}

static bool keep_alive(RemoteWorker *worker, const sigset_t *stops, Error *error) {
  bool is_ok = true;
  while (worker->running_threads > 0) {
    send_hello(worker, false);
    const bool is_settled = !worker->stopping && worker->daemon_version > 0;
    if (is_told_to_stop(stops, is_settled ? HELLO_MILLISECONDS : RETRY_MILLISECONDS))
      worker->stopping = true;
    if (natsConnection_IsClosed(worker->connection))
      is_ok = fail(error, "the broker has shut this worker out; check its credential");
    if (!is_ok) worker->stopping = true;
  }
  send_hello(worker, true);
  return is_ok;
}

static bool run_slots(RemoteWorker *worker, GraderOptions options, const sigset_t *stops,
                      Error *error) {
  int started = 0;
  for (; started < worker->slot_count; ++started) {
    Slot *slot = &worker->slots[started];
    slot->worker = worker;
    slot->needs_trial = true; /* it may have been restarted because it dies of every job */
    slot->grader = grader_open(&options, error);
    if (!slot->grader || !thread_start(&slot->thread, work, slot, error)) break;
    worker->running_threads++;
  }
  worker->stopping = started < worker->slot_count;
  const bool is_ok = keep_alive(worker, stops, error) && started == worker->slot_count;
  for (int i = 0; i < started; ++i)
    pthread_join(worker->slots[i].thread, NULL); /* each has ended */
  for (int i = 0; i < worker->slot_count; ++i) grader_close(worker->slots[i].grader);
  return is_ok;
}

/* Leaves the connection NULL if it was told to stop first. */
static bool await_broker(RemoteWorker *worker, const BrokerOptions *options, const sigset_t *stops,
                         Error *error) {
  for (int tries = 0;; ++tries) {
    const ConnectResult result = broker_connect(options, AS_WORKER, &worker->connection, error);
    if (result == CONNECTED) tell_systemd_ready();
    if (result != UNREACHABLE)
      return result == CONNECTED &&
             nats_check(natsConnection_JetStream(&worker->stream, worker->connection, NULL),
                        "use JetStream", error);
    if (tries == 0) journal("waiting: %s", error->text);
    if (tries == 0) tell_systemd_ready(); /* a broker that is away is no failure */
    if (is_told_to_stop(stops, RETRY_MILLISECONDS)) return true;
  }
}

bool remote_worker_run(const BrokerOptions *options, Walls walls, int slots, Error *error) {
  AUTO_FREE Slot *all = calloc((size_t)slots, sizeof *all);
  RemoteWorker worker = {.slots = all,
                         .slot_count = slots,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .dataset_lock = PTHREAD_MUTEX_INITIALIZER,
                         .daemon_version = -1};
  char host[HOST_NAME_MAX + 1] = "";
  sigset_t stops;
  Workspace cache;
  if (!all || gethostname(host, sizeof host - 1) != 0 || !block_stop_signals(&stops))
    return fail_errno(error, "cannot start a worker");
  worker.name = phrase("%s:%d", host, (int)getpid());
  const bool is_ok =
      workspace_open(&cache, error) && await_broker(&worker, options, &stops, error) &&
      (!worker.connection ||
       run_slots(&worker, (GraderOptions){walls, {fetch_dataset, &worker}, cache.path.text}, &stops,
                 error));
  for (size_t i = 0; i < COUNT_OF(worker.datasets); ++i) text_free(&worker.datasets[i].bytes);
  jsCtx_Destroy(worker.stream);
  natsConnection_Destroy(worker.connection);
  broker_close_library(TIMEOUT_MILLISECONDS);
  workspace_close(&cache);
  return is_ok;
}
