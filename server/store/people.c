#include "server/store/people.h"
#include "base/clock.h"
#include "server/store/query.h"

#define SELECT_USER                                                                   \
  "SELECT id, name, is_ta, disabled, on_roster, nickname, full_name, email, section," \
  " coalesce(late_days, -1), extra_days, time_factor, staff_role, school_sign_in FROM users "

static void store_sections(Store *store, const User *user) {
  RUN(store, "DELETE FROM sections WHERE user_id = ?", INT(user->id));
  if (*user->section)
    RUN(store, "INSERT OR IGNORE INTO sections SELECT ?, value FROM json_each(section_names(?))",
        INT(user->id), TEXT(user->section));
}

void users_add(Store *store, User *user, Hash token_hash) {
  user->id = RUN(
      store,
      "INSERT INTO users (name, is_ta, created_at, on_roster, nickname, full_name, email,"
      " section, staff_role, school_sign_in) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      TEXT(user->name), INT(user->is_ta), INT(time_now()), INT(user->on_roster),
      text_or_null(user->nickname), TEXT(user->full_name), TEXT(user->email), TEXT(user->section),
      INT(user->role), INT(user->school_sign_in));
  store_sections(store, user);
  if (*token_hash.text) tokens_replace_all(store, user->id, token_hash);
}

static StaffRole known_role(StaffRole role) { return role < ROLE_COUNT ? role : ROLE_OBSERVER; }

static bool read_user(Query *row, User *user) {
  *user = (User){0};
  if (!READ_ROW(row, INTO(user->id), INTO(user->name), INTO(user->is_ta), INTO(user->disabled),
                INTO(user->on_roster), INTO(user->nickname), INTO(user->full_name),
                INTO(user->email), INTO(user->section), INTO(user->late_days),
                INTO(user->accommodation.extra_days), INTO(user->accommodation.time_factor),
                INTO(user->role), INTO(user->school_sign_in)))
    return false;
  user->has_own_late_days = user->late_days >= 0;
  user->role = known_role(user->role);
  return true;
}

bool users_find(Store *store, const char *name, User *user) {
  AUTO_QUERY Query row = QUERY(store, SELECT_USER "WHERE name = ?", TEXT(name));
  return read_user(&row, user);
}

bool users_find_by_id(Store *store, int64_t id, User *user) {
  AUTO_QUERY Query row = QUERY(store, SELECT_USER "WHERE id = ?", INT(id));
  return read_user(&row, user);
}

bool users_find_by_email(Store *store, const char *email, User *user) {
  AUTO_QUERY Query row = QUERY(
      store, SELECT_USER "WHERE email = ? COLLATE NOCASE GROUP BY lower(email) HAVING count(*) = 1",
      TEXT(email));
  return read_user(&row, user);
}

bool users_find_by_token(Store *store, Hash token_hash, User *user) {
  AUTO_QUERY Query row = QUERY(
      store,
      SELECT_USER
      "WHERE id = (SELECT user_id FROM tokens WHERE hash = ?1 AND coalesce(expires_at > ?2, 1))",
      TEXT(token_hash.text), INT(time_now()));
  return read_user(&row, user);
}

bool users_find_by_nickname(Store *store, const char *nickname, User *user) {
  AUTO_QUERY Query row = QUERY(store, SELECT_USER "WHERE nickname = ?", TEXT(nickname));
  return read_user(&row, user);
}

bool users_next(Store *store, User *user) {
  AUTO_QUERY Query row =
      QUERY(store, SELECT_USER "WHERE name > ? ORDER BY name LIMIT 1", TEXT(user->name));
  return read_user(&row, user);
}

int64_t users_count(Store *store) { return RUN(store, "SELECT count(*) FROM users"); }

int64_t users_count_with_email(Store *store, const char *email) {
  return RUN(store, "SELECT count(*) FROM users WHERE email = ? COLLATE NOCASE", TEXT(email));
}

void users_update(Store *store, const User *user) {
  RUN(store,
      "UPDATE users SET name = ?, disabled = ?, on_roster = ?, nickname = ?, full_name = ?,"
      " email = ?, section = ?, late_days = nullif(?, -1), extra_days = ?, time_factor = max(1, ?)"
      ", is_ta = ?, staff_role = ?, school_sign_in = ? WHERE id = ?",
      TEXT(user->name), INT(user->disabled), INT(user->on_roster), text_or_null(user->nickname),
      TEXT(user->full_name), TEXT(user->email), TEXT(user->section),
      INT(user->has_own_late_days ? user->late_days : -1), INT(user->accommodation.extra_days),
      REAL(user->accommodation.time_factor), INT(user->is_ta), INT(user->role),
      INT(user->school_sign_in), INT(user->id));
  store_sections(store, user);
}

