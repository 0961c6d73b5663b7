/* Running a course in real Chromium. One browser and one daemon serve it all. */
#include "tests/support/course.h"
#include "tests/support/staff_pages.h"

#define MARKUP "<img src=x onerror=alert(1)>"

static Service service;
static Browser browser;

static void visit(const char *page, const char *selector) {
  pages_visit(&browser, &service, str("staff/%s", page), selector);
}

static void set_value(const char *selector, const char *value) {
  browser_await(&browser, selector);
  browser_eval(&browser, str("(one('%s').value = '%s') && one('%s').dispatchEvent(new "
                             "Event('input', {bubbles: true}))",
                             selector, value, selector));
}

static void fill_in(const char *name, const char *value) {
  set_value(str("dialog [name=\"%s\"]", name), value);
}

static void choose_file(const char *name, const char *path) {
  browser_type(&browser, str("[name=%s]", name), path);
}

/* The text of a row in a dry run's table. */
#define POINTS_ROW(who, from, to) who "Points" from to

/* Checks the dry run of the open dialog, and that nothing is stored until it is confirmed. */
static void confirm_after(const char *foreseen) {
  const char *count = "SELECT count(*) FROM audit", *before = sql(&service, count);
  browser_eval(
      &browser,
      "[all('.change').pop()].map((form) => form.querySelector('[name]') && form.requestSubmit())");
  assert_says(browser_texts(&browser, ".dry-run:not(:empty)"), foreseen);
  ck_assert_str_eq(sql(&service, count), before);
  browser_eval(&browser,
               "(one('.staff h1').id = 'stale') && all('.change .primary').pop().click()");
  browser_await(&browser, ".staff h1:not(#stale), dialog > .row");
  ck_assert_str_ne(sql(&service, count), before);
}

/* Keeps what the page downloads, in place of saving it. */
static void catch_downloads(void) {
  browser_eval(&browser,
               "!(URL.createObjectURL = (blob) => (window.caught = blob, 'blob:none')) || "
               "!(HTMLAnchorElement.prototype.click = function () {"
               "  if (!this.download) HTMLElement.prototype.click.call(this); })");
}

static const char *downloaded(void) {
  AWAIT(strcmp(browser_eval(&browser, "!!window.caught"), "true") == 0);
  return browser_eval(&browser, "window.caught.text().finally(() => (window.caught = null))");
}

static void check_roster_and_users(void) {
  visit("users", "tbody tr");
  pages_press(&browser, "Import a roster");
  choose_file("file", write_temp("roster.csv", "login,name\nada," MARKUP
                                               "\nbo,Second Student\ncy,Third Student\n"));
  confirm_after("3 new");
  const char *lost = downloaded();
  pages_press(&browser, "Done");
  pages_await_text(&browser, "tbody", MARKUP);
  pages_press(&browser, "Import a roster");
  choose_file("file", temp("roster.csv"));
  browser_click(&browser, "[name=new-tokens]");
  confirm_after("0 new");
  const char *tokens = downloaded();
  ck_assert_str_ne(tokens, lost);
  const char *last = strrchr(tokens, ',') + 1;
  assert_at(get(&service, str("%.*s", (int)strcspn(last, "\r\n"), last), "/api/v1/me").json, "user",
            "cy");
  browser_eval(&browser, "one('.staff h1').id = 'stale'");
  pages_press(&browser, "Done");
  browser_await(&browser, ".staff h1:not(#stale)");
  pages_press(&browser, "Add a user");
  fill_in("user", "watcher");
  confirm_after("No grade changes");
  assert_at(get(&service, browser_texts(&browser, "dialog .token"), "/api/v1/me").json, "user",
            "watcher");
  visit("user/watcher", ".facts");
  pages_press(&browser, "Change the role");
  fill_in("role", "assistant");
  confirm_after("watcher was student, and is now assistant");
  pages_press(&browser, "Erase for good");
  fill_in("typed", "watcher");
  confirm_after("this erases watcher");
  visit("users", "tbody tr");
  ck_assert_str_eq(browser_texts(&browser, "tbody a"), "ada|bo|cy|instructor");
}

static void check_assignments(void) {
  visit("assignments", "tbody tr");
  pages_press(&browser, "Add an assignment");
  pages_press(&browser, "Upload an INI file");
  choose_file("file", write_temp("two.ini",
                                 "[assignment]\nname = two\nstatement = "
                                 "words.md\n[problem]\nrounds = 1\ndimension = 2\n"
                                 "[schedule]\ntimezone = Asia/Tokyo\ndue = 2099-03-12 23:59\n"));
  choose_file("attachment", write_temp("words.md", "Be quick. " MARKUP));
  confirm_after("added 'two'");
  visit("assignment?assignment=two", ".ini");
  pages_press(&browser, "Edit");
  browser_type(&browser, ".CodeMirror textarea", "// Start here.");
  confirm_after("Starternonea new one");
  pages_press(&browser, "Edit");
  set_value("[name=\"grading.points\"]", "40");
  ck_assert_str_eq(browser_eval(&browser, "one('[name=\"schedule.due\"]').value"),
                   "2099-03-12T23:59");
  confirm_after("Points possible10040");
  pages_press(&browser, "Edit the file");
  browser_eval(&browser, "one('[name=ini]').value += 'late_penalty = 25%'");
  confirm_after("Late penalty10%25%");
  pages_press(&browser, "Version 2");
  pages_press(&browser, "Go back to version 2");
  confirm_after("reset: grading.points goes from '40'");
  ck_assert_str_eq(browser_texts(&browser, ".excerpt"), "Be quick. " MARKUP "|// Start here.\n");
  pages_press(&browser, "Use your own data");
  choose_file("folder",
              str("%s\n%s\n%s\n%s", write_temp("keys.txt", "1 2"), write_temp("values.txt", "3 4"),
                  write_temp("queries.txt", "5 6"), write_temp("ans.txt", "3 4")));
  confirm_after("No grade changes");
  visit("assignment?assignment=two", ".ini");
  assert_says(browser_texts(&browser, ".staff"), "It is fixed");
  pages_press(&browser, "Remove");
  confirm_after("removed 'two'");
  ck_assert_str_eq(browser_texts(&browser, "tbody a"), "lab");
}

