/* Files and numbers as schools' systems and people give them. */
#include "grader/data/dataset_files.h"
#include "tests/support/client.h"
#include "tests/support/desk.h"

static Service service;

static Done import_roster_of(const char *contents) {
  return attempt(OPERATOR, "roster import", "file=%s", write_temp("roster.csv", contents));
}

static const char *logins(void) { return each_of(act("user list", NOTHING).json, "login"); }

static const char *const ROSTERS[][2] = {
    {"ann\r\nbob\r\n", "ann bob"},
    {"ann@example.org\nbob@example.org", "ann bob"},
    {"ann", "ann"},
    {"Benutzername\nann\nbob\n", ""},
    {"login,Role\nann,Student\ntia,Non-editing teacher\ntom,TA\nbob,\n", "ann bob"},
    {"login,role\nann,student\ntia,R7\n", ""},
    {"login,Type\nann,Student\ntia,Teacher\ntom,Graduate Student TA\n", "ann"},
    {"ann\nbob@example.org\n", ""},
    {"Logins\nann\n", "ann"},
    {"Correo\nann@example.org\n", "ann"},
    {"name,login\nAnn Lee,ann\nLi Sum,\n", ""},
    {"name,login,lab\nAnn Lee,ann,2\nTotal,,2\n", "ann"},
    {"\"First name\":Surname:\"Email address\":\"Assignment: Lab "
     "(Real)\"\nAnn:Lee:ann@example.org:-\n",
     "ann"},
    {"\"Student ID\",\"Name\",\"Lab [100]\",\"* Lab\"\n\"ann\",\"Lee, Ann\",\"\",\"\"\n", "ann"},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", ""},
};

START_TEST(a_roster_gives_its_students_or_is_refused) {
  desk_open(&service);
  ck_assert_str_eq(import_roster_of(ROSTERS[_i][0]).code, *ROSTERS[_i][1] ? "" : "bad_gradebook");
  ck_assert_str_eq(logins(), ROSTERS[_i][1]);
}
END_TEST

static void open_course(void) {
  desk_open(&service);
  desk_add_lab("lab", "");
  desk_require(import_roster_of("login,email\nann,ann@example.org\nbob,bob@example.org\n"),
               __FILE__, __LINE__);
}

static Done import_marks_of(const char *contents) {
  return attempt(OPERATOR, "marks import", "reason=oral&file=%s",
                 write_temp("marks.csv", contents));
}

START_TEST(totals_are_no_marks) {
  static const char *const LAST_ROWS[] = {"Total,3.5\n", ",3.5\n", "Total points:,3.5\nAvg,1.75\n"};
  open_course();
  ck_assert_str_eq(
      changes_to(import_marks_of(str("login,points\nann,2\nbob,1.5\n%s", LAST_ROWS[_i])), "mark"),
      "ann lab null 2, bob lab null 1.5");
  assert_denied(import_marks_of("login,points\nann,2\nbob,1.5\n,4\n"), "bad_sheet");
  assert_denied(import_marks_of("login,points,reason\nann,2,style\n,-2,count\n"), "bad_sheet");
}
END_TEST

START_TEST(a_row_of_two_people_is_refused) {
  static const char MIXED[] = "login,email,points,lab\nann,bob@example.org,2,\n";
  open_course();
  assert_denied(import_marks_of(MIXED), "bad_sheet");
  assert_denied(import_roster_of(MIXED), "bad_gradebook");
  assert_denied(attempt(OPERATOR, "export grades", "into=%s", temp("roster.csv")), "bad_gradebook");
  assert_denied(import_roster_of("login,email\nann,bob@example.org\nbob,ann@example.org\n"), "");
}
END_TEST

/* A file, what it is filled to, and the start of a note or nothing. */
static const char *const GRADEBOOKS[][3] = {
#define WORKSHEET                                                                             \
  "Identifier,\"Full name\",\"Email address\",Status,Grade,\"Maximum Grade\"\n\"Participant " \
  "4\",Ann,ann@example.org,,"
    {WORKSHEET ",\"40,00\"\n", WORKSHEET "47.50,\"40,00\"\n", "above: ann"},
#define MOODLE \
  "Vorname;Nachname;E-Mail-Adresse;\"Aufgabe: lab (Punkte)\";Zuletzt\nAnn;Lee;ann@example.org;"
    {MOODLE "1,00;1798000000\n", MOODLE "47.50;1798000000\n", "overwrote: ann"},
#define SAKAI "\"Student ID\",\"Name\",\"lab [50]\",\"* lab\"\n\"ann\",\"Lee, Ann\","
    {SAKAI "\"\",\"\"\n", SAKAI "\"47.50\",\"\"\n", "maximum is 50"},
#define CANVAS "Student,ID,SIS Login ID,lab\n    Points Possible,,,(read only)\n\"Lee, Ann\",1,ann,"
    {CANVAS "\n", CANVAS "47.50\n", "read-only:"},
};

