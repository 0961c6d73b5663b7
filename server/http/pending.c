#include "server/http/pending.h"

#include <stdlib.h>
#include <sys/epoll.h>

#include "server/course/operations/operations.h"

enum { MOST_AT_A_TIME = 256, MOST_PLATFORM_CALLS = 1000 };

/* One call, and the requests that get its result. */
typedef struct Work {
  Task task; /* first, since that is what comes back */
  TAILQ_ENTRY(Work) links;
  LIST_HEAD(, Request) requests;
  Allowance *owner;
  bool is_read, ends_wait;
  Hash key;
  Phrase role; /* that the directory gave, if all who have it share the result; or empty */
  Moment started;
  int64_t finished_count; /* when it started */
  size_t held_bytes;
} Work;

/* Drops the bodies that are out of date; all, for a moment of 0. */
static void cache_expire(Pending *pending, Moment now) {
  for (CachedBody *each = pending->cache; each < pending->cache + COUNT_OF(pending->cache);
       ++each) {
    if (each->made.generation == now.generation && each->made.second == now.second) continue;
    body_release(each->body);
    each->body = NULL;
  }
}

static Body *cache_find(Pending *pending, Hash key, Moment now) {
  cache_expire(pending, now);
  for (CachedBody *each = pending->cache; each < pending->cache + COUNT_OF(pending->cache); ++each)
    if (each->body && strcmp(each->key.text, key.text) == 0) return each->body;
  return NULL;
}

static void cache_keep(Pending *pending, Hash key, Moment made, Body *body) {
  if (made.generation % 2) return; /* a write was under way, and may be visible already */
  CachedBody *oldest = &pending->cache[pending->next_cached++ % COUNT_OF(pending->cache)];
  body_release(oldest->body);
  *oldest = (CachedBody){key, made, body_share(body)};
}

bool pending_open(Pending *pending, Backend *backend, Error *error) {
  *pending = (Pending){.backend = backend,
                       .queued_by_key = g_hash_table_new(g_str_hash, g_str_equal),
                       .hangups = epoll_create1(EPOLL_CLOEXEC)};
  TAILQ_INIT(&pending->queued);
  allowances_open(&pending->allowances);
  return pending->hangups >= 0 || fail_errno(error, "cannot watch connections");
}

void pending_close(Pending *pending) {
  cache_expire(pending, (Moment){0});
  allowances_close(&pending->allowances);
  g_hash_table_destroy(pending->queued_by_key);
  close_descriptor(&pending->hangups);
}

bool pending_is_empty(const Pending *pending) {
  return pending->running == 0 && TAILQ_EMPTY(&pending->queued) && LIST_EMPTY(&pending->waiting);
}

static Moment this_moment(const Pending *pending) {
  return (Moment){pending->backend->shared.generation, time_now()};
}

static Phrase role_of(const User *user) {
  return phrase("%d %d %d %d", user->id != 0, user->is_ta, user->disabled, user->on_roster);
}

/* Empty if the result is this user's alone. What staff see depends on their sections. With no
 * assignment named, which is the only open one can depend on the user's extension. */
static Phrase shared_role(const Request *request, const Call *call) {
  const bool is_shared = call->operation->is_shared && !request->user.is_ta &&
                         !request->is_unshared && bundle_string(&call->arguments, "assignment");
  return is_shared || !request->user.id ? role_of(&request->user) : (Phrase){""};
}

/* All that a read's result depends on, besides the database and the time. */
static Hash key_of(const Request *request, const Call *call) {
  const Phrase role = shared_role(request, call);
  const Phrase person = phrase("user %lld %s", (long long)request->user.id, request->token.text);
  const char *viewer = *role.text ? role.text : person.text;
  const Phrase asked =
      phrase("%s %s %d %d %d %lld %s", call->operation->signature.name, viewer, call->wants_text,
             request->wants_envelope, call->mode, (long long)call->revision, call->link_root);
  Hash key = hash_with_key(asked.text, string_bytes(call->origin));
  key = hash_with_key(key.text, string_bytes(call->idempotency_key));
  if (call->operation->read) key = hash_with_key(key.text, text_bytes(&call->files.packed));
  return hash_with_key(key.text, text_bytes(&call->arguments.packed));
}

