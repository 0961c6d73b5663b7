#include "server/store/standings.h"

#include "server/store/query.h"

void standings_refresh(Store *store, int64_t assignment_id, int64_t user_id) {
  RUN(store, "DELETE FROM standings WHERE assignment_id = ? AND user_id = ?", INT(assignment_id),
      INT(user_id));
  const bool freezes =
      RUN(store, "SELECT freeze_at FROM assignments WHERE id = ?", INT(assignment_id));
  for (int frozen = 0; frozen <= freezes; ++frozen)
    RUN(store,
        "INSERT INTO standings SELECT assignment_id, ?3, user_id, submission_id, score, error_rate,"
        " max_hbm, max_sram, cycles, submitted_at FROM rankable JOIN results r ON r.id = result_id"
        " WHERE assignment_id = ?1 AND user_id = ?2 AND status = 'graded' AND (NOT ?3 OR "
        "submitted_at < freeze_at)"
        " ORDER BY " BEST_FIRST " LIMIT 1",
        INT(assignment_id), INT(user_id), INT(frozen));
}

void standings_refresh_for(Store *store, int64_t submission_id) {
  AUTO_QUERY Query row = QUERY(store, "SELECT assignment_id, user_id FROM submissions WHERE id = ?",
                               INT(submission_id));
  if (query_next(&row)) standings_refresh(store, query_integer(&row, 0), query_integer(&row, 1));
}

void standings_refresh_all(Store *store, int64_t assignment_id) {
  AUTO_QUERY Query users =
      QUERY(store, "SELECT DISTINCT user_id FROM submissions WHERE assignment_id = ?",
            INT(assignment_id));
  while (query_next(&users)) standings_refresh(store, assignment_id, query_integer(&users, 0));
}

#define ENTRIES(who)                                                                          \
  "SELECT " who                                                                               \
  ", score, error_rate, max_hbm, max_sram, cycles, submission_id AS submission,"              \
  " submitted_at FROM standings CROSS JOIN users u ON u.id = user_id WHERE assignment_id = ?" \
  " AND frozen = ? ORDER BY " BEST_FIRST " LIMIT ? OFFSET ?"

int64_t standings_list(Store *store, Board board, Page page, cJSON *array) {
  AUTO_QUERY Query rows =
      QUERY(store,
            board.with_logins ? ENTRIES("name AS user, nickname")
                              : ENTRIES("coalesce(nickname, name) AS user"),
            INT(board.assignment_id), INT(board.frozen), INT(page.limit), INT(page.offset));
  for (int64_t rank = page.offset + 1; query_next(&rows); ++rank) {
    cJSON *entry = json_add_object(array, NULL);
    json_add_integer(entry, "rank", rank);
    query_row_to_json(&rows, entry);
  }
  return RUN(store, "SELECT count(*) FROM standings WHERE assignment_id = ? AND frozen = ?",
             INT(board.assignment_id), INT(board.frozen));
}
