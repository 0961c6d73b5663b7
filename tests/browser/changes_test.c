/* No change made in the pages is doubled, lost, or made over one that its author has not seen. */
#include "tests/support/course.h"
#include "tests/support/staff_pages.h"

#define assert_shows(selector, part) assert_says(browser_texts(&browser, selector), part)
#define assert_rows(query, expected) ck_assert_str_eq(sql(&service, query), expected)

static Service service;
static Browser browser;

static void press(const char *label) { pages_press(&browser, label); }

static void visit(const char *route, const char *selector) {
  pages_visit(&browser, &service, route, selector);
}

static void fill_in(const char *name, const char *keys) {
  browser_type(&browser, str("dialog [name=%s]", name), keys);
}

static void confirm(void) {
  browser_await(&browser, ".dry-run h3");
  browser_click(&browser, "dialog .primary");
}

/* Waits until the page has been drawn again. */
static void confirm_and_return(void) {
  browser_eval(&browser, "one('.staff h1').id = 'before'");
  confirm();
  browser_await(&browser, ".staff h1:not(#before)");
}

/* The server stores the next write, but its reply does not arrive. */
static void lose_next_reply(void) {
  browser_eval(&browser,
               "((real) => { window.fetch = async (url, options) => {"
               "  const reply = await real(url, options);"
               "  if (!options.headers.has('Idempotency-Key')) return reply;"
               "  window.fetch = real;"
               "  throw new Error(); }; })(fetch)");
}

static void confirm_twice(void) {
  lose_next_reply();
  confirm();
  browser_await(&browser, "dialog .problem");
  browser_click(&browser, "dialog .primary");
}

static void preview_refused(const char *status) {
  press("Preview");
  browser_await(&browser, "dialog .problem");
  assert_says(browser_complaints(&browser), status);
}

static void check_lost_replies(void) {
  visit("staff/users", "tbody tr");
  press("Add a user");
  fill_in("user", "dee");
  press("Preview");
  confirm_twice();
  assert_at(get(&service, browser_texts(&browser, "dialog .token"), "/api/v1/me").json, "user",
            "dee");
  visit("staff/users", "tbody tr");
  press("Add a user");
  fill_in("user", "eve\tAss\tThe school");
  press("Preview");
  confirm();
  browser_await(&browser, "dialog > .row");
  assert_rows("SELECT school_sign_in, staff_role FROM users WHERE name = 'eve'", "1|1");

  visit("tokens", "tbody tr");
  lose_next_reply();
  browser_type(&browser, "main input", "laptop" KEY_ENTER);
  browser_await(&browser, ".pair:has(.problem) form[aria-busy=false]");
  press("Make token");
  const char *token = strrchr(browser_texts(&browser, ".secret"), '=') + 1;
  ck_assert_int_eq(cJSON_GetArraySize(at(get(&service, token, "/api/v1/me/tokens").json, "tokens")),
                   2);

  visit("staff/marking/ada", ".queue");
  browser_click(&browser, "#line-2 .line-number");
  fill_in("text", "Why?");
  press("Preview");
  confirm_twice();
  browser_await(&browser, ".listing .remark");
  assert_rows("SELECT count(*) FROM comments", "1");
}

static void begin_mark(const char *points) {
  press("Add a mark");
  fill_in("points", str("%s\tstyle", points));
}

static void check_marks(void) {
  cli_ok(&service, "adjust ada --points -7 --reason style");
  begin_mark("-2");
  preview_refused("409");
  assert_shows("dialog .problem", "-7");
  ck_assert_str_eq(browser_eval(&browser, "one('[name=reason]').value"), "style");
  press("Replace with mine");
  confirm_and_return();
  assert_rows("SELECT points FROM marks", "-2.0");
  assert_shows(".marks bdi", "instructor");

  begin_mark("500"); /* one's own last change is no conflict */
  preview_refused("400");
  press("The points are meant");
  confirm_and_return();
  assert_rows("SELECT points FROM marks", "500.0");
}

