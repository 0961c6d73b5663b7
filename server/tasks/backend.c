#include "server/tasks/backend.h"

#include <glib.h>
#include <stdlib.h>

#include "base/journal.h"
#include "server/course/operations/operations.h"
#include "server/course/term/term.h"

typedef struct {
  KeyKind kind;
  Hash key;
  KeyHolder holder;
} Entry;

struct Directory {
  size_t count;
  Entry entries[]; /* by kind and key */
};

/* Hashes give all entries one small size. */
static Entry entry_for(KeyKind kind, const char *key) {
  Entry entry = {kind};
  if (kind == KEY_TOKEN) {
    FORMAT(entry.key.text, "%s", key);
    return entry;
  }
  Phrase lower = phrase("%s", key);
  for (char *at = lower.text; *at; ++at) *at = g_ascii_tolower(*at);
  entry.key = hash_of(string_bytes(lower.text));
  return entry;
}

static int by_key(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->key.text, b->key.text);
}

static void add_entry(KeyKind kind, const char *key, const KeyHolder *holder, void *bytes) {
  Entry entry = entry_for(kind, key);
  entry.holder = *holder;
  text_add(bytes, &entry, sizeof entry);
}

/* It is one block, so that the thread that serves HTTP frees it in one step. */
void backend_publish_directory(Backend *backend, Store *store) {
  Text block = {0};
  Error error;
  text_add(&block, &(Directory){0}, sizeof(Directory));
  store_begin_reading(store);
  users_visit_keys(store, backend->needs_logins, add_entry, &block);
  if (block.failed) store_fail(store, "out of memory");
  store_end_reading(store);
  if (!store_check(store, &error)) {
    journal("cannot read the users' tokens: %s", error.text);
    text_free(&block);
    return;
  }
  Directory *directory = (Directory *)block.bytes;
  directory->count = (block.length - sizeof(Directory)) / sizeof(Entry);
  qsort(directory->entries, directory->count, sizeof(Entry), by_key);
  free(atomic_exchange(&backend->new_directory, directory));
}

User directory_find(const Directory *directory, KeyKind kind, const char *key) {
  const Entry wanted = entry_for(kind, key);
  if (!directory) return (User){0};
  const Entry *found =
      bsearch(&wanted, directory->entries, directory->count, sizeof wanted, by_key);
  if (!found) return (User){0};
  const KeyHolder *holder = &found->holder;
  User user = {.id = holder->id,
               .is_ta = holder->is_ta,
               .disabled = holder->disabled,
               .school_sign_in = holder->school_sign_in,
               .role = holder->role};
  FORMAT(user.name, "%s", holder->name);
  return user;
}

enum {
  STATE_TIMEOUT_SECONDS = 2,
  BRIEF_WRITE_MILLISECONDS = 250,
  STUCK_WRITE_MILLISECONDS = 10000
};

Store *backend_connect(Backend *backend, Error *error) {
  Store *store = course_open(backend->folder, error);
  if (store) store_share(store, &backend->shared);
  return store;
}

void backend_publish_state(Backend *backend, const cJSON *json) {
  DaemonState *state = &backend->state;
  pthread_mutex_lock(&state->lock);
  text_clear(&state->json);
  json_write(json, &state->json);
  state->version++;
  pthread_cond_broadcast(&state->changed);
  pthread_mutex_unlock(&state->lock);
}

static int64_t milliseconds_writing(const Backend *backend) {
  const int64_t since = backend->writing_since;
  return since ? now_milliseconds() - since : 0;
}

/* The lock is held. The first version to come may have been put together before we asked. */
static void await_fresh_state(Backend *backend) {
  DaemonState *state = &backend->state;
  const int64_t wanted = state->version + 2;
  const int64_t deadline = now_milliseconds() + STATE_TIMEOUT_SECONDS * 1000;
  while (state->version < wanted && now_milliseconds() < deadline &&
         milliseconds_writing(backend) < BRIEF_WRITE_MILLISECONDS) {
    const int64_t until = now_milliseconds() + BRIEF_WRITE_MILLISECONDS / 5;
    state->is_wanted = true;
    channel_put(&backend->writes, NULL);
    pthread_cond_clockwait(&state->changed, &state->lock, CLOCK_MONOTONIC,
                           &(struct timespec){until / 1000, until % 1000 * 1000000});
  }
}

