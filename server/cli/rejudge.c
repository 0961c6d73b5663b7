/* The daemon does a rejudge's work, so this command only starts it, watches it and ends it. It can
 * be interrupted and run again. */
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/cli/lookup.h"
#include "server/course/revising.h"
#include "server/course/table.h"
#include "server/store/assignments.h"
#include "server/store/folder.h"
#include "server/store/rejudges.h"

enum { BAR_WIDTH = 30, POLL_MILLISECONDS = 200, MOST_POLLS_WITHOUT_DAEMON = 15 };

static bool read_scope(Call *call, Assignment *assignment, Rejudge *scope) {
  const char *id = call_option(call, "--submission"), *name = call_option(call, "--user");
  Submission submission = {0};
  User user = {0};
  if (id && name)
    return fail(&call->error, "give --user or --submission, not both") || call_break(call);
  if ((id && !lookup_submission(call, id, &submission)) ||
      (name && !lookup_user(call, name, &user)) ||
      !(id ? lookup_assignment(call, submission.assignment, assignment)
           : lookup_chosen_assignment(call, assignment)))
    return false;
  if (submission.practice)
    return fail(&call->error, "submission %s is a practice run, and those are not rejudged", id);
  *scope = (Rejudge){
      .assignment_id = assignment->id, .user_id = user.id, .submission_id = submission.id};
  return true;
}

static bool is_partial(const Rejudge *rejudge) {
  return rejudge->user_id || rejudge->submission_id;
}

static bool have_one_scope(const Rejudge *a, const Rejudge *b) {
  return a->user_id == b->user_id && a->submission_id == b->submission_id;
}

static bool take_fresh_data(Call *call, Assignment *assignment) {
  Assignment wanted = assignment_as_intended(call->store, assignment);
  if (strcmp(wanted.dataset.text, assignment->dataset.text) != 0)
    return fail(&call->error,
                "other hidden data is waiting already; leave out --fresh-data to use it, or "
                "--discard it first");
  if (!assignment_generate_data(call->store, &wanted, &call->error)) return false;
  assignment_revise(call->store, assignment, &wanted);
  *assignment = wanted;
  return true;
}

static bool open_or_resume(Call *call, Assignment *assignment, Rejudge *rejudge) {
  const Rejudge scope = *rejudge;
  const bool fresh = call_option(call, "--fresh-data");
  if (rejudges_find_open(call->store, assignment->id, rejudge)) {
    const bool same = have_one_scope(rejudge, &scope);
    if (!same && !is_partial(&scope)) remark("the open rejudge is only for one user or submission");
    return ((same || !is_partial(&scope)) && (!fresh || rejudge->has_fresh_data)) ||
           fail(&call->error,
                "another rejudge of '%s' is open; end it with --apply or --discard first",
                assignment->name);
  }
  if (is_partial(&scope) && (fresh || assignment->next_revision))
    return fail(&call->error, "new rules or data must hold for everyone; rejudge the whole of '%s'",
                assignment->name);
  if (fresh && !take_fresh_data(call, assignment)) return false;
  rejudge->revision = assignment->next_revision ? assignment->next_revision : assignment->revision;
  rejudge->has_fresh_data = fresh;
  rejudges_add(call->store, rejudge);
  return true;
}

static bool discard(Call *call, Assignment *assignment, const Rejudge *scope) {
  Rejudge open;
  const bool is_open = rejudges_find_open(call->store, assignment->id, &open);
  if (!is_open && !assignment->next_revision)
    return fail(&call->error, "'%s' has no rejudge and no waiting change", assignment->name);
  if (is_partial(scope) && !(is_open && have_one_scope(&open, scope)))
    return fail(
        &call->error,
        "no rejudge is open for just that; name only the assignment to discard all that waits");
  if (is_open) rejudges_discard(call->store, open.id);
  call_tell(call, "discarded%s",
            assignment->next_revision ? ", with the rules or data that were waiting" : "");
  assignment->next_revision = 0;
  assignments_update(call->store, assignment);
  return true;
}

static bool start(Call *call, Assignment *assignment, Rejudge *rejudge) {
  store_begin(call->store);
  const bool discards = call_option(call, "--discard");
  if (!read_scope(call, assignment, rejudge) ||
      !(discards ? discard(call, assignment, rejudge) : open_or_resume(call, assignment, rejudge)))
    return false;
  if (!discards) rejudges_fill(call->store, rejudge->id);
  call_audit(call);
  return store_commit(call->store, &call->error) || call_break(call);
}

