/* Marks and comments, and that students see neither until they are released. */
#include "tests/support/desk.h"

static Service service;

static const char *marks(void) {
  const cJSON *rows = parse_json(cli_ok(&service, "marks list --json"));
  return str("%s; %s; %s", each_of(rows, "user"), each_of(rows, "points"), each_of(rows, "reason"));
}

static void assert_points_change(Done done, const char *change) {
  ck_assert_str_eq(changes_to(done, "grade.points"), str("ada lab %s", change));
}

START_TEST(marks_add_to_points_that_go_on_changing) {
  desk_open(&service);
  desk_add_lab("lab", "");
  desk_add_student("ada");
  desk_hand_in("ada", "lab", hours_from_now(-1), 100);
  assert_points_change(act("adjust", "user=ada&points=-2&reason=style"), "100 98");
  act("adjust", "user=ada&points=-3&reason=Style ");
  act("adjust", "user=ada&points=+5.5&reason=report");
  ck_assert_str_eq(marks(), "ada ada; 5.5 -3; report Style");
  assert_points_change(act("disqualify", "submission=1&reason=copied"), "102.5 2.5");
  assert_says(cli_ok(&service, "export grades --unreleased"), ",2.50");
  assert_points_change(act("adjust", "user=ada&undo&reason=report"), "2.5 0");
  assert_command_refused(cli(&service, "adjust ada --undo --reason report"), "has no mark for");

  act("override", "user=ada&points=40&reason=oral");
  assert_says(act("adjust", "user=ada&points=1&reason=a").notes, "ada has an override");
  assert_at(desk_standing("ada", "lab"), "points", "40");
  assert_at(parse_json(cli_ok(&service, "marks list --json")), "0.counts", "false");
  act("excuse", "user=ada");
  assert_says(act("adjust", "user=ada&points=1&reason=a").notes, "ada is excused");
}
END_TEST

static const char *everything_seen_by(const char *token) {
  static const char *const PATHS[] = {"me",
                                      "assignments",
                                      "leaderboard",
                                      "leaderboard?format=text",
                                      "submissions",
                                      "submissions/1",
                                      "submissions/1?format=text",
                                      "submissions/1/source?format=text"};
  const char *all =
      curl(&service, token, "/api/v1/me/nickname", str("-X PUT -d n%.8s", token + 3)).body;
  for (size_t i = 0; i < COUNT_OF(PATHS); ++i)
    all = str("%s%s", all, get(&service, token, str("/api/v1/%s", PATHS[i])).body);
  return all;
}

START_TEST(students_see_nothing_until_it_is_released) {
  course_create(&service, "");
  const char *ada = cli_ok(&service, "user add ada"), *bob = cli_ok(&service, "user add bob"),
             *eve = cli_ok(&service, "user add eve"), *ta = cli_ok(&service, "user add ta --ta");
  cli_ok(&service, "team add ada bob");
  service_start(&service);
  graded(&service, ada, solution(0));
  everything_seen_by(bob); /* which sets the nickname that ada sees */
  const char *before[] = {everything_seen_by(ada), everything_seen_by(bob),
                          everything_seen_by(eve)};
  cli_ok(&service, "adjust ada --points -2 --reason untidy");
  cli_ok(&service, "comment add 1 --line 3 --text 'a \033[2Jneedless copy'");
  ck_assert(strcmp(everything_seen_by(ada), before[0]) == 0);
  ck_assert(strcmp(everything_seen_by(bob), before[1]) == 0);
  assert_at(get(&service, ta, "/api/v1/submissions/1").json, "comments.0.id", "1");
  assert_says(cli_ok(&service, "submission show 1"),
              "Comments, not yet released:\n  detours0.c:3: a ");

  cli_ok(&service, "marks release");
  const cJSON *own = at(get(&service, ada, "/api/v1/me").json, "assignments.0");
  assert_at(own, "points", "98");
  assert_at(own, "marks.0.reason", "untidy");
  const cJSON *comment = at(get(&service, bob, "/api/v1/submissions/1").json, "comments.0");
  assert_at(comment, "line", "3");
  assert_at(comment, "author", "staff");
  const char *text = get(&service, bob, "/api/v1/submissions/1?format=text").body;
  assert_has(text, "needless copy");
  assert_lacks(text, "\033");
  const char *bobs = everything_seen_by(bob), *eves = everything_seen_by(eve);
  assert_lacks(bobs, "untidy");
  assert_lacks(eves, "needless");

  cli_ok(&service, "marks hide");
  ck_assert(strcmp(everything_seen_by(ada), before[0]) == 0);
  ck_assert(strcmp(everything_seen_by(eve), before[2]) == 0);
  service_stop(&service);
}
END_TEST

