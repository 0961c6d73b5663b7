/* Every route as every role, with each reply held to openapi.json. */
#include "server/course/operations/operations.h"
#include "tests/api/exchanges.h"
#include "tests/release/release_term.h"
#include "tests/support/platform.h"

typedef enum { DISABLED, ANYONE, STRANGER, STUDENT, OBSERVER, ASSISTANT, INSTRUCTOR, ROLES } Who;

/* For those who have one, it is also their login. */
static const char *const NAMES[ROLES] = {"disabled", "anyone",    "stranger",  "student",
                                         "observer", "assistant", "instructor"};

typedef struct {
  const char *operation;
  Who lowest;
  const char *arguments; /* a staff route's query, or the whole target of any other */
  const char *body;
  FormFile files[5];
  const char *(*make_body)(Who); /* for one that works only once */
} Use;

static Service service, platform;
static const char *tokens[ROLES], *made_token_ids[ROLES];

static const char *invited_form(Who who) {
  const char *link =
      cli_ok(&service, "lti invite --url %s --platform %s", service.url, platform.url);
  return str("%s&registration_token=registering&openid_configuration=%s/configuration&who=%d",
             strchr(link, '?') + 1, platform.url, who);
}

static const char *login_form(Who who) { return str("iss=%s&verifier=%040d", platform.url, who); }

static const char *teachers_launch(Who who) {
  return launch_form(&service, &platform, launch_hint(str("teacher%d", who), TEACHER, ""));
}

static const char *claim_form(Who who) {
  const cJSON *asked = launch(&service, &platform, NAMES[who], LEARNER, "").json;
  return str("id=%s&ticket=%s", text_at(asked, "id"), text_at(asked, "ticket"));
}

#define OTHER_INI "[assignment]\nname = other\n[problem]\nrounds = 1\ndimension = 1\n"
#define SHEET "login,team,points\ns2,red,1\ns3,red,2\n"

