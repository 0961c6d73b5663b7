/* A TA cannot change a grade by accident: each command says what it changes, can be tried first,
 * and at a terminal asks before it takes something away. */
#include "tests/release/release_term.h"
#include "tests/support/desk.h"
#include "tests/support/platform.h"

#define QUESTION "Go on? [y/N]"
#define TERMS                                              \
  "points = 50\n[schedule]\ntimezone = America/New_York\n" \
  "opens = 2021-01-01 09:00\ndue = 2021-01-10 23:59\ncloses = 2021-01-13 23:59\n"

static Service service;

static void create_course(const char *terms) {
  desk_open(&service);
  service.options = "--workers 1";
  service.call = program(false);
  act("assignment add", "file=%s", lab_file(terms));
  desk_add_student("s1");
}

static void create_class(void) {
  create_course(TERMS);
  desk_add_student("s2");
}

/* A rejudge gives it the same score. */
static void hand_in_full_marks(const char *user, const char *time) {
  act("submit", "source=%s&as=%s&at=%s", solution(0), user, time);
  desk_grade(1e6);
}

/* s1 is on time with 50 points, and s2 three days late with 35. */
static void create_graded_class(void) {
  create_class();
  hand_in_full_marks("s1", "2021-01-09 12:00");
  hand_in_full_marks("s2", "2021-01-13 12:00");
}

/* What a command that succeeds says on stderr. */
static const char *said_by(const char *command) {
  const Ran ran = cli(&service, "%s", command);
  ck_assert_msg(ran.status == 0, "%s ended with %d: %s", command, ran.status, ran.err);
  return ran.err;
}

static void assert_points(const char *user, const char *points) {
  assert_at(desk_standing(user, "lab"), "points", points);
}

static const char *all_that_is_stored(void) { return sql(&service, ".dump"); }

static const char *closing_file(void) {
  return write_temp("closed.ini",
                    "[assignment]\nname = lab\n[schedule]\ndue =\ncloses = 2021-02-01T00:00Z\n"
                    "[grading]\npoints =\nfull_marks_score =\n");
}

START_TEST(a_file_that_resets_keys_names_them_and_the_grades) {
  create_graded_class();
  const char *said = said_by(str("assignment update %s", closing_file()));
  assert_has(said, "reset: grading.points goes from '50' back to its default, 100");
  assert_has(said, "reset: schedule.due goes from '2021-01-11T04:59:59Z' back to its default");
  const char *audit = cli_ok(&service, "audit");
  const char *const changes[] = {
      "s1 in lab: points from 50.00 to 83.33, due from 2021-01-11T04:59",
      "s2 in lab: points from 35.00 to 83.33, due from 2021-01-11T04:59"};
  for (size_t i = 0; i < COUNT_OF(changes); ++i) {
    assert_has(said, changes[i]);
    assert_has(audit, changes[i]);
  }
  const char *earlier = cli_ok(&service, "assignment export lab --version 1");
  cli_ok(&service, "assignment update %s", write_temp("earlier.ini", earlier));
  assert_points("s1", "50");
  assert_points("s2", "35");
}
END_TEST

static const char *const SCHEDULES_TO_CLOSE[] = {
    "",
    "due = 2021-01-10T00:00Z\n",
    "freeze = 2090-01-09T00:00Z\ndue = 2090-01-10T00:00Z\ncloses = 2090-01-13T00:00Z\n",
    "opens = 2090-01-01T00:00Z\ndue = 2090-01-10T00:00Z\n",
};

START_TEST(the_advice_on_closing_works_and_changes_no_points) {
  create_course(str("points = 50\n[schedule]\n%s", SCHEDULES_TO_CLOSE[_i]));
  hand_in_full_marks("s1", "2021-01-09T12:00Z");
  const Ran refusal = cli(&service, "assignment remove lab");
  assert_command_refused(refusal, "`attnjudge assignment set lab ");
  const char *advice = strstr(refusal.err, "assignment set");
  cli_ok(&service, "%.*s", (int)strcspn(advice, "`"), advice);
  assert_points("s1", "50");
  AWAIT(!strstr(said_by("export grades"), "still open"));
}
END_TEST

START_TEST(an_assignment_that_has_closed_is_not_advised_to_close_later) {
  create_graded_class();
  const Ran refusal = cli(&service, "assignment remove lab");
  assert_command_refused(refusal, "has submissions, so it stays");
  assert_lacks(refusal.err, "assignment set");
}
END_TEST

