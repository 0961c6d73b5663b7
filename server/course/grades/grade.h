/* A student's grade in one assignment: which submission counts, how late it is, its place and its
 * points, and why. It follows from stored facts alone, and nothing else knows these rules. So an
 * extension or a change of the terms also holds for work that is already in. */
#ifndef SERVER_COURSE_GRADES_GRADE_H
#define SERVER_COURSE_GRADES_GRADE_H

#include "server/course/assignments/schedule.h"
#include "server/store/grades.h"

typedef struct {
  const Assignment *assignment;
  const User *user;
  Grant extension;
  const Override *override;    /* NULL for none */
  const Candidate *candidates; /* their team's too */
  size_t candidate_count;
  int64_t late_days;      /* its share of the pool */
  double marks;           /* their sum */
  const Excusal *excusal; /* NULL for none */
  const Schedule
      *team_schedule; /* the latest of the members', by which a team is ranked; or NULL */
  bool are_marks_released;
} GradeFacts;

/* The first that applies. */
typedef enum {
  REASON_NO_SCORE, /* it is unfinished, or was not graded */
  REASON_DISQUALIFIED,
  REASON_AFTER_CLOSING,
  REASON_TOO_WRONG, /* from here on it may count */
  REASON_LATE,
  REASON_ON_TIME,
} Reason;

/* What one submission is worth. */
typedef struct {
  Candidate submission; /* its id is 0 if there is none */
  Reason reason;
  bool is_wrong;                      /* and so earns only what its right cases do */
  int64_t days_late, late_days_spent; /* the second are free of penalty */
  double earned, penalty;             /* in points; the second is taken from the first */
} Assessment;

/* A student's entry on a leaderboard. */
typedef struct {
  int64_t submission; /* 0 if they have none */
  double score;
  SortKey key;
} Placing;

/* Counts of the candidates. */
typedef struct {
  int64_t pending, server_errors, after_closing, disqualified;
  int64_t most_days_late;
  int64_t latest; /* an id, or 0 */
} Activity;

typedef struct {
  Schedule schedule; /* the student's own */

  int64_t late_days;     /* that may be spent here */
  Assessment counted;    /* the submission that earns most */
  Assessment best_score; /* the one with the highest score, whatever it earns */
  Placing placing, placing_at_freeze;
  int64_t rank; /* only after grades_rank; 0 for none */
  Activity activity;
  Override override;
  Excusal excusal;
  bool is_extended, is_overridden, is_excused;
  double marks;           /* their sum */
  double points;          /* to two decimals */
  double points_released; /* the same without marks that are not released: what students see */
  /* These two are filled in by whoever shares out the late days. */
  double points_saved;
  int64_t late_days_elsewhere;
} Grade;

Grade grade_of(const GradeFacts *facts);

/* Shares a student's pool among their assignments, so that the released points add up to the most.
 * Of equal ways it takes the one with the fewest days, and then the one that serves the earlier
 * assignment first. False if out of memory. */
bool late_days_share(GradeFacts *all, size_t count, int64_t pool);

/* How far a student has got; the first that applies. Practice runs do not count. */
typedef enum {
  PROGRESS_EXCUSED,
  PROGRESS_OVERRIDDEN,
  PROGRESS_PENDING, /* work that is not graded yet may change the points */
  PROGRESS_GRADED,
  PROGRESS_SERVER_ERROR,
  PROGRESS_TOO_WRONG,
  PROGRESS_DISQUALIFIED,
  PROGRESS_TOO_LATE,
  PROGRESS_ONLY_FAULTS, /* nothing that they sent got a score */
  PROGRESS_NEVER_TRIED,
  PROGRESS_COUNT
} GradeProgress;

extern const char *const PROGRESS_NAMES[PROGRESS_COUNT];

GradeProgress grade_progress(const Grade *grade);

/* The step of grade_of for one submission, under a student's own schedule and with so many late
 * days to spend. */
Assessment grade_assess(const Grading *grading, const Schedule *schedule, int64_t late_days,
                        Candidate submission);

/* Gives the grades of a whole class their ranks, which teammates share. False if out of memory. */
bool grades_rank(Grade *grades, size_t count);

bool may_be_ranked(const User *user, bool is_excused);

/* Whether an entry passes max_error_rate, and so ranks below all that do not. */
bool sort_key_is_too_wrong(SortKey key);

static inline double assessment_points(const Assessment *worth) {
  return worth->earned - worth->penalty;
}

/* The submission that counts, or else the last; 0 for none. */
static inline int64_t grade_work_to_mark(const Grade *grade) {
  return grade->counted.submission.id ? grade->counted.submission.id : grade->activity.latest;
}

double round_to_cents(double points);

#endif