bool users_are_in_sections(Store *store, int64_t user_id, const char *list) {
  return RUN(store, "SELECT" IN_SECTIONS("?1", "?2"), INT(user_id), TEXT(list));
}

void sections_list(Store *store, cJSON *names) {
  AUTO_QUERY Query rows = QUERY(store,
                                "SELECT DISTINCT s.name FROM sections s JOIN users u ON u.id = "
                                "user_id WHERE NOT is_ta ORDER BY 1");
  for (const char *name; READ_ROW(&rows, INTO(name));) json_add_string(names, NULL, name);
}

bool users_name_is_taken(Store *store, const char *name, int64_t except_id) {
  return RUN(store, "SELECT count(*) FROM users WHERE (name = ?1 OR nickname = ?1) AND id != ?2",
             TEXT(name), INT(except_id));
}

#define OF_USER ", u.id, u.name, is_ta, disabled, school_sign_in, staff_role FROM users u "

void users_visit_keys(Store *store, bool with_logins, KeyVisitor *visit, void *context) {
  AUTO_QUERY Query rows = QUERY(store,
                                "SELECT ?1, hash" OF_USER
                                "JOIN tokens ON user_id = u.id"
                                " UNION ALL SELECT ?2, name" OF_USER
                                "WHERE ?4"
                                " UNION ALL SELECT ?3, email" OF_USER
                                "WHERE ?4 AND instr(email, '@')"
                                " GROUP BY lower(email) HAVING count(*) = 1",
                                INT(KEY_TOKEN), INT(KEY_LOGIN), INT(KEY_EMAIL), INT(with_logins));
  KeyKind kind;
  const char *key;
  KeyHolder holder;
  while (READ_ROW(&rows, INTO(kind), INTO(key), INTO(holder.id), INTO(holder.name),
                  INTO(holder.is_ta), INTO(holder.disabled), INTO(holder.school_sign_in),
                  INTO(holder.role))) {
    holder.role = known_role(holder.role);
    visit(kind, key, &holder, context);
  }
}

int64_t course_late_days(Store *store) { return RUN(store, "SELECT late_days FROM course"); }

Phrase course_timezone(Store *store) {
  AUTO_QUERY Query row = QUERY(store, "SELECT timezone FROM course");
  Phrase zone = {""};
  READ_ROW(&row, INTO(zone.text));
  return zone;
}

void course_set_timezone(Store *store, const char *zone) {
  RUN(store, "UPDATE course SET timezone = ?", TEXT(zone));
}

void course_set_late_days(Store *store, int64_t days) {
  RUN(store, "UPDATE course SET late_days = ?", INT(days));
}

#define SELECT_TOKEN \
  "SELECT id, user_id, name, hash, made_with, created_at, expires_at FROM tokens "

void tokens_add(Store *store, StoredToken *token) {
  token->id =
      RUN(store,
          "INSERT INTO tokens (user_id, name, hash, made_with, created_at, expires_at)"
          " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
          INT(token->user_id), TEXT(token->name), TEXT(token->hash.text),
          int_or_null(token->made_with), INT(token->created_at), int_or_null(token->expires_at));
}

void tokens_prune_launches(Store *store, int64_t user_id) {
  enum { MOST_LAUNCHES = 20 };
  RUN(store,
      "DELETE FROM tokens WHERE expires_at <= ?2 OR id IN (SELECT id FROM tokens WHERE user_id = ?1"
      " AND expires_at NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?3)",
      INT(user_id), INT(time_now()), INT(MOST_LAUNCHES));
}

void tokens_replace_all(Store *store, int64_t user_id, Hash hash) {
  RUN(store, "DELETE FROM tokens WHERE user_id = ?", INT(user_id));
  tokens_add(store,
             &(StoredToken){
                 .user_id = user_id, .name = "from staff", .hash = hash, .created_at = time_now()});
}

void tokens_note_assistant(Store *store, int64_t user_id) {
  RUN(store, "UPDATE tokens SET by_assistant = 1 WHERE user_id = ?", INT(user_id));
}

bool tokens_remove_assistants(Store *store, int64_t user_id) {
  return RUN(store, "DELETE FROM tokens WHERE user_id = ? AND by_assistant RETURNING 1",
             INT(user_id));
}

