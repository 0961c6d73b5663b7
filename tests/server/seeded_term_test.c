/* What must hold in any term: more work never lowers a total, extensions add up in any order, and
 * a write that is sent twice acts once. The terms span the night when New York's clocks go forward.
 */
#include <math.h>
#include <stdlib.h>

#include "server/course/operations/operations.h"
#include "server/store/query.h"
#include "tests/support/desk.h"
#include "tests/support/platform.h"

enum { LABS = 3, STUDENTS = 3, STEPS = 60, GRANTS = 6 };

static Service service;
static Store *store;
static unsigned seed;

static int below(int limit) { return rand_r(&seed) % limit; }

typedef struct {
  const char *operation, *arguments, *who;
  Done first;
} Write;

static void assert_acts_no_more(const Write *write) {
  const int64_t rows_written = RUN(store, "SELECT total_changes()");
  const Done again = attempt(write->who, write->operation, "%s", write->arguments);
  ck_assert_msg(!*again.code && RUN(store, "SELECT total_changes()") == rows_written,
                "`%s %s` was not just answered again: %s", write->operation, write->arguments,
                again.message);
  ck_assert_str_eq(again.body, write->first.body);
  ck_assert_str_eq(again.notes, write->first.notes);
  ck_assert_str_eq(again.changes, write->first.changes);
}

/* The course may well refuse it. */
static Write send_twice(Write write) {
  static int keys;
  write.arguments = str("%s&key=%d", write.arguments ? write.arguments : "", ++keys);
  if (!write.who) write.who = OPERATOR;
  const Done first = attempt(write.who, write.operation, "%s", write.arguments);
  ck_assert_msg(strcmp(first.code, UNAVAILABLE) != 0, "%s", first.message);
  write.first = first;
  if (!*first.code) assert_acts_no_more(&write);
  return write;
}

static const char *any_time(int first_day, int days) {
  const int day = first_day + below(days);
  return str("2021-03-%02dT%02d:30Z", day, below(24));
}

static const char *any_length(void) {
  return below(2) ? str("%dd", 1 + below(2)) : str("%dh", 1 + below(30));
}

static Write any_work(int student, int lab) {
  static int sent;
  ++sent;
  const char *source = write_temp(str("%d.c", sent), str("int try_%d;\n", sent));
  return (Write){"submit", str("as=s%d&assignment=lab%d&at=%s&source=%s", student, lab,
                               any_time(12, 7), source)};
}

static Write any_decision(int student, int lab) {
  const char *user = str("user=s%d", student), *in = str("assignment=lab%d", lab);
  const int number = below(4);
  switch (below(12)) {
  case 0: return (Write){"course set", str("setting=late_days=%d", number)};
  case 1: return (Write){"user set", str("%s&setting=late_days=%d", user, number)};
  case 2: return (Write){"user set", str("%s&setting=extra_days=%d", user, number / 2)};
  case 3: return (Write){"extend", str("%s&%s&by=%s", user, in, any_length())};
  case 4: return (Write){"assignment set", str("%s&setting=schedule.due=%s", in, any_time(11, 4))};
  case 5: return (Write){"adjust", str("%s&%s&points=%d&reason=style", user, in, 5 - 8 * number)};
  case 6: return (Write){number ? "marks release" : "marks hide", in};
  case 7: return (Write){"excuse", str("%s&%s%s", user, in, number ? "&undo" : "")};
  case 8:
    return (Write){"override", str("%s&%s&reason=oral&%s", user, in, number ? "undo" : "points=9")};
  case 9: return (Write){"disqualify", str("submission=%d&reason=copied", 1 + below(20))};
  case 10: return (Write){number ? "team add" : "team remove", str("user=s0&user=s1&%s", in)};
  default: return (Write){"comment add", str("submission=%d&line=1&text=why", 1 + number)};
  }
}

static const char *tokens[STUDENTS];

static int64_t cents_of(const cJSON *student) {
  int64_t cents = 0;
  for (const cJSON *each = at(student, "assignments")->child; each; each = each->next)
    cents += llround(100 * at(each, "points")->valuedouble);
  return cents;
}

static int64_t total_of(int student) {
  const cJSON *own = act_as(tokens[student], "me", NOTHING).json;
  ck_assert_int_ge(json_integer(at(own, "late_days"), "left"), 0);
  return cents_of(own);
}

