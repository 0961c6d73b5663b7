/* The daemon's local workers: it starts them, feeds them, and replaces those that die. */
#ifndef SERVER_QUEUE_POOL_H
#define SERVER_QUEUE_POOL_H

#include <poll.h>
#include <sys/types.h>

#include "server/queue/dispatcher.h"
#include "server/queue/frames.h"

enum { MOST_WORKERS = 256 };

typedef struct {
  pid_t pid; /* 0 while it is to be started */
  int socket;
  bool has_started, is_idle;
  int64_t job;      /* the one it has, or 0 */
  int64_t start_at; /* in milliseconds */
  int64_t graded;
  Text in, out;
  size_t sent; /* of `out` */
} Worker;

typedef struct {
  Dispatcher *dispatcher;
  WorkerSetup setup;
  Worker workers[MOST_WORKERS];
  int count;
  bool cannot_start; /* the last worker to end did so before it was ready */
} Pool;

/* Fills one entry for each worker; pool_react takes them back after the poll. */
void pool_watch(const Pool *pool, struct pollfd *events);
void pool_react(Pool *pool, const struct pollfd *events);

/* Starts missing workers, and gives jobs to idle ones. */
void pool_feed(Pool *pool);

int pool_count_alive(const Pool *pool);
bool pool_is_busy(const Pool *pool);
void pool_close(Pool *pool);

#endif
