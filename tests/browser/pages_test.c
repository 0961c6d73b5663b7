/* The pages in real Chromium, against the real daemon. Every test ends by checking the console. */
#include "tests/support/browser.h"
#include "tests/support/client.h"
#include "tests/support/course.h"

#define MARKUP "<img src=x onerror=alert(1)>"

#define assert_texts(selector, expected) \
  ck_assert_str_eq(browser_texts(&browser, selector), expected)
#define assert_eval(expression, expected) \
  ck_assert_str_eq(browser_eval(&browser, expression), expected)
#define assert_shows(selector, part)                       \
  do {                                                     \
    const char *shown = browser_texts(&browser, selector); \
    assert_has(shown, part);                               \
  } while (0)

static Service service;
static Browser browser;

static void start(void) {
  service_start(&service);
  browser_start(&browser);
}

static void stop(void) {
  browser_stop(&browser);
  service_stop(&service);
}

static void visit(const char *route) {
  browser_visit(&browser, str("%s/#/%s", service.url, route));
}

/* The board shows them by their login. */
static const char *new_user(const char *name) {
  const char *token = cli_ok(&service, "user add '%s'", name);
  sql(&service, "UPDATE users SET nickname = name");
  return token;
}

static void sign_in(const char *token) {
  browser_type(&browser, "#token", str("%s" KEY_ENTER, token));
}

static void drop(const char *name, const char *contents_expression) {
  browser_await(&browser, ".drop");
  browser_eval(&browser, str("((dataTransfer) => {"
                             "  dataTransfer.items.add(new File([%s], '%s'));"
                             "  one('.drop').dispatchEvent(new DragEvent('drop', {dataTransfer, "
                             "bubbles: true, cancelable: true}));"
                             "})(new DataTransfer())",
                             contents_expression, name));
}

static void assert_no_markup(void) {
  assert_eval("all('main img, main script, main b').length", "0");
}

/* The example, after a detour. */
static const char *example_with(const char *name, const char *detour) {
  return write_temp(name, sh_ok("sed 's/^  Matrix .key_columns = NULL.*/& %s/' " EXAMPLE, detour));
}

static void check_leaderboard_follows(void) {
  visit("leaderboard");
  assert_texts(".card h2", "Nobody is ranked yet");
  graded(&service, new_user(MARKUP), EXAMPLE);
  graded(&service, new_user("idle"), write_temp("idle.c", source_with_moves(0)));
  graded(&service, new_user("slow"),
         example_with("slow.c", "gpu_copy(gpu, keys[0], HBM); gpu_run(gpu);"));
  browser_await(&browser, "tbody tr:nth-child(3)");
  assert_texts("td.name", MARKUP "|slow|idleToo many errors");
  assert_texts("tbody tr:first-child td.strong", "913,448.14");
}

START_TEST(the_leaderboard_keeps_itself_current) {
  start();
  check_leaderboard_follows();
  /* "slow" is beaten on cycles, and "idle" has zeros on both log axes but no right answer. */
  assert_texts(".dot.front", "1. " MARKUP ": 15,881,075,944 cycles, 50,176 floats");
  assert_texts(".dot.cross", "3. idle: 0 cycles, 0 floats, 100.0% wrong");
  assert_eval("all('.dot').map((dot) => dot.getBBox()).filter(({x, y}) => x > 0 && y > 0).length",
              "3");
  assert_no_markup();
  assert_eval(
      "import('./pages/charts.js').then(({paretoFront}) => paretoFront("
      "[[5, 1], [2, 9], [2, 7], [3, 7], [5, 1], [6, 2]].map(([cycles, max_sram]) =>"
      " ({cycles, max_sram, error_rate: 0}))).map((e) => [e.cycles, e.max_sram]))",
      "[[2,7],[5,1],[5,1]]");
  stop();
}
END_TEST

