/* A problem on the tile machine, from the form through the editor to a marked grade. */
#include "base/json.h"
#include "tests/support/course.h"
#include "tests/support/staff_pages.h"
#include "tests/support/tile_problems.h"

#define MARKUP "<img src=x><b>"
#define EDITOR "one('.CodeMirror').CodeMirror"
#define KEYS ".CodeMirror textarea"

static Service service = {.options = "--workers 1"};
static Browser browser;

static void assert_page(const char *expression, const char *expected) {
  ck_assert_str_eq(browser_eval(&browser, expression), expected);
}

static void write_code(const char *source) {
  AUTO_JSON cJSON *string = cJSON_CreateString(source);
  Text quoted = {0};
  json_write(string, &quoted);
  browser_eval(&browser, str(EDITOR ".setValue(%s)", keep_text(&quoted)));
}

static void set_field(const char *name, const char *value) {
  browser_eval(&browser, str("Object.assign(one('[name=\"%s\"]'), {value: '%s'})"
                             ".dispatchEvent(new Event('input', {bubbles: true}))",
                             name, value));
}

/* Gives the dry run's cells. */
static const char *confirm(void) {
  browser_eval(&browser, "all('form.change').pop().requestSubmit()");
  browser_await(&browser, ".dry-run h3");
  pages_check(&browser);
  const char *cells = browser_eval(&browser, "texts('.dry-run td')");
  assert_page("/`|--|=|[{]/.test(texts('.dry-run .note'))", "false");
  browser_eval(&browser,
               "(one('.staff h1').id = 'stale') && all('form.change .primary').pop().click()");
  browser_await(&browser, ".staff h1:not(#stale)");
  return cells;
}

static void set_the_problem(void) {
  pages_visit(&browser, &service, "staff/add", ".lab-choice");
  pages_press(&browser, "Write a problem");
  browser_await(&browser, ".result .badge.right");
  set_field("assignment.name", "lab");
  set_field("statement",
            "Double $x_i$, not $\\\\href{https://example.org}{y}$ or $\\\\bad{" MARKUP "}$");
  set_field("cases", "small = n 8\\nlarge = n 64");
  const char *flawed = tile_reference(DECLARE_X_AND_Y, "int i = ;" HERE);
  write_code(flawed);
  pages_await_text(&browser, ".result .diagnostic", str("line %s", marked_line(flawed)));
  browser_await(&browser, ".CodeMirror .diagnostic");
  write_code(tile_reference(DECLARE_X_AND_Y, DOUBLING));
  set_field("cycles", "10000");
  set_field("schedule.timezone", "Asia/Tokyo");
  set_field("schedule.due", "2099-03-01T09:00");
  pages_visit(&browser, &service, "staff/edit?machine=tiles", ".result .badge.right");
  browser_await(&browser, ".formula[title]");
  assert_page("all('.statement .katex').length + ' ' + all('.statement a').length", "2 0");
  assert_says(confirm(), "|Due|none|Mar 1, 2099, 9:00");
  pages_press(&browser, "Open");
  browser_await(&browser, ".dry-run h3");
  pages_press(&browser, "Confirm: Open");
  browser_await(&browser, ".staff:not(:has(.badge.draft, dialog)) .ini");

  pages_press(&browser, "Edit");
  browser_await(&browser, ".result .badge.right");
  assert_page("one('[name=cycles]').value", "10000");
  set_field("schedule.timezone", "UTC");
  set_field("cases", "small = n 8\\nlarge = n 64\\nlast = n 2");
  confirm();
  const cJSON *shown = parse_json(cli_ok(&service, "assignment show lab --json"));
  assert_at(shown, "schedule.due", "2099-03-01T09:00:59Z");
  ck_assert_str_eq(each_of(at(shown, "cases"), "name"), "small large last");
}

static void sign_in(const char *token) {
  browser_eval(&browser, "location.hash = '#/sign-in?then=assignment%3Fassignment=lab'");
  browser_type(&browser, "#token", str("%s" KEY_ENTER, token));
}

static void sign_out(void) { browser_eval(&browser, "all('#controls button').pop().click()"); }

