/* Live runs wait here, in memory, as the tasks of the requests that asked for them. */
#include "base/array.h"
#include "base/journal.h"
#include "server/course/submissions/submissions.h"
#include "server/queue/queue.h"

enum { MOST_WAIT_MILLISECONDS = 60 * 1000, SLOW_MILLISECONDS = 60 * 1000 };

static int64_t user_of(const LiveRun *run) { return run->task->call.user.id; }

static LiveRun *find_run(const LiveQueue *queue, int64_t id) {
  for (LiveRun *run = queue->runs; run < queue->runs + queue->count; ++run)
    if (run->id == id) return run;
  return NULL;
}

static LiveRun *find_of_user(const LiveQueue *queue, int64_t user_id, bool is_out) {
  for (LiveRun *run = queue->runs; run < queue->runs + queue->count; ++run)
    if (user_of(run) == user_id && run->is_out == is_out) return run;
  return NULL;
}

static void send_reply(LiveQueue *queue, LiveRun *run) {
  task_reply(run->task);
  memmove(run, run + 1, (size_t)(queue->runs + --queue->count - run) * sizeof *run);
}

static void give_up(LiveQueue *queue, LiveRun *run, const char *why) {
  refusal_set(&run->task->call.result.refusal, 503, UNAVAILABLE, "%s", why);
  send_reply(queue, run);
}

void live_add(LiveQueue *queue, Task *task) {
  const LiveRun fresh = {task, --queue->last_id, now_milliseconds() + MOST_WAIT_MILLISECONDS};
  LiveRun *older = find_of_user(queue, task->call.user.id, false);
  if (older) {
    refusal_set(&older->task->call.result.refusal, 409, "replaced",
                "a newer run of yours has taken this one's place");
    task_reply(older->task);
    *older = fresh;
    return;
  }
  LiveRun *runs = array_make_room(queue->runs, queue->count, &queue->capacity, sizeof *runs);
  if (!runs) {
    refusal_set(&task->call.result.refusal, 503, UNAVAILABLE, "out of memory");
    task_reply(task);
    return;
  }
  queue->runs = runs;
  runs[queue->count++] = fresh;
}

int64_t live_count_out(const LiveQueue *queue) {
  int64_t count = 0;
  for (size_t i = 0; i < queue->count; ++i) count += queue->runs[i].is_out;
  return count;
}

static bool is_slow(const LiveQueue *queue, const LiveRun *run) {
  return timed_list_find(&queue->slow_users, user_of(run));
}

/* A user has one at a time. Those whose last one spun go last, and have one between them. */
static LiveRun *choose_next(const LiveQueue *queue) {
  LiveRun *slow = NULL;
  bool has_slow_out = false;
  for (LiveRun *run = queue->runs; run < queue->runs + queue->count; ++run) {
    has_slow_out |= run->is_out && is_slow(queue, run);
    if (find_of_user(queue, user_of(run), true)) continue;
    if (!is_slow(queue, run)) return run;
    if (!slow) slow = run;
  }
  return has_slow_out ? NULL : slow;
}

int64_t live_take(LiveQueue *queue, Text *job) {
  timed_list_expire(&queue->slow_users);
  LiveRun *run = choose_next(queue);
  if (!run) return 0;
  text_add_bytes(job, text_bytes(&run->task->call.prepared));
  run->is_out = !job->failed;
  return run->is_out ? run->id : 0;
}

void live_put_back(LiveQueue *queue, int64_t id) {
  LiveRun *run = find_run(queue, id);
  if (run) run->is_out = false;
}

bool live_answer(LiveQueue *queue, int64_t id, const Outcome *outcome) {
  AUTO_FREE Report *report = report_decode(outcome->report);
  LiveRun *run = find_run(queue, id);
  if (!run) return report != NULL;
  if (!report) {
    journal("a live run failed: %s", outcome->failure.text);
    give_up(queue, run, "the grader failed");
    return false;
  }
  timed_list_remove(&queue->slow_users, user_of(run));
  if (solution_was_slow(report, &outcome->usage))
    timed_list_add(&queue->slow_users, user_of(run), SLOW_MILLISECONDS);
  answer_with_live_run(&run->task->call, report, outcome->compiler.text);
  send_reply(queue, run);
  return true;
}

void live_expire(LiveQueue *queue, bool is_stopping) {
  const int64_t now = now_milliseconds();
  for (size_t i = queue->count; i-- > 0;) {
    LiveRun *run = &queue->runs[i];
    if (is_stopping)
      give_up(queue, run, "it is stopping");
    else if (!run->is_out && now >= run->expires)
      give_up(queue, run, "every worker is busy");
  }
}