/* What is announced comes from the kept grades, which late days tie to each other. */
static void assert_kept_grades_are_current(void) {
  for (int i = 0; i < STUDENTS; ++i)
    ck_assert_int_eq(RUN(store,
                         "SELECT sum(round(100 * points)) FROM grades JOIN users ON id = user_id"
                         " WHERE name = ?",
                         TEXT(str("s%d", i))),
                     cents_of(desk_student(str("s%d", i))));
}

static void start_term(void) {
  store = desk_open(&service);
  for (int lab = 0; lab < LABS; ++lab) {
    const int points = 20 + below(200), penalty = 5 + below(40), most = 1 + below(4);
    desk_add_lab(
        str("lab%d", lab),
        str("points = %d\nlate_penalty = %d%%\nmost_late_days = %d\n[schedule]\n"
            "timezone = America/New_York\nopens = 2021-03-01T00:00Z\ndue = %s\n%s",
            points, penalty, most, any_time(11, 4), lab ? "closes = 2021-03-17T12:00Z\n" : ""));
  }
  act("course set", "setting=late_days=%d", 1 + below(3));
  for (int i = 0; i < STUDENTS; ++i) tokens[i] = desk_add_student(str("s%d", i));
}

/* Returns how many totals rose. */
static int grade_new_work(const int64_t *totals) {
  int risen = 0;
  desk_grade(30 + below(80));
  for (int i = 0; i < STUDENTS; ++i) {
    const int64_t total = total_of(i);
    ck_assert_int_ge(total, totals[i]);
    risen += total > totals[i];
  }
  return risen;
}

START_TEST(more_work_never_earns_less_and_no_write_acts_twice) {
  seed = (unsigned)_i;
  start_term();
  Write writes[STEPS];
  int risen = 0;
  for (int step = 0; step < STEPS; ++step) {
    const int student = below(STUDENTS), lab = below(LABS);
    const bool is_work = below(2);
    int64_t totals[STUDENTS] = {0};
    for (int i = 0; is_work && i < STUDENTS; ++i) totals[i] = total_of(i);
    writes[step] = send_twice(is_work ? any_work(student, lab) : any_decision(student, lab));
    if (is_work) risen += grade_new_work(totals);
    const Write *earlier = &writes[below(step + 1)];
    if (!*earlier->first.code) assert_acts_no_more(earlier);
    assert_kept_grades_are_current();
  }
  ck_assert_int_gt(risen, 0);
}
END_TEST

static const char *deadlines_after(const Write *grants, const char *login, const char *lab) {
  desk_add_student(login);
  for (int i = 0; i < GRANTS; ++i)
    act(grants[i].operation, "user=%s&%s", login, grants[i].arguments);
  const cJSON *standing = desk_standing(login, lab);
  assert_at(standing, "extended", "true");
  return str("%s to %s", text_at(standing, "due"), text_at(standing, "closes"));
}

START_TEST(the_order_of_extensions_does_not_matter) {
  seed = (unsigned)_i;
  start_term();
  const char *lab = str("lab%d", _i % LABS);
  Write grants[GRANTS] = {{"user set", str("setting=extra_days=%d", 1 + below(3))}};
  grants[1] = (Write){"user set", str("setting=time_factor=1.%d", below(3))};
  for (int i = 2; i < GRANTS; ++i)
    grants[i] = (Write){"extend", str("assignment=%s&by=%s", lab, any_length())};
  const char *expected = deadlines_after(grants, "first", lab);
  for (int order = 0; order < 8; ++order) {
    for (int i = GRANTS - 1; i > 0; --i) {
      const int other = below(i + 1);
      const Write kept = grants[i];
      grants[i] = grants[other];
      grants[other] = kept;
    }
    ck_assert_str_eq(deadlines_after(grants, str("other%d", order), lab), expected);
  }
}
END_TEST

/* The suites in lti/ repeat these. */
static bool needs_a_platform(const Operation *operation) {
  return operation->calls_platform || strcmp(operation->signature.name, "lti claim") == 0;
}