static void solve_it(void) {
  browser_await(&browser, ".result .badge.right");
  assert_says(browser_eval(&browser, EDITOR ".getValue()"), DOUBLING);
  write_code(tile_source("part(y, x, 0, 1, 3); /* " MARKUP " */"));
  browser_await(&browser, ".result .badge.wrong");
  browser_await(&browser, ".map .bad");
  browser_await(&browser, ".map .unwritten");
  browser_await(&browser, ".CodeMirror .diagnostic");
  pages_check(&browser);
  write_code(tile_source("EACH(1) part(y, x, r, 1, 2);"));
  browser_await(&browser, ".gain .worse");
  browser_await(&browser, ".line-cycles.heavy");
  browser_await(&browser, ".roofline circle");
  browser_click(&browser, ".calls summary");
  assert_says(browser_texts(&browser, ".calls pre"), "tile_matmul");
  browser_await(&browser, ".timeline .port rect");
  browser_type(&browser, ".timeline", KEY_RIGHT KEY_ENTER);
  assert_says(browser_eval(&browser, EDITOR ".getLine(" EDITOR ".getCursor().line)"), "EACH(1)");
  browser_eval(&browser, EDITOR ".setCursor(0, 0)");
  browser_type(&browser, KEYS, "/**/" KEY_ESCAPE KEY_TAB);
  assert_page("document.activeElement.closest('.CodeMirror')", "null");
  browser_visit(&browser, str("%s/?again#/assignment?assignment=lab", service.url));
  browser_await(&browser, ".result .badge.right");
  assert_page(EDITOR ".getValue().slice(0, 5)", "/**/#");
  ck_assert_str_eq(sql(&service, "SELECT count(*) FROM submissions"), "0");
  pages_press(&browser, "Submit…");
  browser_click(&browser, "dialog .primary");
}

static void read_reports(const char *ada) {
  browser_await(&browser, ".kernel");
  const cJSON *slow = await_submission(&service, ada, 1);
  assert_at(slow, "practice", "false");
  ck_assert_str_eq(browser_texts(&browser, ".case .badge"), "right|right|right");
  assert_says(browser_texts(&browser, ".advice"), text_at(slow, "profile.advice.0.message"));
  assert_says(browser_texts(&browser, ".wait"), "scale");
  assert_says(browser_texts(&browser, ".kernel"), "8,192 floats");
  assert_says(browser_texts(&browser, ".listing .cm-type"), "void");
  pages_press(&browser, "small");
  pages_await_text(&browser, ".kernel", "128 floats");
  tile_submit(&service, ada, DOUBLING "if (n == 64) tile_full(0, 0, 0);");
  pages_visit(&browser, &service, "submissions/2?assignment=lab", ".case");
  ck_assert_str_eq(browser_texts(&browser, ".case td"),
                   "small|right|0|4,609|64|large|fault|–|–|–|last|not run|–|–|–");
  tile_submit(&service, ada, "part(y, x, 0, n, 3);");
  pages_visit(&browser, &service, "submissions/3?assignment=lab", "h1 .badge.wrong");
  browser_await(&browser, ".cause .diagnostic");
}

static void leave_nothing_behind(void) {
  pages_visit(&browser, &service, "assignment?assignment=lab", ".result .badge.wrong");
  assert_page("all('a[download]').map((a) => a.href.split('/').pop()).join()",
              "tiles.h,starter.c,kit.tar,reference.c");
  browser_type(&browser, KEYS, "// private");
  sign_out();
  browser_click(&browser, "dialog .primary");
  browser_await(&browser, ".sign-in");
  assert_page("sessionStorage.length + localStorage.length", "0");
}

static void mark_it(void) {
  tile_submit(&service, cli_ok(&service, "user add bob"), DOUBLING);
  pages_visit(&browser, &service, "staff/marking?assignment=lab", "tbody tr");
  pages_press(&browser, "Add an item");
  browser_type(&browser, "[name=item]", MARKUP KEY_ESCAPE);
  browser_await(&browser, "main:not(:has(dialog))");
  pages_press(&browser, "Add an item");
  browser_type(&browser, "[name=points]", "-2");
  assert_says(confirm(), MARKUP "”|none|-2");
  browser_type(&browser, "body", "n");
  pages_await_text(&browser, ".queue", "2 left to mark: ada, bob");
  browser_type(&browser, "body", "1s");
  pages_await_text(&browser, ".queue", "1 left to mark: bob");
  pages_check(&browser);
  browser_type(&browser, "body", "s");
  pages_await_text(&browser, ".card h2", "0 of 2");
  pages_press(&browser, "Change");
  set_field("points", "-3");
  assert_says(confirm(), "ada in lab|Mark “" MARKUP "”|-2|-3");
  ck_assert_str_eq(sql(&service, "SELECT user_id, points FROM marks"), "2|-3.0");
}

START_TEST(a_problem_is_set_solved_and_marked) {
  service_start(&service);
  const char *teacher = cli_ok(&service, "user add tia --role instructor");
  const char *ada = cli_ok(&service, "user add ada");
  browser_start(&browser);
  browser_emulate(&browser, 375, "dark");
  browser_visit(&browser, service.url);
  sign_in(teacher);
  browser_await(&browser, ".reader");
  set_the_problem();
  sign_out();
  sign_in(ada);
  solve_it();
  read_reports(ada);
  leave_nothing_behind();
  sign_in(teacher);
  browser_await(&browser, ".result .badge.right");
  mark_it();
  browser_stop(&browser);
  service_stop(&service);
}
END_TEST

SUITE("browser/tiles") {
  if (have_browser("browser/tiles")) tcase_add_test(tests, a_problem_is_set_solved_and_marked);
}
