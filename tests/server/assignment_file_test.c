/* The INI file, and the commands that take it. */
#include "server/course/assignments/file.h"

#include "tests/support/course.h"

#define NAMED "[assignment]\nname = lab\n"
#define IN_UTC NAMED "[schedule]\ntimezone = UTC\n"

static const char *const REFUSED[][2] = {
    {NAMED "\n[schedule]\ndeu = x", "5: there is no key 'deu' in [schedule]; the nearest is 'due'"},
    {NAMED "[schedule]\nquota = 3",
     "4: there is no key 'quota' in [schedule]; the nearest is 'daily_quota'"},
    {NAMED "points = 3",
     "3: there is no key 'points' in [assignment]; the nearest is 'points' in [grading]"},
    {NAMED "[limit]\ncalls = 3",
     "4: there is no key 'calls' in [limit]; the nearest is 'calls' in [limits]"},
    {NAMED "name = other", "3: name was already given on line 2"},
    {NAMED "title = Lab 3\n  on tiles", "4: this is neither"},
    {NAMED "title = Lab\x1F", "3: title must be plain text"},
    {NAMED "nonsense", "3: this is neither"},
    {NAMED "languages = c, rust", "3: 'rust' is no language"},
    {NAMED "[limits]\ncalls = 1.5", "4: calls must be a whole number"},
    {NAMED "[score]\ncycle_cap = 1,250", "4: the comma in '1,250' could mark thousands"},
    {NAMED "[grading]\npoints = nan", "4: points must be a number"},
    {NAMED "[grading]\nlate_penalty = 0.1", "4: late_penalty must be a percentage"},
    {NAMED "[schedule]\ntimezone = Mars/Olympus", "4: there is no time zone"},
    {NAMED "[schedule]\ndue = 2027-01-25 23:59", "4: '2027-01-25 23:59' is a local time"},
    {IN_UTC "due = 2027-01-25 23:59\ncloses = 2027-01-24 23:59",
     "6: closes is before due, which is on line 5"},
    {IN_UTC "due = 2027-01-25 23:59\nopens = 2027-01-26 09:00",
     "5: due is before opens, which is on line 6"},
    {IN_UTC "due = 2027-01-25 23:59\nfreeze = 2027-01-26 09:00", "5: due is before freeze"},
    {"[assignment]\nname = a/b", "2: name goes into URLs"},
    {"[assignment]\ntitle = Lab", "1: the file needs a name"},
};

START_TEST(a_mistake_is_refused_with_its_line) {
  AUTO_ASSIGNMENT_FILE AssignmentFile file = {0};
  Error error;
  ck_assert(!assignment_file_parse(REFUSED[_i][0], &file, &error));
  ck_assert_str_eq(str("%.*s", (int)strlen(REFUSED[_i][1]), error.text), REFUSED[_i][1]);
}
END_TEST

/* The lines, and the title and the statement's name that they give. */
static const char *const READ[][2] = {
    {"title = \"Lab 3 ; tiles\"\r\n", "Lab 3 ; tiles|"},
    {"title = 'Lab \"3 ; tiles' ; a \"comment\"", "Lab \"3 ; tiles|"},
    {"title = Lab 3; tiles ; a comment", "Lab 3; tiles|"},
    {"title = \"Lab\" #3", "\"Lab\" #3|"},
    {"title = Lab #3\nstatement = \"lab #3.md\" ; a comment", "Lab #3|lab #3.md"},
    {"  title = Lab\n\tstatement = lab.md", "Lab|lab.md"},
    {"# a comment\n[assignment] ; again\ntitle = Lab", "Lab|"},
};

START_TEST(a_value_is_read_whole_and_written_back) {
  const char *text = str(NAMED "%s", READ[_i][0]);
  for (int round = 0; round < 2; ++round) {
    AUTO_ASSIGNMENT_FILE AssignmentFile file = {0};
    Text written = {0};
    Error error;
    ck_assert_msg(assignment_file_parse(text, &file, &error), "%s", error.text);
    ck_assert_str_eq(str("%s|%s", file.assignment.title, file.texts[TEXT_STATEMENT].name),
                     READ[_i][1]);
    assignment_file_write(&file, &written);
    text = keep_text(&written);
  }
}
END_TEST

START_TEST(a_long_line_is_read_whole_or_refused) {
  for (int length = 190; length < 210; ++length) {
    AUTO_ASSIGNMENT_FILE AssignmentFile file = {0};
    Error error;
    const char *text = str(NAMED ";%5000s\ntitle =%*s\n", "x", length - 7, "Lab");
    ck_assert_int_eq(assignment_file_parse(text, &file, &error), length <= 198);
    if (length <= 198)
      ck_assert_str_eq(file.assignment.title, "Lab");
    else
      assert_has(error.text, "4: the line is too long");
  }
}
END_TEST

static const char UNTIDY[] =
    "\xEF\xBB\xBF; a comment\r\n[Assignment]\r\n  Name = lab  ; another\r\n  languages = C++\r\n"
    "title = \"Lab #1\"\r\nstatement=lab.md\r\n"
    "leaderboard = token  ; a third\r\n\r\n[schedule]\r\ndue = 2027-01-25 23:59\r\n"
    "timezone = America/New_York\r\n[limits]\r\ncalls = 2e3\r\n[grading]\r\nlate_penalty = 12.5 %";

START_TEST(an_untidy_file_is_stored_and_shown) {
  Service service = {0};
  cli_ok(&service, "init");
  const char *path = write_temp("lab.ini", UNTIDY);
  assert_command_refused(cli(&service, "assignment add %s", path), "lab.md");
  write_temp("lab.md", "Compute it.");
  assert_command_refused(cli(&service, "assignment update %s", path), "no assignment 'lab'");
  cli_ok(&service, "assignment add %s", path);
  assert_command_refused(cli(&service, "assignment add %s", path), "assignment update");
  const cJSON *shown = parse_json(cli_ok(&service, "assignment show lab --json"));
  const char *const expected[][2] = {{"languages", "[\"c++\"]"},
                                     {"statement", "Compute it."},
                                     {"title", "Lab #1"},
                                     {"leaderboard", "token"},
                                     {"schedule.due", "2027-01-26T04:59:59Z"},
                                     {"limits.calls", "2000"},
                                     {"grading.late_penalty", "0.125"},
                                     {"grading.points", "100"},
                                     {"schedule.closes", "null"}};
  for (size_t i = 0; i < COUNT_OF(expected); ++i) assert_at(shown, expected[i][0], expected[i][1]);
}
END_TEST

SUITE("server/assignment_file") {
  tcase_add_loop_test(tests, a_mistake_is_refused_with_its_line, 0, COUNT_OF(REFUSED));
  tcase_add_loop_test(tests, a_value_is_read_whole_and_written_back, 0, COUNT_OF(READ));
  tcase_add_test(tests, a_long_line_is_read_whole_or_refused);
  tcase_add_test(tests, an_untidy_file_is_stored_and_shown);
}