/* Who may do what. The calls are made in this order, and each must succeed. */
// clang-format off
static const Use USES[] = {
    {"course set", INSTRUCTOR, "setting=late_days=2"},
    {"assignment add", INSTRUCTOR, .files = {{"file", "other.ini", OTHER_INI}}},
    {"assignment update", INSTRUCTOR, .files = {{"file", "other.ini", OTHER_INI "[grading]\npoints = 5\n"}}},
    {"assignment dataset", INSTRUCTOR, "assignment=other", .files = {
        {"folder", "keys.txt", "1"}, {"folder", "values.txt", "1"}, {"folder", "queries.txt", "1"}, {"folder", "ans.txt", "1"}}},
    {"assignment create", INSTRUCTOR, "setting=assignment.name=made"},
    {"assignment remove", INSTRUCTOR, "assignment=made"},
    {"reference check", INSTRUCTOR,
     "setting=assignment.name=new&setting=problem.reference=r.c&setting=cases.one=n%202",
     .files = {{"attachment", "r.c", "#include \"tiles.h\"\nvoid Declare(void) {}\nvoid Calculate(void) {}\n"}}},
    {"statement preview", OBSERVER, "text=$x$"},
    {"labs", OBSERVER, ""},
    {"lab add", INSTRUCTOR, "lab=layer-norm"},
    {"assignment remove", INSTRUCTOR, "assignment=layer-norm"},
    {"assignment open", INSTRUCTOR, "assignment=other"},
    {"doubts", OBSERVER},
    {"assignment remove", INSTRUCTOR, "assignment=other"},
    {"assignment set", INSTRUCTOR, "assignment=lab&setting=score.cycle_cap=0.5&setting=assignment.statement=a.md",
     .files = {{"attachment", "a.md", "3. [a](https://example.org)\n\na|b\n-|-:\n"}}},
    {"roster import", INSTRUCTOR, .files = {{"file", "roster.csv", "login\ns4\ns5\n"}}},
    {"user add", INSTRUCTOR, "user=s6"},
    {"user set", INSTRUCTOR, "user=s2&setting=section=A"},
    {"user role", INSTRUCTOR, "user=s6&role=observer"},
    {"user token", ASSISTANT, "user=s2"},
    {"user rename", INSTRUCTOR, "user=s6&login=s7"},
    {"user disable", INSTRUCTOR, "user=s7"},
    {"user enable", INSTRUCTOR, "user=s7"},
    {"user erase", INSTRUCTOR, "user=s7"},
    {"user nickname", INSTRUCTOR, "user=s2&nickname=tiled"},
    {"submit", INSTRUCTOR, "as=s4", .files = {{"source", "broken.c", "broken"}}},
    {"extend", ASSISTANT, "user=student&by=1d&reason=ill"},
    {"excuse", INSTRUCTOR, "user=s5"},
    {"override", INSTRUCTOR, "user=s3&points=5&reason=oral"},
    {"adjust", ASSISTANT, "user=student&points=-2&reason=style"},
    {"rubric set", INSTRUCTOR, "item=tidy&points=1"},
    {"mark", ASSISTANT, "user=student&item=tidy"},
    {"rubric list", OBSERVER, ""},
    {"rubric remove", INSTRUCTOR, "item=tidy"},
    {"marks import", ASSISTANT, "reason=oral", .files = {{"file", "marks.csv", SHEET}}},
    {"marks release", INSTRUCTOR},
    {"comment add", ASSISTANT, "submission=1&line=1&text=why"},
    {"team add", INSTRUCTOR, "user=s2&user=s3"},
    {"team remove", INSTRUCTOR, "user=s2&user=s3"},
    {"team import", INSTRUCTOR, .files = {{"file", "teams.csv", SHEET}}},
    {"rejudge start", INSTRUCTOR},
    {"rejudge progress", OBSERVER},
    {"rejudge apply", INSTRUCTOR},

    {"course show", OBSERVER},
    {"assignment export", OBSERVER, "assignment=lab"},
    {"assignment history", OBSERVER, "assignment=lab"},
    {"assignment list", OBSERVER},
    {"assignment show", OBSERVER, "assignment=lab"},
    {"assignment rules", OBSERVER},
    {"user list", OBSERVER},
    {"user list", OBSERVER, "format=text"},
    {"user show", OBSERVER, "user=student"},
    {"submission list", OBSERVER},
    {"submission show", OBSERVER, "submission=4"},
    {"class", OBSERVER},
    {"gradesheet", OBSERVER},
    {"sections", OBSERVER},
    {"audit", OBSERVER},
    {"marks list", OBSERVER},
    {"comment list", OBSERVER},
    {"team list", OBSERVER},
    {"export grades", OBSERVER},
    {"export sources", OBSERVER},
    {"similar", OBSERVER},
    {"permissions", OBSERVER},
    {"status", OBSERVER},
    {"metrics", OBSERVER, "/metrics"},

    {"health", ANYONE, "/healthz"},
    {"openapi", ANYONE, "/api/v1/openapi.json"},
    {"assignments", ANYONE, "/api/v1/assignments"},
    {"assignment file", ANYONE, "/api/v1/assignments/lab/starter.c"},
    {"assignment file", ANYONE, "/api/v1/assignments/lab/kit.tar"},
    {"leaderboard", ANYONE, "/api/v1/leaderboard"},
    {"me", STUDENT, "/api/v1/me"},
    {"my nickname", STUDENT, "/api/v1/me/nickname", "not WHO"},
    {"make token", STUDENT, "/api/v1/me/tokens", "laptop"},
    {"my tokens", STUDENT, "/api/v1/me/tokens"},
    {"revoke token", STUDENT, "/api/v1/me/tokens/TOKEN"},
    {"submissions", STUDENT, "/api/v1/submissions"},
    {"submission", STUDENT, "/api/v1/submissions/1"},
    {"submission", STUDENT, "/api/v1/submissions/2"},
    {"submission source", STUDENT, "/api/v1/submissions/1/source"},
    {"run solution", STUDENT, "/api/v1/runs?assignment=lab", "broken"},
    {"send solution", STUDENT, "/api/v1/submissions?language=c", "broken"},

    {"lti invite", INSTRUCTOR, "url=SERVICE&platform=PLATFORM"},
    {"lti register", INSTRUCTOR, "url=SERVICE&issuer=PLATFORM&client-id=1&auth-url=PLATFORM&token-url=PLATFORM&keys-url=PLATFORM"},
    {"lti registration", ANYONE, "/api/v1/lti/registration", .make_body = invited_form},
    {"lti keys", ANYONE, "/api/v1/lti/keys"},
    {"lti login", ANYONE, "/api/v1/lti/login", .make_body = login_form},
    {"lti launch", ANYONE, "/api/v1/lti/launch", .make_body = teachers_launch},
    {"lti show", OBSERVER},
    {"lti connect", INSTRUCTOR, "number=1"},
    {"lti launch", ANYONE, "/api/v1/lti/launch", .make_body = teachers_launch},
    {"lti claim", STUDENT, "/api/v1/lti/claim", .make_body = claim_form},
    {"lti link", INSTRUCTOR, "user=s2&id=id-s2"},
    {"lti roster", INSTRUCTOR},
    {"lti grades", INSTRUCTOR},
    {"lti show", OBSERVER},
    {"lti rotate", INSTRUCTOR},
    {"lti remove", INSTRUCTOR},

    {"comment remove", ASSISTANT, "comment=1"},
    {"marks hide", INSTRUCTOR},
    {"disqualify", INSTRUCTOR, "submission=1&reason=copied"},
    {"assignment set", INSTRUCTOR, "assignment=lab&setting=score.cycle_cap=0.25"},
    {"rejudge discard", INSTRUCTOR},
    {"rejudge progress", OBSERVER},
};
// clang-format on

