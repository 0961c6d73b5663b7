#include "server/daemon/daemon.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>

#include "base/journal.h"
#include "sandbox/walls.h"
#include "sandbox/workspace.h"
#include "server/course/operations/operations.h"
#include "server/course/term/term.h"
#include "server/store/folder.h"
#include "server/store/platform.h"

/* How often to look for what another program has written. */
enum { TICK_MILLISECONDS = 100, MOST_CALLS_A_COMMIT = 64 };

enum { MOST_STOPPING_MILLISECONDS = 5000 };

enum { EVENT_SIGNAL, EVENT_WRITES, EVENT_BROKER, EVENT_WORKERS };

typedef struct {
  Backend backend;
  Store *store;
  Dispatcher dispatcher;
  Pool pool, live_pool;
  Remote *remote; /* NULL without a broker */
  Http *http;
  Handover *handover;
  int signals; /* readable when the daemon is asked to stop */
  int64_t next_tick;
  Task delivery; /* of grades to the platform; its call has an operation while it is under way */
  Channel delivered; /* where that comes back */
  int64_t next_delivery;
} Daemon;

static bool has_signal(const Daemon *daemon) {
  return poll(&(struct pollfd){daemon->signals, POLLIN, 0}, 1, 0) > 0;
}

/* Whether the daemon has been asked to stop since this was last called. */
static bool take_signal(Daemon *daemon) {
  struct signalfd_siginfo taken;
  return has_signal(daemon) && read_fully(daemon->signals, &taken, sizeof taken);
}

/* A submission has its time already, so it loses nothing by waiting for a lock, and would by a
 * refusal. */
static void commit_calls(Daemon *daemon, Call *const *calls, size_t count) {
  daemon->backend.writing_since = now_milliseconds();
  for (int tries = 0; !operations_finish(calls, count, daemon->store); ++tries) {
    if (daemon->dispatcher.draining || has_signal(daemon)) break;
    if (tries == 0) journal("writes wait: another program keeps the database locked");
  }
  daemon->backend.writing_since = 0;
}

static bool may_change_users(Call *const *calls, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const Operation *operation = calls[i]->operation;
    if (!operation->write || calls[i]->mode != MODE_REAL || calls[i]->progress) continue;
    if (is_for_staff(operation->permission)) return true;
    if ((operation->gives_tokens || operation->revokes_tokens) && !calls[i]->result.refusal.status)
      return true;
  }
  return false;
}

/* A TA's write may be long, so it has a commit of its own; see store_begin_part. So does one that
 * has had a reading step, since that cannot be done again. */
static size_t count_for_one_commit(Call *const *calls, size_t count) {
  size_t taken = 0;
  while (taken < count && !is_for_staff(calls[taken]->operation->permission) &&
         !calls[taken]->operation->read)
    ++taken;
  return taken ? taken : 1;
}

/* Returns how many are left to write. */
static size_t take_tasks(Daemon *daemon, Task **tasks, Call **calls) {
  size_t count = 0;
  for (int taken = 0; taken < MOST_CALLS_A_COMMIT; ++taken) {
    Task *task = channel_take(&daemon->backend.writes);
    if (!task) break;
    if (task->call.operation->runs_live) {
      live_add(&daemon->dispatcher.live, task);
    } else {
      tasks[count] = task;
      calls[count++] = &task->call;
    }
  }
  return count;
}

static void write_what_waits(Daemon *daemon) {
  Task *tasks[MOST_CALLS_A_COMMIT];
  Call *calls[MOST_CALLS_A_COMMIT];
  const size_t count = take_tasks(daemon, tasks, calls);
  if (count == 0) return;
  for (size_t done = 0, taken; done < count; done += taken) {
    taken = count_for_one_commit(calls + done, count - done);
    commit_calls(daemon, calls + done, taken);
  }
  if (may_change_users(calls, count)) backend_publish_directory(&daemon->backend, daemon->store);
  daemon->dispatcher.may_have_work = true;
  for (size_t i = 0; i < count; ++i) {
    if (calls[i]->progress && !calls[i]->result.refusal.status)
      channel_put(&daemon->backend.writes, tasks[i]);
    else
      task_reply(tasks[i]);
  }
}

static void describe_pool(const Pool *pool, cJSON *workers) {
  for (const Worker *worker = pool->workers; worker < pool->workers + pool->count; ++worker) {
    if (!worker->has_started) continue;
    cJSON *row = json_add_object(workers, NULL);
    json_add_string(row, "worker", phrase("local:%d", (int)worker->pid).text);
    json_add_integer(row, "slots", 1);
    json_add_integer(row, "busy", worker->job != 0);
    json_add_integer(row, "graded", worker->graded);
    json_add_string(row, "state", "alive");
  }
}