START_TEST(a_rejudges_preview_shows_points_that_change_under_the_same_rank) {
  create_graded_class();
  cli_ok(&service, "override s2 --points 40 --reason oral");
  cli_ok(&service, "assignment set lab score.cycle_cap=0.5");
  service_start(&service);
  const cJSON *preview = parse_json(cli_ok(&service, "rejudge --json"));
  assert_at(preview, "ranks.0.old_rank", "1");
  assert_at(preview, "ranks.0.new_rank", "1");
  ck_assert_str_eq(each_of(at(preview, "points"), "old_points"), "50 40");
  ck_assert_str_eq(each_of(at(preview, "points"), "new_points"), "25 40");
  ck_assert_str_eq(each_of(at(preview, "points"), "held_by_override"), "false true");
  assert_says(cli_ok(&service, "rejudge"), "Points that change:\n");
  const Done applied = act("rejudge apply", "assignment=lab");
  ck_assert_str_eq(changes_to(applied, "grade.points"), "s1 lab 50 25, s2 lab 40 40");
  ck_assert_str_eq(changes_to(applied, "grade.earned"), "s2 lab 35 17.5");
  service_stop(&service);
}
END_TEST

START_TEST(extending_a_group_keeps_a_longer_extension) {
  create_graded_class();
  act("extend", "user=s2&until=2021-01-13 23:59");
  const Done group = act("extend", "user=s1&user=s2&until=2021-01-11 23:59");
  assert_has(group.notes, "s2 keeps their longer extension");
  ck_assert_str_eq(changes_to(group, "grade.points"), "s1 lab 50 50");
  ck_assert_str_eq(changes_to(group, "grade.due"),
                   "s1 lab 2021-01-11T04:59:59Z 2021-01-12T04:59:59Z");
  assert_points("s2", "50");
  ck_assert_str_eq(changes_to(act("extend", "user=s2&until=2021-01-11 23:59"), "grade.points"),
                   "s2 lab 50 40");
}
END_TEST

START_TEST(extending_a_group_keeps_a_later_closing_time) {
  create_class();
  act("extend", "user=s2&until=2021-01-11 23:59");
  act("assignment set", "assignment=lab&setting=schedule.closes=2021-01-10 23:59");
  act("extend", "user=s1&user=s2&until=2021-01-12 23:59");
  assert_at(desk_standing("s2", "lab"), "due", "2021-01-13T04:59:59Z");
  assert_at(desk_standing("s2", "lab"), "closes", "2021-01-15T04:59:59Z");
  assert_at(desk_standing("s1", "lab"), "closes", "2021-01-13T04:59:59Z");
}
END_TEST

START_TEST(what_an_override_makes_void_says_so) {
  create_graded_class();
  cli_ok(&service, "override s2 --points 48 --reason oral");
  assert_says(said_by("extend s2 --until '2021-01-13 23:59'"),
              "s2 in lab: points stay at 48.00 by an override (without it, from 35.00 to 50.00)");
  const char *void_change =
      "s2 in lab: points stay at 48.00 by an override (without it, from 50.00 to 0.00)";
  assert_says(said_by("disqualify 2 --reason copied"), void_change);
  assert_says(cli_ok(&service, "audit"), void_change);
  assert_says(said_by(str("submit --as s2 %s", solution(1))), "s2 has an override");
}
END_TEST

/* Such work is the usual reason for an override. */
START_TEST(disqualifying_work_that_earned_nothing_still_names_the_override) {
  create_class();
  hand_in_full_marks("s1", "2021-02-01 12:00");
  cli_ok(&service, "override s1 --points 48 --reason 'was ill'");
  assert_says(said_by("disqualify 1 --reason copied"), "s1 keeps 48.00 points by an override");
}
END_TEST

START_TEST(the_first_change_to_the_releases_term_is_announced) {
  release_term_restore(&service);
  const char *said = said_by("assignment set lab1 grading.points=100");
  assert_has(said, "ann in lab1: points from ");
  assert_lacks(said, "in lab2");
}
END_TEST

