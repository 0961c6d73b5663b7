#include "server/store/submissions.h"
#include "base/array.h"
#include "server/store/jobs.h"
#include "server/store/query.h"

#define SELECT_SUBMISSION                                                                          \
  "SELECT s.id, s.user_id, u.name, is_ta, s.assignment_id, a.name, language, file_name, practice," \
  " submitted_at, disqualified, message, EXISTS (SELECT 1 FROM jobs"                               \
  "  WHERE submission_id = s.id AND rejudge_id IS NULL AND is_running(id)), "                      \
  "result_id, " VERDICT_COLUMNS                                                                    \
  ", r.code"                                                                                       \
  " FROM submissions s CROSS JOIN users u ON u.id = s.user_id"                                     \
  " CROSS JOIN assignments a ON a.id = s.assignment_id LEFT JOIN results r ON r.id = result_id "

int64_t submissions_add(Store *store, const NewSubmission *submission) {
  const int64_t id = RUN(
      store,
      "INSERT INTO submissions (user_id, assignment_id, language, file_name, practice, "
      "submitted_at,"
      " original_id) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
      INT(submission->user->id), INT(submission->assignment->id),
      TEXT(LANGUAGE_NAMES[submission->language]), TEXT(submission->file_name.text),
      INT(submission->practice), INT(submission->arrived), int_or_null(submission->original_id));
  RUN(store, "INSERT INTO sources VALUES (?, pack(?))", INT(id), BLOB(submission->source));
  jobs_add(store, id, submission->user->id, submission->assignment->revision);
  rejudges_include(store, id);
  return id;
}

bool submissions_are_same(Store *store, int64_t id, const NewSubmission *submission) {
  return RUN(store,
             "SELECT assignment_id = ? AND practice = ? AND unpack(packed) = ? FROM submissions"
             " JOIN sources ON submission_id = id WHERE id = ?",
             INT(submission->assignment->id), INT(submission->practice), BLOB(submission->source),
             INT(id));
}

int64_t submissions_find_original(Store *store, const NewSubmission *submission) {
  const Enrolment who = {submission->assignment->id, submission->user->id};
  return RUN(store,
             "SELECT coalesce(original_id, id) FROM submissions JOIN sources ON submission_id = id"
             " WHERE id = (SELECT max(id) FROM submissions" OF_ENROLMENT_OR_TEAM
             " AND practice = 0)"
             " AND language = ?3 AND unpack(packed) = ?4"
             " AND 'server_error' IS NOT (SELECT status FROM results WHERE id = result_id)",
             IDS(who), TEXT(LANGUAGE_NAMES[submission->language]), BLOB(submission->source));
}

bool submissions_next(Query *rows, Submission *out) {
  bool is_running;
  *out = (Submission){0};
  if (!READ_ROW(rows, INTO(out->id), INTO(out->user_id), INTO(out->login), INTO(out->is_a_tas),
                INTO(out->assignment_id), INTO(out->assignment),
                INTO_ENUM(out->language, LANGUAGE_NAMES, LANGUAGE_C), INTO(out->file_name.text),
                INTO(out->practice), INTO(out->arrived), INTO(out->disqualified),
                INTO(out->message), INTO(is_running), INTO(out->result_id),
                INTO_VERDICT(out->verdict), INTO(out->code)))
    return false;
  out->finished = out->verdict.status != STATUS_QUEUED;
  if (is_running && !out->finished) out->verdict.status = STATUS_RUNNING;
  return true;
}

bool submissions_find(Store *store, int64_t id, Submission *submission) {
  AUTO_QUERY Query row = QUERY(store, SELECT_SUBMISSION "WHERE s.id = ?", INT(id));
  return submissions_next(&row, submission);
}

bool submissions_find_previous(Store *store, const Submission *submission, Submission *previous) {
  AUTO_QUERY Query row =
      QUERY(store,
            SELECT_SUBMISSION
            "WHERE s.user_id = ? AND s.assignment_id = ? AND practice = ?"
            " AND (submitted_at, s.id) < (?, ?) AND r.status = 'graded'"
            " AND r.revision_id = (SELECT revision_id FROM results WHERE id = ?)"
            " ORDER BY submitted_at DESC, s.id DESC LIMIT 1",
            INT(submission->user_id), INT(submission->assignment_id), INT(submission->practice),
            INT(submission->arrived), INT(submission->id), INT(submission->result_id));
  return submissions_next(&row, previous);
}