static void send_each_twice(const Write *writes, size_t count) {
  for (const Operation *each = OPERATIONS; each->signature.name; ++each) {
    size_t i = 0;
    while (i < count && strcmp(writes[i].operation, each->signature.name) != 0) ++i;
    ck_assert_msg(i < count || !each->write || needs_a_platform(each), "`%s` is not sent twice",
                  each->signature.name);
  }
  for (size_t i = 0; i < count; ++i) {
    const Done first = send_twice(writes[i]).first;
    ck_assert_msg(!*first.code, "`%s`: %s", writes[i].operation, first.message);
    desk_grade(50);
  }
}

START_TEST(every_kind_of_write_acts_once) {
  store = desk_open(&service);
  const char *ann = desk_add_student("ann"), *boss = desk_add_staff("boss", "instructor");
  const char *file = str("file=%s", desk_lab_file("lab", "[schedule]\ndue = 2090-01-01T00:00Z\n"));
  const char *sheet =
      str("file=%s", write_temp("sheet.csv", "login,team,points\nbob,a,1\ncy,a,2\n"));
  sh_ok("cd %s && echo 1 | tee keys.txt values.txt queries.txt ans.txt", temp(""));
  sql(&service, A_COURSE_LAUNCHES);
  const Write writes[] = {{"make token", "name=laptop", ann},
                          {"revoke token", "token=3", ann},
                          {"my nickname", "nickname=tiled", ann},
                          {"course set", "setting=late_days=1", boss},
                          {"assignment add", file},
                          {"assignment dataset", str("assignment=lab&folder=%s", temp("."))},
                          {"assignment remove", "assignment=lab"},
                          {"assignment add", str("%s&draft", file), boss},
                          {"assignment open", "assignment=lab"},
                          {"assignment update", file},
                          {"assignment set", "assignment=lab&setting=grading.points=50"},
                          {"roster import", sheet, boss},
                          {"user add", "user=dee", boss},
                          {"user token", "user=dee", boss},
                          {"user set", "user=dee&setting=section=A"},
                          {"user role", "user=dee&role=observer"},
                          {"user nickname", "user=dee&nickname=fused"},
                          {"user disable", "user=dee"},
                          {"user enable", "user=dee"},
                          {"user rename", "user=dee&login=eve"},
                          {"user erase", "user=eve"},
                          {"send solution", "source=" EXAMPLE, ann},
                          {"submit", "as=bob&source=" EXAMPLE},
                          {"extend", "user=ann&by=1d", boss},
                          {"excuse", "user=cy"},
                          {"disqualify", "submission=2&reason=copied"},
                          {"override", "user=bob&points=5&reason=oral"},
                          {"adjust", "user=ann&points=-2&reason=style"},
                          {"marks import", str("%s&reason=report", sheet)},
                          {"rubric set", "item=tidy&points=1"},
                          {"mark", "user=ann&item=tidy"},
                          {"rubric remove", "item=tidy"},
                          {"marks release"},
                          {"marks hide"},
                          {"comment add", "submission=1&line=1&text=why", boss},
                          {"comment remove", "comment=1", boss},
                          {"team add", "user=bob&user=cy"},
                          {"team remove", "user=bob&user=cy"},
                          {"team import", sheet},
                          {"rejudge start"},
                          {"rejudge apply"},
                          {"rejudge start", "fresh-data"},
                          {"rejudge discard"},
                          {"lab add", "lab=layer-norm"},
                          {"assignment create", "setting=assignment.name=made"},
                          {"lti invite", "url=https://a.test&platform=https://b.test", boss},
                          {"lti register",
                           "url=https://a.test&issuer=b&client-id=c&auth-url=https://"
                           "b.test&token-url=https://b.test&keys-url=https://b.test"},
                          {"lti connect", "number=1"},
                          {"lti link", "user=ann&id=7"},
                          {"lti rotate"},
                          {"lti remove"},
                          {"backup", "file=copy.db"},
                          {"export archive", "folder=archive"},
                          {"term new", "folder=next"}};
  send_each_twice(writes, COUNT_OF(writes));
}
END_TEST

SUITE("server/seeded_term") {
  tcase_add_loop_test(tests, more_work_never_earns_less_and_no_write_acts_twice, 0,
                      soak_count(160));
  tcase_add_loop_test(tests, the_order_of_extensions_does_not_matter, 0, soak_count(120));
  tcase_add_test(tests, every_kind_of_write_acts_once);
}