void tokens_remove(Store *store, int64_t id) {
  RUN(store, "DELETE FROM tokens WHERE id = ?", INT(id));
}

static bool read_token(Query *row, StoredToken *token) {
  *token = (StoredToken){0};
  return READ_ROW(row, INTO(token->id), INTO(token->user_id), INTO(token->name),
                  INTO(token->hash.text), INTO(token->made_with), INTO(token->created_at),
                  INTO(token->expires_at));
}

bool tokens_find(Store *store, Hash hash, StoredToken *token) {
  AUTO_QUERY Query row = QUERY(store, SELECT_TOKEN "WHERE hash = ?", TEXT(hash.text));
  return read_token(&row, token);
}

bool tokens_next(Store *store, int64_t user_id, StoredToken *token) {
  AUTO_QUERY Query row = QUERY(
      store, SELECT_TOKEN "WHERE user_id = ? AND id > ? AND expires_at ISNULL ORDER BY id LIMIT 1",
      INT(user_id), INT(token->id));
  return read_token(&row, token);
}

int64_t tokens_count(Store *store, int64_t user_id) {
  return RUN(store, "SELECT count(*) FROM tokens WHERE user_id = ? AND expires_at ISNULL",
             INT(user_id));
}

bool tokens_name_is_taken(Store *store, int64_t user_id, const char *name) {
  return RUN(store, "SELECT count(*) FROM tokens WHERE user_id = ? AND name = ?", INT(user_id),
             TEXT(name));
}

Team teams_find_by_id(Store *store, int64_t id) {
  Team team = {0};
  if (!id) return team;
  AUTO_QUERY Query row = QUERY(store,
                               "SELECT id, name, (SELECT count(*) FROM team_members"
                               " WHERE team_id = ?1) FROM teams WHERE id = ?1",
                               INT(id));
  READ_ROW(&row, INTO(team.id), INTO(team.name.text), INTO(team.count));
  return team;
}

Team teams_find(Store *store, Enrolment who) {
  return teams_find_by_id(store, RUN(store, "SELECT " TEAM_OF_ENROLMENT, IDS(who)));
}

bool team_next_member(Store *store, const Team *team, User *member) {
  if (!team->id) return false;
  AUTO_QUERY Query row = QUERY(store,
                               SELECT_USER
                               "WHERE id = (SELECT min(user_id) FROM team_members"
                               " WHERE team_id = ? AND user_id > ?)",
                               INT(team->id), INT(member->id));
  return read_user(&row, member);
}

Team teams_find_by_name(Store *store, int64_t assignment_id, const char *name) {
  return teams_find_by_id(
      store, RUN(store, "SELECT id FROM teams WHERE assignment_id = ? AND name = ? COLLATE NOCASE",
                 INT(assignment_id), TEXT(name)));
}

bool teams_next(Store *store, int64_t assignment_id, Team *team) {
  *team = teams_find_by_id(
      store,
      RUN(store, "SELECT id FROM teams WHERE assignment_id = ? AND id > ? ORDER BY id LIMIT 1",
          INT(assignment_id), INT(team->id)));
  return team->id;
}

void teams_rename(Store *store, int64_t id, const char *name) {
  RUN(store, "UPDATE teams SET name = ? WHERE id = ?", TEXT(name), INT(id));
}

int64_t teams_add(Store *store, int64_t assignment_id, const char *name) {
  return RUN(store, "INSERT INTO teams VALUES (NULL, ?, ?) RETURNING id", INT(assignment_id),
             TEXT(name));
}

void teams_join(Store *store, Enrolment who, int64_t id) {
  RUN(store, "INSERT INTO team_members VALUES (?, ?, ?)", IDS(who), INT(id));
}

bool teams_leave(Store *store, Enrolment who) {
  const int64_t id =
      RUN(store, "DELETE FROM team_members" OF_ENROLMENT " RETURNING team_id", IDS(who));
  RUN(store,
      "DELETE FROM teams WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM team_members WHERE team_id = "
      "?1)",
      INT(id));
  return id;
}

/* A member of staff may also have acted through sudo, from an account with their name. */
#define BY_THEM                                                                                  \
  "(actor_id = ?1 OR (?3 AND actor_id IS NULL AND (actor = ?2 OR instr(actor, ?2 || ', as ') = " \
  "1)))"

