#include "server/store/grades.h"
#include "server/store/query.h"

bool overrides_find(Store *store, Enrolment who, Override *override) {
  AUTO_QUERY Query row =
      QUERY(store, "SELECT points, reason FROM overrides" OF_ENROLMENT, IDS(who));
  return READ_ROW(&row, INTO(override->points), INTO(override->reason));
}

void overrides_set(Store *store, Enrolment who, const Override *override) {
  RUN(store, "DELETE FROM overrides" OF_ENROLMENT, IDS(who));
  if (override)
    RUN(store, "INSERT INTO overrides VALUES (?, ?, ?, ?)", IDS(who), REAL(override->points),
        TEXT(override->reason));
}

bool marks_find(Store *store, Enrolment who, const char *reason, double *points) {
  AUTO_QUERY Query row = QUERY(store, "SELECT points FROM marks" OF_ENROLMENT " AND reason = ?3",
                               IDS(who), TEXT(reason));
  return READ_ROW(&row, INTO(*points));
}

void marks_remove(Store *store, Enrolment who, const char *reason) {
  RUN(store, "DELETE FROM marks" OF_ENROLMENT " AND reason = ?3", IDS(who), TEXT(reason));
}

void marks_set(Store *store, Enrolment who, Mark mark) {
  RUN(store,
      "INSERT OR REPLACE INTO marks VALUES (?1, ?2, ?3, ?4, ?5, coalesce((SELECT audit_id FROM "
      "marks" OF_ENROLMENT " AND reason = ?3 AND points = ?4), ?6))",
      IDS(who), TEXT(mark.reason), REAL(mark.points), int_or_null(mark.submission_id),
      INT(mark.audit_id));
}

void marks_replace(Store *store, Enrolment who, const char *reason, Mark mark) {
  RUN(store, "UPDATE marks SET reason = ?4, points = ?5" OF_ENROLMENT " AND reason = ?3", IDS(who),
      TEXT(reason), TEXT(mark.reason), REAL(mark.points));
}

Query marks_of(Store *store, Enrolment who, bool for_staff) {
  return QUERY(store,
               "SELECT points, reason, submission_id," SHOWN_AUTHOR(
                   "actor") " FROM marks LEFT JOIN audit ON audit.id = audit_id" OF_ENROLMENT
                            " ORDER BY reason",
               IDS(who), INT(for_staff));
}

bool marks_next(Query *rows, Mark *mark) {
  *mark = (Mark){0};
  return READ_ROW(rows, INTO(mark->points), INTO(mark->reason), INTO(mark->submission_id),
                  INTO(mark->author));
}

#define SELECT_ITEM "SELECT id, points, name FROM rubric WHERE assignment_id = ? AND "

static bool read_item(Query *row, RubricItem *item) {
  return READ_ROW(row, INTO(item->id), INTO(item->points), INTO(item->name));
}

bool rubric_find(Store *store, int64_t assignment_id, const char *name, RubricItem *item) {
  AUTO_QUERY Query row = QUERY(store, SELECT_ITEM "name = ?", INT(assignment_id), TEXT(name));
  return read_item(&row, item);
}

bool rubric_next(Store *store, int64_t assignment_id, RubricItem *item) {
  AUTO_QUERY Query row =
      QUERY(store, SELECT_ITEM "id > ? ORDER BY id LIMIT 1", INT(assignment_id), INT(item->id));
  return read_item(&row, item);
}

int64_t rubric_count(Store *store, int64_t assignment_id) {
  return RUN(store, "SELECT count(*) FROM rubric WHERE assignment_id = ?", INT(assignment_id));
}

void rubric_set(Store *store, int64_t assignment_id, const RubricItem *item) {
  RUN(store, "REPLACE INTO rubric VALUES (?, ?, ?, ?)", int_or_null(item->id), INT(assignment_id),
      TEXT(item->name), REAL(item->points));
}

void rubric_remove(Store *store, int64_t id) {
  RUN(store, "DELETE FROM rubric WHERE id = ?", INT(id));
}

void rubric_list(Store *store, int64_t assignment_id, cJSON *array) {
  query_to_json(
      QUERY(
          store,
          "SELECT points, (SELECT count(*) FROM marks WHERE assignment_id = ?1"
          " AND reason = name) AS students, name FROM rubric WHERE assignment_id = ?1 ORDER BY id",
          INT(assignment_id)),
      array);
}

void rubric_list_for(Store *store, Enrolment who, cJSON *array) {
  double points;
  for (RubricItem item = {0}; rubric_next(store, who.assignment_id, &item);) {
    cJSON *row = json_add_object(array, NULL);
    json_add_string(row, "name", item.name);
    json_add_real(row, "points", item.points);
    json_add_bool(row, "given", marks_find(store, who, item.name, &points));
  }
}

int64_t marking_find(Store *store, Enrolment who) {
  return RUN(store, "SELECT submission_id FROM marked" OF_ENROLMENT, IDS(who));
}

void marking_set(Store *store, Enrolment who, int64_t submission_id) {
  RUN(store, "DELETE FROM marked" OF_ENROLMENT, IDS(who));
  if (submission_id)
    RUN(store, "INSERT INTO marked VALUES (?, ?, ?)", IDS(who), INT(submission_id));
}

