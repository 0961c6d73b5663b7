/* Why this grade: the steps from a score to points, in sentences. */
#include "server/course/grades/grades.h"

PRINTF_LIKE(2) static void say(cJSON *why, const char *format, ...) {
  char sentence[2 * MOST_REASON_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vformat_into(sentence, sizeof sentence, format, arguments);
  va_end(arguments);
  json_add_string(why, NULL, sentence);
}

static Phrase days(int64_t count) { return phrase_count(count, "day"); }

/* Why it earns nothing or less; these complete "it ...". */
static Phrase drawback(const Grading *grading, const Schedule *schedule, const Assessment *worth) {
  switch (worth->reason) {
  case REASON_NO_SCORE: return phrase("has no score");
  case REASON_DISQUALIFIED: return phrase("is disqualified");
  case REASON_AFTER_CLOSING:
    return phrase("arrived after the closing time, %s",
                  phrase_time_in_zone(schedule->timezone, schedule->closes).text);
  case REASON_TOO_WRONG:
    if (worth->submission.verdict.cases) return phrase("is not right in every case");
    if (grading->max_error_rate == 0)
      return phrase("has wrong elements, and this assignment allows none");
    return phrase("has an error rate of %.6g, above the %.6g that this assignment allows",
                  worth->submission.verdict.figures.error_rate, grading->max_error_rate);
  case REASON_LATE: return phrase("is %s late", days(worth->days_late).text);
  default: return phrase(worth->is_wrong ? "is not right in every case" : "is on time");
  }
}

static void add_earnings(const Grading *grading, const Assessment *worth, cJSON *why) {
  const Verdict verdict = worth->submission.verdict;
  const double score = verdict.figures.score,
               for_cases = grading->case_points * (double)verdict.right_cases;
  if (for_cases > 0)
    say(why, "It is right in %lld of %lld cases, which earns %.15g points.",
        (long long)verdict.right_cases, (long long)verdict.cases, for_cases);
  if (worth->is_wrong)
    say(why, "Speed earns points, and a rank, once every case is right.");
  else if (score >= grading->full_marks_score)
    say(why, "Its score, %.2f, reaches the %.15g for full marks, so it earns all %.15g points.",
        score, grading->full_marks_score, grading->points);
  else
    say(why, "Its score earns %.15g x %.2f / %.15g = %.2f %spoints.", grading->points - for_cases,
        score, grading->full_marks_score, round_to_cents(worth->earned - for_cases),
        for_cases > 0 ? "more " : "");
}

void reasons_for_assessment(const Grading *grading, const Schedule *schedule,
                            const Assessment *worth, cJSON *why) {
  if (worth->reason < REASON_LATE) {
    say(why, "It %s, so it earns no points.", drawback(grading, schedule, worth).text);
    return;
  }
  add_earnings(grading, worth, why);
  if (worth->reason != REASON_LATE) return;
  if (worth->late_days_spent) {
    say(why, "It was due at %s and is %s late. Late days cover %s, which leaves a penalty of %.2f.",
        phrase_time_in_zone(schedule->timezone, schedule->due).text, days(worth->days_late).text,
        days(worth->late_days_spent).text, round_to_cents(worth->penalty));
    return;
  }
  say(why, "It was due at %s and is %s late. At %.15g%% a day that costs %.2f, and leaves %.2f.",
      phrase_time_in_zone(schedule->timezone, schedule->due).text, days(worth->days_late).text,
      100 * grading->late_penalty, round_to_cents(worth->penalty),
      round_to_cents(assessment_points(worth)));
}

static void add_decisions(const Grade *grade, cJSON *why) {
  if (grade->is_excused)
    say(why, "A TA has excused this assignment, so it has no points and no rank%s%s",
        *grade->excusal.reason ? ": " : ".", grade->excusal.reason);
  else if (grade->is_overridden)
    say(why, "A TA has set the grade to %.2f points, whatever is submitted: %s", grade->points,
        grade->override.reason);
}

void reasons_for_submission(const Grading *grading, const Grade *grade, const Assessment *worth,
                            cJSON *why) {
  const Assessment *counted = &grade->counted;
  reasons_for_assessment(grading, &grade->schedule, worth, why);
  if (counted->submission.id == worth->submission.id) {
    say(why, "It is the submission that counts, since no other earns more.");
  } else if (counted->submission.id) {
    say(why, "Submission %lld counts instead: it earns %.2f points%s.",
        (long long)counted->submission.id, round_to_cents(assessment_points(counted)),
        assessment_points(counted) == assessment_points(worth) ? " too, and ranks first of the two"
                                                               : "");
  }
  add_decisions(grade, why);
}

bool mark_is_outdated(Mark mark, const Grade *grade) {
  return mark.submission_id && grade->counted.submission.id &&
         mark.submission_id != grade->counted.submission.id;
}

void reasons_for_marks(Store *store, Enrolment who, const Grade *grade, bool for_staff,
                       cJSON *why) {
  if (!for_staff && !marks_are_released(store, who.assignment_id)) return;
  const bool do_count = !grade->is_excused && !grade->is_overridden;
  bool has_any = false;
  AUTO_QUERY Query marks = marks_of(store, who, for_staff);
  for (Mark mark; marks_next(&marks, &mark); has_any = true) {
    if (do_count) say(why, "A mark gives %+.2f for '%s'.", mark.points, mark.reason);
    if (mark_is_outdated(mark, grade))
      say(why,
          "The mark for '%s' was given for submission %lld, and stays although %lld counts now.",
          mark.reason, (long long)mark.submission_id, (long long)grade->counted.submission.id);
  }
  if (has_any && do_count)
    say(why, "Marks add %+.2f, which makes %.2f points.", grade->marks, grade->points);
}

void reasons_for_grade(const Grading *grading, const Grade *grade, cJSON *why) {
  const Assessment *counted = &grade->counted, *best = &grade->best_score;
  if (counted->submission.id) {
    say(why, "Submission %lld counts, since no other earns more.",
        (long long)counted->submission.id);
    reasons_for_assessment(grading, &grade->schedule, counted, why);
  } else {
    say(why, "No submission counts yet.");
  }
  const double best_score = best->submission.verdict.figures.score;
  if (best_score > counted->submission.verdict.figures.score)
    say(why, "Submission %lld scores %.2f but %s, so it earns %.2f points.",
        (long long)best->submission.id, best_score, drawback(grading, &grade->schedule, best).text,
        round_to_cents(assessment_points(best)));
  if (grade->late_days_elsewhere)
    say(why, "Late days go where they earn the most in all, which puts %s in other assignments.",
        days(grade->late_days_elsewhere).text);
  if (grade->activity.pending) say(why, "Work that is not graded yet may still change this.");
  add_decisions(grade, why);
}