/* The guard is gone only within this transaction, so nobody else ever finds it missing. */
int64_t erasure_redact_audit(Store *store, const User *user) {
  AUTO_TEXT Text guard = {0};
  Query row = QUERY(store, "SELECT sql FROM sqlite_schema WHERE name = 'audit_never_changes'");
  READ_ROW(&row, INTO(guard));
  query_close(&row);
  store_script(store, "DROP TRIGGER audit_never_changes");
  RUN(store,
      "UPDATE comments SET author = '" ERASED
      "'"
      " WHERE (author, written_at) IN (SELECT actor, done_at FROM audit WHERE " BY_THEM ")",
      INT(user->id), TEXT(user->name), INT(user->is_ta));
  RUN(store,
      "UPDATE audit SET actor_id = NULL,"
      " actor = '" ERASED "' || iif(actor_id, '', substr(actor, length(?2) + 1)) WHERE " BY_THEM,
      INT(user->id), TEXT(user->name), INT(user->is_ta));
  RUN(store,
      "UPDATE audit SET action = operation || ' " ERASED
      "'"
      " WHERE id IN (SELECT audit_id FROM audit_people WHERE user_id = ?)",
      INT(user->id));
  const int64_t count = RUN(store, "SELECT changes()");
  store_script(store, text_string(&guard));
  return count;
}

#define TEAMMATE                                                                                 \
  " (SELECT min(mate.user_id) FROM team_members own JOIN team_members mate USING (team_id)"      \
  "  WHERE own.assignment_id = submissions.assignment_id AND own.user_id = ?1 AND mate.user_id " \
  "!= ?1)"

int64_t erasure_keep_team_work(Store *store, int64_t user_id) {
  RUN(store,
      "UPDATE submissions SET user_id =" TEAMMATE
      ", file_name = iif(language = 'c', 'solution.c', 'src.hpp')"
      " WHERE user_id = ?1 AND NOT practice AND disqualified IS NULL AND" TEAMMATE " NOT NULL",
      INT(user_id));
  return RUN(store, "SELECT changes()");
}

int64_t users_created_at(Store *store, int64_t user_id) {
  return RUN(store, "SELECT created_at FROM users WHERE id = ?", INT(user_id));
}

#define THEIR_SUBMISSIONS " submission_id IN (SELECT id FROM submissions WHERE user_id = ?1)"

static void remove_work(Store *store, int64_t id) {
  RUN(store, "UPDATE submissions SET result_id = NULL WHERE user_id = ?", INT(id));
  RUN(store, "DELETE FROM leaderboard WHERE" THEIR_SUBMISSIONS, INT(id));
  RUN(store, "DELETE FROM jobs WHERE" THEIR_SUBMISSIONS, INT(id));
  RUN(store, "DELETE FROM results WHERE" THEIR_SUBMISSIONS, INT(id));
  RUN(store, "DELETE FROM sources WHERE" THEIR_SUBMISSIONS, INT(id));
  RUN(store, "DELETE FROM rejudges WHERE user_id = ?1 OR" THEIR_SUBMISSIONS, INT(id));
}

/* The schema says which tables those are, so that none can be forgotten. */
static void remove_rows_with_user_id(Store *store, int64_t id) {
  AUTO_TEXT Text script = {0};
  AUTO_QUERY Query row =
      QUERY(store,
            "SELECT group_concat(printf('DELETE FROM \"%w\" WHERE user_id = %d;', t.name, ?), '')"
            " FROM sqlite_schema t, pragma_foreign_key_list(t.name) k"
            " WHERE t.type = 'table' AND k.\"table\" = 'users' AND k.\"from\" = 'user_id'",
            INT(id));
  READ_ROW(&row, INTO(script));
  store_script(store, text_string(&script));
}

void erasure_remove_user(Store *store, const User *user) {
  remove_work(store, user->id);
  remove_rows_with_user_id(store, user->id);
  RUN(store, "UPDATE receipts SET reply = NULL WHERE reply NOT NULL");
  RUN(store, "DELETE FROM teams WHERE id NOT IN (SELECT team_id FROM team_members)");
  RUN(store, "DELETE FROM users WHERE id = ?", INT(user->id));
}

/* secure_delete would miss the stale copies that rows leave as they move between pages. */
bool erasure_wipe_files(Store *store, Error *error) {
  store_lock(store);
  store_script(store, "PRAGMA temp_store = FILE; VACUUM"); /* which makes a whole copy there */
  if (RUN(store, "PRAGMA wal_checkpoint(TRUNCATE)") != 0)
    store_fail(store, "another program has been reading the database for too long");
  const bool is_wiped = store_check(store, error);
  store_script(store, "PRAGMA temp_store = MEMORY");
  store_rollback(store);
  return store_check(store, error) && is_wiped;
}