static const char *replaced(const char *text, const char *mark, const char *with) {
  const char *found = text ? strstr(text, mark) : NULL;
  return found ? str("%.*s%s%s", (int)(found - text), text, with, found + strlen(mark)) : text;
}

static const char *with_addresses(const char *query) {
  while (platform.url && strstr(query, "PLATFORM"))
    query = replaced(query, "PLATFORM", platform.url);
  return replaced(query, "SERVICE", service.url);
}

/* A staff route is asked by POST. */
static Question question_of(const Use *use, Who who) {
  const Operation *operation = operation_find(use->operation);
  ck_assert_msg(operation, "there is no operation '%s'", use->operation);
  const char *route = operation->route, *id = made_token_ids[who];
  if (route)
    return (Question){str("%.*s", (int)strcspn(route, " "), route),
                      replaced(use->arguments, "TOKEN", id ? id : "1"),
                      replaced(use->body, "WHO", NAMES[who])};
  return (Question){"POST",
                    str("%s?%s", operation_path(operation).text,
                        use->arguments ? with_addresses(use->arguments) : ""),
                    NULL, use->files};
}

static Question with_argument(Question question, const char *argument) {
  ck_assert_ptr_nonnull(question.target);
  question.target =
      str("%s%c%s", question.target, strchr(question.target, '?') ? '&' : '?', argument);
  return question;
}

static Question as_get(Question question) { return (Question){"GET", question.target}; }

static bool is_staff_read(const Use *use) {
  const Operation *operation = operation_find(use->operation);
  return !operation->route && !operation->write;
}

static void assert_denied(Who who, Question question) {
  static const char *const DENIALS[] = {"403 disabled", "401 no_token",     "401 bad_token",
                                        "403 tas_only", "403 role_too_low", "403 role_too_low"};
  const Answer answer = exchange(&service, tokens[who], question);
  const char *given = str("%d %s", answer.status, text_at(answer.json, "error.code"));
  ck_assert_msg(strcmp(given, DENIALS[who]) == 0, "%s %s as %s: %s, not %s", question.method,
                question.target, NAMES[who], given, DENIALS[who]);
}

static void try_those_below(const Use *use) {
  for (Who who = 0; who < use->lowest; ++who) {
    const Question question = question_of(use, who);
    assert_denied(who, question);
    if (is_staff_read(use)) assert_denied(who, as_get(question));
    Question nonsense = with_argument(question, "limit=x&format=x&nonsense=1");
    nonsense.files = NULL;
    nonsense.body = "{";
    assert_denied(who, nonsense);
  }
}

static Answer assert_done(Who who, Question question) {
  const Answer answer = exchange(&service, tokens[who], question);
  ck_assert_msg(answer.status / 100 == 2, "%s %s as %s: %.1000s", question.method, question.target,
                NAMES[who], answer.body);
  return answer;
}

static void assert_audited(const Use *use, Who who) {
  const char *last = sql(&service, "SELECT actor, action FROM audit ORDER BY id DESC LIMIT 1"),
             *start = str("%s|%s ", NAMES[who], use->operation);
  ck_assert_msg(strncmp(last, start, strlen(start)) == 0, "'%s' is not %s", last, start);
}

/* A change by staff is made once, by the lowest role, and the others make a dry run of it. */
static void try_the_others(const Use *use) {
  const Operation *operation = operation_find(use->operation);
  const bool is_change = !operation->route && operation->write;
  for (Who who = use->lowest; who < ROLES; ++who) {
    Question question = question_of(use, who);
    if (use->make_body) question.body = use->make_body(who);
    const Answer answer =
        assert_done(who, is_change ? with_argument(question, "dry-run=1") : question);
    if (is_staff_read(use)) assert_done(who, as_get(question));
    if (operation->is_export) assert_audited(use, who);
    if (strcmp(use->operation, "make token") == 0) made_token_ids[who] = text_at(answer.json, "id");
  }
  if (is_change) {
    assert_done(use->lowest, question_of(use, use->lowest));
    assert_audited(use, use->lowest);
  }
  if (operation->write) await_queue(&service);
}

