/* How a student stands in the course, as JSON. */
#include "server/course/people/people.h"

static void add_marks(Store *store, Enrolment who, const Grade *grade, bool for_staff,
                      cJSON *rows) {
  AUTO_QUERY Query marks = marks_of(store, who, for_staff);
  for (Mark mark; marks_next(&marks, &mark);) {
    cJSON *row = json_add_object(rows, NULL);
    json_add_real(row, "points", mark.points);
    json_add_string(row, "reason", mark.reason);
    json_add_string(row, "author", mark.author);
    json_add_id(row, "submission", mark.submission_id);
    json_add_bool(row, "outdated", mark_is_outdated(mark, grade));
  }
}

static void add_deadlines(Store *store, Enrolment who, const Grade *grade, cJSON *object) {
  AUTO_TEXT Text reason = {0};
  extensions_reason(store, who, &reason);
  json_add_time(object, "due", grade->schedule.due);
  json_add_time(object, "closes", grade->schedule.closes);
  json_add_bool(object, "extended", grade->is_extended);
  json_add_bool(object, "has_extension", extensions_find(store, who).until);
  json_add_string(object, "extension_reason", reason.length ? reason.bytes : NULL);
}

static void add_counted(const Assessment *counted, cJSON *object) {
  const Candidate *submission = &counted->submission;
  json_add_id(object, "submission", submission->id);
  json_add_real_if(object, "score", submission->id, submission->verdict.figures.score);
  json_add_integer(object, "days_late", counted->days_late);
  json_add_integer(object, "late_days_spent", counted->late_days_spent);
  json_add_real(object, "penalty", round_to_cents(counted->penalty));
}

static void view_grade(Store *store, const Assignment *assignment, const User *user,
                       const Grade *grade, bool for_staff, cJSON *object) {
  const Enrolment who = {assignment->id, user->id};
  const bool are_released = marks_are_released(store, assignment->id),
             shows_marks = for_staff || are_released;
  const Quota quota = user->is_ta ? (Quota){0} : quota_for(store, assignment, user->id, time_now());
  json_add_string(object, "assignment", assignment->name);
  add_deadlines(store, who, grade, object);
  quota_to_json(&quota, object);
  add_counted(&grade->counted, object);
  json_add_real(object, "points", shows_marks ? grade->points : grade->points_released);
  json_add_real(object, "points_possible", assignment->grading.points);
  json_add_string(object, "override", grade->is_overridden ? grade->override.reason : NULL);
  json_add_bool(object, "excused", grade->is_excused);
  json_add_bool(object, "marks_released", are_released);
  cJSON *marks = json_add_array(object, "marks");
  view_all_comments(store, who, for_staff, json_add_array(object, "comments"));
  view_team(store, teams_find(store, who), json_add_array(object, "team"));
  cJSON *why = json_add_array(object, "why");
  reasons_for_grade(&assignment->grading, grade, why);
  reasons_for_marks(store, who, grade, for_staff, why);
  cJSON *rubric = json_add_array(object, "rubric");
  if (!shows_marks) return;
  add_marks(store, who, grade, for_staff, marks);
  rubric_list_for(store, who, rubric);
}

static void add_details(const User *user, cJSON *object) {
  json_add_string(object, "user", user->name);
  json_add_text(object, "nickname", user->nickname);
  json_add_string(object, "name", user->full_name);
  json_add_string(object, "email", user->email);
  json_add_bool(object, "ta", user->is_ta);
  json_add_bool(object, "disabled", user->disabled);
  json_add_string(object, "role", role_name(user));
  json_add_text(object, "section", user->section);
  json_add_integer(object, "extra_days", user->accommodation.extra_days);
  json_add_real(object, "time_factor", user->accommodation.time_factor);
  json_add_bool(object, "school_sign_in", user->school_sign_in);
}

static void add_spending(const Assignment *assignment, const Grade *grade, cJSON *rows) {
  cJSON *row = json_add_object(rows, NULL);
  json_add_string(row, "assignment", assignment->name);
  json_add_integer(row, "days", grade->counted.late_days_spent);
  json_add_integer(row, "submission", grade->counted.submission.id);
  json_add_real(row, "points_saved", grade->points_saved);
}

void view_user(Store *store, const User *user, bool for_staff, cJSON *object) {
  add_details(user, object);
  cJSON *late_days = json_add_object(object, "late_days"),
        *list = json_add_array(object, "assignments");
  const int64_t pool = late_days_for(store, user);
  cJSON *spending = json_add_array(late_days, "spent");
  int64_t spent = 0;
  for (Assignment each = {0}; assignments_next(store, &each);) {
    const Grade grade = grade_for(store, &each, user);
    spent += grade.counted.late_days_spent;
    if (!for_staff && !assignment_is_visible(&each, user, time_now())) continue;
    if (grade.counted.late_days_spent) add_spending(&each, &grade, spending);
    view_grade(store, &each, user, &grade, for_staff, json_add_object(list, NULL));
  }
  json_add_integer(late_days, "pool", pool);
  json_add_integer(late_days, "left", pool - spent);
}
