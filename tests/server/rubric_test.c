/* Rubrics, the marking queue, and how the class overview places students. */
#include "tests/support/desk.h"

#define ON_TIME "2027-01-01T00:00:00Z"

static Service service;

static void open_course(void) {
  desk_open(&service);
  desk_add_lab("lab", "[schedule]\ndue = 2027-01-10T00:00:00Z\ncloses = 2027-01-20T00:00:00Z\n");
  desk_add_student("ann");
  desk_add_student("bob");
  act("rubric set", "item=No comments&points=-2");
  act("rubric set", "item==neat&points=1,5");
}

static const char *points_of(const char *login) {
  return text_at(desk_standing(login, "lab"), "points");
}

static const char *sheet_column(const char *key) {
  return each_of(at(act("gradesheet", NOTHING).json, "students"), key);
}

START_TEST(a_changed_item_changes_for_all_who_have_it) {
  open_course();
  const char *assistant = desk_add_staff("tia", "assistant");
  desk_hand_in("ann", "lab", ON_TIME, 50);
  desk_hand_in("bob", "lab", ON_TIME, 50);
  act_as(assistant, "mark", "user=ann&item=no COMMENTS&item==neat");
  act_as(assistant, "mark", "user=bob&item==neat");
  ck_assert_str_eq(sheet_column("points"), "49.5 51.5");
  const Done changed = act("rubric set", "item=No comments&points=-5&rename=Uncommented");
  ck_assert_str_eq(changes_to(changed, "grade.points"), "ann lab 49.5 46.5");
  assert_at(desk_standing("ann", "lab"), "marks.1.reason", "Uncommented");
  assert_at(desk_standing("ann", "lab"), "marks.1.author", "tia");
  ck_assert_str_eq(each_of(act("rubric list", NOTHING).json, "students"), "1 2");
  act("rubric remove", "item==neat");
  ck_assert_str_eq(sheet_column("points"), "45 50");
}
END_TEST

START_TEST(a_mark_with_an_items_name_has_its_points) {
  open_course();
  act("adjust", "user=ann&points=3&reason=Oral");
  assert_denied(attempt(OPERATOR, "adjust", "user=ann&points=-3&reason=no comments"), "conflict");
  assert_denied(attempt(OPERATOR, "rubric set", "item=No comments&rename=oral"), "conflict");
  assert_denied(attempt(OPERATOR, "rubric set", "item=No comments&rename==neat"), "conflict");
  assert_denied(attempt(OPERATOR, "rubric set", "item=New"), BAD_ARGUMENT);
  ck_assert_str_eq(changes_to(act("rubric set", "item=Oral&points=4"), "mark"), "ann lab 3 4");
}
END_TEST

START_TEST(work_is_marked_until_other_work_counts) {
  open_course();
  const char *first = desk_add_staff("tia", "assistant"),
             *second = desk_add_staff("tom", "assistant");
  assert_denied(attempt(first, "mark", "user=ann"), "conflict");
  desk_hand_in("ann", "lab", ON_TIME, 50);
  act("adjust", "user=ann&points=3&reason=Oral");
  ck_assert_str_eq(sheet_column("marked"), "null null");
  assert_denied(attempt(first, "mark", "user=ann&item=unknown"), "no_item");
  act_as(first, "mark", "user=ann&submission=1&item=No comments");
  ck_assert_str_eq(sheet_column("marked"), "1 null");
  assert_denied(attempt(second, "mark", "user=ann"), "stale_revision");
  desk_hand_in("ann", "lab", ON_TIME, 60);
  ck_assert_str_eq(sheet_column("submission"), "2 null");
  assert_denied(attempt(first, "mark", "user=ann&submission=1"), "other_submission");
  act_as(first, "mark", "user=ann&submission=2");
  ck_assert_str_eq(points_of("ann"), "63");
  act_as(first, "mark", "user=ann&undo");
  ck_assert_str_eq(sheet_column("marked"), "null null");
}
END_TEST

START_TEST(a_team_is_marked_together) {
  open_course();
  act("team add", "user=ann&user=bob");
  desk_hand_in("ann", "lab", ON_TIME, 50);
  act("mark", "user=bob&item=No comments");
  ck_assert_str_eq(sheet_column("marked"), "1 1");
  ck_assert_str_eq(sheet_column("points"), "48 48");
}
END_TEST