/* With a byte order mark and three kinds of line end, which must not shift the lines. */
static const char MARKED_UP[] =
    "\xEF\xBB\xBF#include <stdio.h>\r\n"
    "#include \"simulator.h\"\r"
    "/* </code><script>alert(1)</script> */\n" C_CALCULATE
    " {\r\n"
    "  gpu_to_sram(gpu, matrix_name(keys[0], \"" MARKUP
    "\"));\r\n"
    "  gpu_to_sram(gpu, keys[0]);\r\n"
    "  gpu_exp(gpu, keys[0]);\r\n"
    "  gpu_run(gpu);\r\n"
    "  puts(\"<b>printed</b>\");\r\n"
    "}\r\n";

static void check_marked_up_report(void) {
  assert_texts("#line-3 code", "/* </code><script>alert(1)</script> */");
  assert_texts("h1 .badge", "wrong values|practice");
  assert_shows("h1 + .note", MARKUP ".c, from <b>ada</b>");
  /* Two moves of 300 * 512 cycles, and an exp of 30 * 512. */
  assert_texts(".share", "||||47.6%|47.6%|4.8%|||");
  browser_await(&browser, "#line-6 + [data-code=redundant_move]");
  assert_shows("td.name", MARKUP);
  assert_shows(".log", "<b>printed</b>\n");
  assert_texts(".timeline .compute rect", "exp at line 7: 15,360 cycles");
  assert_shows(".timeline text", "Peak: 1,536 floats");
  assert_no_markup();
  browser_type(&browser, ".cause .link", KEY_ENTER);
  assert_eval("document.activeElement.id", "line-6");
}

static void check_dropped_files(void) {
  drop("huge.c", "'x'.repeat(300000)");
  assert_shows(".problem", "256");
  const char *complaints = browser_complaints(&browser);
  assert_has(complaints, "413");
  drop("broken.c", "'\\n\\nint broken = ;\\n'");
  assert_shows("#line-3 + .diagnostic.error", "expected expression");
  assert_texts("h1 .badge", "compile error|practice");
  assert_eval("all('.tiles, .timeline').length", "0");
}

START_TEST(a_file_full_of_markup_is_submitted_and_stays_text) {
  start();
  visit("submit");
  sign_in(new_user("<b>ada</b>"));
  browser_click(&browser, "#practice");
  browser_type(&browser, "#file", write_temp(MARKUP ".c", MARKED_UP));
  check_marked_up_report();
  browser_click(&browser, "nav a:last-child");
  check_dropped_files();
  visit("submit");
  assert_texts("td.name", "broken.c|" MARKUP ".c");
  assert_no_markup();
  stop();
}
END_TEST

static void check_wrong_token(void) {
  sign_in("wrong");
  assert_shows(".problem", "this token is not known");

  browser_eval(&browser, "one('#token').value = ''");
}

START_TEST(a_submission_is_followed_from_queued_to_graded) {
  start();
  const char *token = new_user("ada");
  /* It stays queued for as long as no job stands for it. */
  sql(&service,
      "CREATE TABLE held AS SELECT * FROM jobs WHERE 0;"
      "CREATE TRIGGER hold AFTER INSERT ON jobs BEGIN"
      " INSERT INTO held SELECT * FROM jobs; DELETE FROM jobs; END;");
  ck_assert_int_eq(post(&service, token, EXAMPLE, "").status, 202);
  visit("submissions/1");
  check_wrong_token();
  sign_in(token);
  browser_await(&browser, "h1 .badge:is(.queued, .running)");
  sql(&service, "DROP TRIGGER hold; INSERT INTO jobs SELECT * FROM held;");
  assert_texts(".tiles dd", "913,448.14|15,881,075,944|50,176|572,928|0.000000");
  browser_click(&browser, "#controls button");
  browser_await(&browser, "#token");
  assert_eval("sessionStorage.length + localStorage.length", "0");
  stop();
}
END_TEST