static void describe_tally(const Tally *tally, cJSON *state) {
  cJSON *verdicts = json_add_object(state, "verdicts");
  cJSON *stages = json_add_object(state, "stage_microseconds");
  for (int status = STATUS_GRADED; status < STATUS_COUNT; ++status)
    json_add_integer(verdicts, STATUS_NAMES[status], tally->verdicts[status]);
  json_add_integer(stages, "queue", tally->queue_seconds * 1000000);
  json_add_integer(stages, "compile", tally->compile_microseconds);
  json_add_integer(stages, "run", tally->run_microseconds);
  json_add_integer(stages, "store", tally->store_microseconds);
  json_add_integer(state, "timed_jobs", tally->timed_jobs);
  json_add_integer(state, "failures", tally->failures);
}

static bool can_grade(const Daemon *daemon, Error *error) {
  const Pool *pool = &daemon->pool;
  return pool_count_alive(pool) > 0 || remote_slots(daemon->remote) > 0 ||
         (pool->count > 0 && !pool->cannot_start) || fail(error, "no worker is running");
}

static void publish_state(Daemon *daemon) {
  AUTO_JSON cJSON *state = cJSON_CreateObject();
  Error trouble;
  if (!store_can_write(daemon->store, &trouble) || !can_grade(daemon, &trouble))
    json_add_string(state, "trouble", trouble.text);
  cJSON *workers = json_add_array(state, "workers");
  describe_pool(&daemon->pool, workers);
  json_add_string(state, "broker", remote_describe(daemon->remote, workers));
  json_add_integer(state, "local_workers", pool_count_alive(&daemon->pool));
  json_add_integer(state, "remote_slots", remote_slots(daemon->remote));
  describe_tally(&daemon->dispatcher.tally, state);
  backend_publish_state(&daemon->backend, state);
}

/* Whether a round of deliveries is under way, once any that has ended is cleared away. */
static bool is_delivering(Daemon *daemon) {
  enum { PAUSE_MILLISECONDS = 60 * 1000 };
  Call *call = &daemon->delivery.call;
  if (!call->operation || !channel_take(&daemon->delivered)) return call->operation;
  if (call->result.refusal.status) {
    journal("cannot deliver grades: %s", call->result.refusal.message.text);
    daemon->next_delivery = now_milliseconds() + PAUSE_MILLISECONDS;
  }
  call_free(call);
  *call = (Call){0};
  return false;
}

static void deliver_grades(Daemon *daemon) {
  if (is_delivering(daemon) || daemon->dispatcher.draining ||
      now_milliseconds() < daemon->next_delivery ||
      !deliveries_next_assignment(daemon->store, time_now()))
    return;
  daemon->delivery =
      (Task){.call = call_new(operation_find("lti deliver")), .reply_to = &daemon->delivered};
  channel_put(&daemon->backend.platform_calls, &daemon->delivery);
}

/* A restart is often the cure for what kept them. */
static void retry_deliveries(Store *store) {
  Error error;
  if (!deliveries_count(store, DELIVERY_WAITING)) return;
  store_begin(store);
  deliveries_retry_now(store);
  if (!store_commit(store, &error)) journal("cannot retry the grades that wait: %s", error.text);
}

static void tick(Daemon *daemon) {
  Error error;
  daemon->next_tick = now_milliseconds() + TICK_MILLISECONDS;
  daemon->dispatcher.may_have_work = true;
  if (store_notice_others(daemon->store))
    backend_publish_directory(&daemon->backend, daemon->store);
  deliver_grades(daemon);
  if (!store_check(daemon->store, &error)) journal("cannot read the database: %s", error.text);
}

/* Waits a moment for something to do, and does it. */
static bool run_once(Daemon *daemon, Error *error) {
  struct pollfd events[EVENT_WORKERS + 2 * MOST_WORKERS] = {
      {daemon->signals, POLLIN, 0},
      {daemon->backend.writes.readable, POLLIN, 0},
      {remote_descriptor(daemon->remote), POLLIN, 0}};
  if (now_milliseconds() >= daemon->next_tick) tick(daemon);
  daemon->dispatcher.slots = daemon->pool.count + remote_slots(daemon->remote);
  pool_assign_jobs(&daemon->pool);
  live_expire(&daemon->dispatcher.live, daemon->dispatcher.draining);
  remote_work(daemon->remote);
  pool_assign_live_runs(&daemon->live_pool);
  if (atomic_exchange(&daemon->backend.state.is_wanted, false)) publish_state(daemon);
  struct pollfd *live_events = events + EVENT_WORKERS + daemon->pool.count;
  pool_watch(&daemon->pool, events + EVENT_WORKERS);
  pool_watch(&daemon->live_pool, live_events);
  if (poll(events, (nfds_t)(live_events + daemon->live_pool.count - events), TICK_MILLISECONDS) < 0)
    return errno == EINTR || fail_errno(error, "cannot wait for events");
  pool_react(&daemon->pool, events + EVENT_WORKERS);
  pool_react(&daemon->live_pool, live_events);
  write_what_waits(daemon);
  return true;
}

