/* Brings the stored facts to grade_of, and keeps what follows from its answers up to date. */
#include <stdlib.h>

#include "base/array.h"
#include "server/course/grades/grades.h"

int64_t late_days_for(Store *store, const User *user) {
  return user->has_own_late_days ? user->late_days : course_late_days(store);
}

static Schedule latest_schedule(Store *store, const Assignment *assignment, const Team *team) {
  Schedule latest = assignment->schedule;
  for (User member = {0}; team_next_member(store, team, &member);) {
    const Schedule own = schedule_for(store, assignment, &member);
    if (own.due > latest.due) latest.due = own.due;
    if (own.closes > latest.closes) latest.closes = own.closes;
  }
  return latest;
}

Schedule schedule_for_rank(Store *store, const Assignment *assignment, const User *user) {
  const Team team = teams_find(store, (Enrolment){assignment->id, user->id});
  return team.id ? latest_schedule(store, assignment, &team)
                 : schedule_for(store, assignment, user);
}

static double sum_of_marks(Store *store, Enrolment who) {
  AUTO_QUERY Query marks = marks_of(store, who, true);
  double sum = 0;
  for (Mark mark; marks_next(&marks, &mark);) sum += mark.points;
  return sum;
}

/* What a GradeFacts points to. */
typedef struct {
  Assignment assignment;
  int64_t due; /* for the student */
  Candidates candidates;
  Override override;
  Excusal excusal;
  Schedule team_schedule;
} StoredFacts;

static GradeFacts read_facts(Store *store, const User *user, int64_t rejudge_id,
                             StoredFacts *stored) {
  const Assignment *assignment = &stored->assignment;
  const Enrolment who = {assignment->id, user->id};
  const Team team = teams_find(store, who);
  const double marks = sum_of_marks(store, who);
  stored->team_schedule = latest_schedule(store, assignment, &team);
  candidates_read(store, who, rejudge_id, &stored->candidates);
  return (GradeFacts){
      .assignment = assignment,
      .user = user,
      .extension = extensions_find(store, who),
      .override = overrides_find(store, who, &stored->override) ? &stored->override : NULL,
      .candidates = stored->candidates.items,
      .candidate_count = stored->candidates.count,
      .marks = marks,
      .excusal = excusals_find(store, who, &stored->excusal) ? &stored->excusal : NULL,
      .team_schedule = team.id ? &stored->team_schedule : NULL,
      .are_marks_released = marks != 0 && marks_are_released(store, assignment->id)};
}

/* A student's assignments that have a due time, in the order of those. */
typedef struct {
  StoredFacts *items;
  size_t count, capacity;
} Workload;

static void workload_free(Workload *workload) {
  for (size_t i = 0; i < workload->count; ++i) candidates_free(&workload->items[i].candidates);
  free(workload->items);
}

static int by_due_date(const void *first, const void *second) {
  const StoredFacts *a = first, *b = second;
  if (a->due != b->due) return a->due < b->due ? -1 : 1;
  return (a->assignment.id > b->assignment.id) - (a->assignment.id < b->assignment.id);
}

static bool list_workload(Store *store, const User *user, Workload *workload) {
  for (Assignment each = {0}; assignments_next(store, &each);) {
    if (!each.schedule.due) continue;
    StoredFacts *items =
        array_make_room(workload->items, workload->count, &workload->capacity, sizeof *items);
    if (!items) return false;
    workload->items = items;
    items[workload->count++] = (StoredFacts){each, schedule_for(store, &each, user).due};
  }
  if (workload->count > 0)
    qsort(workload->items, workload->count, sizeof(StoredFacts), by_due_date);
  return true;
}

/* Replaces a grade that has no late days. False if out of memory. */
static bool spend_late_days(Store *store, Enrolment who, const User *user, int64_t rejudge_id,
                            Grade *grade) {
  __attribute__((cleanup(workload_free))) Workload workload = {0};
  if (!list_workload(store, user, &workload)) return false;
  AUTO_FREE GradeFacts *all = calloc(workload.count + 1, sizeof *all);
  for (size_t i = 0; all && i < workload.count; ++i)
    all[i] = read_facts(store, user, rejudge_id, &workload.items[i]);
  if (!all || !late_days_share(all, workload.count, late_days_for(store, user))) return false;
  const double without = grade->points_released;
  int64_t elsewhere = 0;
  for (size_t i = 0; i < workload.count; ++i) {
    if (all[i].assignment->id == who.assignment_id)
      *grade = grade_of(&all[i]);
    else
      elsewhere += all[i].late_days;
  }
  grade->points_saved = round_to_cents(grade->points_released - without);
  grade->late_days_elsewhere = elsewhere;
  return true;
}

/* Most grades have no late work, and so need nothing of the other assignments. */
Grade grade_in_rejudge(Store *store, const Assignment *assignment, const User *user,
                       int64_t rejudge_id) {
  StoredFacts stored = {*assignment};
  const GradeFacts facts = read_facts(store, user, rejudge_id, &stored);
  Grade grade = grade_of(&facts);
  candidates_free(&stored.candidates);
  if (grade.activity.most_days_late && late_days_for(store, user) &&
      !spend_late_days(store, (Enrolment){assignment->id, user->id}, user, rejudge_id, &grade))
    store_fail(store, "out of memory");
  return grade;
}

Grade grade_for(Store *store, const Assignment *assignment, const User *user) {
  return grade_in_rejudge(store, assignment, user, 0);
}

