#include "server/store/standings.h"

#include "server/store/query.h"

#define BEST_FIRST "score DESC, cycles, max_sram, submitted_at, submission_id"

static void refresh(Store *store, int64_t assignment_id, int64_t user_id) {
  RUN(store, "DELETE FROM standings WHERE assignment_id = ? AND user_id = ?", INT(assignment_id),
      INT(user_id));
  RUN(store,
      "INSERT INTO standings SELECT assignment_id, user_id, submission_id, score, error_rate, "
      "max_hbm,"
      " max_sram, cycles, submitted_at FROM submissions s INDEXED BY submissions_by_user"
      " JOIN results r ON r.id = result_id JOIN users u ON u.id = user_id"
      " WHERE assignment_id = ? AND user_id = ? AND status = 'graded' AND NOT practice AND NOT "
      "is_ta"
      " ORDER BY " BEST_FIRST " LIMIT 1",
      INT(assignment_id), INT(user_id));
}

void standings_refresh_for(Store *store, int64_t submission_id) {
  AUTO_QUERY Query row = QUERY(store, "SELECT assignment_id, user_id FROM submissions WHERE id = ?",
                               INT(submission_id));
  if (query_next(&row)) refresh(store, query_integer(&row, 0), query_integer(&row, 1));
}

int64_t standings_list(Store *store, int64_t assignment_id, Page page, cJSON *array) {
  AUTO_QUERY Query rows = QUERY(
      store,
      "SELECT name AS user, score, error_rate, max_hbm, max_sram, cycles, submission_id AS "
      "submission,"
      " submitted_at FROM standings CROSS JOIN users u ON u.id = user_id WHERE assignment_id = ?"
      " ORDER BY " BEST_FIRST " LIMIT ? OFFSET ?",
      INT(assignment_id), INT(page.limit), INT(page.offset));
  for (int64_t rank = page.offset + 1; query_next(&rows); ++rank) {
    cJSON *entry = json_add_object(array, NULL);
    json_add_integer(entry, "rank", rank);
    query_row_to_json(&rows, entry);
  }
  return RUN(store, "SELECT count(*) FROM standings WHERE assignment_id = ?", INT(assignment_id));
}