static bool announce(const Daemon *daemon, const DaemonOptions *options, Error *error) {
  if (options->workers)
    journal("serving %s with %d workers, confined by %s", options->folder, options->workers,
            walls_name(options->walls));
  tell_systemd_ready();
  return (printf("listening on %s\n", http_url(daemon->http)) > 0 && fflush(stdout) == 0) ||
         fail_errno(error, "cannot write to stdout");
}

/* A second signal does not wait for running jobs; they are graded after the next start. */
static bool work_until_stopped(Daemon *daemon, Error *error) {
  while (!take_signal(daemon))
    if (!run_once(daemon, error) || !http_check(daemon->http, error)) return false;
  daemon->dispatcher.draining = true;
  http_stop_listening(daemon->http);
  journal("stopping once the running jobs have finished");
  while ((pool_is_busy(&daemon->pool) || remote_is_busy(daemon->remote)) && !take_signal(daemon))
    if (!run_once(daemon, error)) return false;
  return true;
}

/* Requests and commands that are under way still need the writer. */
static void finish_requests(Daemon *daemon) {
  const int64_t deadline = now_milliseconds() + MOST_STOPPING_MILLISECONDS;
  Error ignored; /* it is tried again */
  daemon->dispatcher.draining = true;
  handover_stop_listening(daemon->handover);
  http_stop(daemon->http, deadline);
  while (handover_is_busy(daemon->handover, now_milliseconds() > deadline) ||
         http_is_running(daemon->http) || is_delivering(daemon)) {
    take_signal(daemon);
    run_once(daemon, &ignored);
  }
}

static bool start_listening(Daemon *daemon, const DaemonOptions *options, Error *error) {
  if (options->broker.url) {
    daemon->remote = remote_open(&options->broker, &daemon->dispatcher, error);
    if (!daemon->remote) return false;
  }
  if (!channel_open(&daemon->delivered, error)) return false;
  retry_deliveries(daemon->store);
  daemon->backend.needs_logins = options->http.proxy_secret != NULL;
  backend_publish_directory(&daemon->backend, daemon->store);
  publish_state(daemon);
  daemon->http = http_open(&daemon->backend, &options->http, error);
  if (!daemon->http) return false;
  daemon->handover = handover_open(&daemon->backend, error);
  return daemon->handover && announce(daemon, options, error);
}

static bool serve(Daemon *daemon, const DaemonOptions *options, const Workspace *cache,
                  Error *error) {
  store_share(daemon->store, &daemon->backend.shared);
  daemon->dispatcher = (Dispatcher){.store = daemon->store,
                                    .on_finished = backend_tell_finished,
                                    .context = &daemon->backend,
                                    .has_live_pool = options->workers > 0};
  daemon->pool.dispatcher = &daemon->dispatcher;
  daemon->pool.setup = (WorkerSetup){options->walls, cache->path};
  daemon->pool.count = options->workers;
  daemon->live_pool.dispatcher = &daemon->dispatcher;
  daemon->live_pool.setup = daemon->pool.setup;
  daemon->live_pool.yields_to = &daemon->pool;
  const bool served = start_listening(daemon, options, error) && work_until_stopped(daemon, error);
  finish_requests(daemon);
  handover_close(daemon->handover);
  http_close(daemon->http);
  remote_close(daemon->remote);
  pool_close(&daemon->pool);
  pool_close(&daemon->live_pool);
  dispatcher_free(&daemon->dispatcher);
  return served;
}

bool daemon_run(const DaemonOptions *options, Error *error) {
  AUTO_FREE Daemon *daemon = calloc(1, sizeof *daemon);
  if (!daemon) return fail_memory(error);
  sigset_t stops;
  AUTO_CLOSE int signals = block_stop_signals(&stops) ? signalfd(-1, &stops, SFD_CLOEXEC) : -1;
  if (signals < 0) return fail_errno(error, "cannot catch signals");
  daemon->signals = signals;
  daemon->delivered.readable = -1;
  AUTO_CLOSE int claim = -1;
  Workspace cache;
  if (workspace_open(&cache, error)) daemon->store = course_open_or_create(options->folder, error);
  bool served = daemon->store && data_folder_claim(options->folder, &claim, error);
  if (served) {
    served = backend_open(&daemon->backend, options->folder, error) &&
             serve(daemon, options, &cache, error);
    backend_close(&daemon->backend);
    channel_close(&daemon->delivered);
  }
  store_close(daemon->store);
  close_descriptor(&claim);
  workspace_close(&cache);
  return served;
}
