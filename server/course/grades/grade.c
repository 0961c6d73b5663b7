#include "server/course/grades/grade.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>

#include "server/course/times.h"

double round_to_cents(double points) { return round(points * 100) / 100; }

/* In started days. One in which the clocks go back is longer, by no more than this. */
enum { LONGEST_CLOCK_CHANGE = 3 * 3600 };

static int64_t days_late(const Schedule *schedule, int64_t arrived) {
  if (!schedule->due || arrived <= schedule->due) return 0;
  const int64_t whole = (arrived - schedule->due - 1) / DAY_SECONDS;
  const bool is_near_end = arrived <= schedule->due + whole * DAY_SECONDS + LONGEST_CLOCK_CHANGE;
  return is_near_end && arrived <= days_after(schedule->timezone, schedule->due, whole) ? whole
                                                                                        : whole + 1;
}

static bool is_wrong(const Grading *grading, Verdict verdict) {
  if (verdict.status != STATUS_GRADED || verdict.right_cases < verdict.cases) return true;
  /* The rate is a float. */
  return (float)verdict.figures.error_rate > (float)grading->max_error_rate;
}

static double points_earned(const Grading *grading, Verdict verdict) {
  const double for_cases =
      fmin(grading->points, grading->case_points * (double)verdict.right_cases);
  if (is_wrong(grading, verdict)) return for_cases;
  return for_cases +
         (grading->points - for_cases) * fmin(1, verdict.figures.score / grading->full_marks_score);
}

static Reason reason_for(const Grading *grading, const Schedule *schedule, Candidate submission) {
  const bool has_case_points = grading->case_points > 0 && submission.verdict.right_cases > 0;
  if (submission.verdict.status != STATUS_GRADED && !has_case_points) return REASON_NO_SCORE;
  if (submission.is_disqualified) return REASON_DISQUALIFIED;
  if (schedule_is_closed(schedule, submission.arrived)) return REASON_AFTER_CLOSING;
  if (is_wrong(grading, submission.verdict) && !has_case_points) return REASON_TOO_WRONG;
  return days_late(schedule, submission.arrived) ? REASON_LATE : REASON_ON_TIME;
}

static double penalty_for(const Grading *grading, double earned, int64_t days) {
  return earned * fmin(1, grading->late_penalty * (double)days);
}

Assessment grade_assess(const Grading *grading, const Schedule *schedule, int64_t late_days,
                        Candidate submission) {
  Assessment worth = {.submission = submission,
                      .reason = reason_for(grading, schedule, submission),
                      .is_wrong = is_wrong(grading, submission.verdict),
                      .days_late = days_late(schedule, submission.arrived)};
  if (worth.reason < REASON_LATE) return worth;
  worth.earned = points_earned(grading, submission.verdict);
  const int64_t covered = late_days < worth.days_late ? late_days : worth.days_late;
  worth.penalty = penalty_for(grading, worth.earned, worth.days_late - covered);
  if (worth.penalty < penalty_for(grading, worth.earned, worth.days_late))
    worth.late_days_spent = covered;
  return worth;
}

/* Right before wrong; then the highest score, then fewest cycles, then least SRAM, then the
 * earliest. None of these is negative, so each sorts as its bits do. */
static SortKey sort_key(const Assessment *worth) {
  const Candidate *submission = &worth->submission;
  const Figures *figures = &submission->verdict.figures;
  uint64_t score_bits;
  memcpy(&score_bits, &figures->score, sizeof score_bits);
  const uint64_t words[] = {htobe64(worth->is_wrong),     htobe64(~score_bits),
                            htobe64(figures->cycles),     htobe64(figures->max_sram),
                            htobe64(submission->arrived), htobe64(submission->id)};
  SortKey key;
  _Static_assert(sizeof key == sizeof words, "the key is these words");
  memcpy(key.bytes, words, sizeof words);
  return key;
}

bool sort_key_is_too_wrong(SortKey key) { return key.bytes[sizeof(uint64_t) - 1]; }

static int compare_keys(SortKey a, SortKey b) { return memcmp(a.bytes, b.bytes, sizeof a.bytes); }