/* Takes the call. NULL if out of memory. */
static Work *work_new(Pending *pending, const Request *request, Allowance *owner, Call *call) {
  Work *work = calloc(1, sizeof *work);
  if (!work) return NULL;
  work->task = (Task){.call = *call,
                      .reply_to = &pending->backend->answers,
                      .wrap_result = request->wants_envelope ? envelope_wrap : NULL};
  work->owner = owner;
  work->held_bytes = call->files.packed.capacity + call->arguments.packed.capacity;
  allowance_hold(owner, (int64_t)work->held_bytes);
  *call = (Call){0};
  return work;
}

static void work_free(Work *work) {
  allowance_hold(work->owner, -(int64_t)work->held_bytes);
  call_free(&work->task.call);
  free(work);
}

static int count_reads(const Allowance *allowance) {
  return allowance->queued_reads + allowance->is_reading;
}

/* A read that others share must neither wait behind its owner's other reads nor be refused for the
 * owner's unread replies. */
static void choose_owner(Work *work, Allowance *other) {
  Refusal ignored;
  if (!allowance_check_bytes(other, &ignored)) return;
  if (allowance_check_bytes(work->owner, &ignored) &&
      count_reads(other) + 1 >= count_reads(work->owner))
    return;
  allowance_hold(work->owner, -(int64_t)work->held_bytes);
  work->owner->queued_reads--;
  work->owner = other;
  allowance_hold(other, (int64_t)work->held_bytes);
  other->queued_reads++;
}

/* One that has not started yet sees all that was stored before this request came. */
static Work *queue_read(Pending *pending, Request *request, Call *call, Hash key, bool ends_wait) {
  Work *work = g_hash_table_lookup(pending->queued_by_key, key.text);
  Allowance *owner =
      call->operation->tells_of_daemon ? &pending->allowances.monitoring : request->allowance;
  if (work) {
    choose_owner(work, owner);
    return work;
  }
  if (!ends_wait && !allowance_check_read(owner, &request->refusal)) return NULL;
  work = work_new(pending, request, owner, call);
  if (!work) return NULL;
  work->is_read = true;
  work->ends_wait = ends_wait;
  work->key = key;
  work->role = shared_role(request, &work->task.call);
  owner->queued_reads++;
  g_hash_table_insert(pending->queued_by_key, work->key.text, work);
  if (ends_wait)
    TAILQ_INSERT_HEAD(&pending->queued, work, links);
  else
    TAILQ_INSERT_TAIL(&pending->queued, work, links);
  return work;
}

static Work *start_write(Pending *pending, Request *request, Call *call) {
  if (!allowance_check_bytes(request->allowance, &request->refusal)) return NULL;
  Work *work = work_new(pending, request, request->allowance, call);
  if (!work) return NULL;
  pending->running++;
  backend_start_task(pending->backend, &work->task, NULL);
  return work;
}

/* It is never shared, since a launch counts once. */
static Work *start_platform_call(Pending *pending, Request *request, Call *call) {
  if (pending->calling >= MOST_PLATFORM_CALLS) {
    reject_as_unavailable(request, "too many calls wait for the school's platform");
    return NULL;
  }
  Work *work = work_new(pending, request, request->allowance, call);
  if (!work) return NULL;
  pending->running++;
  pending->calling++;
  channel_put(&pending->backend->platform_calls, work);
  return work;
}

static Work *start_work(Pending *pending, Request *request, Call *call, Hash key) {
  if (call->operation->calls_platform) return start_platform_call(pending, request, call);
  if (call->operation->read) return queue_read(pending, request, call, key, false);
  return start_write(pending, request, call);
}

static bool attach_request(Work *work, Request *request) {
  if (!work)
    return request->refusal.status ? false : reject_as_unavailable(request, "out of memory");
  LIST_INSERT_HEAD(&work->requests, request, links);
  return true;
}

/* A token that we do not know is left out, since the result may be shared as nobody's. */
static void set_actor(const Request *request, Call *call) {
  if (request->user.id && *request->token.text) {
    call->actor.token = request->token;
  } else {
    call->actor.user_id = request->user.id;
    FORMAT(call->actor.login, "%s", request->user.name);
  }
  FORMAT(call->origin, "%s", request_origin(request).text);
  FORMAT(call->link_root, "%s", request_root(request));
}

