/* Decides whether a submission is accepted. */
#include <string.h>
#include <strings.h>

#include "server/course/submissions/submissions.h"
#include "server/store/jobs.h"

#define PRACTICE FOR_TERMINAL(ARGUMENT("practice=1")) FOR_PAGE("a practice run")
#define ASK_FOR_PRACTICE FOR_TERMINAL("add ") FOR_PAGE("send it as ") PRACTICE
#define AS_FORM "-F source=@solution.c"

enum { UNFINISHED_RETRY_SECONDS = 5, MOST_RUNS_A_DAY = 2000 };

/* In a URL, the pluses of "c++" arrive as spaces. */
static bool parse_language(const char *name, Language *language, Refusal *refusal) {
  static const char *const CXX[] = {"c++", "c  ", "cpp", "cxx"};
  *language = LANGUAGE_CXX;
  for (size_t i = 0; i < COUNT_OF(CXX); ++i)
    if (strcasecmp(name, CXX[i]) == 0) return true;
  *language = LANGUAGE_C;
  return strcasecmp(name, "c") == 0 ||
         refuse(refusal, 400, "bad_language", "the language must be c or c++, not '%s'",
                phrase_clean_string(name).text);
}

static bool check_source(Bytes source, Refusal *refusal) {
  Error why;
  const SourceProblem problem = source_check(source, &why);
  if (problem == SOURCE_FINE) return true;
  if (problem == SOURCE_NOT_TEXT) return refuse(refusal, 415, "not_source", "%s", why.text);
  const char *advice = problem == SOURCE_EMPTY
                           ? ", and send it with " AS_FORM
                           : "; send the file with " AS_FORM
                             ", and in PowerShell call curl.exe and quote that argument";
  return refuse(refusal, 400, "no_source", "%s" FOR_TERMINAL("%s"), why.text, advice);
}

bool intake_examine(NewSubmission *submission, const char *language, const char *file_name,
                    Refusal *refusal) {
  const Assignment *assignment = submission->assignment;
  const long long most_kib = assignment->rules.limits.source_kib;
  if ((long long)bytes_size(submission->source) > most_kib * 1024)
    return refuse(refusal, 413, "too_large",
                  "the source is larger than the limit of %lld KiB; send only the file that "
                  "defines Calculate",
                  most_kib);
  if (!check_source(submission->source, refusal)) return false;
  if (!language)
    submission->language = source_language(file_name, submission->source);
  else if (!parse_language(language, &submission->language, refusal))
    return false;
  submission->file_name = source_file_name(file_name, submission->language);
  return assignment_takes(assignment, submission->language) ||
         refuse(refusal, 400, "bad_language",
                "'%s' does not take solutions in %s; write yours in %s", assignment->name,
                LANGUAGE_NAMES[submission->language], LANGUAGE_NAMES[!submission->language]);
}

static Job practice_job(const NewSubmission *examined) {
  return (Job){.rules = examined->assignment->rules,
               .language = examined->language,
               .file_name = examined->file_name,
               .show_values = true,
               .source = examined->source};
}

bool intake_make_job(const Assignment *assignment, const char *path, Bytes source, Job *job,
                     Error *error) {
  NewSubmission found = {.assignment = assignment, .source = source};
  Refusal refusal = {0};
  if (!intake_examine(&found, NULL, file_base_name(path), &refusal))
    return fail(error, "%s: %s", path, refusal.message.text);
  *job = practice_job(&found);
  return true;
}

static bool examine_source(Call *call, NewSubmission *submission) {
  submission->source = call_file(call, "source");
  return intake_examine(submission, call_argument(call, "language"),
                        bundle_text(&call->arguments, "source"), &call->result.refusal);
}

bool prepare_live_run(Call *call) {
  Assignment assignment;
  NewSubmission found = {.assignment = &assignment};
  if (!find_visible_assignment(call, &assignment) || !examine_source(call, &found)) return false;
  const Job job = practice_job(&found);
  return job_encode(&job, &call->prepared) || deny_memory(call);
}

static bool check_unfinished(Store *store, const NewSubmission *submission, Refusal *refusal) {
  const long long most = submission->assignment->rules.limits.unfinished;
  if (jobs_count_unfinished(store, submission->user->id) < most) return true;
  refusal->retry_seconds = UNFINISHED_RETRY_SECONDS;
  return refuse(refusal, 429, "too_many_unfinished",
                "you have %lld unfinished submissions, which is the limit; wait for one to finish",
                most);
}

/* Whatever the quota, so that no student can fill the disk. */
static bool check_flood(Store *store, const NewSubmission *submission, Refusal *refusal) {
  if (submission->user->is_ta) return true;
  const Enrolment who = {submission->assignment->id, submission->user->id};
  const Arrivals today =
      arrivals_since(store, who, submission->practice, submission->arrived - DAY_SECONDS);
  if (today.count < MOST_RUNS_A_DAY) return true;
  refusal->retry_seconds = today.first + DAY_SECONDS - submission->arrived;
  return refuse(refusal, 429, "too_many_runs",
                "you have sent %d %s in 24 hours, which is the limit; the next frees at %s, and "
                "the kit runs on your own computer",
                MOST_RUNS_A_DAY, submission->practice ? "practice runs" : "submissions",
                phrase_time(today.first + DAY_SECONDS).text);
}

