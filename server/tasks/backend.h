/* How calls travel between the daemon's threads. Reads run on a few threads with connections of
 * their own. One thread writes, and commits what is waiting together. */
#ifndef SERVER_TASKS_BACKEND_H
#define SERVER_TASKS_BACKEND_H

#include "base/channel.h"
#include "server/course/operation.h"

#include "server/store/people.h"

/* Whose each token and login is, in memory, so that a request can be placed without the database.
 * It serves limits and early refusals; the runner looks each user up again. Free it with free. */
typedef struct Directory Directory;

/* Nobody, if the key is not known or the directory is NULL. As in the database, the case of ASCII
 * letters does not matter. */
User directory_find(const Directory *directory, KeyKind kind, const char *key);

/* Callers are readers too, for the steps that may wait for the school's platform. */
enum { READER_COUNT = 4, CALLER_COUNT = 4 };

typedef struct {
  ChannelLink link;
  Call call;         /* with no operation, the news that its result's submission is finished */
  Channel *reply_to; /* where it goes once it has its result */
  void (*wrap_result)(Call *call); /* if not NULL, a last step before that */
} Task;

void task_reply(Task *task);

/* What only the writer knows, as JSON. */
typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  Text json;
  int64_t version;
  atomic_bool is_wanted;
} DaemonState;

typedef struct {
  const char *folder;
  bool needs_logins; /* in the directory, since a proxy signs people in */
  StoreShared shared;
  Channel reads, platform_calls, writes;
  Channel answers; /* for the thread that serves HTTP */
  struct Reader {
    void *backend;
    Store *store; /* a caller connects when it is first needed */
    Channel *tasks;
    pthread_t thread;
  } readers[READER_COUNT + CALLER_COUNT];
  size_t reader_count;
  _Atomic(Directory *) new_directory; /* until that thread takes it */
  DaemonState state;
  atomic_llong writing_since; /* in milliseconds; 0 unless the writer is at work on calls */
  atomic_int connections;
} Backend;

/* It must stay where it is, and be closed even if this fails. */
bool backend_open(Backend *backend, const char *folder, Error *error);
void backend_close(Backend *backend);

/* Another connection that knows what is running. NULL on failure. */
Store *backend_connect(Backend *backend, Error *error);

/* Runs the task's reading step here and now, and passes it on. `store` may be NULL if it has none.
 */
void backend_start_task(Backend *backend, Task *task, Store *store);

/* For the writer. */
void backend_publish_state(Backend *backend, const cJSON *state);
void backend_publish_directory(Backend *backend, Store *store);
void backend_tell_finished(void *backend, int64_t submission_id);

#endif