bool pending_add(Pending *pending, Request *request, Call *call) {
  set_actor(request, call);
  const Hash key = key_of(request, call);
  Body *known = call->operation->is_shared ? cache_find(pending, key, this_moment(pending)) : NULL;
  if (known) {
    request->reply.body = body_share(known);
    return true;
  }
  if (!allowance_check_request(request->allowance, &request->refusal)) return false;
  if (!attach_request(start_work(pending, request, call, key), request)) return false;
  request->is_suspended = true;
  request->allowance->open_requests++;
  connection_set_timeout(request->connection, SUSPENDED_IDLE_SECONDS);
  MHD_suspend_connection(request->connection);
  return true;
}

static void resume(Pending *pending, Request *request) {
  request->is_suspended = false;
  request->allowance->open_requests--;
  pending->has_resumed = true;
  MHD_resume_connection(request->connection);
}

/* For a request that is suspended already. */
static void read_again(Pending *pending, Request *request, Call *call, bool ends_wait) {
  call->wants_text = request->wants_text;
  set_actor(request, call);
  Work *work = queue_read(pending, request, call, key_of(request, call), ends_wait);
  if (!attach_request(work, request)) resume(pending, request);
}

static void read_submission(Pending *pending, Request *request) {
  AUTO_CALL Call call = call_new(operation_find("submission"));
  bundle_add_integer(&call.arguments, "submission", request->submission);
  if (*request->shown_case) bundle_add_string(&call.arguments, "case", request->shown_case);
  read_again(pending, request, &call, true);
}

/* The library does not watch a suspended connection. If we cannot either, it waits out its time. */
static void start_wait(Pending *pending, Request *request) {
  struct epoll_event hangup = {.events = EPOLLRDHUP, .data.ptr = request};
  epoll_ctl(pending->hangups, EPOLL_CTL_ADD, connection_socket(request->connection), &hangup);
  LIST_INSERT_HEAD(&pending->waiting, request, links);
}

static void end_wait(Pending *pending, Request *request) {
  epoll_ctl(pending->hangups, EPOLL_CTL_DEL, connection_socket(request->connection), NULL);
  LIST_REMOVE(request, links);
  request->wait_until = 0;
  read_submission(pending, request);
}

static void set_reply(Request *request, const Result *result, Body *body) {
  if (result->refusal.status == 503) {
    reject_as_unavailable(request, result->refusal.message.text);
  } else if (result->refusal.status) {
    request->refusal = result->refusal;
    if (strcmp(result->refusal.code, "stale_revision") == 0)
      request->reply.newer_revision = result->revision;
  } else if (!body) {
    reject_as_unavailable(request, "out of memory");
  } else {
    request->reply.body = body_share(body);
    if (!result->submission || !request_has_method(request, "POST")) return;
    request->reply.status = request->may_wait && !result->is_unfinished ? 200 : 202;
    FORMAT(request->reply.location, "%s/api/v1/submissions/%lld", request_root(request),
           (long long)result->submission);
  }
}

static void deliver(Pending *pending, const Work *work, Request *request, Body *body) {
  const Result *result = &work->task.call.result;
  const bool waits = !result->refusal.status && result->is_unfinished && !pending->is_closing &&
                     now_milliseconds() < request->wait_until;
  request->submission = result->submission;
  if (!waits) {
    set_reply(request, result, body);
    resume(pending, request);
  } else if (work->is_read && work->finished_count != pending->finished_count) {
    read_submission(pending, request); /* the news may have passed while it was read */
  } else {
    start_wait(pending, request);
  }
}

/* The directory can lag the database, where the runner has looked the user up again. */
static bool ran_in_another_role(const Work *work) {
  const Call *call = &work->task.call;
  const bool is_signed = *call->actor.token.text || call->actor.user_id;
  return *work->role.text && is_signed && strcmp(work->role.text, role_of(&call->user).text) != 0;
}

static void read_unshared(Pending *pending, Request *request, const Call *shared) {
  AUTO_CALL Call call = call_new(shared->operation);
  text_add_bytes(&call.arguments.packed, text_bytes(&shared->arguments.packed));
  request->is_unshared = true;
  read_again(pending, request, &call, false);
}

