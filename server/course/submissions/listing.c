/* Finding and showing submissions, and disqualifying one. */
#include "grader/report/report_json.h"
#include "server/course/layout.h"
#include "server/course/submissions/submissions.h"

static bool check_status(Call *call, const char *status) {
  if (!status || find_name(STATUS_NAMES, STATUS_COUNT, status) >= 0) return true;
  Phrase all = phrase("%s", STATUS_NAMES[0]);
  for (int i = 1; i < STATUS_COUNT; ++i) all = phrase("%s, %s", all.text, STATUS_NAMES[i]);
  return deny_argument(call, ARGUMENT("status") " must be one of %s", all.text);
}

static bool read_filters(Call *call, Selection *selection) {
  selection->status = call_argument(call, "status");
  selection->code = call_argument(call, "code");
  selection->section = call_argument(call, "section");
  if (selection->section && !call_is_by_staff(call))
    return deny(call, 403, "tas_only", "only a TA may use " ARGUMENT("section"));
  return check_status(call, selection->status) && check_section(call);
}

bool list_submissions(Call *call) {
  const char *login = call_argument(call, "user");
  Assignment assignment = {0};
  User user = {0};
  if ((login && !find_user(call, login, &user)) ||
      (call_argument(call, "assignment") && !find_chosen_assignment(call, &assignment)))
    return false;
  Selection selection = {{assignment.id, user.id}};
  if (!read_filters(call, &selection)) return false;
  const Page page = call_page(call, 50);
  const int64_t total = submissions_count(call->store, selection);
  if (total > page.limit)
    call_note(call, "these are the newest %lld of %lld; see " ARGUMENT("limit"),
              (long long)page.limit, (long long)total);
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  view_submissions(call->store, selection, page, rows);
  if (call->wants_text) table_drop_columns(rows, "language", "file_name", "max_hbm", "message");
  return call_answer(call, rows);
}

bool list_own_submissions(Call *call) {
  const char *login = call_argument(call, "user");
  const bool all = call_argument(call, "all");
  Assignment assignment = {0};
  User user = {.id = all || call_argument(call, "section") ? 0 : call->user.id};
  if ((all || login) && !call_is_by_staff(call))
    return deny(call, 403, "tas_only",
                "only a TA may use " ARGUMENT("user") " or " ARGUMENT(
                    "all") "; leave them out to see your own");
  if ((login && !find_user(call, login, &user)) ||
      (call_argument(call, "assignment") && !find_visible_assignment(call, &assignment)))
    return false;
  Selection selection = {{assignment.id, user.id}, .with_teammates = !call_is_by_staff(call)};
  if (!read_filters(call, &selection)) return false;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  view_submissions(call->store, selection, call_page(call, 100),
                   json_add_array(json, "submissions"));
  json_add_integer(json, "total", submissions_count(call->store, selection));
  return call_answer(call, json);
}

static bool take_earlier_result(Call *call, int64_t id, Submission *submission) {
  AUTO_QUERY Query results = results_earlier(call->store, submission->id);
  for (EarlierResult result; results_next(&results, &result);) {
    if (result.id != id) continue;
    submission->result_id = id;
    submission->verdict = result.verdict;
    submission->is_earlier = true;
    return true;
  }
  return deny(
      call, 404, "no_result",
      "submission %lld has no earlier result %lld; without " ARGUMENT("result") " it lists them",
      (long long)submission->id, (long long)id);
}

bool show_submission(Call *call) {
  const int64_t result_id = argument_integer(&call->arguments, "result", 0);
  Submission submission;
  if (!find_submission(call, call_argument(call, "submission"), &submission)) return false;
  if (result_id && !take_earlier_result(call, result_id, &submission)) return false;
  return answer_with_submission(call, &submission);
}

bool give_source(Call *call) {
  Submission submission;
  if (!find_submission(call, call_argument(call, "submission"), &submission)) return false;
  if (call->wants_text)
    submission_source_text(call->store, submission.id, call_body(call, BODY_TEXT));
  else
    submissions_source(call->store, submission.id, call_body(call, BODY_AS_SENT));
  return true;
}

/* The list of changes has the override only if the submission earned something. */
static void sum_up_override(Call *call, Enrolment who) {
  Override override;
  User user;
  if (overrides_find(call->store, who, &override) &&
      users_find_by_id(call->store, who.user_id, &user))
    call_note(call,
              "%s keeps %.2f points by an override, until " FOR_PAGE("that is undone")
                  FOR_TERMINAL(OPERATION("override") " with " ARGUMENT("undo")),
              user.name, round_to_cents(override.points));
}

static void sum_up_disqualification(Call *call, const Submission *submission, bool undo) {
  const Enrolment sender = {submission->assignment_id, submission->user_id};
  const Team team = teams_find(call->store, sender);
  call_sum_up(call, "submission %lld, from %s to '%s', %s%s", (long long)submission->id,
              submission->login, submission->assignment, undo ? "counts again" : "is disqualified",
              team.id ? " for the whole team" : "");
  if (!undo) call_sum_up(call, "; the %s's others still count", team.id ? "team" : "student");
  if (!team.id) sum_up_override(call, sender);
  for (User member = {0}; team_next_member(call->store, &team, &member);)
    sum_up_override(call, (Enrolment){sender.assignment_id, member.id});
}

bool disqualify_submission(Call *call) {
  const bool undo = call_argument(call, "undo");
  Submission submission;
  if (!check_reason(call) || !find_submission(call, call_argument(call, "submission"), &submission))
    return false;
  if (undo && !*submission.disqualified)
    return deny_conflict(call, "submission %lld is not disqualified", (long long)submission.id);
  const char *reason = undo ? NULL : call_argument(call, "reason");
  call_record(call, (Change){submission.user_id, submission.assignment, "disqualified",
                             datum_text(submission.disqualified), datum_text(reason),
                             phrase("%lld", (long long)submission.id).text});
  submissions_disqualify(call->store, submission.id, reason);
  sum_up_disqualification(call, &submission, undo);
  return true;
}