ClassGrades class_grades(Store *store, const Assignment *assignment, int64_t rejudge_id) {
  const size_t most = (size_t)users_count(store);
  ClassGrades class = {calloc(most + 1, sizeof(User)), calloc(most + 1, sizeof(Grade)), 0};
  if (!class.students || !class.grades) store_fail(store, "out of memory");
  for (User each = {0};
       class.students && class.grades && class.count < most && users_next(store, &each);) {
    if (each.is_ta) continue;
    class.students[class.count] = each;
    class.grades[class.count++] = grade_in_rejudge(store, assignment, &each, rejudge_id);
  }
  if (!grades_rank(class.grades, class.count)) store_fail(store, "out of memory");
  return class;
}

/* As the store sorts them. */
static int by_login(const void *login, const void *student) {
  return strcasecmp(login, ((const User *)student)->name);
}

const Grade *class_grades_find(const ClassGrades *class, const char *login) {
  if (!class->count) return NULL;
  const User *found = bsearch(login, class->students, class->count, sizeof *found, by_login);
  return found ? &class->grades[found - class->students] : NULL;
}

void class_grades_free(ClassGrades *class) {
  free(class->students);
  free(class->grades);
}

static KeptGrade grade_as_kept(const Grade *grade) {
  return (KeptGrade){.points = grade->points,
                     .due = grade->schedule.due,
                     .closes = grade->schedule.closes,
                     .submission = grade->counted.submission.id,
                     .earned = round_to_cents(assessment_points(&grade->counted)),
                     .is_overridden = grade->is_overridden,
                     .is_excused = grade->is_excused,
                     .late_days = grade->counted.late_days_spent};
}

static bool are_equal(KeptGrade a, KeptGrade b) {
  return a.points == b.points && a.due == b.due && a.closes == b.closes &&
         a.submission == b.submission && a.earned == b.earned &&
         a.is_overridden == b.is_overridden && a.is_excused == b.is_excused &&
         a.late_days == b.late_days;
}

bool next_ranked_member(Store *store, int64_t assignment_id, const Team *team, User *member) {
  while (team_next_member(store, team, member))
    if (may_be_ranked(member, excusals_find(store, (Enrolment){assignment_id, member->id}, NULL)))
      return true;
  return false;
}

/* A team has one row on the board, kept under the first of its members who can be ranked. */
static bool keeps_row(Store *store, Enrolment who) {
  const Team team = teams_find(store, who);
  User first = {0};
  return !next_ranked_member(store, who.assignment_id, &team, &first) || first.id >= who.user_id;
}

static void refresh_board(Store *store, Enrolment who, const Grade *grade) {
  const bool has_row = grade->placing.submission && keeps_row(store, who);
  const Placing *frozen = &grade->placing_at_freeze;
  leaderboard_set(store, who, false, has_row ? grade->placing.submission : 0, grade->placing.key);
  leaderboard_set(store, who, true, has_row ? frozen->submission : 0, frozen->key);
}

/* Whether it leaves the other assignments more or fewer late days, or takes its turn at another
 * time. */
static bool moves_late_days(KeptGrade before, KeptGrade after) {
  return before.late_days != after.late_days || (before.due != after.due && after.late_days > 0);
}

/* What an override hides is recorded too. */
static void record_change(Store *store, int64_t audit_id, Change whose, KeptGrade before,
                          KeptGrade after) {
  const bool is_hidden =
      before.is_overridden && after.is_overridden && before.points == after.points;
  if (!is_hidden && before.points == after.points && before.due == after.due &&
      before.closes == after.closes && before.is_excused == after.is_excused &&
      before.late_days == after.late_days)
    return;
  const Change parts[] = {
      {.field = GRADE_FIELD "points", datum_number(before.points), datum_number(after.points)},
      {.field = GRADE_FIELD "earned",
       is_hidden ? datum_number(before.earned) : (Datum){0},
       is_hidden ? datum_number(after.earned) : (Datum){0}},
      {.field = GRADE_FIELD "excused",
       datum_truth(before.is_excused),
       datum_truth(after.is_excused)},
      {.field = GRADE_FIELD "late_days",
       datum_number((double)before.late_days),
       datum_number((double)after.late_days)},
      {.field = GRADE_FIELD "due", datum_time(before.due), datum_time(after.due)},
      {.field = GRADE_FIELD "closes", datum_time(before.closes), datum_time(after.closes)}};
  for (const Change *part = parts; part < parts + COUNT_OF(parts); ++part)
    changes_add(store, audit_id,
                (Change){whose.user_id, whose.assignment, part->field, part->from, part->to});
}

/* Returns whether the grade has fallen. */
static bool refresh(Store *store, const Assignment *assignment, const User *user,
                    int64_t audit_id) {
  const Enrolment who = {assignment->id, user->id};
  const Grade grade = grade_for(store, assignment, user);
  refresh_board(store, who, &grade);
  if (user->is_ta) return false;
  KeptGrade before = {0}, after = grade_as_kept(&grade);
  const bool was_known = grades_find(store, who, &before);
  if (was_known && are_equal(before, after)) return false;
  grades_keep(store, who, after);
  if (moves_late_days(before, after)) grades_mark_others_stale(store, who);
  if (!was_known || !audit_id) return false;
  record_change(store, audit_id, (Change){user->id, assignment->name}, before, after);
  return after.points < before.points;
}

bool grades_refresh(Store *store, int64_t audit_id) {
  Assignment assignment = {0};
  User user;
  bool has_fallen = false;
  for (Enrolment who; grades_take_stale(store, &who);) {
    const bool exists = assignment.id == who.assignment_id ||
                        assignments_find_by_id(store, who.assignment_id, &assignment);
    if (exists && users_find_by_id(store, who.user_id, &user))
      has_fallen |= refresh(store, &assignment, &user, audit_id);
  }
  return has_fallen;
}
