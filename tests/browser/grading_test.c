/* Staff's grading in real Chromium, under each role. One browser and one daemon serve it all. */
#include "tests/support/course.h"
#include "tests/support/staff_pages.h"

#define MARKUP "<img src=x onerror=alert(1)>"
/* A login that an address must carry whole. */
#define ODD_LOGIN "<b>?a&b=%2F#"

#define assert_texts(selector, expected) \
  ck_assert_str_eq(browser_texts(&browser, selector), expected)
#define assert_eval(expression, expected) \
  ck_assert_str_eq(browser_eval(&browser, expression), expected)
#define assert_shows(selector, part) assert_says(browser_texts(&browser, selector), part)

static Service service;
static Browser browser;

static void press(const char *label) { pages_press(&browser, label); }

static void visit(const char *route, const char *selector) {
  pages_visit(&browser, &service, route, selector);
}

static void fill_in(const char *name, const char *keys) {
  browser_type(&browser, str("dialog [name=%s]", name), keys);
}

static const char *preview(void) {
  press("Preview");
  return browser_texts(&browser, ".dry-run:not(:empty)");
}

static void confirm(void) {
  browser_await(&browser, ".dry-run h3");
  browser_eval(&browser, "one('dialog .primary').click()");
}

static void set_up_course(void) {
  course_create(&service, str("[schedule]\ndue = %s\n", hours_from_now(48)));
  service_start(&service);
  cli_ok(&service, "roster import %s",
         write_temp("roster.csv", "login,name,section\nada," MARKUP ",A\nbo,Zoë Example,A and B\n"
                                  "cy,Third Student,B\n"));
  cli_ok(&service, "user add '%s'", ODD_LOGIN);
  hand_in(&service, "ada", hours_from_now(-1), solution(0));
  hand_in(&service, "bo", hours_from_now(-1), write_temp("bad.c", "#error " MARKUP "\n"));
  await_queue(&service);
}

static void check_class(void) {
  assert_shows("header nav", "Staff");
  assert_texts(".tiles dd", "1 of 4|1|2|0.00|25.00");
  assert_shows(".stuck-on a", MARKUP);
  assert_texts("[name=section] option", "All sections|A|B");
  press(ODD_LOGIN);
  assert_texts(".staff-student h1", ODD_LOGIN);
  visit("staff/class?section=B", ".tiles");
  assert_texts(".tiles dd", "0 of 2|1|1|0.00|0.00");
}

static void check_gradesheet(void) {
  visit("staff/gradesheet", "tbody");
  assert_texts("td:first-child a", ODD_LOGIN "|ada|bo|cy");
  press("Points");
  press("Points");
  assert_texts("td:first-child a", "ada|" ODD_LOGIN "|bo|cy");
  assert_eval("document.activeElement.parentNode.ariaSort", "descending");
  browser_click(&browser, "[name=section] [value=A]");
  pages_await_text(&browser, ".card .note", "2 students");
  assert_texts("td:last-child", "100.00|0.00");
  browser_type(&browser, "#filter", "zoe");
  assert_texts("td:first-child a", "bo");
}

static void check_long_table(void) {
  assert_eval(
      "import('./pages/widgets.js').then(({table}) => {"
      "  const list = table([...'abcde'], [['', '', (letter) => letter]], {step: 2});"
      "  return [1, 2, 3].map(() => {"
      "    const shown = list.textContent;"
      "    list.querySelector('button')?.click();"
      "    return shown;"
      "  }).join('|');"
      "})",
      "abShow more2 of 5|abcdShow more4 of 5|abcde");
}

static void check_ways_to_a_student(void) {
  browser_type(&browser, "[role=search] input", "student third" KEY_ENTER);
  assert_texts(".staff-student h1", "Third Student");
  visit("leaderboard", "td.name a");
  press("ada");
  assert_texts(".staff-student h1", MARKUP);
}

static void check_controls(const char *of_student, const char *of_source, const char *of_pile) {
  visit("staff/marking", "tbody");
  assert_eval("texts('.staff button')", of_pile);
  visit("staff/marking/ada", ".steps a");
  assert_eval("texts('.staff button')", of_source);
  visit("staff/student/ada", ".points");
  assert_eval("texts('.staff button')", of_student);
}

