/* Late days, accommodations, extensions and excusals, through the commands. */
#include "tests/support/course.h"

static Service service;

#define DUE(day) "[schedule]\ntimezone = America/New_York\ndue = 2026-03-" day " 20:00\n"

static const char *points_and_days(const char *user) {
  const cJSON *shown = parse_json(cli_ok(&service, "user show %s --json", user));
  return str("%s; %s; %s left", each_of(at(shown, "assignments"), "points"),
             each_of(at(shown, "assignments"), "late_days_spent"),
             text_at(shown, "late_days.left"));
}

static const char *kept_points(void) {
  return sql(&service, "SELECT group_concat(points, ' ') FROM grades");
}

/* "next" is added later and due earlier. The work for it is two days late, and for "lab" one. */
START_TEST(late_days_are_spent_in_order_of_due_dates) {
  course_create(&service, DUE("20"));
  sh_ok("sed -e 's/name = lab/name = next/' %s > %s", lab_file(DUE("10")), temp("next.ini"));
  cli_ok(&service, "assignment add %s", temp("next.ini"));
  cli_ok(&service, "user add ada");
  cli_ok(&service, "submit %s --as ada --assignment lab --at '2026-03-21 19:00'", solution(0));
  cli_ok(&service, "submit %s --as ada --assignment next --at '2026-03-12 19:00'", solution(0));
  service_start(&service);
  await_queue(&service);
  ck_assert_str_eq(points_and_days("ada"), "90 80; 0 0; 0 left");
  assert_says(cli(&service, "course set late_days=2").err,
              "ada in next: points from 80.00 to 100.00, late days spent from 0 to 2");
  ck_assert_str_eq(points_and_days("ada"), "90 100; 0 2; 0 left");

  assert_says(cli(&service, "extend ada --assignment next --by 1d").err,
              "ada in lab: points from 90.00 to 100.00");
  ck_assert_str_eq(points_and_days("ada"), "100 100; 1 1; 0 left");
  cli_ok(&service, "assignment set next grading.most_late_days=0");
  ck_assert_str_eq(points_and_days("ada"), "100 90; 1 0; 1 left");
  cli_ok(&service, "user set ada late_days=0");
  ck_assert_str_eq(kept_points(), "90.0 90.0");
  cli_ok(&service, "user set ada late_days=");
  ck_assert_str_eq(kept_points(), "100.0 90.0");
  cli_ok(&service, "excuse ada --assignment lab --reason ill");
  ck_assert_str_eq(points_and_days("ada"), "0 90; 0 0; 2 left");
  service_stop(&service);
}
END_TEST

START_TEST(an_accommodation_covers_later_assignments) {
  course_create(&service, "");
  cli_ok(&service, "user add ada");
  cli_ok(&service, "user set ada time_factor=1.5 extra_days=1");
  cli_ok(&service,
         "assignment set lab schedule.opens=2026-03-01T00:00:00Z "
         "schedule.due=2026-03-05T00:00:00Z schedule.closes=2026-03-06T00:00:00Z");
  assert_at(standing(&service, "ada"), "due", "2026-03-08T00:00:00Z");
  assert_at(standing(&service, "ada"), "closes", "2026-03-09T00:00:00Z");
  cli_ok(&service, "extend ada --by 12h --reason 'a match'");
  assert_at(standing(&service, "ada"), "due", "2026-03-08T12:00:00Z");
  assert_at(standing(&service, "ada"), "extension_reason", "a match");
}
END_TEST

START_TEST(a_section_is_extended_once_each) {
  course_create(&service, DUE("07"));
  for (int i = 1; i <= 3; ++i) {
    cli_ok(&service, "user add s%d", i);
    cli_ok(&service, "user set s%d section=%s", i, i < 3 ? "Monday" : "Friday");
  }
  cli_ok(&service, "extend s1 --section monday --by 2d");
  assert_at(standing(&service, "s1"), "due", "2026-03-10T01:00:59Z");
  assert_at(standing(&service, "s2"), "due", "2026-03-10T01:00:59Z");
  assert_at(standing(&service, "s3"), "extended", "false");
}
END_TEST

START_TEST(bad_arguments_are_named) {
  static const char *const REFUSED[][2] = {
      {"extend --by 2d", "name a user"},
      {"extend ada --by 2", "such as 2d"},
      {"extend ada --by -2d", "such as 2d"},
      {"extend ada --by 2d --undo", "only one"},
      {"extend --section Sunday --by 2d", "nobody is in a section 'Sunday'"},
      {"course set late_days=-1", "late_days"},
      {"course set lateness=1", "late_days=N"},
      {"user set ada time_factor=0.5", "time_factor"},
      {"excuse ada --undo", "is not excused"}};
  course_create(&service, DUE("07"));
  cli_ok(&service, "user add ada");
  for (size_t i = 0; i < COUNT_OF(REFUSED); ++i) {
    const Ran ran = cli(&service, "%s", REFUSED[i][0]);
    ck_assert_int_ne(ran.status, 0);
    assert_has(ran.err, REFUSED[i][1]);
  }
}
END_TEST

SUITE("server/allowances") {
  tcase_add_test(tests, late_days_are_spent_in_order_of_due_dates);
  tcase_add_test(tests, an_accommodation_covers_later_assignments);
  tcase_add_test(tests, a_section_is_extended_once_each);
  tcase_add_test(tests, bad_arguments_are_named);
}
