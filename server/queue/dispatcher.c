#include "server/queue/queue.h"

#include "base/array.h"
#include "base/journal.h"
#include "server/course/term/term.h"

enum {
  MOST_FAILURES = 3,
  PAUSE_MILLISECONDS = 500,
  SPIN_MILLISECONDS = 1000, /* of a solution's CPU time, which only has instructions to list */
  DAY_MILLISECONDS = 24 * 3600 * 1000,
  SLOW_AGAIN_MILLISECONDS = 10 * 60 * 1000,
  /* A job that no worker is fit for, as when g++ is gone, must not block those behind it. */
  RETURNED_MILLISECONDS = 3000
};

struct Listed *timed_list_find(const TimedList *list, int64_t id) {
  for (size_t i = 0; i < list->count; ++i)
    if (list->items[i].id == id) return &list->items[i];
  return NULL;
}

void timed_list_remove(TimedList *list, int64_t id) {
  struct Listed *found = timed_list_find(list, id);
  if (found) *found = list->items[--list->count];
}

void timed_list_add(TimedList *list, int64_t id, int64_t milliseconds) {
  timed_list_remove(list, id);
  struct Listed *items = array_make_room(list->items, list->count, &list->capacity, sizeof *items);
  if (!items) return;
  list->items = items;
  items[list->count++] = (struct Listed){id, now_milliseconds() + milliseconds};
}

void timed_list_expire(TimedList *list) {
  const int64_t now = now_milliseconds();
  for (size_t i = list->count; i-- > 0;)
    if (list->items[i].until <= now) list->items[i] = list->items[--list->count];
}

/* As a JSON array, after one more id. Nothing has the id 0. */
static void list_write(const TimedList *list, int64_t first, Text *out) {
  text_printf(out, "[%lld", (long long)first);
  for (size_t i = 0; i < list->count; ++i) text_printf(out, ",%lld", (long long)list->items[i].id);
  text_add_string(out, "]");
}

static void pause_for(Dispatcher *dispatcher, const Error *error) {
  journal("the queue is paused: %s", error->text);
  dispatcher->paused_until = now_milliseconds() + PAUSE_MILLISECONDS;
}

void dispatcher_free(Dispatcher *dispatcher) {
  free(dispatcher->out);
  free(dispatcher->slow_users.items);
  free(dispatcher->recovered.items);
  free(dispatcher->returned.items);
  free(dispatcher->live.runs);
  free(dispatcher->live.slow_users.items);
}

/* The student who has all slots but one, or 0. */
static int64_t student_at_limit(const Dispatcher *dispatcher) {
  const TakenJob *out = dispatcher->out;
  if (dispatcher->slots < 2 || (int64_t)dispatcher->out_count < dispatcher->slots - 1 ||
      out->is_a_tas)
    return 0;
  for (size_t i = 1; i < dispatcher->out_count; ++i)
    if (out[i].user_id != out->user_id) return 0;
  return out->user_id;
}

int64_t dispatcher_count_slow(const Dispatcher *dispatcher) {
  int64_t count = 0;
  for (size_t i = 0; i < dispatcher->out_count; ++i)
    count += timed_list_find(&dispatcher->slow_users, dispatcher->out[i].user_id) != NULL;
  return count;
}

static bool list_excluded(Dispatcher *dispatcher, Text *users, Text *jobs) {
  timed_list_expire(&dispatcher->slow_users);
  timed_list_expire(&dispatcher->recovered);
  timed_list_expire(&dispatcher->returned);
  const int64_t slow = dispatcher_count_slow(dispatcher);
  const bool slow_must_wait = slow > 0 && slow >= dispatcher->slots / 2;
  list_write(slow_must_wait ? &dispatcher->slow_users : &(TimedList){0},
             student_at_limit(dispatcher), users);
  list_write(&dispatcher->returned, 0, jobs);
  return !users->failed && !jobs->failed;
}