static void check_drafts_and_files(void) {
  visit("staff/assignments", "tbody tr");
  press("Add an assignment");
  press("Upload an INI file");
  fill_in("file", write_temp("two.ini", "[assignment]\nname = two\n"));
  press("Preview");
  confirm_and_return();
  browser_await(&browser, ".badge.draft");
  ck_assert_str_eq(
      each_of(at(get(&service, NULL, "/api/v1/assignments").json, "assignments"), "name"), "lab");
  press("Open");
  confirm_and_return();
  ck_assert_str_eq(
      each_of(at(get(&service, NULL, "/api/v1/assignments").json, "assignments"), "name"),
      "lab two");

  visit("staff/assignment?assignment=two", ".ini");
  press("Edit the file");
  browser_eval(&browser, "one('[name=ini]').value = '[assignment]\\nname = lab\\ntitle = Mine\\n'");
  preview_refused("409");
  cli_ok(&service, "assignment set two assignment.title=Theirs");
  browser_eval(&browser, "one('[name=ini]').value = one('[name=ini]').value.replace('lab', 'two')");
  fill_in("ini", "\n");
  preview_refused("409");
  assert_shows("dialog .problem", "Theirs");
  press("Replace with mine");
  confirm_and_return();
  assert_rows("SELECT group_concat(title) FROM assignments", "Lab One,Mine");
}

static void check_team_extension(void) {
  cli_ok(&service, "team add bo dee --assignment lab");
  visit("staff/student/bo?assignment=lab", ".points");
  press("Extend");
  fill_in("count", "1");
  browser_click(&browser, "[name=team]");
  press("Preview");
  confirm_and_return();
  assert_at(standing(&service, "dee"), "extended", "true");
  cli_ok(&service, "user set ada section=A");
  visit("staff/class?assignment=lab", ".tiles");
  press("Extend a section");
  fill_in("count", "1");
  press("Preview");
  confirm_and_return();
  assert_at(standing(&service, "ada"), "has_extension", "true");
  press("Undo a section’s extensions");
  press("Preview");
  confirm_and_return();
  assert_at(standing(&service, "ada"), "has_extension", "false");
}

/* The first submission, which was marked, gives way to a late one. */
static void check_resubmission(const char *ada) {
  cli_ok(&service, "course set late_days=2");
  hand_in(&service, "ada", hours_from_now(-1), solution(0));
  await_queue(&service);
  cli_ok(&service, "disqualify 1 --reason mistaken");
  cli_ok(&service, "marks release --assignment lab");
  visit("staff/marking/ada?assignment=lab", ".queue");
  assert_shows(".other-comment", "Why?");
  browser_click(&browser, "#controls button"); /* signs out */
  browser_type(&browser, "#token", str("%s" KEY_ENTER, ada));
  pages_await_text(&browser, ".reader", "ada");
  visit("submissions/2?assignment=lab", ".listing");
  assert_shows(".other-comment .remark", "instructor: Why?");
  assert_shows(".marks a", "submission 1");
  visit("submit?assignment=lab", ".why");
  assert_shows(".why li:last-child", "1 late day");
}

START_TEST(nothing_is_doubled_lost_or_replaced_unseen) {
  course_create(&service,
                str("[schedule]\ndue = %s\n[grading]\nlate_penalty = 10%%\n", hours_from_now(-3)));
  const char *ada = cli_ok(&service, "user add ada");
  cli_ok(&service, "user add bo");
  service_start(&service);
  hand_in(&service, "ada", hours_from_now(-4), solution(1));
  await_queue(&service);
  browser_start(&browser);
  pages_sign_in_as(&browser, &service, "instructor");
  check_lost_replies();
  check_marks();
  check_drafts_and_files();
  check_team_extension();
  check_resubmission(ada);
  browser_complaints(&browser);
  browser_stop(&browser);
  service_stop(&service);
}
END_TEST

SUITE("browser/changes") {
  if (have_browser("browser/changes"))
    tcase_add_test(tests, nothing_is_doubled_lost_or_replaced_unseen);
}
