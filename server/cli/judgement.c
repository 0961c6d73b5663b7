/* A TA's decisions about single students and submissions. */
#include "grader/formats/rules_json.h"
#include "grader/formats/times.h"
#include "server/cli/commands.h"
#include "server/cli/lookup.h"
#include "server/course/standing.h"

static Exit extend(Call *call) {
  const char *until_text = required_option(call, "--until");
  Assignment assignment;
  int64_t until;
  if (!until_text) return EXIT_BROKEN;
  if (!lookup_chosen_assignment(call, &assignment) ||
      !time_parse(until_text, assignment.schedule.timezone, AS_DEADLINE, &until, &call->error))
    return EXIT_REFUSED;
  const int64_t usual =
      assignment.schedule.due ? assignment.schedule.due : assignment.schedule.closes;
  if (!usual) return refused(call, "'%s' has no deadline to extend", assignment.name);
  if (until < usual)
    return refused(call, "%s is before the usual deadline, %s", phrase_time(until).text,
                   phrase_time(usual).text);
  for (int i = 0; i < call->operand_count; ++i) {
    User user;
    if (!lookup_user(call, call->operands[i], &user)) return EXIT_REFUSED;
    extensions_set(call->store, (Enrolment){assignment.id, user.id}, until);
  }
  const int64_t closes = schedule_extended(assignment.schedule, until).closes;
  call_tell(call, "'%s' is now due for them at %s%s", assignment.name, phrase_time(until).text,
            closes ? phrase(", and closes at %s", phrase_time(closes).text).text : "");
  return EXIT_DONE;
}

static Exit disqualify(Call *call) {
  const char *reason = required_option(call, "--reason");
  Submission submission;
  if (!reason) return EXIT_BROKEN;
  if (!lookup_submission(call, call->operands[0], &submission)) return EXIT_REFUSED;
  const bool undo = call_option(call, "--undo");
  if (undo && !*submission.disqualified)
    return refused(call, "submission %lld is not disqualified", (long long)submission.id);
  submissions_disqualify(call->store, submission.id, undo ? NULL : reason);
  AUTO_JSON cJSON *head = cJSON_CreateObject();
  submissions_head(call->store, submission.id, head);
  call_tell(call, "submission %lld, from %s to '%s', %s", (long long)submission.id,
            json_string(head, "user"), submission.assignment,
            undo ? "counts again" : "is disqualified; the student's others still count");
  return EXIT_DONE;
}

static Exit override(Call *call) {
  const bool undo = call_option(call, "--undo");
  const char *reason = required_option(call, "--reason"),
             *points = undo ? "0" : required_option(call, "--points");
  Override decision;
  Assignment assignment;
  User user;
  if (!reason || !points ||
      !parse_number("--points", points, false, 0, 1e6, &decision.points, &call->error))
    return EXIT_BROKEN;
  if (!lookup_chosen_assignment(call, &assignment) || !lookup_user(call, call->operands[0], &user))
    return EXIT_REFUSED;
  if (user.is_ta) return refused(call, "%s is a TA, and gets no grade", user.name);
  FORMAT(decision.reason, "%s", reason);
  const double before = standing_of(call->store, &assignment, user.id).points;
  overrides_set(call->store, (Enrolment){assignment.id, user.id}, undo ? NULL : &decision);
  call_tell(call, "%s had %.2f points in '%s', and now has %.2f of %.2f", user.name, before,
            assignment.name, standing_of(call->store, &assignment, user.id).points,
            assignment.grading.points);
  return EXIT_DONE;
}

static Exit audit(Call *call) {
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  audit_list(call->store, rows);
  return print_result(call, rows);
}

// clang-format off
#define REASON_OPTION {"--reason TEXT", "why; the student sees it"}
#define UNDO_OPTION {"--undo", "take it back"}
// clang-format on

const Command JUDGEMENT_COMMANDS[] = {
    {"extend",
     "USER...",
     "Move these students' due and closing times",
     WRITES,
     extend,
     {ASSIGNMENT_OPTION,
      {"--until TIME", "the new due time: RFC 3339, or local to the assignment"}}},
    {"disqualify",
     "ID",
     "Make a submission earn no rank and no points",
     WRITES,
     disqualify,
     {REASON_OPTION, UNDO_OPTION}},
    {"override",
     "USER",
     "Set a student's points",
     WRITES,
     override,
     {ASSIGNMENT_OPTION,
      {"--points N", "what the student gets, whatever was submitted"},
      REASON_OPTION,
      UNDO_OPTION}},
    {"audit", "", "List what TAs have done, and who did it", READS, audit, {JSON_OPTION}},
    {0},
};