static void start_course(void) {
  course_create(&service, "[schedule]\ndue = 2099-01-01T00:00:00Z\ndaily_quota = 9\n");
  for (Who who = 0; who < ROLES; ++who)
    if (who != ANYONE && who != STRANGER)
      tokens[who] = cli_ok(&service, "user add %s %s", NAMES[who], who == STUDENT ? "" : "--ta");
  tokens[STRANGER] = "aj_unknown";
  cli_ok(&service, "user role assistant assistant");
  cli_ok(&service, "user role instructor instructor");
  cli_ok(&service, "user role disabled instructor");
  cli_ok(&service, "user disable disabled");
  cli_ok(&service, "roster import %s", write_temp("roster.csv", "login\ns2\ns3\n"));
  service_start(&service);
  platform = platform_start();
  graded(&service, tokens[STUDENT], EXAMPLE);
  graded(&service, tokens[STUDENT], "examples/starter.c");
  hand_in(&service, "s2", hours_from_now(0), EXAMPLE);
  await_queue(&service);
}

static void assert_role_is_described(const Use *use, const cJSON *document) {
  const Question question = question_of(use, ANYONE);
  const char *id = str("%s %s", question.method, use->operation);
  id = sh_ok("echo %s | tr 'A-Z ' a-z_", id);
  for (const cJSON *item = at(document, "paths")->child; item; item = item->next)
    for (const cJSON *method = item->child; method; method = method->next)
      if (strcmp(json_string(method, "operationId"), id) == 0) {
        assert_at(method, "x-role", NAMES[use->lowest]);
        return;
      }
  ck_abort_msg("openapi.json lacks %s", id);
}

START_TEST(every_route_admits_its_roles_and_answers_as_described) {
  start_course();
  const char *before = sql(&service, ".dump");
  for (size_t i = 0; i < COUNT_OF(USES); ++i) try_those_below(&USES[i]);
  ck_assert_msg(strcmp(before, sql(&service, ".dump")) == 0, "a refused call changed something");
  for (size_t i = 0; i < COUNT_OF(USES); ++i) try_the_others(&USES[i]);
  const Answer document = get(&service, NULL, "/api/v1/openapi.json");
  for (size_t i = 0; i < COUNT_OF(USES); ++i) assert_role_is_described(&USES[i], document.json);
  const char *faults = exchange_faults(document.body);
  ck_assert_msg(!*faults, "\n%.3500s", faults);
  service_stop(&service);
}
END_TEST

START_TEST(every_route_is_tried) {
  for (const Operation *each = OPERATIONS; each->signature.name; ++each) {
    bool is_tried = each->is_local;
    for (size_t i = 0; i < COUNT_OF(USES); ++i)
      is_tried |= strcmp(USES[i].operation, each->signature.name) == 0;
    ck_assert_msg(is_tried, "add {\"%s\", LOWEST_ROLE, \"arguments\"} to USES in " __FILE__,
                  each->signature.name);
  }
}
END_TEST

/* Its reports also lack some of today's fields. The document is then spoiled, to see the check
 * fail. */
START_TEST(a_ta_of_the_release_is_an_observer) {
  release_term_restore(&service);
  service.options = "--workers 1";
  service_start(&service);
  tokens[OBSERVER] = release_term_token("ta");
  assert_at(assert_done(OBSERVER, (Question){"GET", "/api/v1/me"}).json, "role", "observer");
  for (size_t i = 0; i < COUNT_OF(USES); ++i)
    if (USES[i].lowest > OBSERVER) assert_denied(OBSERVER, question_of(&USES[i], OBSERVER));
  const cJSON *all = assert_done(OBSERVER, (Question){"GET", "/api/v1/submissions?all=1"}).json;
  for (const cJSON *row = at(all, "submissions")->child; row; row = row->next)
    assert_done(OBSERVER, (Question){"GET", str("/api/v1/submissions/%s", text_at(row, "id"))});
  const char *document = get(&service, NULL, "/api/v1/openapi.json").body;
  const char *field = "\"total\":{\"type\":\"integer\"}",
             *list = strstr(document, "get_submissions");
  const char *spoiled =
      str("%.*s%s", (int)(list - document), document, replaced(list, field, "\"sum\":{}"));
  ck_assert_str_eq(exchange_faults(spoiled),
                   "server/course/operations/replies.json, for \"submissions\": add {\"total\": "
                   "\"integer\"} to the shape of ., beside ['submissions', 'sum']");
  service_stop(&service);
}
END_TEST

SUITE("api/routes") {
  tcase_add_test(tests, every_route_admits_its_roles_and_answers_as_described);
  tcase_add_test(tests, every_route_is_tried);
  tcase_add_test(tests, a_ta_of_the_release_is_an_observer);
}
