/* Points that staff add to the automatic ones or set in their place, and when students see them. */
#include <glib.h>

#include "server/course/grades/grades.h"
#include "server/gradebook/given.h"

enum { MOST_MARK_POINTS = 1000000 };

/* As spreadsheets write them too: with a decimal comma, a typeset minus or a leading apostrophe. */
bool read_points(Call *call, const char *text, double *points) {
  static const char MINUS[] = "\xE2\x88\x92";
  const char *rest = text + (*text == '\'');
  const bool has_minus = strncmp(rest, MINUS, strlen(MINUS)) == 0;
  Phrase plain = phrase("%s%s", has_minus ? "-" : "", rest + (has_minus ? strlen(MINUS) : 0));
  char *point = strpbrk(plain.text, ".,");
  Error error;
  if (point) *point = '.';
  if (plain.text[strspn(plain.text, "+-.0123456789eE")] ||
      !parse_number("", plain.text, false, -MOST_MARK_POINTS, MOST_MARK_POINTS, points, &error))
    return deny_argument(call, "points are a number such as -2 or 1.5, up to a million; not '%s'",
                         phrase_clean_string(text).text);
  return !point || strspn(point + 1, "0123456789") != 3 || point[4] ||
         (*points > -1 && *points < 1) ||
         deny_argument(call, "'%s' could be thousands; write it with at most two decimals",
                       phrase_clean_string(text).text);
}

static void note_if_ignored(Call *call, Enrolment who, const User *user) {
  Override override;
  if (excusals_find(call->store, who, NULL))
    call_note(call, "%s is excused, so the mark does not count while that lasts", user->name);
  else if (overrides_find(call->store, who, &override))
    call_note(call, "%s has an override, so the mark does not count while that lasts", user->name);
}

static Datum points_of_mark(Call *call, Enrolment who, const char *reason) {
  double points;
  return marks_find(call->store, who, reason, &points) ? datum_number(points) : (Datum){0};
}

static bool check_mark(Call *call, const Assignment *assignment, Mark mark) {
  RubricItem item;
  if (!rubric_find(call->store, assignment->id, mark.reason, &item))
    return check_size_of_points(call, assignment, mark.points, assignment->grading.points);
  return item.points == mark.points ||
         deny_conflict(call,
                       "the rubric's item '%s' gives %+.2f to everyone; for other points, give "
                       "another reason",
                       phrase_clean_string(item.name).text, item.points);
}

bool give_mark(Call *call, const Assignment *assignment, const User *user, Mark mark) {
  const Enrolment who = {assignment->id, user->id};
  if (!check_is_student(call, user) || !check_mark(call, assignment, mark)) return false;
  call_record(call,
              (Change){user->id, assignment->name, "mark", points_of_mark(call, who, mark.reason),
                       datum_number(mark.points), mark.reason});
  mark.submission_id = grade_for(call->store, assignment, user).counted.submission.id;
  mark.audit_id = call->audit_id;
  marks_set(call->store, who, mark);
  note_if_ignored(call, who, user);
  return true;
}

bool take_mark_back(Call *call, const Assignment *assignment, const User *user,
                    const char *reason) {
  const Enrolment who = {assignment->id, user->id};
  const Datum points = points_of_mark(call, who, reason);
  if (!points.kind)
    return deny_conflict(call, "%s has no mark for '%s' in '%s'; see " OPERATION("marks list"),
                         user->name, phrase_clean_string(reason).text, assignment->name);
  call_record(call, (Change){user->id, assignment->name, "mark", points, .item = reason});
  marks_remove(call->store, who, reason);
  return true;
}

void sum_up_release(Call *call, int64_t assignment_id) {
  if (marks_are_released(call->store, assignment_id))
    call_sum_up(call, "; marks are released, so students see that now");
  else
    call_sum_up(call, "; students see nothing of it until " OPERATION("marks release"));
}

static char *given_reason(const Call *call) {
  const char *reason = call_argument(call, "reason");
  return text_as_key(reason ? reason : "");
}

bool adjust_points(Call *call) {
  const char *points = call_argument(call, "points");
  const bool undo = call_argument(call, "undo");
  g_autofree char *reason = given_reason(call);
  Mark mark = {.reason = reason};
  Assignment assignment;
  AUTO_USERS Users students = {0};
  if (!points && !undo) return deny_argument(call, ARGUMENT("points") " is needed");
  if (!check_reason(call) || (!undo && !read_points(call, points, &mark.points)) ||
      !find_chosen_assignment(call, &assignment) || !find_users(call, &students))
    return false;
  for (const User *each = students.items; each < students.items + students.count; ++each)
    if (undo ? !take_mark_back(call, &assignment, each, reason)
             : !give_mark(call, &assignment, each, mark))
      return false;
  call_sum_up(call, "their mark for '%s' in '%s' is %s", phrase_clean_string(reason).text,
              assignment.name, undo ? "taken back" : phrase("%+.2f", mark.points).text);
  sum_up_release(call, assignment.id);
  return true;
}

typedef struct {
  Assignment assignment;
  const char *usual_reason;
  GHashTable *given; /* each user's id with each of their reasons */
} Import;