static bool take(Dispatcher *dispatcher, Text *job, TakenJob *taken, Error *error) {
  TakenJob *out = array_make_room(dispatcher->out, dispatcher->out_count, &dispatcher->out_capacity,
                                  sizeof *out);
  if (!out) return fail_memory(error);
  dispatcher->out = out;
  AUTO_TEXT Text users = {0}, jobs = {0};
  if (!list_excluded(dispatcher, &users, &jobs)) return fail_memory(error);
  if (!store_can_write(dispatcher->store, error)) return false;
  *taken = jobs_take(dispatcher->store, &(Excluded){text_string(&users), text_string(&jobs)}, job);
  return store_check(dispatcher->store, error);
}

static int64_t take_stored(Dispatcher *dispatcher, Text *job) {
  if (!dispatcher->may_have_work || dispatcher->draining ||
      now_milliseconds() < dispatcher->paused_until)
    return 0;
  Error error;
  TakenJob taken;
  if (!take(dispatcher, job, &taken, &error)) {
    pause_for(dispatcher, &error);
    return 0;
  }
  dispatcher->may_have_work = taken.id != 0;
  if (!taken.id) return 0;
  dispatcher->out[dispatcher->out_count++] = taken;
  dispatcher->tally.queue_seconds += time_now() - taken.queued_at;
  return taken.id;
}

int64_t dispatcher_take(Dispatcher *dispatcher, Text *job) {
  const size_t start = job->length;
  const int64_t id = take_stored(dispatcher, job);
  if (id || dispatcher->has_live_pool || job->length != start) return id;
  const int64_t busy = (int64_t)dispatcher->out_count + live_count_out(&dispatcher->live);
  return busy == 0 || busy < dispatcher->slots / 2 ? live_take(&dispatcher->live, job) : 0;
}

void dispatcher_read_dataset(Dispatcher *dispatcher, const char *hash, Text *out) {
  Error error;
  if (!datasets_read(dispatcher->store, hash, out)) text_free(out);
  if (!store_check(dispatcher->store, &error)) pause_for(dispatcher, &error);
}

void dispatcher_put_back(Dispatcher *dispatcher, int64_t job_id) {
  live_put_back(&dispatcher->live, job_id);
  jobs_put_back(dispatcher->store, job_id);
  for (size_t i = dispatcher->out_count; i-- > 0;)
    if (dispatcher->out[i].id == job_id)
      dispatcher->out[i] = dispatcher->out[--dispatcher->out_count];
  dispatcher->may_have_work = true;
}

/* The cause may name paths, so it goes to the log and not to the student. */
static Report *server_error_report(Text *json) {
  Report *report = report_new();
  if (!report) return NULL;
  Diagnostic *failure =
      report_fail(report, STATUS_SERVER_ERROR, "server_error", 0,
                  "the server failed %d times to grade this submission", MOST_FAILURES);
  FORMAT(failure->help,
         "It does not count against you. Send it again, and tell a TA if this happens twice.");
  if (!report_encode(report, json)) free_pointer(&report);
  return report;
}

static void count(Tally *tally, Status status, const Usage *usage, int64_t store_microseconds) {
  tally->verdicts[status]++;
  tally->timed_jobs++;
  tally->compile_microseconds += usage->compile_microseconds;
  tally->run_microseconds += usage->run_microseconds;
  tally->store_microseconds += store_microseconds;
}

static void log_result(int64_t job_id, int64_t submission, Status status, const Usage *usage) {
  journal(
      "job=%lld submission=%lld status=%s tries=%lld compile_ms=%.1f run_ms=%.1f solution_kib=%lld "
      "rater_kib=%lld",
      (long long)job_id, (long long)submission, STATUS_NAMES[status], (long long)usage->tries,
      (double)usage->compile_microseconds / 1e3, (double)usage->run_microseconds / 1e3,
      (long long)usage->solution_peak_kib, (long long)usage->rater_peak_kib);
}