static bool earns_more(const Assessment *one, const Assessment *other) {
  if (!other->submission.id) return true;
  const double ours = assessment_points(one), theirs = assessment_points(other);
  /* A gain that no grade would show is not worth a late day. */
  if (round_to_cents(ours) == round_to_cents(theirs) &&
      one->late_days_spent != other->late_days_spent)
    return one->late_days_spent < other->late_days_spent;
  if (ours != theirs) return ours > theirs;
  return compare_keys(sort_key(one), sort_key(other)) < 0;
}

static bool scores_more(const Assessment *one, const Assessment *other) {
  return !other->submission.id ||
         one->submission.verdict.figures.score > other->submission.verdict.figures.score;
}

static void improve(Placing *placing, const Assessment *worth) {
  const SortKey key = sort_key(worth);
  if (!placing->submission || compare_keys(key, placing->key) < 0)
    *placing = (Placing){worth->submission.id, worth->submission.verdict.figures.score, key};
}

static void note_activity(Activity *activity, const Assessment *worth) {
  const Candidate *submission = &worth->submission;
  activity->pending += submission->verdict.status == STATUS_QUEUED;
  activity->server_errors += submission->verdict.status == STATUS_SERVER_ERROR;
  activity->disqualified += submission->is_disqualified;
  activity->after_closing += worth->reason == REASON_AFTER_CLOSING;
  if (worth->days_late > activity->most_days_late) activity->most_days_late = worth->days_late;
  if (submission->id > activity->latest) activity->latest = submission->id;
}

static void consider(Grade *grade, const Assessment *worth) {
  note_activity(&grade->activity, worth);
  if (worth->reason == REASON_NO_SCORE) return;
  if (scores_more(worth, &grade->best_score)) grade->best_score = *worth;
  if (worth->reason >= REASON_TOO_WRONG && earns_more(worth, &grade->counted))
    grade->counted = *worth;
}

/* Late days spare the penalty, but only work that is on time is ranked, and where there are
 * cases only if all are right. */
static void place(Grade *grade, const Assessment *worth) {
  if (worth->reason < REASON_TOO_WRONG || worth->days_late) return;
  if (worth->is_wrong && worth->submission.verdict.cases) return;
  improve(&grade->placing, worth);
  if (worth->submission.arrived < grade->schedule.freeze) improve(&grade->placing_at_freeze, worth);
}

bool may_be_ranked(const User *user, bool is_excused) {
  return !user->is_ta && !user->disabled && !is_excused;
}

static Grade grade_under_terms(const GradeFacts *facts) {
  const Assignment *assignment = facts->assignment;
  Grade grade = {.schedule = schedule_of_student(&assignment->schedule, facts->user->accommodation,
                                                 facts->extension),
                 .is_overridden = facts->override != NULL,
                 .is_excused = facts->excusal != NULL,
                 .marks = facts->marks};
  grade.is_extended = grade.schedule.due != assignment->schedule.due ||
                      grade.schedule.closes != assignment->schedule.closes;
  if (facts->override) grade.override = *facts->override;
  if (facts->excusal) grade.excusal = *facts->excusal;
  const int64_t most =
      grade.is_overridden || grade.is_excused ? 0 : assignment->grading.most_late_days;
  grade.late_days = facts->late_days < most ? facts->late_days : most;
  return grade;
}

static double points_with(const Grade *grade, double marks) {
  if (grade->is_excused) return 0;
  if (grade->is_overridden) return round_to_cents(grade->override.points);
  return round_to_cents(fmax(0, assessment_points(&grade->counted) + marks));
}

Grade grade_of(const GradeFacts *facts) {
  const Grading *grading = &facts->assignment->grading;
  Grade grade = grade_under_terms(facts);
  for (size_t i = 0; i < facts->candidate_count; ++i) {
    Assessment worth =
        grade_assess(grading, &grade.schedule, grade.late_days, facts->candidates[i]);
    consider(&grade, &worth);
    if (facts->team_schedule)
      worth = grade_assess(grading, facts->team_schedule, 0, facts->candidates[i]);
    if (may_be_ranked(facts->user, grade.is_excused)) place(&grade, &worth);
  }
  grade.points = points_with(&grade, grade.marks);
  grade.points_released = points_with(&grade, facts->are_marks_released ? grade.marks : 0);
  return grade;
}