static bool import_mark(Call *call, const UserRow *row, void *context) {
  Import *import = context;
  Mark mark = {.reason = *row->reason ? row->reason : import->usual_reason};
  if (!*mark.reason)
    return deny_argument(call,
                         "it has nothing under 'reason'; add one, or give " ARGUMENT("reason"));
  if (strlen(mark.reason) > MOST_REASON_BYTES)
    return deny_argument(call, "a reason has at most %d bytes", MOST_REASON_BYTES);
  g_autofree char *lower = g_ascii_strdown(mark.reason, -1);
  if (!g_hash_table_add(import->given, g_strdup_printf("%lld %s", (long long)row->user.id, lower)))
    return deny_argument(call, "%s has a second mark for '%s'; add them up, or change one reason",
                         row->user.name, phrase_clean_string(mark.reason).text);
  return read_points(call, row->value, &mark.points) &&
         give_mark(call, &import->assignment, &row->user, mark);
}

bool read_marks(Call *call) { return user_rows_read(call, " points mark marks adjustment ", NULL); }

bool import_marks(Call *call) {
  g_autofree char *reason = given_reason(call);
  g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Import import = {.usual_reason = reason, .given = given};
  if (!find_chosen_assignment(call, &import.assignment) ||
      !user_rows_visit(call, import_mark, &import))
    return false;
  const unsigned count = g_hash_table_size(given);
  call_sum_up(call, "gave %u mark%s in '%s'", count, count == 1 ? "" : "s", import.assignment.name);
  sum_up_release(call, import.assignment.id);
  return true;
}

static void add_rows(Store *store, const Assignment *assignment, const User *user, cJSON *rows) {
  AUTO_QUERY Query marks = marks_of(store, (Enrolment){assignment->id, user->id}, true);
  for (Mark mark; marks_next(&marks, &mark);) {
    const Grade grade = grade_for(store, assignment, user);
    cJSON *row = json_add_object(rows, NULL);
    json_add_string(row, "user", user->name);
    json_add_real(row, "points", mark.points);
    json_add_bool(row, "counts", !grade.is_overridden && !grade.is_excused);
    json_add_string(row, "author", mark.author);
    json_add_id(row, "submission", mark.submission_id);
    json_add_bool(row, "outdated", mark_is_outdated(mark, &grade));
    json_add_string(row, "reason", mark.reason);
  }
}

bool list_marks(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment) || !check_section(call)) return false;
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  for (User each = {0}; users_next(call->store, &each);)
    if (call_covers(call, &each)) add_rows(call->store, &assignment, &each, rows);
  call_note(call, "the marks of '%s' are %s", assignment.name,
            marks_are_released(call->store, assignment.id) ? "released" : "hidden from students");
  return call_answer(call, rows);
}

static bool set_release(Call *call, bool is_released) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  call_record(call, (Change){0, assignment.name, "marks_released",
                             datum_truth(marks_are_released(call->store, assignment.id)),
                             datum_truth(is_released)});
  marks_release(call->store, assignment.id, is_released ? call->now : 0);
  call_sum_up(call, "students %s their marks and comments in '%s'",
              is_released ? "now see" : "do not see", assignment.name);
  return true;
}

bool release_marks(Call *call) { return set_release(call, true); }

bool hide_marks(Call *call) { return set_release(call, false); }

static bool read_override(Call *call, Override *override) {
  const char *points = call_argument(call, "points");
  Error error;
  FORMAT(override->reason, "%s", call_argument(call, "reason"));
  if (!points) return deny_argument(call, ARGUMENT("points") " is needed");
  if (strpbrk(points, "+-") == points + strspn(points, " \t"))
    return deny_argument(call, ARGUMENT("points") " sets the grade and does not add to it, so give '%s' without a sign, or give the total",
                         phrase_clean_string(points).text);
  return (number_check_grouping(points, 1e6, &error) &&
          parse_number(ARGUMENT("points"), points, false, 0, 1e6, &override->points, &error)) ||
         deny_argument(call, "%s", error.text);
}

bool override_points(Call *call) {
  const bool undo = call_argument(call, "undo");
  Override override;
  Assignment assignment;
  User user;
  if (!check_reason(call) || (!undo && !read_override(call, &override)) ||
      !find_chosen_assignment(call, &assignment) ||
      !find_user(call, call_argument(call, "user"), &user) || !check_is_student(call, &user))
    return false;
  const Grade before = grade_for(call->store, &assignment, &user);
  if (undo && !before.is_overridden)
    return deny_conflict(call, "%s has no override in '%s'", user.name, assignment.name);
  if (!undo &&
      !check_size_of_points(call, &assignment, override.points, 2 * assignment.grading.points))
    return false;
  call_record(call,
              (Change){user.id, assignment.name, "override",
                       before.is_overridden ? datum_number(before.override.points) : (Datum){0},
                       undo ? (Datum){0} : datum_number(override.points)});
  overrides_set(call->store, (Enrolment){assignment.id, user.id}, undo ? NULL : &override);
  call_sum_up(call, "%s had %.2f points in '%s', and now has %.2f of %.2f", user.name,
              before.points, assignment.name, grade_for(call->store, &assignment, &user).points,
              assignment.grading.points);
  return true;
}