START_TEST(a_gradebook_is_filled_as_its_system_reads_it) {
  open_course();
  act("override", "user=ann&points=47,5&reason=oral");
  const Done filled = act("export grades", "into=%s", write_temp("book.csv", GRADEBOOKS[_i][0]));
  ck_assert_str_eq(filled.body, GRADEBOOKS[_i][1]);
  assert_says(filled.notes, GRADEBOOKS[_i][2]);
}
END_TEST

START_TEST(a_comma_is_decimal_unless_it_could_mark_thousands) {
  open_course();
  act("assignment set",
      "assignment=lab&setting=grading.points=47,5&setting=grading.late_penalty=2,5%%");
  assert_at(act("assignment show", "assignment=lab").json, "grading.points", "47.5");
  assert_at(act("assignment show", "assignment=lab").json, "grading.late_penalty", "0.025");
  assert_denied(attempt(OPERATOR, "assignment set", "assignment=lab&setting=grading.points=1,000"),
                "bad_assignment");
}
END_TEST

START_TEST(a_dataset_may_have_commas) {
  static const char *const FILES[][2] = {{"1.5,2\n3, 4,\n", "1.5 2 3 4"},
                                         {"1,5,2,3", "1 5 2 3"},
                                         {"\"1.5\",\"2\"\n\"3\",\"4\"\n", "1.5 2 3 4"},
                                         {"1,5;2\n-3,25\t4", "1.5 2 -3.25 4"},
                                         {"1,5 2.5 3 4", "no"}};
  for (size_t i = 0; i < COUNT_OF(FILES); ++i) {
    float read[4];
    Error error;
    const bool is_read = dataset_parse_numbers(FILES[i][0], read, 4, &error);
    ck_assert_str_eq(is_read ? str("%g %g %g %g", read[0], read[1], read[2], read[3]) : "no",
                     FILES[i][1]);
  }
}
END_TEST

static Answer upload(const char *token, const char *path, const char *disposition,
                     const char *contents) {
  const char *body = str("--b\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n--b--\r\n",
                         disposition, contents);
  return curl(&service, token, path,
              str("-H 'Content-Type: multipart/form-data; boundary=b' --data-binary @%s",
                  write_temp("body", body)));
}

START_TEST(uploads_are_taken_as_other_clients_send_them) {
  course_create(&service, "");
  const char *token = cli_ok(&service, "user add tia --role instructor");
  service_start(&service);
  ck_assert_int_eq(upload(token, "/api/v1/staff/roster/import", "name=file", "login\nann\n").status,
                   200);
  const char *pasted = sh_ok("sed 's/^  /\u00a0\u00a0/' " EXAMPLE);
  const cJSON *sent = upload(token, "/api/v1/submissions?wait=120",
                             "name=source; filename*=utf-8''caf%C3%A9.c", pasted)
                          .json;
  assert_at(sent, "file_name", "café.c");
  assert_at(sent, "error_rate", "0");
  service_stop(&service);
}
END_TEST

SUITE("server/as_typed") {
  tcase_add_loop_test(tests, a_roster_gives_its_students_or_is_refused, 0, COUNT_OF(ROSTERS));
  tcase_add_loop_test(tests, totals_are_no_marks, 0, 3);
  tcase_add_test(tests, a_row_of_two_people_is_refused);
  tcase_add_loop_test(tests, a_gradebook_is_filled_as_its_system_reads_it, 0, COUNT_OF(GRADEBOOKS));
  tcase_add_test(tests, a_comma_is_decimal_unless_it_could_mark_thousands);
  tcase_add_test(tests, a_dataset_may_have_commas);
  tcase_add_test(tests, uploads_are_taken_as_other_clients_send_them);
}