/* Off a terminal, only the first and the last bar are written. */
static void draw_bar(Progress progress, bool is_first) {
  const long long done = progress.submissions - progress.unfinished;
  const int filled =
      progress.submissions ? (int)(BAR_WIDTH * done / progress.submissions) : BAR_WIDTH;
  const Phrase bar =
      phrase("%s[%-*.*s] %lld of %lld%s", isatty(STDERR_FILENO) ? "\r" : "", BAR_WIDTH, filled,
             "##############################", done, (long long)progress.submissions,
             progress.unfinished && isatty(STDERR_FILENO) ? "" : "\n");
  if (isatty(STDERR_FILENO) || is_first || !progress.unfinished)
    write_fully(STDERR_FILENO, bar.text, strlen(bar.text)); /* only for show */
}

static bool await_jobs(Call *call, const Rejudge *rejudge) {
  for (int absent = 0, polls = 0; absent < MOST_POLLS_WITHOUT_DAEMON;
       usleep(POLL_MILLISECONDS * 1000)) {
    const Progress progress = rejudges_progress(call->store, rejudge->id);
    draw_bar(progress, polls++ == 0);
    if (!progress.unfinished) return true;
    absent = data_folder_is_served(call->folder) ? 0 : absent + 1;
  }
  return fail(&call->error,
              "the rejudge is queued, but no daemon is running; start one, and run this again");
}

static void show_changes(Call *call, const Rejudge *rejudge) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  rejudges_list_results(call->store, rejudge->id, json_add_array(json, "submissions"));
  rejudges_list_ranks(call->store, rejudge, json_add_array(json, "ranks"));
  text_clear(&call->out);
  if (call_option(call, "--json")) {
    print_result(call, json);
    return;
  }
  text_add_string(&call->out, "Submissions that change:\n");
  table_write(json_get(json, "submissions"), &call->out);
  text_add_string(&call->out, "\nPlaces on the leaderboard that change:\n");
  table_write(json_get(json, "ranks"), &call->out);
}

static bool is_still_open(Call *call, const Rejudge *rejudge) {
  Rejudge open;
  return (rejudges_find_open(call->store, rejudge->assignment_id, &open) &&
          open.id == rejudge->id) ||
         fail(&call->error, "someone else has ended this rejudge, or changed the assignment");
}

/* Sets `applied` unless work has arrived since the wait ended. */
static bool try_to_apply(Call *call, const Rejudge *rejudge, bool *applied) {
  store_begin(call->store);
  if (!is_still_open(call, rejudge)) return false;
  const Progress progress = rejudges_progress(call->store, rejudge->id);
  *applied = !progress.unfinished;
  if (*applied && progress.first_spoiled)
    return fail(&call->error,
                "submission %lld got server_error, which would cost its student a result; run this "
                "again to retry it",
                (long long)progress.first_spoiled);
  if (*applied) {
    rejudges_apply(call->store, rejudge);
    call_tell(call, "applied to %lld submissions; the earlier results are kept",
              (long long)progress.submissions);
    call_audit(call);
  }
  return store_commit(call->store, &call->error) || call_break(call);
}

static Exit rejudge(Call *call) {
  const bool applies = call_option(call, "--apply"), waits = !call_option(call, "--no-wait");
  Assignment assignment;
  Rejudge open;
  if (applies && (!waits || call_option(call, "--discard")))
    return misused(call, "--apply goes with neither --no-wait nor --discard");
  if (!start(call, &assignment, &open)) return EXIT_REFUSED;
  if (!waits || call_option(call, "--discard")) return EXIT_DONE;
  for (bool applied = false; !applied;) {
    if (!await_jobs(call, &open) || !is_still_open(call, &open)) return EXIT_REFUSED;
    show_changes(call, &open);
    if (!applies) {
      call_tell(call,
                "nothing has changed yet; run `attnjudge rejudge --assignment %s` with --apply or "
                "--discard",
                assignment.name);
      break;
    }
    if (!try_to_apply(call, &open, &applied)) return EXIT_REFUSED;
  }
  return EXIT_DONE;
}

const Command REJUDGE_COMMANDS[] = {
    {"rejudge",
     "",
     "Grade submissions again, and show what would change",
     OPENED,
     rejudge,
     {ASSIGNMENT_OPTION,
      {"--user NAME", "only this user's"},
      {"--submission ID", "only this one"},
      {"--fresh-data", "on newly generated hidden data"},
      {"--no-wait", "only start it"},
      {"--apply", "when it has finished, make its results the current ones"},
      {"--discard", "drop it, and any rules or data that wait for it"},
      JSON_OPTION}},
    {0},
};
