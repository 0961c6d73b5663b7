#include "server/store/assignments.h"

#include "grader/formats/rules_json.h"
#include "server/store/query.h"

#define SELECT_ASSIGNMENT                                                                    \
  "SELECT a.id, revision_id, name, title, languages, rules, dataset_hash, opens_at, due_at," \
  " closes_at FROM assignments a JOIN revisions r ON r.id = revision_id "

Hash datasets_add(Store *store, Bytes floats) {
  const Hash hash = hash_of(floats);
  RUN(store, "INSERT INTO datasets VALUES (?, ?) ON CONFLICT DO NOTHING", TEXT(hash.text),
      BLOB(floats));
  return hash;
}

bool datasets_read(Store *store, const char *hash, Text *out) {
  AUTO_QUERY Query row = QUERY(store, "SELECT floats FROM datasets WHERE hash = ?", TEXT(hash));
  if (!query_next(&row)) return false;
  text_add_bytes(out, query_bytes(&row, 0));
  return !out->failed;
}

void assignments_revise(Store *store, Assignment *assignment) {
  AUTO_TEXT Text rules = {0};
  if (!rules_encode(&assignment->rules, &rules)) store_fail(store, "out of memory");
  assignment->revision = RUN(
      store,
      "INSERT INTO revisions (assignment_id, rules, dataset_hash) VALUES (?, ?, ?) RETURNING id",
      INT(assignment->id), TEXT(text_string(&rules)), TEXT(assignment->dataset.text));
  RUN(store, "UPDATE assignments SET revision_id = ? WHERE id = ?", INT(assignment->revision),
      INT(assignment->id));
}

void assignments_add(Store *store, Assignment *assignment) {
  assignment->id =
      RUN(store, "INSERT INTO assignments (name, title, languages) VALUES (?, ?, ?) RETURNING id",
          TEXT(assignment->name), TEXT(assignment->title), INT(assignment->languages));
  assignments_revise(store, assignment);
}

static bool read_assignment(Query *row, Assignment *assignment) {
  if (!query_next(row)) return false;
  *assignment = (Assignment){
      .id = query_integer(row, 0),
      .revision = query_integer(row, 1),
      .languages = (unsigned)query_integer(row, 4),
      .schedule = {query_integer(row, 7), query_integer(row, 8), query_integer(row, 9)}};
  FORMAT(assignment->name, "%s", query_text(row, 2));
  FORMAT(assignment->title, "%s", query_text(row, 3));
  FORMAT(assignment->dataset.text, "%s", query_text(row, 6));
  Error error;
  if (!rules_decode(query_bytes(row, 5), &assignment->rules, &error))
    store_fail(row->store, "%s", error.text);
  return !row->store->failed;
}

bool assignments_find(Store *store, const char *name, Assignment *assignment) {
  AUTO_QUERY Query row = QUERY(store, SELECT_ASSIGNMENT "WHERE name = ?", TEXT(name));
  return read_assignment(&row, assignment);
}

bool assignments_next(Store *store, Assignment *assignment) {
  AUTO_QUERY Query row =
      QUERY(store, SELECT_ASSIGNMENT "WHERE a.id > ? ORDER BY a.id LIMIT 1", INT(assignment->id));
  return read_assignment(&row, assignment);
}