START_TEST(a_comment_needs_a_line_that_exists) {
  course_create(&service, "");
  cli_ok(&service, "user add ada");
  hand_in(&service, "ada", hours_from_now(-1), write_temp("a.c", "int a;\r\nint b;"));
  assert_says(cli(&service, "comment add 1 --line 3 --text no").err, "ends at line 2");
  assert_says(cli(&service, "comment add 1 --line 1 --text ' '").err, "needs some words");
  cli_ok(&service, "comment add 1 --line 2 --text second");
  cli_ok(&service, "comment add 1 --line 1 --text first");
  ck_assert_str_eq(each_of(parse_json(cli_ok(&service, "comment list --json")), "text"),
                   "first second");
  cli_ok(&service, "comment remove 2");
  assert_at(parse_json(cli_ok(&service, "comment list --submission 1 --json")), "0.text", "second");
  assert_command_refused(cli(&service, "comment remove 2"), "there is no comment 2");
}
END_TEST

#define HEAD "login,points,reason\n"

static const char *const SAME_MARKS[] = {
    HEAD "new1,-1.5,style\nnew2,2,oral\n",
    "\xEF\xBB\xBFLab "
    "1\r\n\r\nE-mail;Points;Reason\r\nNEW1@example.edu;-1,5;style\r\nnew2@example.edu;2;oral\r\n",
    "Reason\tName\tUsername\tMark\nstyle\tOne\tnew1\t\xE2\x88\x92"
    "1.50\noral\tTwo\tnew2\t+2\nx\tThree\tnew3\t\n",
    HEAD "new1,-1.50E+00,style\nnew2,2e0,oral\n",
    "user,points,reason\nnew1,-1.5,style\nnew2,2,oral\n",
    "Username,Points,Reason,End\n#new1,-1.5,style,#\n#new2,2,oral,#\n",
    HEAD "new1,'-1.5,style\n" HEAD "new2, 2 ,oral,\n",
};

static const char *const BAD_MARKS[][2] = {
    {HEAD "new1,1,a\nnobody,1,a\n", "row 3: there is no user 'nobody'"},
    {HEAD "new1,1,a\nNEW1,2,A\n", "row 3: new1 has a second mark"},
    {HEAD "new1,-1,5,style\n", "row 2: it has more cells"},
    {HEAD "new1,\"1,234\",a\n", "could be thousands"},
    {HEAD "new1,10%,a\n", "not '10%'"},
    {HEAD "new1,0x10,a\n", "not '0x10'"},
    {HEAD "new1,1,\n", "nothing under 'reason'"},
    {HEAD ",12,style\n", "no login and no email"},
    {HEAD "new1,,a\n", "no row has anything under 'points'"},
    {"login,points,mark\nnew1,1,2\n", "columns 2 and 3"},
    {"new1,1,a\n", "no column of logins or emails"},
};

START_TEST(a_file_of_marks_is_read_whole_or_not_at_all) {
  course_create(&service, "");
  cli_ok(&service, "roster import %s", roster_file(3));
  for (size_t i = 0; i < COUNT_OF(BAD_MARKS); ++i)
    assert_says(cli(&service, "marks import %s", write_temp("m.csv", BAD_MARKS[i][0])).err,
                BAD_MARKS[i][1]);
  ck_assert_str_eq(marks(), "; ; ");
  for (size_t i = 0; i < COUNT_OF(SAME_MARKS); ++i) {
    cli_ok(&service, "marks import %s", write_temp("m.csv", SAME_MARKS[i]));
    ck_assert_str_eq(marks(), "new1 new2; -1.5 2; style oral");
    cli_ok(&service, "adjust new1 --points 9 --reason style");
  }
  cli_ok(&service, "marks import %s --column 'Quiz 1' --reason style",
         write_temp("m.csv", "login,points,Quiz 1\nnew1,7,4\n"));
  ck_assert_str_eq(marks(), "new1 new2; 4 2; style oral");
  cli_ok(&service, "adjust new3 --points 1 --reason caf\u00e9");
  cli_ok(&service, "marks import %s", write_temp("m.csv", HEAD "new3,3,cafe\u0301\n"));
  ck_assert_str_eq(marks(), "new1 new2 new3; 4 2 3; style oral caf\u00e9");
}
END_TEST

SUITE("server/marks") {
  tcase_add_test(tests, marks_add_to_points_that_go_on_changing);
  tcase_add_test(tests, students_see_nothing_until_it_is_released);
  tcase_add_test(tests, a_comment_needs_a_line_that_exists);
  tcase_add_test(tests, a_file_of_marks_is_read_whole_or_not_at_all);
}
