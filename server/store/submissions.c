#include "server/store/submissions.h"

#include "server/store/jobs.h"
#include "server/store/query.h"
#include "server/store/rejudges.h"
#include "server/store/standings.h"

#define HEAD                                                                                      \
  "s.id, u.name AS user, a.name AS assignment, language, practice AS 'practice?', submitted_at, " \
  "file_name, disqualified"
#define FROM_SUBMISSIONS                                       \
  " FROM submissions s CROSS JOIN users u ON u.id = s.user_id" \
  " CROSS JOIN assignments a ON a.id = s.assignment_id "

int64_t submissions_add(Store *store, const NewSubmission *submission) {
  const int64_t id =
      RUN(store,
          "INSERT INTO submissions (user_id, assignment_id, language, file_name, practice, "
          "submitted_at,"
          " idempotency_key) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
          INT(submission->user->id), INT(submission->assignment->id),
          TEXT(LANGUAGE_NAMES[submission->language]), TEXT(submission->file_name.text),
          INT(submission->practice), INT(submission->arrived), TEXT(submission->idempotency_key));
  RUN(store, "INSERT INTO sources VALUES (?, ?)", INT(id), BLOB(submission->source));
  jobs_add(store, id, submission->user->id, submission->assignment->revision);
  rejudges_include(store, id);
  return id;
}

int64_t submissions_find_repeat(Store *store, const NewSubmission *submission, bool *same) {
  AUTO_QUERY Query row =
      QUERY(store,
            "SELECT id, assignment_id = ? AND practice = ? AND bytes = ? FROM submissions"
            " JOIN sources ON submission_id = id WHERE user_id = ? AND idempotency_key = ?",
            INT(submission->assignment->id), INT(submission->practice), BLOB(submission->source),
            INT(submission->user->id), TEXT(submission->idempotency_key));
  if (!query_next(&row)) return 0;
  *same = query_integer(&row, 1);
  return query_integer(&row, 0);
}

bool submissions_find(Store *store, int64_t id, Submission *submission) {
  AUTO_QUERY Query row =
      QUERY(store,
            "SELECT user_id, result_id NOT NULL, file_name, a.name, submitted_at, practice, is_ta, "
            "disqualified" FROM_SUBMISSIONS "WHERE s.id = ?",
            INT(id));
  if (!query_next(&row)) return false;
  *submission = (Submission){.id = id,
                             .user_id = query_integer(&row, 0),
                             .finished = query_integer(&row, 1),
                             .arrived = query_integer(&row, 4),
                             .practice = query_integer(&row, 5),
                             .is_a_tas = query_integer(&row, 6)};
  FORMAT(submission->disqualified, "%s", query_text(&row, 7));
  FORMAT(submission->file_name.text, "%s", query_text(&row, 2));
  FORMAT(submission->assignment, "%s", query_text(&row, 3));
  return true;
}

void submissions_source(Store *store, int64_t id, Text *out) {
  AUTO_QUERY Query row = QUERY(store, "SELECT bytes FROM sources WHERE submission_id = ?", INT(id));
  if (query_next(&row)) text_add_bytes(out, query_bytes(&row, 0));
}

void submissions_disqualify(Store *store, int64_t id, const char *reason) {
  RUN(store, "UPDATE submissions SET disqualified = ? WHERE id = ?", TEXT(reason), INT(id));
  standings_refresh_for(store, id);
}

void submissions_head(Store *store, int64_t id, cJSON *object) {
  AUTO_QUERY Query row = QUERY(store, "SELECT " HEAD FROM_SUBMISSIONS "WHERE s.id = ?", INT(id));
  if (query_next(&row)) query_row_to_json(&row, object);
}

void submissions_report(Store *store, int64_t id, Text *out) {
  AUTO_QUERY Query row = QUERY(
      store, "SELECT report FROM submissions s JOIN results r ON r.id = result_id WHERE s.id = ?",
      INT(id));
  if (query_next(&row)) text_add_bytes(out, query_bytes(&row, 0));
}

/* Two spellings, so that one user's list is read from the index on users. */
#define OF_USER "WHERE s.user_id = ?1 AND ?2 IN (0, +s.assignment_id)"
#define OF_ALL "WHERE ?1 = 0 AND ?2 IN (0, s.assignment_id)"
#define LIST(where)                                                                        \
  "SELECT " HEAD                                                                           \
  ", coalesce(status, iif(EXISTS (SELECT 1 FROM jobs JOIN running ON job_id = id"          \
  " WHERE submission_id = s.id AND rejudge_id IS NULL), 'running', 'queued')) AS status, " \
  "error_rate, max_hbm, max_sram,"                                                         \
  " cycles, score, coalesce(message, 'not finished yet') AS message" FROM_SUBMISSIONS      \
  "LEFT JOIN results r ON r.id = result_id " where " ORDER BY s.id DESC LIMIT ?3 OFFSET ?4"

int64_t submissions_list(Store *store, int64_t user_id, int64_t assignment_id, Page page,
                         cJSON *array) {
  AUTO_QUERY Query rows = QUERY(store, user_id ? LIST(OF_USER) : LIST(OF_ALL), INT(user_id),
                                INT(assignment_id), INT(page.limit), INT(page.offset));
  query_rows_to_json(&rows, array);
  return RUN(store,
             user_id ? "SELECT count(*) FROM submissions s " OF_USER
                     : "SELECT count(*) FROM submissions s " OF_ALL,
             INT(user_id), INT(assignment_id));
}