bool solution_was_slow(const Report *report, const Usage *usage) {
  for (size_t i = 0; i < report->diagnostic_count; ++i)
    if (strcmp(report->diagnostics[i].code, "compile_limit") == 0) return true;
  return report->status == STATUS_TIME_LIMIT ||
         usage->solution_cpu_milliseconds >= SPIN_MILLISECONDS;
}

/* At once only the first time, or quick and slow solutions in turn would get every worker. */
static void note_recovery(Dispatcher *dispatcher, int64_t user_id) {
  struct Listed *slow = timed_list_find(&dispatcher->slow_users, user_id);
  if (!slow) return;
  const bool was_slow_before = timed_list_find(&dispatcher->recovered, user_id);
  const int64_t until = now_milliseconds() + (was_slow_before ? SLOW_AGAIN_MILLISECONDS : 0);
  if (until < slow->until) slow->until = until;
  timed_list_add(&dispatcher->recovered, user_id, DAY_MILLISECONDS);
}

/* A rejudge runs old work, and says nothing of what its author sends now. */
static void note_speed(Dispatcher *dispatcher, int64_t job_id, const Report *report,
                       const Usage *usage) {
  for (size_t i = 0; i < dispatcher->out_count; ++i) {
    const TakenJob *job = &dispatcher->out[i];
    if (job->id != job_id || job->is_rejudge) continue;
    if (solution_was_slow(report, usage)) {
      timed_list_add(&dispatcher->slow_users, job->user_id, DAY_MILLISECONDS);
    } else if (report->status == STATUS_GRADED) {
      note_recovery(dispatcher, job->user_id);
    }
  }
}

bool dispatcher_store_outcome(Dispatcher *dispatcher, int64_t job_id, const Outcome *outcome) {
  if (job_id < 0) return live_answer(&dispatcher->live, job_id, outcome);
  const int64_t start = now_microseconds();
  AUTO_FREE Report *report = report_decode(outcome->report);
  AUTO_TEXT Text ours = {0};
  const bool has_report = report != NULL;
  store_begin(dispatcher->store);
  if (has_report) {
    note_speed(dispatcher, job_id, report, &outcome->usage);
  } else {
    journal("job=%lld failed: %s", (long long)job_id,
            *outcome->failure.text ? outcome->failure.text : "its report is garbled");
    dispatcher->tally.failures++;
    if (jobs_note_failure(dispatcher->store, job_id) >= MOST_FAILURES)
      report = server_error_report(&ours);
  }
  const Bytes json = ours.length ? text_bytes(&ours) : outcome->report;
  const int64_t submission =
      report ? jobs_finish(dispatcher->store, job_id, report, json, outcome->compiler.text) : 0;
  Submission now = {0}; /* a rejudge's result does not finish it */
  submissions_find(dispatcher->store, submission, &now);
  Error error;
  const bool stored = course_commit(dispatcher->store, &error);
  dispatcher_put_back(dispatcher, job_id);
  if (!stored) pause_for(dispatcher, &error);
  if (!stored || !submission) return has_report;
  count(&dispatcher->tally, report->status, &outcome->usage, now_microseconds() - start);
  if (now.finished) dispatcher->on_finished(dispatcher->context, submission);
  log_result(job_id, submission, report->status, &outcome->usage);
  return has_report;
}

bool dispatcher_take_answer(Dispatcher *dispatcher, int64_t job_id, Bytes answer) {
  if (bytes_size(answer) > 0 || job_id < 0) {
    const Outcome outcome = outcome_decode(answer);
    return dispatcher_store_outcome(dispatcher, job_id, &outcome);
  }
  journal("job=%lld was handed back by a worker that cannot grade", (long long)job_id);
  timed_list_add(&dispatcher->returned, job_id, RETURNED_MILLISECONDS);
  dispatcher_put_back(dispatcher, job_id);
  return false;
}