/* Calls that each change something, when run in this order in the test's folder. */
static const char *const WRITING_CALLS[][2] = {
    {"assignment add", "other.ini"},
    {"assignment dataset", "other own"},
    {"assignment remove", "other"},
    {"assignment update", "closed.ini"},
    {"assignment set", "lab grading.points=10"},
    {"rejudge", "--no-wait"},
    {"rejudge", "--discard"},
    {"rejudge", "--no-wait --fresh-data"},
    {"assignment open", "lab"},
    {"roster import", "roster.csv"},
    {"user add", "s4"},
    {"user token", "s1"},
    {"user rename", "s4 s5"},
    {"user disable", "s1"},
    {"user enable", "s1"},
    {"user nickname", "s1 tiled"},
    {"submit", "--as s1 detours0.c"},
    {"extend", "s1 --until 2021-03-01T00:00Z"},
    {"disqualify", "1 --reason copied"},
    {"override", "s1 --points 5 --reason oral"},
    {"course set", "late_days=2"},
    {"user set", "s1 extra_days=1"},
    {"excuse", "s1"},
    {"user role", "s3 assistant"},
    {"adjust", "s2 --points -2 --reason style"},
    {"marks import", "rows.csv --reason oral"},
    {"rubric set", "tidy --points 1"},
    {"mark", "s2 tidy"},
    {"rubric remove", "tidy"},
    {"marks release", "--assignment lab"},
    {"marks hide", "--assignment lab"},
    {"comment add", "1 --line 1 --text why"},
    {"comment remove", "1"},
    {"team add", "s1 s2"},
    {"team remove", "s1"},
    {"team import", "rows.csv"},
    {"user erase", "s5"},
    {"lab add", "layer-norm"},
    {"lti invite", "--url https://judge.test --platform https://school.test"},
    {"lti register",
     "--url https://a.test --issuer b --client-id c --auth-url https://b.test "
     "--token-url https://b.test --keys-url https://b.test"},
    {"lti connect", "1"},
    {"lti link", "s2 id-s2"},
    {"lti rotate", ""},
    {"lti remove", ""},
};

START_TEST(a_dry_run_stores_nothing) {
  create_graded_class();
  closing_file();
  write_temp("other.ini", "[assignment]\nname = other\n[problem]\nrounds = 1\ndimension = 1\n");
  write_temp("roster.csv", "login\ns3\n");
  write_temp("rows.csv", "login,team,points\ns1,red,1\ns2,red,2\n");
  sh_ok("cd %s && mkdir own && cd own && echo 1 | tee keys.txt values.txt queries.txt ans.txt",
        temp(""));
  sql(&service, A_COURSE_LAUNCHES);
  service.call = str("env -C %s %s", temp(""), service.call);
  for (size_t i = 0; i < COUNT_OF(WRITING_CALLS); ++i) {
    const char *call = str("%s %s", WRITING_CALLS[i][0], WRITING_CALLS[i][1]);
    const char *before = all_that_is_stored();
    const Ran dry = cli(&service, "%s --dry-run", call);
    ck_assert_msg(dry.status == 0, "%s: %s", call, dry.err);
    assert_has(dry.err, "a dry run, so nothing was stored");
    assert_lacks(dry.out, "aj_");
    ck_assert_msg(strcmp(before, all_that_is_stored()) == 0, "a dry %s stored something", call);
    cli_ok(&service, "%s", call);
    ck_assert_msg(strcmp(before, all_that_is_stored()) != 0, "%s stored nothing", call);
  }
}
END_TEST

/* The first two need a platform, so lti/sync tries their dry runs. */
static bool is_a_writing_call(const char *command) {
  if (strcmp(command, "lti roster") == 0 || strcmp(command, "lti grades") == 0) return true;
  for (size_t i = 0; i < COUNT_OF(WRITING_CALLS); ++i)
    if (strcmp(WRITING_CALLS[i][0], command) == 0) return true;
  return false;
}

START_TEST(the_dry_runs_above_are_all_that_the_help_offers) {
  const char *commands =
      str("%s\n", cli_ok(&service, "--help | sed -nE 's/^  ([a-z]+( [a-z]+)?) .*/\\1/p'"));
  ck_assert_int_gt(count_of(commands, "\n"), COUNT_OF(WRITING_CALLS));
  for (const char *at = commands; *at; at = strchr(at, '\n') + 1) {
    const char *command = str("%.*s", (int)strcspn(at, "\n"), at);
    const char *help = cli_ok(&service, "%s --help", command);
    const bool offers = strstr(help, "--dry-run") && strstr(help, "--yes");
    ck_assert_msg(offers == is_a_writing_call(command), "%s: %s", command, help);
  }
}
END_TEST