void submissions_source(Store *store, int64_t id, Text *out) {
  AUTO_QUERY Query row =
      QUERY(store, "SELECT unpack(packed) FROM sources WHERE submission_id = ?", INT(id));
  READ_ROW(&row, INTO(*out));
}

void submissions_disqualify(Store *store, int64_t id, const char *reason) {
  RUN(store, "UPDATE submissions SET disqualified = ? WHERE id = ?", TEXT(reason), INT(id));
}

void results_report(Store *store, int64_t result_id, Text *out) {
  AUTO_QUERY Query row =
      QUERY(store,
            "SELECT json_remove(CAST(unpack(packed) AS TEXT), '$.fingerprint', '$.dataflow')"
            " FROM reports WHERE result_id = ?",
            INT(result_id));
  READ_ROW(&row, INTO(*out));
}

CompilerName results_compiler(Store *store, int64_t result_id) {
  AUTO_QUERY Query row = QUERY(store, "SELECT compiler FROM results WHERE id = ?", INT(result_id));
  CompilerName name = {""};
  READ_ROW(&row, INTO(name.text));
  return name;
}

Query results_earlier(Store *store, int64_t submission_id) {
  return QUERY(store,
               "SELECT r.id, graded_at, compiler, " VERDICT_COLUMNS
               " FROM submissions s JOIN results r ON r.submission_id = s.id"
               " LEFT JOIN rejudges j ON j.id = r.rejudge_id WHERE s.id = ? AND r.id != s.result_id"
               " AND (j.id IS NULL OR (j.state = 'applied' AND r.id = " RESULT_IN_REJUDGE(
                   "j.id") ")) ORDER BY coalesce(j.id, 0)",
               INT(submission_id));
}

bool results_next(Query *rows, EarlierResult *result) {
  *result = (EarlierResult){0};
  return READ_ROW(rows, INTO(result->id), INTO(result->graded_at), INTO(result->compiler),
                  INTO_VERDICT(result->verdict));
}

/* Each has a statement of its own, so that it is read in order from its own index. */
typedef struct {
  const char *page, *count;
} ListStatements;

#define SELECTED                                                                        \
  " AND (?3 ISNULL OR ?3 = coalesce((SELECT status FROM results WHERE id = result_id)," \
  "  iif(EXISTS (SELECT 1 FROM jobs WHERE submission_id = submissions.id"               \
  "   AND rejudge_id IS NULL AND is_running(id)), 'running', 'queued')))"               \
  " AND (?4 ISNULL OR ?4 = (SELECT code FROM results WHERE id = result_id))"            \
  " AND (?5 ISNULL OR +user_id IN (SELECT id FROM users WHERE" IN_SECTIONS("users.id", "?5") "))"
#define VALUES_OF(selection)                                                                      \
  INT((selection).whose.user_id), INT((selection).whose.assignment_id), TEXT((selection).status), \
      TEXT((selection).code), TEXT((selection).section)

/* Versions of clang-format disagree on a macro in braces. */
/* clang-format off */
#define LISTING(where)                                                            \
  {                                                                               \
    SELECT_SUBMISSION "WHERE s.id IN (SELECT id FROM submissions WHERE " where    \
             SELECTED " ORDER BY id DESC LIMIT ?6 OFFSET ?7) ORDER BY s.id DESC", \
        "SELECT count(*) FROM submissions WHERE " where SELECTED                  \
  }
/* clang-format on */

#define OWN_TEAMS                                                                        \
  " FROM assignments lab CROSS JOIN team_members own ON own.assignment_id = lab.id AND " \
  "own.user_id = ?1"

static ListStatements list_statements(Store *store, Selection selection) {
  const Enrolment whose = selection.whose;
  static const ListStatements TEAMS = LISTING(
      "id IN (SELECT id FROM submissions WHERE user_id = ?1 UNION ALL SELECT sent.id" OWN_TEAMS
      " CROSS JOIN team_members mate ON mate.team_id = own.team_id CROSS JOIN submissions sent"
      " ON sent.user_id = mate.user_id AND sent.assignment_id = lab.id) AND ?2 IN (0, "
      "+assignment_id)");
  static const ListStatements BOTH = LISTING("user_id = ?1 AND assignment_id = ?2"),
                              USER = LISTING("user_id = ?1 AND NOT ?2"),
                              ASSIGNMENT = LISTING("assignment_id = ?2"), ALL = LISTING("NOT ?2");
  if (selection.with_teammates && RUN(store, "SELECT 1" OWN_TEAMS, INT(whose.user_id)))
    return TEAMS;
  if (whose.user_id) return whose.assignment_id ? BOTH : USER;
  return whose.assignment_id ? ASSIGNMENT : ALL;
}

