/* An assignment's rubric, and marking work by it. An item that a student gets is a mark with the
 * item's name, so grades know nothing of rubrics. */
#include <glib.h>

#include "server/course/grades/grades.h"
#include "server/gradebook/given.h"

enum { MOST_ITEMS = 50 };

static bool find_item(Call *call, const Assignment *assignment, const char *given,
                      RubricItem *item) {
  g_autofree char *name = text_as_key(given);
  return rubric_find(call->store, assignment->id, name, item) ||
         deny(call, 404, "no_item",
              "the rubric of '%s' has no item '%s'; see " OPERATION("rubric list"),
              assignment->name, phrase_clean_string(given).text);
}

static bool read_name(Call *call, const char *given, RubricItem *item) {
  g_autofree char *name = text_as_key(given);
  FORMAT(item->name, "%s", name);
  return (*name && strlen(name) <= MOST_REASON_BYTES) ||
         deny_argument(call, "an item's name needs some words, in at most %d bytes",
                       MOST_REASON_BYTES);
}

/* Gives everyone who has the mark `before` the mark `after` in its place; none, if that has no
 * name. Its author and its submission stay. */
static bool follow_item(Call *call, const Assignment *assignment, const RubricItem *before,
                        const RubricItem *after) {
  const bool is_renamed = g_ascii_strcasecmp(before->name, after->name) != 0;
  int64_t count = 0;
  double points, other;
  for (User each = {0}; users_next(call->store, &each);) {
    const Enrolment who = {assignment->id, each.id};
    if (is_renamed && marks_find(call->store, who, after->name, &other))
      return deny_conflict(call, "%s has a mark for '%s' already; choose another name", each.name,
                           phrase_clean_string(after->name).text);
    if (!marks_find(call->store, who, before->name, &points)) continue;
    ++count;
    const Datum now = datum_number(after->points), none = {0};
    call_record(call, (Change){each.id, assignment->name, "mark", datum_number(points),
                               is_renamed ? none : now, before->name});
    if (is_renamed && *after->name)
      call_record(call, (Change){each.id, assignment->name, "mark", none, now, after->name});
    if (*after->name)
      marks_replace(call->store, who, before->name, (Mark){after->points, after->name});
    else
      marks_remove(call->store, who, before->name);
  }
  call_sum_up(call, "%s %s this item", phrase_count(count, "student").text,
              !*after->name ? "had"
              : count == 1  ? "has"
                            : "have");
  if (count) sum_up_release(call, assignment->id);
  return true;
}

static bool read_changes(Call *call, const Assignment *assignment, RubricItem *item) {
  const char *name = call_argument(call, "rename"), *points = call_argument(call, "points");
  RubricItem namesake;
  if (!item->id && !points) return deny_argument(call, "a new item needs " ARGUMENT("points"));
  if (!item->id && rubric_count(call->store, assignment->id) >= MOST_ITEMS)
    return deny_conflict(call, "a rubric has at most %d items", MOST_ITEMS);
  if (name && !read_name(call, name, item)) return false;
  if (rubric_find(call->store, assignment->id, item->name, &namesake) && namesake.id != item->id)
    return deny_conflict(call, "the rubric has an item '%s' already",
                         phrase_clean_string(name).text);
  return !points ||
         (read_points(call, points, &item->points) &&
          check_size_of_points(call, assignment, item->points, assignment->grading.points));
}

bool set_rubric_item(Call *call) {
  const char *name = call_argument(call, "item");
  Assignment assignment;
  RubricItem before = {0};
  if (!find_chosen_assignment(call, &assignment) || !read_name(call, name, &before)) return false;
  if (call_argument(call, "rename") && !find_item(call, &assignment, name, &before)) return false;
  rubric_find(call->store, assignment.id, before.name, &before);
  RubricItem after = before;
  if (!read_changes(call, &assignment, &after)) return false;
  call_record(call, (Change){0, assignment.name, "rubric.name", datum_text(before.name),
                             datum_text(after.name), before.name});
  call_record(call, (Change){0, assignment.name, "rubric.points",
                             before.id ? datum_number(before.points) : (Datum){0},
                             datum_number(after.points), after.name});
  rubric_set(call->store, assignment.id, &after);
  return follow_item(call, &assignment, &before, &after);
}

