/* The queue of jobs. The dispatcher hands them out and stores what comes back, for every kind of
 * worker. The pool is the workers on this machine. */
#ifndef SERVER_QUEUE_QUEUE_H
#define SERVER_QUEUE_QUEUE_H

#include <poll.h>
#include <sys/types.h>

#include "grader/grader.h"
#include "server/store/jobs.h"
#include "server/tasks/backend.h"

typedef struct {
  int64_t verdicts[STATUS_COUNT], failures;
  int64_t timed_jobs, queue_seconds, compile_microseconds, run_microseconds, store_microseconds;
} Tally;

/* Users or jobs, each of which is on the list until a time. */
typedef struct {
  struct Listed {
    int64_t id, until; /* in milliseconds */
  } * items;
  size_t count, capacity;
} TimedList;

struct Listed *timed_list_find(const TimedList *list, int64_t id);
/* Without memory it is left off, which changes only the order of grading. */
void timed_list_add(TimedList *list, int64_t id, int64_t milliseconds);
void timed_list_remove(TimedList *list, int64_t id);
void timed_list_expire(TimedList *list);

bool solution_was_slow(const Report *report, const Usage *usage);

/* A live run is a practice run that is never stored. As a job, it has a negative id. */
typedef struct {
  Task *task; /* whose call has the job in `prepared` */
  int64_t id, expires;
  bool is_out;
} LiveRun;

typedef struct {
  LiveRun *runs; /* the oldest first */
  size_t count, capacity;
  int64_t last_id;
  TimedList slow_users;
} LiveQueue;

/* It takes the place of one of the same user's that waits. */
void live_add(LiveQueue *queue, Task *task);
int64_t live_count_out(const LiveQueue *queue);
/* These three are as the dispatcher's. After a failure, the run is refused. */
int64_t live_take(LiveQueue *queue, Text *job);
void live_put_back(LiveQueue *queue, int64_t id);
bool live_answer(LiveQueue *queue, int64_t id, const Outcome *outcome);
/* Refuses those that have waited too long, or all. */
void live_expire(LiveQueue *queue, bool is_stopping);

typedef struct {
  Store *store;
  void (*on_finished)(void *context, int64_t submission_id);
  void *context;
  bool may_have_work;   /* false once the queue was found empty, to spare the database */
  bool draining;        /* hands out no more */
  int64_t paused_until; /* in milliseconds, after the database has failed */
  int64_t slots;        /* how many jobs all workers can grade at once */
  TakenJob *out;        /* the jobs that they have */
  size_t out_count, out_capacity;
  TimedList slow_users; /* whose solution has lately spun, or hit a time limit */
  TimedList recovered;  /* who were slow, and then sent a quick solution */
  TimedList returned;   /* jobs that an unfit worker has just handed back */
  LiveQueue live;
  bool has_live_pool; /* without one, live runs go to the other workers while half are idle */
  Tally tally;
} Dispatcher;

void dispatcher_free(Dispatcher *dispatcher);

/* Adds the next job, encoded, and returns its id, or 0. No student gets every slot of several,
 * and the slow ones together get half of them at most, or the only one. */
int64_t dispatcher_take(Dispatcher *dispatcher, Text *job);

/* How many of the jobs that are out belong to slow users. */
int64_t dispatcher_count_slow(const Dispatcher *dispatcher);

/* Leaves `out` empty if it cannot. */
void dispatcher_read_dataset(Dispatcher *dispatcher, const char *hash, Text *out);

/* Stores the result. After a failure the job waits again, and the third makes it a server_error.
 * False for a failure. */
bool dispatcher_store_outcome(Dispatcher *dispatcher, int64_t job_id, const Outcome *outcome);

/* The same for what trial_grade gave. True if that was a report. */
bool dispatcher_take_answer(Dispatcher *dispatcher, int64_t job_id, Bytes answer);

/* The job waits again, with nothing held against it. */
void dispatcher_put_back(Dispatcher *dispatcher, int64_t job_id);

/* Tells a worker's own failure from a job's, by grading a solution that is known to be sound. */
bool trial_passes(Grader *grader, Language language, Error *error);

/* As grader_get_ready. A worker that is in doubt must pass the trial too. */
bool trial_get_ready(Grader *grader, bool needs_trial, Error *error);

/* As grader_grade, but a failure, or a verdict that a broken machine could cause, stands only if
 * the trial passes afterwards. If it does not, nothing is added, which hands the job back. */
bool trial_grade(Grader *grader, Bytes job, Text *answer);

/* For a daemon or a worker that has started. Outside systemd it does nothing. */
void tell_systemd_ready(void);

/* What the daemon and a local worker say to each other over their socket. */
typedef enum {
  FRAME_SETUP,   /* to the worker: a WorkerSetup */
  FRAME_JOB,     /* to the worker */
  FRAME_DATASET, /* to the worker; empty if there is no such dataset */
  FRAME_READY,   /* from the worker, which can take a job */
  FRAME_WANT,    /* from the worker: a dataset's hash */
  FRAME_OUTCOME, /* from the worker; empty if it hands the job back */
} FrameKind;

/* `size` bytes follow. */
typedef struct {
  uint32_t kind, size;
} Frame;

static inline void frame_add(Text *out, FrameKind kind, Bytes body) {
  text_add(out, &(Frame){kind, (uint32_t)bytes_size(body)}, sizeof(Frame));
  text_add_bytes(out, body);
}

typedef struct {
  Walls walls;
  Path cache;
  bool needs_trial; /* before its first job, since the worker in its place is gone */
} WorkerSetup;

/* The hidden command that a local worker runs. Its socket is its standard input. */
#define LOCAL_WORKER_COMMAND "local-worker"
int local_worker_main(void);

enum { MOST_WORKERS = 256 };

typedef struct {
  pid_t pid; /* 0 while it is to be started */
  int socket;
  bool has_started, is_idle;
  int64_t job; /* the one it has, or 0 */
  /* The job that the worker before it died with. That counts against the job only if this one
   * passes its trial. */
  int64_t lost_job;
  bool needs_trial;
  int64_t paused_until; /* in milliseconds; till then it is not started, and gets no job */
  int64_t graded;
  Text in, out;
  size_t sent; /* of `out` */
} Worker;

/* The daemon's local workers: it starts them, gives them jobs, and replaces those that die. */
typedef struct Pool {
  Dispatcher *dispatcher;
  /* If there is such a pool, this one is for live runs. Its workers start when they are first
   * needed, use only idle time, and take a run only for each worker of that pool that has no job.
   */
  const struct Pool *yields_to;
  WorkerSetup setup;
  Worker workers[MOST_WORKERS];
  int count;
  bool has_spare;    /* the second of two, which is there while a slow user has the only one */
  bool cannot_start; /* the last worker to end did so before it was ready */
} Pool;

/* Fills one entry for each worker; pool_react takes them back after the poll. */
void pool_watch(const Pool *pool, struct pollfd *events);
void pool_react(Pool *pool, const struct pollfd *events);

/* Starts missing workers, and gives jobs to idle ones. Those that have yet to pass a trial are
 * taken off the dispatcher's slots, which the caller has just counted. */
void pool_assign_jobs(Pool *pool);
void pool_assign_live_runs(Pool *pool);

int pool_count_alive(const Pool *pool);
bool pool_is_busy(const Pool *pool);
void pool_close(Pool *pool);

#endif