/* The best use of some days for one assignment and all that follow it. */
typedef struct {
  int64_t cents, days; /* in all */
  int64_t own_days;
} Share;

/* Fills in `best` for every size of pool, given the same for the assignments that follow. */
static void extend_shares(GradeFacts facts, const Share *rest, int64_t pool, Share *best) {
  int64_t useful = 0;
  for (int64_t days = 0; days <= useful && days <= pool; ++days) {
    facts.late_days = days;
    const Grade grade = grade_of(&facts);
    const int64_t cents = llround(100 * grade.points_released);
    useful = grade.activity.most_days_late;
    for (int64_t size = days; size <= pool; ++size) {
      const Share way = {cents + rest[size - days].cents, days + rest[size - days].days, days};
      const bool is_as_good = way.cents == best[size].cents && way.days <= best[size].days;
      if (days == 0 || way.cents > best[size].cents || is_as_good) best[size] = way;
    }
  }
}

bool late_days_share(GradeFacts *all, size_t count, int64_t pool) {
  const size_t width = (size_t)pool + 1;
  AUTO_FREE Share *table = calloc((count + 1) * width, sizeof *table);
  if (!table) return false;
  for (size_t i = count; i-- > 0;)
    extend_shares(all[i], &table[(i + 1) * width], pool, &table[i * width]);
  for (size_t i = 0; i < count; ++i) {
    all[i].late_days = table[i * width + (size_t)pool].own_days;
    pool -= all[i].late_days;
  }
  return true;
}

const char *const PROGRESS_NAMES[PROGRESS_COUNT] = {
    [PROGRESS_EXCUSED] = "excused",           [PROGRESS_OVERRIDDEN] = "overridden",
    [PROGRESS_PENDING] = "pending",           [PROGRESS_GRADED] = "graded",
    [PROGRESS_SERVER_ERROR] = "server_error", [PROGRESS_TOO_WRONG] = "too_wrong",
    [PROGRESS_DISQUALIFIED] = "disqualified", [PROGRESS_TOO_LATE] = "too_late",
    [PROGRESS_ONLY_FAULTS] = "only_faults",   [PROGRESS_NEVER_TRIED] = "never_tried",
};

GradeProgress grade_progress(const Grade *grade) {
  if (grade->is_excused) return PROGRESS_EXCUSED;
  if (grade->is_overridden) return PROGRESS_OVERRIDDEN;
  if (grade->activity.pending) return PROGRESS_PENDING;
  if (grade->counted.reason >= REASON_LATE && !grade->counted.is_wrong) return PROGRESS_GRADED;
  if (grade->activity.server_errors) return PROGRESS_SERVER_ERROR;
  if (grade->activity.disqualified) return PROGRESS_DISQUALIFIED;
  if (grade->counted.reason >= REASON_TOO_WRONG) return PROGRESS_TOO_WRONG;
  if (grade->best_score.reason == REASON_AFTER_CLOSING) return PROGRESS_TOO_LATE;
  return grade->activity.latest ? PROGRESS_ONLY_FAULTS : PROGRESS_NEVER_TRIED;
}

static int by_placing(const void *first, const void *second) {
  const Grade *a = *(Grade *const *)first, *b = *(Grade *const *)second;
  return compare_keys(a->placing.key, b->placing.key);
}

bool grades_rank(Grade *grades, size_t count) {
  AUTO_FREE Grade **placed = calloc(count + 1, sizeof(Grade *));
  if (!placed) return false;
  size_t ranked = 0;
  for (size_t i = 0; i < count; ++i)
    if (grades[i].placing.submission) placed[ranked++] = &grades[i];
  qsort(placed, ranked, sizeof(Grade *), by_placing);
  int64_t rank = 0;
  for (size_t i = 0; i < ranked; ++i) {
    if (i == 0 || placed[i]->placing.submission != placed[i - 1]->placing.submission) ++rank;
    placed[i]->rank = rank;
  }
  return true;
}