bool remove_rubric_item(Call *call) {
  Assignment assignment;
  RubricItem item;
  if (!find_chosen_assignment(call, &assignment) ||
      !find_item(call, &assignment, call_argument(call, "item"), &item))
    return false;
  call_record(call, (Change){0, assignment.name, "rubric.points", datum_number(item.points),
                             .item = item.name});
  rubric_remove(call->store, item.id);
  return follow_item(call, &assignment, &item, &(RubricItem){0});
}

bool list_rubric(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  rubric_list(call->store, assignment.id, rows);
  return call_answer(call, rows);
}

static bool is_chosen(const Call *call, const RubricItem *item) {
  for (Piece given = {0}; bundle_next(&call->arguments, "item", &given);) {
    g_autofree char *name = text_as_key(given.value.start);
    if (g_ascii_strcasecmp(name, item->name) == 0) return true;
  }
  return false;
}

/* A student may send more while their work is being read. */
static bool check_work(Call *call, const Assignment *assignment, const User *user, int64_t work) {
  const int64_t read = argument_integer(&call->arguments, "submission", work);
  if (!work)
    return deny_conflict(call, "%s has sent nothing to '%s'", user->name, assignment->name);
  return read == work || deny(call, 409, "other_submission",
                              "submission %lld is now the one of %s's to mark, not %lld",
                              (long long)work, user->name, (long long)read);
}

static bool mark_student(Call *call, const Assignment *assignment, const User *user) {
  const Enrolment who = {assignment->id, user->id};
  const Grade grade = grade_for(call->store, assignment, user);
  const int64_t before = marking_find(call->store, who), work = grade_work_to_mark(&grade);
  const bool undo = call_argument(call, "undo");
  double points;
  for (RubricItem item = {0}; rubric_next(call->store, assignment->id, &item);) {
    const bool is_given = is_chosen(call, &item);
    if (is_given && !give_mark(call, assignment, user, (Mark){item.points, item.name}))
      return false;
    if (!is_given && marks_find(call->store, who, item.name, &points) &&
        !take_mark_back(call, assignment, user, item.name))
      return false;
  }
  call_record(call, (Change){user->id, assignment->name, "marked_submission",
                             before ? datum_number((double)before) : (Datum){0},
                             undo ? (Datum){0} : datum_number((double)work)});
  marking_set(call->store, who, undo ? 0 : work);
  return true;
}

bool mark_work(Call *call) {
  const bool undo = call_argument(call, "undo");
  Assignment assignment;
  User user;
  RubricItem item;
  if (!find_chosen_assignment(call, &assignment) ||
      !find_user(call, call_argument(call, "user"), &user) || !check_is_student(call, &user))
    return false;
  if (undo && call_argument(call, "item"))
    return deny_argument(call, ARGUMENT("undo") " takes back every item, so name none");
  for (Piece given = {0}; bundle_next(&call->arguments, "item", &given);)
    if (!find_item(call, &assignment, given.value.start, &item)) return false;
  const Grade grade = grade_for(call->store, &assignment, &user);
  if (!check_work(call, &assignment, &user, grade_work_to_mark(&grade)) ||
      !mark_student(call, &assignment, &user))
    return false;
  const Team team = teams_find(call->store, (Enrolment){assignment.id, user.id});
  for (User mate = {0}; team_next_member(call->store, &team, &mate);)
    if (mate.id != user.id && !mate.is_ta && !mark_student(call, &assignment, &mate)) return false;
  call_sum_up(call, "%s%s is %s in '%s'", user.name, team.id ? "'s team" : "",
              undo ? "unmarked" : "marked", assignment.name);
  sum_up_release(call, assignment.id);
  return true;
}