static const char *line_for(const char *command) {
  return str("%s %s --data %s", service.call, command, service.data);
}

/* `typist` is a line of sh that prints the keys. It can read the screen in temp("screen"). */
static Ran at_terminal(const char *command, const char *typist) {
  const char *screen = write_temp("screen", "");
  Ran ran = sh("{ %s; } | SHELL=/bin/sh script -qec \"%s\" /dev/null >>%s", typist,
               line_for(command), screen);
  ran.out = read_file(screen);
  return ran;
}

static const struct {
  const char *command, *keys;
  bool asks;
  const char *points; /* of s1 afterwards */
} DIALOGUES[] = {
    {"disqualify 1 --reason copied", "y\\n", true, "0"},
    {"disqualify 1 --reason copied", "n\\n", true, "50"},
    {"disqualify 1 --reason copied", "\\n", true, "50"},
    {"disqualify 1 --reason copied", "\\004", true, "50"},
    {"disqualify 1 --reason copied --yes", "n\\n", false, "0"},
    {"disqualify 1 --reason copied --dry-run", "y\\n", false, "50"},
    {"disqualify 1 --reason copied </dev/null", "n\\n", false, "0"},
    {"assignment set lab grading.points=60", "n\\n", false, "60"},
    {"assignment set lab grading.points=", "n\\n", true, "50"},
};

START_TEST(a_terminal_is_asked_before_a_loss_or_a_reset) {
  create_graded_class();
  const Ran ran = at_terminal(DIALOGUES[_i].command, str("printf '%s'", DIALOGUES[_i].keys));
  const bool is_declined = DIALOGUES[_i].asks && *DIALOGUES[_i].keys != 'y';
  ck_assert_msg(ran.status == is_declined, "it ended with %d: %s", ran.status, ran.out);
  ck_assert_int_eq(count_of(ran.out, QUESTION), DIALOGUES[_i].asks);
  ck_assert_int_eq(count_of(ran.out, "s1 in lab: points from 50.00 to "), 1);
  assert_points("s1", DIALOGUES[_i].points);
}
END_TEST

START_TEST(a_script_is_never_asked) {
  create_graded_class();
  const Ran ran = sh("echo n | %s", line_for("disqualify 1 --reason copied"));
  ck_assert_int_eq(ran.status, 0);
  assert_lacks(ran.err, QUESTION);
  assert_points("s1", "0");
}
END_TEST

START_TEST(applying_a_rejudge_that_lowers_a_grade_asks) {
  create_graded_class();
  cli_ok(&service, "assignment set lab score.cycle_cap=0.5");
  service_start(&service);
  assert_says(at_terminal("rejudge --apply", "echo n").out, QUESTION);
  assert_points("s1", "50");
  ck_assert_int_eq(at_terminal("rejudge --apply", "echo y").status, 0);
  assert_points("s1", "25");
  service_stop(&service);
}
END_TEST

START_TEST(a_yes_holds_only_for_what_was_shown) {
  create_graded_class();
  const Ran ran =
      at_terminal("assignment set lab grading.points=40",
                  str("until grep -qF '" QUESTION "' %s; do sleep 0.02; done; %s >&2; echo y",
                      temp("screen"), line_for("extend s2 --until '2021-01-13 23:59'")));
  ck_assert_int_eq(ran.status, 1);
  assert_has(ran.out, "the course has changed since that was shown, so nothing was stored");
  assert_points("s1", "50");
  assert_points("s2", "50");
}
END_TEST

static const char *const AMBIGUOUS_CALLS[][2] = {
    {"submit --as s1 --as s2 " EXAMPLE, "--as is given twice"},
    {"override s1 --points 5 --points=6 --reason x", "--points is given twice"},
    {"override s1 --points +5 --reason x", "does not add"},
    {"override s1 --points ' +5' --reason x", "does not add"},
    {"override s1 --points -5 --reason x", "does not add"},
    {"assignment set lab grading.points=+5", "does not add"},
    {"assignment set lab 'grading.late_penalty= +5%'", "does not add"},
    {"assignment set lab grading.points=5 grading.points=6", "points is given twice"},
};