static void check_matches(void) {
  hand_in(&service, "ada", hours_from_now(-2), solution(0));
  visit("assignment", ".ini");
  pages_press(&browser, "Enter work");
  choose_file("source", write_temp("copy.c", str("// " MARKUP "\n%s", read_file(solution(0)))));
  fill_in("as", "bo");
  confirm_after("on time");
  await_queue(&service);
  visit("matches", ".match");
  assert_says(browser_texts(&browser, ".staff > .note"), "the starter is left out");
  assert_says(browser_texts(&browser, ".match summary"), "same text in 2 of 2");
  browser_click(&browser, ".match summary");
  ck_assert_str_eq(browser_texts(&browser, ".pair > :last-child li:first-child:not(.shared)"),
                   "// " MARKUP);
  assert_says(browser_texts(&browser, ".pair > :first-child .shared"), "Calculate");
}

static void check_teams_and_course(void) {
  visit("teams", ".card");
  pages_press(&browser, "Add a team");
  fill_in("user", "ada\\ncy");
  confirm_after(POINTS_ROW("cy in lab", "0", "100"));
  visit("teams", "tbody tr");
  pages_press(&browser, "Take out");
  confirm_after(POINTS_ROW("cy in lab", "100", "0"));
  visit("course", ".service tbody tr");
  pages_press(&browser, "Change the late days");
  fill_in("days", "3");
  confirm_after("No grade changes");
  assert_at(parse_json(cli_ok(&service, "course show --json")), "late_days", "3");
}

static void check_rejudge(void) {
  cli_ok(&service, "assignment set lab limits.calls=5e6");
  visit("rejudge", ".notice");
  pages_press(&browser, "Discard");
  confirm_after("with the rules or data that were waiting");
  cli_ok(&service, "assignment set lab score.cycle_cap=0.5");
  pages_press(&browser, "Start a rejudge");
  confirm_after("It covers 2 submissions");
  assert_says(browser_texts(&browser, ".from-to"), "100.00 → 50.00");
  visit("rejudge", "td.from-to");
  assert_at(standing(&service, "ada"), "points", "100");
  pages_press(&browser, "Apply");
  confirm_after(POINTS_ROW("ada in lab", "100", "50"));
  assert_at(standing(&service, "ada"), "points", "50");
}

static void check_exports_and_audit(void) {
  cli_ok(&service, "adjust ada --points 2 --reason style");
  visit("exports", "form");
  browser_click(&browser, "#gradebook [name=unreleased]");
  choose_file("into", write_temp("book.csv", "login,lab\nada,7\nstranger,\n"));
  browser_click(&browser, "#gradebook button");
  assert_says(browser_texts(&browser, "#gradebook .why"), "overwrote");
  pages_press(&browser, "Download lab-gradebook.csv");
  assert_says(downloaded(), "login,lab\nada,52.00\nstranger,");
  browser_click(&browser, "#sources button");
  assert_says(downloaded(), "lab-sources/ada/1.c");
  visit("audit", "tbody tr");
  set_value(".searchable input", "rejudge apply");
  ck_assert_str_eq(browser_texts(&browser, "td.name"), "instructor");
}

static void check_observer(void) {
  static const struct {
    const char *page, *last_drawn, *buttons;
  } PAGES[] = {
      {"assignments", "tbody tr", ""},
      {"assignment", ".ini", "Download|Version 3|Version 2|Version 1"},
      {"users", "tbody tr", ""},
      {"user/ada", ".facts", ""},
      {"teams", "tbody tr", ""},
      {"rejudge", "progress", ""},
      {"course", ".service tbody tr", ""},
      {"matches", ".card", ""},
      {"exports", "form", "Export|Export|Export"},
      {"audit", "tbody tr", ""},
  };
  cli_ok(&service, "team add ada cy");
  cli_ok(&service, "rejudge --user ada");
  pages_sign_in_as(&browser, &service, "observer");
  browser_emulate(&browser, 360, "dark");
  for (size_t i = 0; i < COUNT_OF(PAGES); ++i) {
    visit(PAGES[i].page, PAGES[i].last_drawn);
    ck_assert_str_eq(browser_eval(&browser, "texts('.staff button')"), PAGES[i].buttons);
  }
}

START_TEST(an_instructor_runs_the_course_and_an_observer_only_looks) {
  course_create(&service, "");
  service_start(&service);
  browser_start(&browser);
  pages_sign_in_as(&browser, &service, "instructor");
  catch_downloads();
  check_roster_and_users();
  check_assignments();
  check_matches();
  check_teams_and_course();
  check_rejudge();
  check_exports_and_audit();
  check_observer();
  browser_stop(&browser);
  service_stop(&service);
}
END_TEST

SUITE("browser/running") {
  if (!have_browser("browser/running")) return;
  tcase_add_test(tests, an_instructor_runs_the_course_and_an_observer_only_looks);
}