static void check_fits(const char *route, const char *last_drawn) {
  visit(route);
  browser_await(&browser, last_drawn);
  assert_eval(
      "[document.documentElement, ...all('.scroll')]"
      ".filter((each) => each.scrollWidth > each.clientWidth)"
      ".map((each) => each.innerText.slice(0, 200))",
      "[]");
}

static void check_assignments(void) {
  assert_shows("pre", str("%s/api/v1/submissions?assignment=attention", service.url));
  assert_shows("tbody tr", "matmul5 × |a| × |b|");
  assert_eval(
      "Promise.all(all('a[download]').map((a) => fetch(a.href)))"
      ".then((replies) => replies.length > 2 && replies.every((reply) => reply.ok))",
      "true");
  sql(&service,
      "INSERT INTO assignments (name, title, languages, revision_id, published_at)"
      " SELECT 'second', '" MARKUP "', 1, revision_id, 1 FROM assignments;");
  visit("assignment?assignment=attention");
  browser_click(&browser, "option[value=second]");
  AWAIT(strcmp(browser_eval(&browser, "texts('h1')"), MARKUP) == 0);
  assert_shows("pre", "assignment=second");
  assert_shows("pre", str("%s/api/v1/assignments/second/kit.tar", service.url));
}

START_TEST(every_view_fits_a_phone_in_the_dark) {
  start();
  const char *token = new_user("a_student_whose_login_is_a_very_long_unbroken_word");
  graded(&service, token, EXAMPLE);
  browser_emulate(&browser, 375, "dark");
  check_fits("submit", "#token");
  assert_eval("getComputedStyle(document.body).backgroundColor", "rgb(17, 20, 26)");
  sign_in(token);
  browser_await(&browser, ".drop");
  check_fits("submit", "td.name");
  check_fits("leaderboard", ".dot.mine");
  check_fits("submissions/1", ".timeline .peak");
  check_fits("assignment", ".workspace");
  check_assignments();
  stop();
}
END_TEST

static void check_standing_and_nickname(void) {
  assert_texts(".standing dt", "Due|Closes|Quota|Counted|Penalty|Points");
  assert_shows(".standing", "4 of 5 left");
  assert_shows(".standing", "#2, score 1,000,000.00Penalty7 points, 1 day latePoints93 of 100");
  browser_eval(&browser, "one('#nickname').value = ''");
  browser_type(&browser, "#nickname", "<b>Quick</b>" KEY_ENTER);
  assert_texts("form .note", "Changed.");
  visit("leaderboard");
  assert_texts("tr.mine td.name a", "<b>Quick</b>");
  assert_shows(".notice", "Frozen since");
  assert_no_markup();
}

START_TEST(a_student_sees_where_they_stand) {
  course_create(
      &service,
      str("late_penalty = 7%%\n[schedule]\ndaily_quota = 5\nfreeze = %s\ndue = %s\ncloses = %s\n",
          hours_from_now(-3), hours_from_now(-2), hours_from_now(5)));
  const char *token = new_user("s1");
  hand_in(&service, "s1", hours_from_now(-30), write_temp("idle.c", source_with_moves(0)));
  start();
  graded(&service, token, solution(0));
  visit("submit");
  sign_in(token);
  check_standing_and_nickname();
  cli_ok(&service, "disqualify 2 --reason copied");
  visit("submissions/2");
  assert_texts(".problem", "Disqualified: copied");
  assert_texts(".notice", "1 day late, so it is not ranked.");
  assert_shows(".quota", "4 of 5 left");
  visit("assignment");
  assert_shows(".workspace", "Late penalty7% a day");
  stop();
}
END_TEST

/* Right in the first of the lab's two rounds, which is a third of the elements. */
#define PARTLY_WRONG "tests/solutions/partly_wrong.c"

static void check_marked_at(int width) {
  browser_visit(&browser, "about:blank"); /* so that no plot of another width is left */
  browser_emulate(&browser, width, "light");
  check_fits("leaderboard", "path.dot.cross");
  assert_eval("all('td.name').map((cell) => cell.innerText.replace(/\\s+/g, ' ').trim()).join('|')",
              "right|partly|idle Too many errors");
}