START_TEST(a_call_that_could_mean_two_things_is_refused) {
  create_class();
  const char *before = all_that_is_stored();
  for (size_t i = 0; i < COUNT_OF(AMBIGUOUS_CALLS); ++i) {
    const Ran ran = cli(&service, "%s", AMBIGUOUS_CALLS[i][0]);
    ck_assert_msg(ran.status == 2, "%s ended with %d", AMBIGUOUS_CALLS[i][0], ran.status);
    assert_has(ran.err, AMBIGUOUS_CALLS[i][1]);
  }
  ck_assert(strcmp(before, all_that_is_stored()) == 0);
}
END_TEST

START_TEST(times_are_confirmed_in_utc_and_in_the_zone) {
  create_class();
  const char *both = "2021-01-12T17:00:00Z (2021-01-12 12:00:00 in America/New_York)";
  assert_says(said_by("submit --as s1 --at '2021-01-12 12:00' " EXAMPLE), both);
  assert_says(said_by("extend s1 --until 2021-01-12T17:00:00Z"), both);
  assert_says(said_by("assignment set lab schedule.due=2021-01-12T17:00:00Z"),
              str("due: %s", both));
  assert_says(said_by("assignment set lab schedule.timezone=Europe/Berlin"),
              "due: 2021-01-12T17:00:00Z (2021-01-12 18:00:00 in Europe/Berlin)");
}
END_TEST

START_TEST(staffs_tries_do_not_keep_an_assignment) {
  create_class();
  const char *ta = cli_ok(&service, "user add ta --ta");
  service_start(&service);
  graded(&service, ta, solution(0));
  cli_ok(&service, "rejudge --apply");
  service_stop(&service);
  hand_in(&service, "ta", hours_from_now(0), solution(0));
  assert_says(said_by("assignment remove lab"), "with the 2 tries that staff had made");
  ck_assert_str_eq(sql(&service, "SELECT count(*) FROM submissions; PRAGMA foreign_key_check"),
                   "0");
}
END_TEST

START_TEST(the_export_names_an_open_assignment_and_early_work) {
  create_graded_class();
  ck_assert_str_eq(said_by("export grades"), "");
  cli_ok(&service, "assignment set lab 'schedule.opens=2021-01-10 09:00' schedule.closes=");
  const char *said = said_by("export grades");
  assert_has(said, "early: s1's submission 1 counts");
  assert_lacks(said, "early: s2");
  assert_has(said, "still open: 'lab' has no closing time");
  cli_ok(&service, "assignment set lab 'schedule.closes=2090-01-10 23:59'");
  assert_says(said_by("export grades"), "still open: 'lab' takes work until 2090-01-11T04:59:59Z");
}
END_TEST

SUITE("server/accidents") {
  tcase_add_test(tests, a_file_that_resets_keys_names_them_and_the_grades);
  tcase_add_loop_test(tests, the_advice_on_closing_works_and_changes_no_points, 0,
                      COUNT_OF(SCHEDULES_TO_CLOSE));
  tcase_add_test(tests, an_assignment_that_has_closed_is_not_advised_to_close_later);
  tcase_add_test(tests, a_rejudges_preview_shows_points_that_change_under_the_same_rank);
  tcase_add_test(tests, extending_a_group_keeps_a_longer_extension);
  tcase_add_test(tests, extending_a_group_keeps_a_later_closing_time);
  tcase_add_test(tests, what_an_override_makes_void_says_so);
  tcase_add_test(tests, disqualifying_work_that_earned_nothing_still_names_the_override);
  tcase_add_test(tests, the_first_change_to_the_releases_term_is_announced);
  tcase_add_test(tests, a_dry_run_stores_nothing);
  tcase_add_test(tests, the_dry_runs_above_are_all_that_the_help_offers);
  tcase_add_loop_test(tests, a_terminal_is_asked_before_a_loss_or_a_reset, 0, COUNT_OF(DIALOGUES));
  tcase_add_test(tests, a_script_is_never_asked);
  tcase_add_test(tests, applying_a_rejudge_that_lowers_a_grade_asks);
  tcase_add_test(tests, a_yes_holds_only_for_what_was_shown);
  tcase_add_test(tests, a_call_that_could_mean_two_things_is_refused);
  tcase_add_test(tests, times_are_confirmed_in_utc_and_in_the_zone);
  tcase_add_test(tests, staffs_tries_do_not_keep_an_assignment);
  tcase_add_test(tests, the_export_names_an_open_assignment_and_early_work);
}
