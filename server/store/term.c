#include "server/store/term.h"
#include "server/store/query.h"

static const char *column_name(Query *row, int column) {
  const char *name = sqlite3_column_name(row->statement, column);
  if (!name) store_fail(row->store, "out of memory");
  return name ? name : "";
}

static void copy_row(Query *row, Store *to, const char *table) {
  const int count = sqlite3_column_count(row->statement);
  AUTO_TEXT Text sql = {0};
  text_printf(&sql, "REPLACE INTO %s", table);
  for (int i = 0; i < count; ++i)
    text_printf(&sql, "%s\"%s\"", i ? ", " : " (", column_name(row, i));
  for (int i = 0; i < count; ++i) text_add_string(&sql, i ? ", ?" : ") VALUES (?");
  text_add_string(&sql, ")");
  if (sql.failed) store_fail(to, "out of memory");
  AUTO_QUERY Query insert = query_open_once(to, text_string(&sql));
  for (int i = 0; i < count && !to->failed; ++i)
    if (sqlite3_bind_value(insert.statement, i + 1, sqlite3_column_value(row->statement, i)) !=
        SQLITE_OK)
      store_fail(to, "out of memory");
  query_next(&insert);
}

#define OF_STAFF " WHERE user_id IN (SELECT id FROM users WHERE is_ta AND NOT disabled)"

void tables_copy_staff_and_settings(Store *from, Store *to) {
  static const char *const COPIED[][2] = {{"users", " WHERE is_ta AND NOT disabled"},
                                          {"tokens", OF_STAFF " ORDER BY id"},
                                          {"course", ""},
                                          {"platform", ""},
                                          {"signing_keys", ""},
                                          {"platform_accounts", OF_STAFF}};
  for (size_t i = 0; i < COUNT_OF(COPIED); ++i) {
    AUTO_QUERY Query rows =
        query_open_once(from, phrase("SELECT * FROM %s%s", COPIED[i][0], COPIED[i][1]).text);
    while (query_next(&rows)) copy_row(&rows, to, COPIED[i][0]);
  }
  RUN(to, "UPDATE users SET last_turn = 0, on_roster = 0, section = ''");
  RUN(to, "UPDATE platform SET course_id = 0");
}

/* The others hold secrets, follow from these, or are archived as files. */
const char *tables_archived(size_t index) {
  static const char *const NAMES[] = {"course",        "users",
                                      "assignments",   "revisions",
                                      "earlier_files", "submissions",
                                      "results",       "rejudges",
                                      "extensions",    "overrides",
                                      "excusals",      "marks",
                                      "comments",      "released_marks",
                                      "teams",         "team_members",
                                      "audit",         "audit_people",
                                      "changes",       "rubric",
                                      "marked",        "platform_accounts",
                                      "deliveries"};
  return index < COUNT_OF(NAMES) ? NAMES[index] : NULL;
}

Query tables_rows(Store *store, const char *table) {
  return query_open_once(store, phrase("SELECT * FROM %s", table).text);
}

bool tables_next_row(Query *rows, cJSON **object) {
  json_free(object);
  if (!query_next(rows)) return false;
  *object = cJSON_CreateObject();
  query_row_to_json(rows, *object);
  return true;
}