/* During a long write, the last one that was published. */
static void fetch_state(Backend *backend, Text *out) {
  pthread_mutex_lock(&backend->state.lock);
  await_fresh_state(backend);
  AUTO_JSON cJSON *json = json_parse(text_bytes(&backend->state.json));
  pthread_mutex_unlock(&backend->state.lock);
  if (milliseconds_writing(backend) >= STUCK_WRITE_MILLISECONDS) {
    cJSON_DeleteItemFromObjectCaseSensitive(json, "trouble");
    json_add_string(json, "trouble",
                    phrase("one write has taken over %d s", STUCK_WRITE_MILLISECONDS / 1000).text);
  }
  json_add_integer(json, "connections", backend->connections);
  text_clear(out);
  json_write(json, out);
}

void task_reply(Task *task) {
  if (task->wrap_result) task->wrap_result(&task->call);
  channel_put(task->reply_to, task);
}

void backend_start_task(Backend *backend, Task *task, Store *store) {
  if (task->call.operation->tells_of_daemon) fetch_state(backend, &task->call.daemon_state);
  if (operation_start(&task->call, store))
    channel_put(&backend->writes, task);
  else
    task_reply(task);
}

static void *read_tasks(void *context) {
  struct Reader *reader = context;
  Error error;
  for (Task *task; (task = channel_await(reader->tasks));) {
    if (!reader->store) reader->store = backend_connect(reader->backend, &error);
    if (reader->store) {
      backend_start_task(reader->backend, task, reader->store);
    } else {
      refusal_set(&task->call.result.refusal, 503, UNAVAILABLE, "%s", error.text);
      task_reply(task);
    }
  }
  return NULL;
}

static bool start_reader(Backend *backend, Error *error) {
  struct Reader *reader = &backend->readers[backend->reader_count];
  *reader = (struct Reader){backend, .tasks = &backend->platform_calls};
  if (backend->reader_count < READER_COUNT) {
    *reader = (struct Reader){backend, backend_connect(backend, error), &backend->reads};
    if (!reader->store) return false;
  }
  if (!thread_start(&reader->thread, read_tasks, reader, error)) return false;
  backend->reader_count++;
  return true;
}

bool backend_open(Backend *backend, const char *folder, Error *error) {
  *backend = (Backend){.folder = folder,
                       .shared = STORE_SHARED_EMPTY,
                       .platform_calls.readable = -1,
                       .writes.readable = -1,
                       .answers.readable = -1,
                       .state = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}};
  if (!channel_open(&backend->reads, error) || !channel_open(&backend->writes, error) ||
      !channel_open(&backend->platform_calls, error) || !channel_open(&backend->answers, error))
    return false;
  while (backend->reader_count < COUNT_OF(backend->readers))
    if (!start_reader(backend, error)) return false;
  return true;
}

void backend_close(Backend *backend) {
  for (size_t i = 0; i < backend->reader_count; ++i) channel_put(backend->readers[i].tasks, NULL);
  for (size_t i = 0; i < backend->reader_count; ++i) pthread_join(backend->readers[i].thread, NULL);
  for (size_t i = 0; i < COUNT_OF(backend->readers); ++i) store_close(backend->readers[i].store);
  while (backend->answers.first)
    free(channel_take(&backend->answers)); /* news that came too late */
  channel_close(&backend->reads);
  channel_close(&backend->platform_calls);
  channel_close(&backend->writes);
  channel_close(&backend->answers);
  free(backend->new_directory);
  text_free(&backend->state.json);
  store_shared_free(&backend->shared);
}

/* Without memory for the news, those who wait are answered when their time is up. */
void backend_tell_finished(void *backend, int64_t submission_id) {
  Task *news = calloc(1, sizeof *news);
  if (news) news->call.result.submission = submission_id;
  channel_put(&((Backend *)backend)->answers, news);
}