START_TEST(the_board_marks_too_many_errors_at_every_width) {
  course_create(&service, "max_error_rate = 0.9\n");
  start();
  graded(&service, new_user("idle"), write_temp("idle.c", source_with_moves(0)));
  graded(&service, new_user("partly"), PARTLY_WRONG);
  graded(&service, new_user("right"), solution(0));
  check_marked_at(1280);
  check_marked_at(340);
  assert_shows("circle.dot.front", "1. right");
  assert_shows("circle.dot.wrong", "2. partly");
  assert_shows("path.dot.cross", "3. idle");
  assert_eval("[all('.dot.front').length, all('td .key.front').length]", "[1,1]");
  assert_shows(".legend li", "Has errors|Too many errors");
  assert_shows(".scroll + .note", "an error rate above 90% earns no points");
  stop();
}
END_TEST

START_TEST(a_ta_is_warned_of_a_board_that_mixes_rules) {
  course_create(&service, "");
  start();
  graded(&service, new_user("s1"), solution(0));
  graded(&service, new_user("s2"), solution(1));
  sql(&service,
      "DROP TRIGGER results_never_change;"
      "UPDATE results SET rules_version = 1 WHERE submission_id = 1");
  visit("leaderboard");
  assert_texts("td.name", "s1|s2");
  assert_eval("all('.notice').length", "0");
  visit("submit");
  sign_in(cli_ok(&service, "user add boss --ta"));
  browser_await(&browser, ".drop");
  visit("leaderboard");
  assert_shows(".notice", "rejudge");
  stop();
}
END_TEST

START_TEST(the_standing_and_the_report_say_why) {
  course_create(&service, "");
  start();
  const char *token = new_user("s1");
  graded(&service, token, PARTLY_WRONG);
  graded(&service, token, solution(0));
  cli_ok(&service, "override s1 --points 60 --reason '" MARKUP "'");
  browser_emulate(&browser, 340, "light");
  visit("submit");
  sign_in(token);
  assert_texts("h3", "Why this grade?");
  assert_shows(".why li", "Submission 2 counts, since no other earns more.|Its score");
  assert_shows(".why li:last-child", MARKUP);
  assert_no_markup();
  check_fits("submissions/1", ".tiles");
  assert_texts("h2:has(+ .why)", "Why this grade?");
  assert_shows(".why li", "allows none, so it earns no points.|Submission 2 counts instead");
  assert_eval("all('.earlier, .superseded').length", "0");
  assert_no_markup();
  stop();
}
END_TEST

static void check_superseded_result(void) {
  assert_texts(".badge.superseded", "superseded");
  assert_texts(".tiles div:first-child dd", "1,000,000.00");
  assert_texts("h2:has(+ .why)", "If it still counted");
  assert_texts(".earlier td:first-child", "Result 1 (shown)");
  assert_shows(".notice", "no longer counts");
}

START_TEST(a_report_leads_to_its_earlier_result_and_back) {
  course_create(&service, "");
  start();
  const char *token = new_user("s1");
  graded(&service, token, solution(0));
  cli_ok(&service, "assignment update %s", lab_file(HALVED));
  cli_ok(&service, "rejudge");
  cli_ok(&service, "rejudge --apply");
  browser_emulate(&browser, 340, "light");
  visit("submissions/1");
  sign_in(token);
  assert_texts(".earlier td.strong", "1,000,000.00");
  check_fits("submissions/1", ".tiles");
  browser_click(&browser, ".earlier a");
  check_superseded_result();
  browser_click(&browser, ".notice a");
  browser_await(&browser, ".earlier a");
  assert_texts(".tiles div:first-child dd", "500,000.00");
  assert_texts("h1 .badge", "graded");
  visit("submissions/1?result=99");
  assert_shows(".problem", "no earlier result 99");
  const char *complaints = browser_complaints(&browser);
  assert_has(complaints, "404");
  stop();
}
END_TEST