bool marks_are_released(Store *store, int64_t assignment_id) {
  return RUN(store, "SELECT 1 FROM released_marks WHERE assignment_id = ?", INT(assignment_id));
}

void marks_release(Store *store, int64_t assignment_id, int64_t time) {
  RUN(store, "DELETE FROM released_marks WHERE assignment_id = ?", INT(assignment_id));
  if (time) RUN(store, "INSERT INTO released_marks VALUES (?, ?)", INT(assignment_id), INT(time));
}

bool grades_take_stale(Store *store, Enrolment *who) {
  AUTO_QUERY Query row = QUERY(store, "SELECT assignment_id, user_id FROM stale_grades LIMIT 1");
  if (!READ_ROW(&row, INTO(who->assignment_id), INTO(who->user_id))) return false;
  RUN(store, "DELETE FROM stale_grades" OF_ENROLMENT, IDS(*who));
  return true;
}

void grades_mark_others_stale(Store *store, Enrolment who) {
  RUN(store,
      "INSERT INTO stale_grades SELECT id, ?2 FROM assignments WHERE id != ?1 ON CONFLICT DO "
      "NOTHING",
      IDS(who));
}

bool grades_find(Store *store, Enrolment who, KeptGrade *grade) {
  AUTO_QUERY Query row = QUERY(store,
                               "SELECT points, due_at, closes_at, submission_id, earned, "
                               "is_overridden, is_excused, late_days FROM grades" OF_ENROLMENT,
                               IDS(who));
  return READ_ROW(&row, INTO(grade->points), INTO(grade->due), INTO(grade->closes),
                  INTO(grade->submission), INTO(grade->earned), INTO(grade->is_overridden),
                  INTO(grade->is_excused), INTO(grade->late_days));
}

void grades_keep(Store *store, Enrolment who, KeptGrade grade) {
  RUN(store, "REPLACE INTO grades VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", IDS(who),
      REAL(grade.points), int_or_null(grade.due), int_or_null(grade.closes),
      int_or_null(grade.submission), REAL(grade.earned), INT(grade.is_overridden),
      INT(grade.is_excused), INT(grade.late_days));
}

int64_t grades_last_deadline(Store *store, int64_t assignment_id) {
  return RUN(store,
             "SELECT max(coalesce(closes_at, due_at)) FROM grades JOIN users u ON u.id = user_id"
             " WHERE assignment_id = ? AND NOT (is_excused OR disabled OR is_ta)",
             INT(assignment_id));
}

void leaderboard_set(Store *store, Enrolment who, bool frozen, int64_t submission_id, SortKey key) {
  const Bytes bytes = {(const char *)key.bytes, (const char *)key.bytes + sizeof key.bytes};
  if (submission_id)
    RUN(store,
        "INSERT INTO leaderboard VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
        " SET submission_id = ?4, sort_key = ?5 WHERE sort_key != ?5",
        IDS(who), INT(frozen), INT(submission_id), BLOB(bytes));
  else
    RUN(store, "DELETE FROM leaderboard" OF_ENROLMENT " AND frozen = ?3", IDS(who), INT(frozen));
}

Query leaderboard_page(Store *store, Board board, Page page) {
  return QUERY(store,
               "SELECT s.id, submitted_at, u.id, name, nickname, sort_key, " VERDICT_COLUMNS
               " FROM (SELECT submission_id, sort_key FROM leaderboard WHERE assignment_id = ?"
               "  AND frozen = ? ORDER BY sort_key LIMIT ? OFFSET ?) page"
               " CROSS JOIN submissions s ON s.id = page.submission_id"
               " CROSS JOIN users u ON u.id = s.user_id CROSS JOIN results r ON r.id = s.result_id"
               " ORDER BY sort_key",
               INT(board.assignment_id), INT(board.frozen), INT(page.limit), INT(page.offset));
}

bool leaderboard_next(Query *rows, BoardEntry *entry) {
  Bytes key;
  *entry = (BoardEntry){0};
  if (!READ_ROW(rows, INTO(entry->submission_id), INTO(entry->arrived), INTO(entry->sender.id),
                INTO(entry->sender.name), INTO(entry->sender.nickname), INTO(key),
                INTO_VERDICT(entry->verdict)))
    return false;
  if (bytes_size(key) == sizeof entry->key) memcpy(entry->key.bytes, key.start, sizeof entry->key);
  return true;
}

int64_t leaderboard_count(Store *store, Board board) {
  return RUN(store, "SELECT count(*) FROM leaderboard WHERE assignment_id = ? AND frozen = ?",
             INT(board.assignment_id), INT(board.frozen));
}

RulesVersions grades_rules_versions(Store *store, int64_t assignment_id) {
  AUTO_QUERY Query row = QUERY(store,
                               "SELECT min(rules_version), max(rules_version) FROM submissions s "
                               "JOIN results r ON r.id = result_id WHERE s.id IN"
                               " (SELECT submission_id FROM leaderboard WHERE assignment_id = ?1"
                               "  UNION SELECT submission_id FROM grades WHERE assignment_id = ?1)",
                               INT(assignment_id));
  RulesVersions versions = {0};
  READ_ROW(&row, INTO(versions.oldest), INTO(versions.newest));
  return versions;
}
