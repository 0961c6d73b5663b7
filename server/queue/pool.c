#include "server/queue/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/journal.h"
#include "sandbox/spawn.h"

enum { PAUSE_MILLISECONDS = 1000, MOST_FRAME_BYTES = 8 << 20 };

static bool flush(Worker *worker) {
  while (worker->sent < worker->out.length) {
    const ssize_t size = send(worker->socket, worker->out.bytes + worker->sent,
                              worker->out.length - worker->sent, MSG_NOSIGNAL);
    if (size < 0) return errno == EAGAIN || errno == EINTR;
    worker->sent += (size_t)size;
  }
  text_free(&worker->out);
  worker->sent = 0;
  return true;
}

static bool send_frame(Worker *worker, FrameKind kind, Bytes body) {
  frame_add(&worker->out, kind, body);
  return !worker->out.failed && flush(worker);
}

static void discard(Worker *worker) {
  spawn_kill(&worker->pid);
  close_descriptor(&worker->socket);
  text_free(&worker->in);
  text_free(&worker->out);
  *worker = (Worker){0};
}

static void remove_dead_worker(Pool *pool, Worker *worker) {
  const int64_t job = worker->job;
  if (worker->lost_job) dispatcher_put_back(pool->dispatcher, worker->lost_job);
  pool->cannot_start = !worker->has_started;
  journal("worker=%d is gone", (int)worker->pid);
  discard(worker);
  worker->lost_job = job;
  worker->needs_trial = true;
  if (pool->cannot_start) worker->paused_until = now_milliseconds() + PAUSE_MILLISECONDS;
}

/* So that the job's next try goes to another worker, if there is one. */
static void pause_after_failure(const Pool *pool, Worker *worker) {
  if (pool->count > 1 || pool->dispatcher->slots > 1)
    worker->paused_until = now_milliseconds() + PAUSE_MILLISECONDS;
}

static void note_ready(Pool *pool, Worker *worker) {
  if (!worker->has_started) journal("worker=%d is ready", (int)worker->pid);
  worker->has_started = true;
  worker->is_idle = true;
  worker->needs_trial = false;
  pool->cannot_start = false;
  if (!worker->lost_job) return;
  dispatcher_store_outcome(pool->dispatcher, worker->lost_job,
                           &(Outcome){.failure = {"its worker died"}});
  worker->lost_job = 0;
  pause_after_failure(pool, worker);
}

static bool start(const Pool *pool, Worker *worker, Error *error) {
  AUTO_CLOSE int theirs = -1, program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
  worker->socket = -1;
  if (program < 0) return fail_errno(error, "cannot find this program");
  if (!make_socket_pair(SOCK_STREAM, &worker->socket, &theirs, error)) return false;
  Path scratch;
  FORMAT(scratch.text, "TMPDIR=%s", getenv("TMPDIR") ? getenv("TMPDIR") : "");
  const Spawn how = {.argv = (const char *const[]){"attnjudge", LOCAL_WORKER_COMMAND, NULL},
                     .environment = (const char *const[]){scratch.text, NULL},
                     .program = program,
                     .fds = (const int[]){theirs, -1, STDERR_FILENO},
                     .fd_count = 3,
                     .uses_idle_time = pool->yields_to != NULL};
  WorkerSetup own = pool->setup;
  own.needs_trial = worker->needs_trial;
  const char *setup = (const char *)&own;
  return set_nonblocking(worker->socket, error) && spawn(&how, &worker->pid, error) &&
         (send_frame(worker, FRAME_SETUP, (Bytes){setup, setup + sizeof own}) ||
          fail_errno(error, "it does not listen"));
}

static bool send_dataset(Pool *pool, Worker *worker, Bytes hash) {
  AUTO_TEXT Text data = {0};
  dispatcher_read_dataset(pool->dispatcher, phrase_clean(hash.start, bytes_size(hash)).text, &data);
  return send_frame(worker, FRAME_DATASET, text_bytes(&data));
}

static bool handle_frame(Pool *pool, Worker *worker, FrameKind kind, Bytes body) {
  if (kind == FRAME_WANT) return send_dataset(pool, worker, body);
  if (kind == FRAME_READY && !worker->job) {
    note_ready(pool, worker);
    return true;
  }
  if (kind != FRAME_OUTCOME || !worker->job) return false;
  if (!dispatcher_take_answer(pool->dispatcher, worker->job, body))
    pause_after_failure(pool, worker);
  worker->job = 0;
  worker->graded++;
  return true;
}