static bool check_terms(Store *store, const NewSubmission *submission, Refusal *refusal) {
  const Assignment *assignment = submission->assignment;
  if (submission->practice || submission->user->is_ta) return true;
  const Schedule schedule = schedule_for(store, assignment, submission->user);
  if (schedule_is_closed(&schedule, submission->arrived))
    return refuse(refusal, 403, "closed",
                  "'%s' closed at %s; ask a TA for an extension, or " ASK_FOR_PRACTICE,
                  assignment->name, phrase_time(schedule.closes).text);
  const Quota quota = quota_for(store, assignment, submission->user->id, submission->arrived);
  if (!quota.limit || quota.left > 0 || submission->original_id) return true;
  refusal->retry_seconds = quota.next_free - submission->arrived;
  const Team team = teams_find(store, (Enrolment){assignment->id, submission->user->id});
  return refuse(
      refusal, 429, "quota_used",
      "you have 0 of your %s%lld submissions in 24 hours left; the next frees at %s, and " PRACTICE
      " is always free",
      team.id ? "team's " : "", (long long)quota.limit, phrase_time(quota.next_free).text);
}

static bool accept_submission(Call *call, NewSubmission *submission, Submission *stored) {
  Store *store = call->store;
  Refusal *refusal = &call->result.refusal;
  if (!examine_source(call, submission)) return false;
  /* A repeat is free, and gets the same data so that it is no second draw. */
  if (submission->assignment->schedule.daily_quota && !submission->practice)
    submission->original_id = submissions_find_original(store, submission);
  if (!submission->by_ta &&
      (!check_terms(store, submission, refusal) || !check_flood(store, submission, refusal) ||
       !check_unfinished(store, submission, refusal)))
    return false;
  return submissions_find(store, submissions_add(store, submission), stored);
}

bool submit_own(Call *call) {
  Assignment assignment;
  Submission stored;
  NewSubmission submission = {.user = &call->user,
                              .assignment = &assignment,
                              .practice = call_argument(call, "practice"),
                              .arrived = call->now};
  return find_visible_assignment(call, &assignment) &&
         accept_submission(call, &submission, &stored) && answer_with_submission(call, &stored);
}

bool repeat_own_submission(Call *call) {
  const int64_t id = call->result.submission;
  Assignment assignment;
  Submission first;
  if (!find_visible_assignment(call, &assignment)) return false;
  const NewSubmission again = {.assignment = &assignment,
                               .practice = call_argument(call, "practice"),
                               .source = call_file(call, "source")};
  if (!submissions_are_same(call->store, id, &again))
    return deny(call, 409, "idempotency_conflict",
                "this " KEY_HEADER " belongs to submission %lld, which is different; use a new key",
                (long long)id);
  return submissions_find(call->store, id, &first) && answer_with_submission(call, &first);
}

static Phrase timeliness(const Assignment *assignment, const Schedule *schedule,
                         const Submission *submission) {
  const long long days =
      grade_assess(&assignment->grading, schedule, 0, submission_as_candidate(submission))
          .days_late;
  if (submission->arrived < schedule->opens)
    return phrase("before the assignment opened, so check the date; it counts as on time");
  if (schedule_is_closed(schedule, submission->arrived))
    return phrase("after the closing time, so it earns nothing without an extension");
  return days ? phrase("%s late", phrase_count(days, "day").text) : phrase("on time");
}

bool submit_for_student(Call *call) {
  const char *at = call_argument(call, "at");
  Assignment assignment;
  User user;
  Submission stored;
  NewSubmission submission = {
      .user = &user, .assignment = &assignment, .arrived = call->now, .by_ta = true};
  if (!find_user(call, call_argument(call, "as"), &user) ||
      !find_chosen_assignment(call, &assignment) ||
      (at && !read_time(call, at, &assignment, AS_MOMENT, &submission.arrived)))
    return false;
  if (!accept_submission(call, &submission, &stored)) {
    Error *why = &call->result.refusal.message;
    return fail(why, "%s: %s", call_argument(call, "source"), why->text);
  }
  const Schedule schedule = schedule_for(call->store, &assignment, &user);
  if (grade_for(call->store, &assignment, &user).is_overridden)
    call_note(call, "%s has an override in '%s', so this will not change their points", user.name,
              assignment.name);
  if (call->mode != MODE_DRY_RUN)
    text_printf(call_body(call, BODY_TEXT), "%lld\n", (long long)stored.id);
  call_sum_up(call, "submission %lld arrived at %s%s: %s", (long long)stored.id,
              phrase_time_in_zone(schedule.timezone, stored.arrived).text,
              stored.arrived > call->now ? ", which is in the future" : "",
              timeliness(&assignment, &schedule, &stored).text);
  return true;
}