/* Other changes land between the dry run and its confirmation. */
static void check_extension(void) {
  press("Extend");
  fill_in("count", "2");
  fill_in("reason", MARKUP);
  preview();
  assert_shows(".changes td", "ada in lab|Due|");
  assert_at(standing(&service, "ada"), "extended", "false");
  cli_ok(&service, "user set ada extra_days=1");
  confirm();
  assert_shows("dialog .problem", "has changed since");
  preview();
  cli_ok(&service, "extend ada --by 1d");
  confirm();
  press("Replace with mine");
  assert_says(browser_complaints(&browser), "409");
  confirm();
  pages_await_text(&browser, ".facts", MARKUP);
}

static void check_token(void) {
  press("New token");
  confirm();
  assert_at(get(&service, browser_texts(&browser, "pre.token"), "/api/v1/me").json, "user", "ada");
}

static void check_marking(void) {
  visit("staff/marking/ada", ".steps a");
  browser_click(&browser, "#line-2 .line-number");
  fill_in("text", "n" MARKUP);
  preview();
  confirm();
  assert_shows("#line-2 + .remark p", ": n" MARKUP);
  press("Add a mark");
  fill_in("points", "-2");
  fill_in("reason", MARKUP);
  assert_says(preview(), "lowers a grade");
  fill_in("points", "0");
  assert_texts("dialog .primary", "Preview");
  preview();
  assert_shows(".changes td", "ada in lab|Points|100|80");
  confirm();
  pages_await_text(&browser, ".points", "80.00 of 100");
  browser_type(&browser, "main", "n");
  pages_await_text(&browser, "h1", "Zoë Example");
  assert_shows(".notice", "does not count");
}

static void check_decisions(void) {
  static const struct {
    const char *label, *field, *keys, *selector, *shown;
  } STEPS[] = {{"Disqualify", "reason", MARKUP, ".states", MARKUP},
               {"Reinstate", "reason", "a mistake", ".points", "80.00"},
               {"Override", "points", "55\toral exam", ".points", "55.00"},
               {"Excuse", "reason", "ill", ".points", "Excused"},
               {"Settings", "section", "2", ".facts", "A2"}};
  for (size_t i = 0; i < COUNT_OF(STEPS); ++i) {
    press(STEPS[i].label);
    fill_in(STEPS[i].field, str("\uE010%s", STEPS[i].keys)); /* the key End */
    preview();
    confirm();
    pages_await_text(&browser, STEPS[i].selector, STEPS[i].shown);
  }
  assert_eval("all('main img').length", "0");
  cli_ok(&service, "course set late_days=3");
  assert_says(cli_ok(&service, "user show ada --json"), "\"pool\":3");
}

static void check_release(void) {
  visit("staff/marking", "tbody");
  press("Release marks");
  confirm();
  pages_await_text(&browser, ".staff .note", "Released");
  assert_at(standing(&service, "ada"), "marks_released", "true");
}

START_TEST(each_role_does_its_part_of_the_grading) {
  set_up_course();
  browser_start(&browser);
  pages_sign_in_as(&browser, &service, "observer");
  check_class();
  check_gradesheet();
  check_long_table();
  check_ways_to_a_student();
  check_controls("", "", "");

  pages_sign_in_as(&browser, &service, "assistant");
  check_controls("New token|Extend|Add a mark", "CommentC|Save and go onS|Add a mark", "");
  check_extension();
  check_token();
  check_marking();

  browser_emulate(&browser, 360, "dark");
  pages_sign_in_as(&browser, &service, "instructor");
  visit("staff/class", ".tiles");
  visit("staff/gradesheet", "tbody");
  check_controls(
      "Settings|New token|Extend|Undo extension|Excuse|Override|Disqualify|Remove|Add a mark",
      "CommentC|Remove|Save and go onS|Add an item|Remove|Add a mark", "Release marks|Add an item");
  check_decisions();
  check_release();

  pages_sign_in_as(&browser, &service, "student");
  assert_eval("texts('header nav').includes('Staff') || !!one('.staff-bar')", "false");
  browser_complaints(&browser);
  browser_stop(&browser);
  service_stop(&service);
}
END_TEST

SUITE("browser/grading") {
  if (have_browser("browser/grading"))
    tcase_add_test(tests, each_role_does_its_part_of_the_grading);
}