static bool receive(Pool *pool, Worker *worker) {
  char piece[64 * 1024];
  const ssize_t size = read(worker->socket, piece, sizeof piece);
  if (size <= 0) return size < 0 && (errno == EAGAIN || errno == EINTR);
  Text *in = &worker->in;
  text_add(in, piece, (size_t)size);
  for (Frame frame; !in->failed && in->length >= sizeof frame;
       text_drop_front(in, sizeof frame + frame.size)) {
    memcpy(&frame, in->bytes, sizeof frame);
    if (in->length < sizeof frame + frame.size) return frame.size <= MOST_FRAME_BYTES;
    const char *body = in->bytes + sizeof frame;
    if (!handle_frame(pool, worker, (FrameKind)frame.kind, (Bytes){body, body + frame.size}))
      return false;
  }
  return !in->failed;
}

void pool_watch(const Pool *pool, struct pollfd *events) {
  for (int i = 0; i < pool->count; ++i) {
    const Worker *worker = &pool->workers[i];
    events[i] = (struct pollfd){worker->pid ? worker->socket : -1,
                                POLLIN | (worker->out.length ? POLLOUT : 0), 0};
  }
}

void pool_react(Pool *pool, const struct pollfd *events) {
  for (int i = 0; i < pool->count; ++i) {
    Worker *worker = &pool->workers[i];
    if (events[i].revents && (!receive(pool, worker) || !flush(worker)))
      remove_dead_worker(pool, worker);
  }
}

static int count_busy(const Pool *pool) {
  int busy = 0;
  for (int i = 0; i < pool->count; ++i) busy += pool->workers[i].job != 0;
  return busy;
}

static int64_t take_job(const Pool *pool, Text *job) {
  if (!pool->yields_to) return dispatcher_take(pool->dispatcher, job);
  const bool has_room = count_busy(pool) + count_busy(pool->yields_to) < pool->yields_to->count;
  return has_room ? live_take(&pool->dispatcher->live, job) : 0;
}

static void give_job(Pool *pool, Worker *worker) {
  AUTO_TEXT Text job = {0};
  const int64_t id = take_job(pool, &job);
  if (!id) return;
  worker->is_idle = false;
  if (send_frame(worker, FRAME_JOB, text_bytes(&job))) {
    worker->job = id;
    return;
  }
  dispatcher_put_back(pool->dispatcher, id); /* it died while idle, which is not the job's doing */
  remove_dead_worker(pool, worker);
}

static void keep_busy(Pool *pool, Worker *worker) {
  Error error;
  if (now_milliseconds() < worker->paused_until) return;
  if (worker->is_idle) give_job(pool, worker);
  if (worker->pid || pool->dispatcher->draining || start(pool, worker, &error)) return;
  journal("cannot start a worker: %s", error.text);
  remove_dead_worker(pool, worker);
}

/* It leaves by itself, as in pool_close. */
static void stop_spare(Pool *pool, Worker *spare) {
  if (spare->is_idle) {
    spare->is_idle = false;
    if (shutdown(spare->socket, SHUT_WR) != 0) remove_dead_worker(pool, spare);
  }
  if (spare->pid) return;
  *spare = (Worker){0};
  pool->has_spare = false;
  pool->count = 1;
}

/* One worker cannot be shared out, so a second serves the others while a slow user has a job. */
static void manage_spare(Pool *pool) {
  const bool is_needed = dispatcher_count_slow(pool->dispatcher) > 0;
  if (is_needed && pool->count == 1 && pool->dispatcher->slots == 1) {
    pool->has_spare = true;
    pool->count = 2;
    pool->dispatcher->slots = 2;
  }
  Worker *spare = &pool->workers[1];
  if (pool->has_spare && !is_needed && !spare->lost_job) stop_spare(pool, spare);
}

void pool_assign_jobs(Pool *pool) {
  for (int i = 0; i < pool->count; ++i) pool->dispatcher->slots -= pool->workers[i].needs_trial;
  for (int i = 0; i < pool->count; ++i) {
    keep_busy(pool, &pool->workers[i]);
    if (i == 0) manage_spare(pool);
  }
}

void pool_assign_live_runs(Pool *pool) {
  const size_t wanted = MIN(pool->dispatcher->live.count, (size_t)pool->yields_to->count);
  pool->count = MAX(pool->count, (int)wanted);
  for (int i = 0; i < pool->count; ++i) keep_busy(pool, &pool->workers[i]);
}

int pool_count_alive(const Pool *pool) {
  int alive = 0;
  for (int i = 0; i < pool->count; ++i) alive += pool->workers[i].has_started;
  return alive;
}

bool pool_is_busy(const Pool *pool) { return count_busy(pool) > 0; }

/* An idle worker clears its scratch files and leaves when its socket ends. */
void pool_close(Pool *pool) {
  Worker *end = pool->workers + pool->count;
  for (Worker *worker = pool->workers; worker < end; ++worker)
    if (worker->pid && !worker->job) close_descriptor(&worker->socket);
  for (Worker *worker = pool->workers; worker < end; ++worker) {
    if (!worker->pid) continue;
    if (!worker->job && waitpid(worker->pid, NULL, 0) > 0) worker->pid = 0;
    discard(worker);
  }
}
