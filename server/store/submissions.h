/* Submissions, with their sources, results and comments. */
#ifndef SERVER_STORE_SUBMISSIONS_H
#define SERVER_STORE_SUBMISSIONS_H

#include "grader/job/outcome.h"
#include "server/store/assignments.h"
#include "server/store/people.h"

/* What lists and grades need of a result. */
typedef struct {
  Status status;              /* queued if there is no result */
  Figures figures;            /* the five that have a column; only if graded */
  int64_t cases, right_cases; /* 0 on the course's machine */
} Verdict;

static inline Verdict verdict_of(const Report *report) {
  return (Verdict){report->status, report->figures, (int64_t)report->case_count,
                   report_right_cases(report)};
}

typedef struct {
  const User *user;
  const Assignment *assignment;
  Language language;
  FileName file_name;
  bool practice;
  bool by_ta; /* entered on the student's behalf, so neither the clock nor a quota stops it */
  int64_t arrived;
  int64_t original_id; /* the submission that it repeats, or 0 */
  Bytes source;
} NewSubmission;

typedef struct {
  int64_t id, user_id, assignment_id, arrived;
  int64_t result_id; /* 0 until it is finished */
  char login[MOST_NAME_BYTES + 1], assignment[64];
  Language language;
  FileName file_name;
  bool finished, practice, is_a_tas;
  bool is_earlier; /* it is shown with a result that a rejudge has replaced */
  char disqualified[MOST_REASON_BYTES + 1]; /* the reason, or empty */
  Verdict verdict;
  char message[sizeof((Report *)NULL)->message];
  char code[sizeof((Diagnostic *)NULL)->code]; /* of its first diagnostic, or empty */
} Submission;

/* Stores and queues it, and returns its id. */
int64_t submissions_add(Store *store, const NewSubmission *submission);

bool submissions_are_same(Store *store, int64_t id, const NewSubmission *submission);
/* If it is the same as the last ranked one of its sender or their team, the first of that run of
 * repeats; else 0. One that we failed to grade is not repeated. */
int64_t submissions_find_original(Store *store, const NewSubmission *submission);

bool submissions_find(Store *store, int64_t id, Submission *submission);
/* The owner's last one before it that was graded under the same rules, and is a practice run only
 * if this one is. */
bool submissions_find_previous(Store *store, const Submission *submission, Submission *previous);
void submissions_source(Store *store, int64_t id, Text *out);

/* A reason of NULL takes it back. */
void submissions_disqualify(Store *store, int64_t id, const char *reason);

/* The JSON of a result's report, without its fingerprints, which would let a copier check a
 * disguise. */
void results_report(Store *store, int64_t result_id, Text *out);
/* Empty if it is not known. */
CompilerName results_compiler(Store *store, int64_t result_id);

typedef struct {
  int64_t id, graded_at;
  Verdict verdict;
  const char *compiler; /* "" if it is not known */
} EarlierResult;

/* Those that were its current one until a rejudge was applied, the oldest first. */
Query results_earlier(Store *store, int64_t submission_id);
bool results_next(Query *rows, EarlierResult *result);

/* What is 0 or NULL narrows nothing. */
typedef struct {
  Enrolment whose;
  const char *status, *code, *section;
  bool with_teammates; /* the user's, in each assignment */
} Selection;

/* The newest comes first. */
Query submissions_page(Store *store, Selection selection, Page page);
bool submissions_next(Query *rows, Submission *out);
int64_t submissions_count(Store *store, Selection selection);

typedef struct {
  const char *fingerprint, *dataflow; /* the second is "" if the result is older than that hash */
  const char *login;
  int64_t submission_id, arrived;
  double error_rate, score;
  int64_t team_id; /* 0 for none */
} Fingerprinted;

/* Every submission by a student that has a fingerprint, in no order. */
Query fingerprints_of_class(Store *store, int64_t assignment_id);
/* How many students have a graded submission. */
int64_t count_graded_students(Store *store, int64_t assignment_id);

/* One user's first submission with each pair of hashes. Of those that wait to be graded, the first
 * with each source, and with no hashes. */
Query fingerprints_of_user(Store *store, Enrolment who);
bool fingerprints_next(Query *rows, Fingerprinted *out);

/* A submission that is no practice run, and so may come to count. */
typedef struct {
  int64_t id, arrived;
  bool is_disqualified;
  Verdict verdict;
} Candidate;

typedef struct {
  Candidate *items;
  size_t count, capacity;
} Candidates;

static inline Candidate submission_as_candidate(const Submission *submission) {
  return (Candidate){submission->id, submission->arrived, *submission->disqualified,
                     submission->verdict};
}

#define AUTO_CANDIDATES __attribute__((cleanup(candidates_free)))

/* A teammate's too. With their current results, or those that a rejudge has for them if its id is
 * not 0. */
void candidates_read(Store *store, Enrolment who, int64_t rejudge_id, Candidates *out);
void candidates_free(Candidates *candidates);

typedef struct {
  int64_t count, first; /* the second is when the first arrived */
} Arrivals;

/* Of the practice runs, or of the others. */
Arrivals arrivals_since(Store *store, Enrolment who, bool practice, int64_t after);
/* Of the last `limit` of a team's in a span of time that count against its quota. Repeats, compile
 * errors and errors of ours are free; one that is not finished counts until it turns out so. */
Arrivals arrivals_in_quota(Store *store, Enrolment who, int64_t after, int64_t until,
                           int64_t limit);

bool has_practised(Store *store, Enrolment who);

/* What a student and their team have sent, practice runs included. */
typedef struct {
  int64_t sent, failed;                 /* counts; the second is of faults and wrong answers */
  int64_t latest_passed, latest_failed; /* ids, or 0 */
} Tries;

Tries tries_of(Store *store, Enrolment who);

/* Adds each status and code of failed submissions to an array, those that most students have met
 * first. `section` may be NULL. */
void failures_list_commonest(Store *store, int64_t assignment_id, const char *section,
                             int64_t limit, cJSON *array);

/* What staff have written beside the lines of submissions. */
typedef struct {
  int64_t submission_id, line, written_at;
  const char *author, *text;
} Comment;

/* Returns its id. */
int64_t comments_add(Store *store, const Comment *comment);
/* Returns the id of its submission and adds its text, or returns 0 if there is no such comment. */
int64_t comments_remove(Store *store, int64_t id, Text *text);

/* Each adds to an array, in the order of submissions and lines. A submission of 0 stands for all.
 */
void comments_list(Store *store, int64_t assignment_id, int64_t submission_id, cJSON *array);
/* On all that a student or their team has sent. */
void comments_list_of_team(Store *store, Enrolment who, bool for_staff, cJSON *array);

#endif
