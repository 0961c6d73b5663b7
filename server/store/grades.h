/* What staff decide about points, and the grades and leaderboards that follow. */
#ifndef SERVER_STORE_GRADES_H
#define SERVER_STORE_GRADES_H

#include "server/store/submissions.h"

typedef struct {
  double points;
  char reason[MOST_REASON_BYTES + 1];
} Override;

bool overrides_find(Store *store, Enrolment who, Override *override);
/* NULL removes it. */
void overrides_set(Store *store, Enrolment who, const Override *override);

typedef struct {
  double points;
  const char *reason;
  int64_t submission_id; /* the one that counted when it was given, or 0 */
  int64_t audit_id;      /* the entry that gives it; only when it is set */
  const char *author;    /* only when it is read */
} Mark;

/* It replaces any with the same reason, but if the points stay, so does the author. */
void marks_set(Store *store, Enrolment who, Mark mark);
/* False if there is none with that reason. */
bool marks_find(Store *store, Enrolment who, const char *reason, double *points);
void marks_remove(Store *store, Enrolment who, const char *reason);
/* Gives the mark with that reason another's reason and points. */
void marks_replace(Store *store, Enrolment who, const char *reason, Mark mark);
Query marks_of(Store *store, Enrolment who, bool for_staff);
bool marks_next(Query *rows, Mark *mark);

typedef struct {
  int64_t id; /* 0 for a new one */
  double points;
  char name[MOST_REASON_BYTES + 1];
} RubricItem;

bool rubric_find(Store *store, int64_t assignment_id, const char *name, RubricItem *item);
/* In the order in which they were added. Start with an id of 0. */
bool rubric_next(Store *store, int64_t assignment_id, RubricItem *item);
int64_t rubric_count(Store *store, int64_t assignment_id);
void rubric_set(Store *store, int64_t assignment_id, const RubricItem *item);
void rubric_remove(Store *store, int64_t id);
/* Each adds the items to an array: with how many students have each, or whether this one has. */
void rubric_list(Store *store, int64_t assignment_id, cJSON *array);
void rubric_list_for(Store *store, Enrolment who, cJSON *array);

/* The submission of theirs that staff have marked, or 0. */
int64_t marking_find(Store *store, Enrolment who);
void marking_set(Store *store, Enrolment who, int64_t submission_id);

bool marks_are_released(Store *store, int64_t assignment_id);
/* A time of 0 hides them again. */
void marks_release(Store *store, int64_t assignment_id, int64_t time);

/* What is kept of each grade: its points and deadlines, and its place on the leaderboard. Only
 * grades_refresh writes these. */

/* Takes one enrolment whose facts have changed off the list; false if there is none. */
bool grades_take_stale(Store *store, Enrolment *who);

/* Puts all of a student's other grades on the list. */
void grades_mark_others_stale(Store *store, Enrolment who);

typedef struct {
  double points;
  int64_t due, closes;
  int64_t submission; /* the one that counts, or 0 */
  double earned;      /* by it, whatever an override says */
  bool is_overridden, is_excused;
  int64_t late_days; /* spent */
} KeptGrade;

bool grades_find(Store *store, Enrolment who, KeptGrade *grade);
void grades_keep(Store *store, Enrolment who, KeptGrade grade);

/* The last second at which anyone who can be ranked may still hand it in. */
int64_t grades_last_deadline(Store *store, int64_t assignment_id);

/* Entries rank in the order of these bytes. */
typedef struct {
  unsigned char bytes[48];
} SortKey;

/* A submission of 0 takes the student off that board. */
void leaderboard_set(Store *store, Enrolment who, bool frozen, int64_t submission_id, SortKey key);

typedef struct {
  int64_t submission_id, arrived;
  User sender; /* only their id, login and nickname */
  Verdict verdict;
  SortKey key;
} BoardEntry;

typedef struct {
  int64_t assignment_id;
  bool frozen;
} Board;

Query leaderboard_page(Store *store, Board board, Page page);
bool leaderboard_next(Query *rows, BoardEntry *entry);
int64_t leaderboard_count(Store *store, Board board);

typedef struct {
  int64_t oldest, newest;
} RulesVersions;

/* Of the results that count for a grade or stand on the board. */
RulesVersions grades_rules_versions(Store *store, int64_t assignment_id);

#endif