static void finish(Pending *pending, Work *work) {
  Call *call = &work->task.call;
  Body *body = call->result.refusal.status
                   ? NULL
                   : body_new(&call->result.body, content_type_of(call->result.type), work->owner);
  if (body && !work->task.wrap_result)
    body->revision = call->result.revision; /* an envelope has it */
  if (body && call->operation->is_shared) {
    body_tag(body, call->result.digest);
    cache_keep(pending, work->key, work->started, body);
  }
  for (Request *request; (request = LIST_FIRST(&work->requests));) {
    LIST_REMOVE(request, links);
    deliver(pending, work, request, body);
  }
  body_release(body);
  work_free(work);
}

/* It gives its reader back first, since it may wait long for a worker. */
static void pass_to_workers(Pending *pending, Work *work) {
  work->is_read = false;
  pending->running++;
  channel_put(&pending->backend->writes, work);
}

static void take_result(Pending *pending, Work *work) {
  const Call *call = &work->task.call;
  pending->running--;
  pending->calling -= call->operation->calls_platform;
  if (work->is_read) {
    pending->reading--;
    work->owner->is_reading = false;
  }
  if (work->is_read && call->operation->runs_live && !call->result.refusal.status) {
    pass_to_workers(pending, work);
    return;
  }
  if (!ran_in_another_role(work)) {
    finish(pending, work);
    return;
  }
  for (Request *request; (request = LIST_FIRST(&work->requests));) {
    LIST_REMOVE(request, links);
    read_unshared(pending, request, &work->task.call);
  }
  work_free(work);
}

static void start_read(Pending *pending, Work *work) {
  TAILQ_REMOVE(&pending->queued, work, links);
  g_hash_table_remove(pending->queued_by_key, work->key.text);
  work->owner->queued_reads--;
  if (!work->ends_wait && !allowance_check_bytes(work->owner, &work->task.call.result.refusal)) {
    finish(pending, work);
    return;
  }
  work->owner->is_reading = true;
  work->started = this_moment(pending);
  work->task.call.now = work->started.second;
  work->finished_count = pending->finished_count;
  pending->reading++;
  pending->running++;
  channel_put(&pending->backend->reads, work);
}

/* A user has one reader at most, and their other reads go behind everyone else's. */
static void start_reads(Pending *pending) {
  TAILQ_HEAD(, Work) passed = TAILQ_HEAD_INITIALIZER(passed);
  for (Work *work; pending->reading < READER_COUNT && (work = TAILQ_FIRST(&pending->queued));) {
    if (work->owner->is_reading) {
      TAILQ_REMOVE(&pending->queued, work, links);
      TAILQ_INSERT_TAIL(&passed, work, links);
    } else {
      start_read(pending, work);
    }
  }
  TAILQ_CONCAT(&pending->queued, &passed, links);
}

static void end_waits_for(Pending *pending, int64_t submission) {
  pending->finished_count++;
  for (Request *request = LIST_FIRST(&pending->waiting), *next; request; request = next) {
    next = LIST_NEXT(request, links);
    if (request->submission == submission) end_wait(pending, request);
  }
}

/* One who has only stopped sending still gets an answer. */
static void end_waits_of_hangups(Pending *pending) {
  struct epoll_event events[MOST_AT_A_TIME];
  const int count = epoll_wait(pending->hangups, events, MOST_AT_A_TIME, 0);
  for (int i = 0; i < count; ++i) end_wait(pending, events[i].data.ptr);
}

void pending_work(Pending *pending) {
  for (int taken = 0; taken < MOST_AT_A_TIME; ++taken) {
    Task *task = channel_take(&pending->backend->answers);
    if (!task) break;
    if (task->call.operation) {
      take_result(pending, (Work *)task);
    } else {
      end_waits_for(pending, task->call.result.submission);
      free(task);
    }
  }
  if (!LIST_EMPTY(&pending->waiting)) end_waits_of_hangups(pending);
  start_reads(pending);
}

void pending_tick(Pending *pending) {
  const int64_t now = now_milliseconds();
  cache_expire(pending, this_moment(pending));
  for (Request *request = LIST_FIRST(&pending->waiting), *next; request; request = next) {
    next = LIST_NEXT(request, links);
    if (pending->is_closing || now >= request->wait_until) end_wait(pending, request);
  }
}