Query submissions_page(Store *store, Selection selection, Page page) {
  return QUERY(store, list_statements(store, selection).page, VALUES_OF(selection), INT(page.limit),
               INT(page.offset));
}

int64_t submissions_count(Store *store, Selection selection) {
  return RUN(store, list_statements(store, selection).count, VALUES_OF(selection));
}

Query fingerprints_of_class(Store *store, int64_t assignment_id) {
  return QUERY(
      store,
      "SELECT fingerprint, dataflow, u.name, s.id, submitted_at, error_rate, score, team_id"
      " FROM submissions s LEFT JOIN team_members USING (assignment_id, user_id)"
      " JOIN results r ON r.id = result_id JOIN users u ON u.id = user_id"
      " WHERE assignment_id = ? AND fingerprint NOT NULL AND NOT is_ta",
      INT(assignment_id));
}

int64_t count_graded_students(Store *store, int64_t assignment_id) {
  return RUN(store,
             "SELECT count(*) FROM users u WHERE NOT is_ta AND EXISTS (SELECT 1 FROM submissions s"
             " JOIN results r ON r.id = result_id WHERE user_id = u.id AND assignment_id = ?"
             " AND status = 'graded')",
             INT(assignment_id));
}

Query fingerprints_of_user(Store *store, Enrolment who) {
  return QUERY(store,
               "SELECT fingerprint, dataflow, '', min(s.id), submitted_at, error_rate, score, 0"
               " FROM submissions s LEFT JOIN results r ON r.id = result_id" OF_ENROLMENT
               " AND (fingerprint NOT NULL OR result_id ISNULL) GROUP BY dataflow,"
               " coalesce(fingerprint, (SELECT packed FROM sources WHERE submission_id = s.id))",
               IDS(who));
}

bool fingerprints_next(Query *rows, Fingerprinted *out) {
  return READ_ROW(rows, INTO(out->fingerprint), INTO(out->dataflow), INTO(out->login),
                  INTO(out->submission_id), INTO(out->arrived), INTO(out->error_rate),
                  INTO(out->score), INTO(out->team_id));
}

void candidates_free(Candidates *candidates) {
  free(candidates->items);
  *candidates = (Candidates){0};
}

void candidates_read(Store *store, Enrolment who, int64_t rejudge_id, Candidates *out) {
  AUTO_QUERY Query rows = QUERY(
      store,
      "SELECT " VERDICT_COLUMNS
      ", s.id, submitted_at, disqualified NOT NULL"
      " FROM submissions s INDEXED BY submissions_by_user LEFT JOIN results r ON r.id ="
      " iif(?3, coalesce(" RESULT_IN_REJUDGE("?3") ", result_id), result_id)" OF_ENROLMENT_OR_TEAM
                                                   " AND practice = 0",
      IDS(who), INT(rejudge_id));
  Candidate each = {0};
  while (READ_ROW(&rows, INTO_VERDICT(each.verdict), INTO(each.id), INTO(each.arrived),
                  INTO(each.is_disqualified))) {
    Candidate *items = array_make_room(out->items, out->count, &out->capacity, sizeof *items);
    if (!items) {
      store_fail(store, "out of memory");
      return;
    }
    out->items = items;
    items[out->count++] = each;
  }
}

static Arrivals read_arrivals(Query row) {
  Arrivals arrivals = {0};
  READ_ROW(&row, INTO(arrivals.count), INTO(arrivals.first));
  query_close(&row);
  return arrivals;
}