START_TEST(items_show_and_are_exported_once_released) {
  open_course();
  const char *cy = desk_add_student("cy");
  const long long id = desk_hand_in("cy", "lab", ON_TIME, 50);
  act("mark", "user=cy&item=No comments");
  assert_at(act_as(cy, "me", NOTHING).json, "assignments.0.rubric", "[]");
  const int reasons =
      cJSON_GetArraySize(at(act_as(cy, "submission", "submission=%lld", id).json, "why"));
  assert_says(act("export grades", NOTHING).body, ",graded,,\n");
  act("marks release", NOTHING);
  ck_assert_str_eq(each_of(at(act_as(cy, "me", NOTHING).json, "assignments.0.rubric"), "given"),
                   "true false");
  assert_says(text_at(act_as(cy, "submission", "submission=%lld", id).json, str("why.%d", reasons)),
              "No comments");
  assert_says(act("export grades", NOTHING).body, ",status,rubric: No comments,rubric: =neat\n");
  assert_says(act("export grades", NOTHING).body, ",graded,-2.00,\n");
}
END_TEST

START_TEST(a_teams_late_work_can_be_in_time_for_its_rank) {
  open_course();
  act("team add", "user=ann&user=bob");
  const long long id = desk_hand_in("ann", "lab", "2027-01-11T00:00:00Z", 50);
  assert_at(act("submission show", "submission=%lld", id).json, "late_for_rank", "true");
  act("extend", "user=bob&by=2d");
  const cJSON *shown = act("submission show", "submission=%lld", id).json;
  assert_at(shown, "days_late", "1");
  assert_at(shown, "late_for_rank", "false");
  ck_assert_str_eq(sheet_column("rank"), "1 1");
}
END_TEST

START_TEST(only_an_extension_can_be_undone) {
  open_course();
  act("user set", "user=ann&setting=extra_days=2");
  assert_at(desk_standing("ann", "lab"), "has_extension", "false");
  assert_denied(attempt(OPERATOR, "extend", "user=ann&undo"), "no_extension");
  act("extend", "user=ann&by=1d");
  assert_says(act("extend", "user=ann&user=bob&undo").notes, "2027-01-12T00:00:00Z");
}
END_TEST

static void fail_last_result(void) {
  sql(&service,
      "DROP TRIGGER IF EXISTS results_never_change;"
      "UPDATE results SET error_rate = 0.5 WHERE id = (SELECT max(id) FROM results)");
}

START_TEST(the_disqualified_and_those_who_pass_in_practice_are_not_stuck) {
  open_course();
  const char *cy = desk_add_student("cy");
  desk_hand_in("ann", "lab", ON_TIME, 50);
  fail_last_result();
  desk_hand_in("cy", "lab", ON_TIME, 50);
  fail_last_result();
  ck_assert_str_eq(each_of(at(act("class", NOTHING).json, "stuck"), "login"), "ann cy");
  act("disqualify", "submission=%lld&reason=copied", desk_hand_in("ann", "lab", ON_TIME, 40));
  act_as(cy, "send solution", "practice&source=" EXAMPLE);
  desk_grade(50);
  const cJSON *overview = act("class", NOTHING).json;
  assert_at(overview, "stuck", "[]");
  ck_assert_str_eq(each_of(at(overview, "only_practised"), "login"), "cy");
  ck_assert_str_eq(sheet_column("status"), "disqualified never_tried too_wrong");
}
END_TEST

START_TEST(a_new_assignment_gets_the_courses_zone_and_only_text) {
  open_course();
  act("course set", "setting=timezone=Asia/Tokyo");
  act("assignment create", "setting=assignment.name=new&setting=schedule.due=2027-02-01 09:00");
  assert_at(act("assignment show", "assignment=new").json, "schedule.due", "2027-02-01T00:00:59Z");
  write_temp("handout.pdf", "%PDF-1.7\nnoise");
  const char *file = write_temp("pdf.ini", "[assignment]\nname = pdf\nstatement = handout.pdf\n");
  assert_command_refused(cli(&service, "assignment add %s", file), "is a PDF");
}
END_TEST

SUITE("server/rubric") {
  tcase_add_test(tests, a_changed_item_changes_for_all_who_have_it);
  tcase_add_test(tests, a_mark_with_an_items_name_has_its_points);
  tcase_add_test(tests, work_is_marked_until_other_work_counts);
  tcase_add_test(tests, a_team_is_marked_together);
  tcase_add_test(tests, items_show_and_are_exported_once_released);
  tcase_add_test(tests, a_teams_late_work_can_be_in_time_for_its_rank);
  tcase_add_test(tests, only_an_extension_can_be_undone);
  tcase_add_test(tests, the_disqualified_and_those_who_pass_in_practice_are_not_stuck);
  tcase_add_test(tests, a_new_assignment_gets_the_courses_zone_and_only_text);
}