static const char WITH_HELPERS[] = C_HEAD
    "static void fetch(Gpu *gpu, Matrix *a) {\n"
    "  gpu_to_sram(gpu, a); /* " MARKUP
    " */\n"
    "}\n" C_CALCULATE
    " {\n"
    "  fetch(gpu, keys[0]);\n"
    "  for (int i = 0; i < 3; ++i) fetch(gpu, values[0]);\n"
    "  gpu_run(gpu);\n"
    "}\n";

static void check_callers_and_aims(void) {
  assert_shows("#line-3 + .diagnostic .callers", "called from line 7 in Calculate");
  assert_texts(".share", "||100.0%|||25.0%|75.0%||");
  assert_texts(".share.calling", "25.0%|75.0%");
  assert_shows(".via", "via line 6");
  assert_texts(".calls td.name",
               "line 7 in Calculate|line 3 in fetch|line 6 in Calculate|line 3 in fetch");
  assert_eval("all('.flame').map((each) => each.style.width).join()", "75%,100%,25%,100%");
  assert_shows(".flame .flame button", MARKUP);
  assert_shows(".aims dd", "19,200 cycles|5 of 20,000,000");
  assert_shows(".change .worse", "−1,000,000.00");
  assert_no_markup();
  browser_click(&browser, ".flame button");
  assert_eval("document.activeElement.id", "line-7");
}

/* The release stored neither callers, nor calls, nor aims. */
static void check_result_of_the_release(void) {
  browser_eval(&browser,
               "((fetchAll) => { window.fetch = async (url, options) => {"
               "  const reply = await fetchAll(url, options);"
               "  return !/submissions.2[?]/.test(url) ? reply : new Response(JSON.stringify("
               "    await reply.json(), (key, value) => /callers$|^calls$|^aims$/.test(key) ? "
               "undefined : value));"
               "}; location.hash = '#/submissions/1'; })(window.fetch)");
  AWAIT(strcmp(browser_eval(&browser, "all('.change').length"), "0") == 0);
  browser_eval(&browser, "location.hash = '#/submissions/2'");
  browser_await(&browser, "#line-3 + [data-code=redundant_move]");
  assert_texts(".share", "||100.0%||||||");
  assert_eval("all('.callers, .via, .flame, .aims').length", "0");
}

START_TEST(a_report_shows_callers_and_what_to_aim_for) {
  course_create(&service, "");
  start();
  const char *token = new_user("s1");
  graded(&service, token, solution(0));
  graded(&service, token, write_temp("helpers.c", WITH_HELPERS));
  browser_emulate(&browser, 340, "light");
  visit("submissions/2");
  sign_in(token);
  browser_click(&browser, ".calls summary");
  check_callers_and_aims();
  check_fits("submissions/2", ".flame");
  check_result_of_the_release();
  stop();
}
END_TEST

SUITE("browser/pages") {
  if (!have_browser("browser/pages")) return;
  tcase_add_test(tests, the_leaderboard_keeps_itself_current);
  tcase_add_test(tests, a_file_full_of_markup_is_submitted_and_stays_text);
  tcase_add_test(tests, a_submission_is_followed_from_queued_to_graded);
  tcase_add_test(tests, a_student_sees_where_they_stand);
  tcase_add_test(tests, the_board_marks_too_many_errors_at_every_width);
  tcase_add_test(tests, a_ta_is_warned_of_a_board_that_mixes_rules);
  tcase_add_test(tests, the_standing_and_the_report_say_why);
  tcase_add_test(tests, a_report_leads_to_its_earlier_result_and_back);
  tcase_add_test(tests, a_report_shows_callers_and_what_to_aim_for);
  tcase_add_test(tests, every_view_fits_a_phone_in_the_dark);
}