Arrivals arrivals_in_quota(Store *store, Enrolment who, int64_t after, int64_t until,
                           int64_t limit) {
  return read_arrivals(QUERY(
      store,
      "SELECT count(*), min(submitted_at) FROM (SELECT submitted_at FROM submissions s"
      " INDEXED BY submissions_by_user LEFT JOIN results r ON r.id = result_id" OF_ENROLMENT_OR_TEAM
      " AND practice = 0 AND original_id ISNULL AND submitted_at > ?3 AND submitted_at <= ?4"
      " AND status IS NOT 'compile_error' AND status IS NOT 'server_error'"
      " ORDER BY submitted_at DESC LIMIT ?5)",
      IDS(who), INT(after), INT(until), INT(limit)));
}

Arrivals arrivals_since(Store *store, Enrolment who, bool practice, int64_t after) {
  return read_arrivals(QUERY(store,
                             "SELECT count(*), min(submitted_at) FROM submissions" OF_ENROLMENT
                             " AND practice = ?3 AND submitted_at > ?4",
                             IDS(who), INT(practice), INT(after)));
}

bool has_practised(Store *store, Enrolment who) {
  return RUN(store, "SELECT 1 FROM submissions" OF_ENROLMENT " AND practice = 1 LIMIT 1", IDS(who));
}

#define HAS_FAILED "(status NOT IN ('graded', 'server_error') OR error_rate > 0)"

Tries tries_of(Store *store, Enrolment who) {
  AUTO_QUERY Query row = QUERY(store,
                               "SELECT count(*), sum(" HAS_FAILED
                               "), max(iif(error_rate = 0, s.id, 0)),"
                               " max(iif(" HAS_FAILED
                               ", s.id, 0))"
                               " FROM submissions s INDEXED BY submissions_of_enrolment"
                               " LEFT JOIN results r ON r.id = result_id" OF_ENROLMENT_OR_TEAM,
                               IDS(who));
  Tries tries = {0};
  READ_ROW(&row, INTO(tries.sent), INTO(tries.failed), INTO(tries.latest_passed),
           INTO(tries.latest_failed));
  return tries;
}

void failures_list_commonest(Store *store, int64_t assignment_id, const char *section,
                             int64_t limit, cJSON *array) {
  const Query rows =
      QUERY(store,
            "SELECT count(DISTINCT user_id) AS students, count(*) AS submissions, status,"
            " nullif(code, '') AS code FROM submissions s"
            " CROSS JOIN results r ON r.id = result_id CROSS JOIN users u ON u.id = user_id"
            " WHERE assignment_id = ?1 AND " HAS_FAILED " AND NOT is_ta AND NOT disabled"
            " AND (?2 ISNULL OR u.id IN (SELECT id FROM users WHERE" IN_SECTIONS("users.id", "?2") "))"
            " GROUP BY status, r.code ORDER BY 1 DESC, 2 DESC, 3, 4 LIMIT ?3",
            INT(assignment_id), TEXT(section), INT(limit));
  query_to_json(rows, array);
}

#define SELECT_COMMENTS(where) \
  "SELECT u.name AS user, s.id AS submission, c.id AS id," SHOWN_AUTHOR("c.author") \
  ", written_at, line, text FROM comments c" \
  " CROSS JOIN submissions s ON s.id = submission_id CROSS JOIN users u ON u.id = user_id" \
  " WHERE " where " ORDER BY submission_id, line, c.id"

int64_t comments_add(Store *store, const Comment *comment) {
  return RUN(store, "INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
             INT(comment->submission_id), INT(comment->line), TEXT(comment->author),
             INT(comment->written_at), TEXT(comment->text));
}

int64_t comments_remove(Store *store, int64_t id, Text *text) {
  AUTO_QUERY Query row =
      QUERY(store, "DELETE FROM comments WHERE id = ? RETURNING submission_id, text", INT(id));
  int64_t submission_id = 0;
  READ_ROW(&row, INTO(submission_id), INTO(*text));
  return submission_id;
}

void comments_list(Store *store, int64_t assignment_id, int64_t submission_id, cJSON *array) {
  query_to_json(QUERY(store, SELECT_COMMENTS("assignment_id = ?1 AND ?2 IN (0, s.id)"),
                      INT(assignment_id), INT(submission_id), INT(true)),
                array);
}

void comments_list_of_team(Store *store, Enrolment who, bool for_staff, cJSON *array) {
  const char *sql =
      SELECT_COMMENTS("submission_id IN (SELECT id FROM submissions" OF_ENROLMENT_OR_TEAM ")");
  query_to_json(QUERY(store, sql, IDS(who), INT(for_staff)), array);
}
