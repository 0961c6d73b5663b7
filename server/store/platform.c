#include "server/store/platform.h"

#include <math.h>

#include "base/clock.h"
#include "server/store/query.h"

void platform_read(Store *store, Platform *platform) {
  AUTO_QUERY Query row = QUERY(
      store,
      "SELECT own_url, secret, invitation, invited_at, issuer, client_id, auth_url, token_url,"
      " token_audience, keys_url, course_id FROM platform");
  *platform = (Platform){0};
  if (READ_ROW(&row, INTO(platform->own_url), INTO(platform->secret.text),
               INTO(platform->invitation.text), INTO(platform->invited_at), INTO(platform->issuer),
               INTO(platform->client_id), INTO(platform->auth_url), INTO(platform->token_url),
               INTO(platform->token_audience), INTO(platform->keys_url), INTO(platform->course.id)))
    platform_courses_find(store, platform->course.id, &platform->course);
}

void platform_save(Store *store, const Platform *platform) {
  RUN(store, "REPLACE INTO platform VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0)",
      TEXT(platform->own_url), TEXT(platform->secret.text), TEXT(platform->invitation.text),
      INT(platform->invited_at), TEXT(platform->issuer), TEXT(platform->client_id),
      TEXT(platform->auth_url), TEXT(platform->token_url), TEXT(platform->token_audience),
      TEXT(platform->keys_url), INT(platform->course.id));
}

void platform_remove(Store *store) {
  store_script(store,
               "DELETE FROM platform; DELETE FROM platform_courses; DELETE FROM signing_keys;"
               "DELETE FROM platform_accounts; DELETE FROM deliveries;"
               "DELETE FROM tokens WHERE expires_at NOT NULL");
}

int64_t platform_keys(Store *store, Text *keys) {
  AUTO_QUERY Query row = QUERY(store, "SELECT keys, keys_fetched_at FROM platform");
  int64_t time = 0;
  READ_ROW(&row, INTO(*keys), INTO(time));
  return time;
}

void platform_save_keys(Store *store, const char *keys, int64_t time) {
  RUN(store, "UPDATE platform SET keys = ?, keys_fetched_at = ?", TEXT(keys), INT(time));
}

#define NOT_CONNECTED " FROM platform_courses WHERE id NOT IN (SELECT course_id FROM platform)"

/* Not every launch names the services. */
void platform_courses_note(Store *store, PlatformCourse *course, int64_t time) {
  enum { MOST_KEPT = 20 };
  course->id = RUN(store,
                   "UPDATE platform_courses SET title = ?3, seen_at = ?6,"
                   " members_url = coalesce(nullif(?4, ''), members_url),"
                   " columns_url = coalesce(nullif(?5, ''), columns_url)"
                   " WHERE deployment = ?1 AND context = ?2 RETURNING id",
                   TEXT(course->deployment), TEXT(course->context), TEXT(course->title),
                   TEXT(course->members_url), TEXT(course->columns_url), INT(time));
  if (course->id) return;
  course->id =
      RUN(store, "INSERT INTO platform_courses VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
          TEXT(course->deployment), TEXT(course->context), TEXT(course->title),
          TEXT(course->members_url), TEXT(course->columns_url), INT(time));
  RUN(store,
      "DELETE FROM platform_courses WHERE id IN (SELECT id" NOT_CONNECTED
      " ORDER BY seen_at DESC, id DESC LIMIT -1 OFFSET ?)",
      INT(MOST_KEPT));
}

bool platform_courses_find(Store *store, int64_t id, PlatformCourse *course) {
  AUTO_QUERY Query row = QUERY(store,
                               "SELECT id, deployment, context, title, members_url, columns_url"
                               " FROM platform_courses WHERE id = ?",
                               INT(id));
  return READ_ROW(&row, INTO(course->id), INTO(course->deployment), INTO(course->context),
                  INTO(course->title), INTO(course->members_url), INTO(course->columns_url));
}

void platform_courses_list(Store *store, cJSON *array) {
  query_to_json(QUERY(store, "SELECT id AS number, seen_at, context, title" NOT_CONNECTED
                             " ORDER BY id DESC"),
                array);
}

void signing_keys_add(Store *store, const char *jwk, int64_t retired_at) {
  RUN(store, "UPDATE signing_keys SET retired_at = min(coalesce(retired_at, ?1), ?1)",
      INT(retired_at));
  RUN(store, "DELETE FROM signing_keys WHERE retired_at <= ?", INT(time_now()));
  RUN(store, "INSERT INTO signing_keys (jwk) VALUES (?)", TEXT(jwk));
}

Query signing_keys_current(Store *store) {
  return QUERY(store,
               "SELECT jwk FROM signing_keys WHERE coalesce(retired_at > ?, 1) ORDER BY id DESC",
               INT(time_now()));
}

bool signing_keys_next(Query *rows, const char **jwk) { return READ_ROW(rows, INTO(*jwk)); }

#define SELECT_ACCOUNT "SELECT user_id, subject, role FROM platform_accounts WHERE "

static bool read_account(Query *row, PlatformAccount *account) {
  return READ_ROW(row, INTO(account->user_id), INTO(account->subject), INTO(account->role));
}

bool accounts_find(Store *store, const char *subject, PlatformAccount *account) {
  AUTO_QUERY Query row = QUERY(store, SELECT_ACCOUNT "subject = ?", TEXT(subject));
  return read_account(&row, account);
}

bool accounts_find_by_user(Store *store, int64_t user_id, PlatformAccount *account) {
  AUTO_QUERY Query row = QUERY(store, SELECT_ACCOUNT "user_id = ?", INT(user_id));
  return read_account(&row, account);
}

void accounts_set(Store *store, const PlatformAccount *account) {
  RUN(store,
      "INSERT INTO platform_accounts VALUES (?1, ?2, ?3) ON CONFLICT (user_id) DO UPDATE SET role "
      "= ?3",
      INT(account->user_id), TEXT(account->subject), TEXT(account->role));
}

void accounts_remove(Store *store, int64_t user_id) {
  RUN(store, "DELETE FROM platform_accounts WHERE user_id = ?", INT(user_id));
  RUN(store, "DELETE FROM deliveries WHERE user_id = ?", INT(user_id));
  RUN(store, "DELETE FROM tokens WHERE user_id = ? AND expires_at NOT NULL", INT(user_id));
}

bool accounts_find_unlinked(Store *store, const char *login, const char *email, User *user) {
  const int64_t id =
      RUN(store,
          "SELECT id FROM users WHERE (name = ?1 OR (email = ?2 COLLATE NOCASE AND ?2 != ''))"
          " AND id NOT IN (SELECT user_id FROM platform_accounts) ORDER BY name = ?1 DESC, id",
          TEXT(login), TEXT(email));
  return id && users_find_by_id(store, id, user);
}

bool nonces_use(Store *store, const char *nonce, int64_t expires_at) {
  enum { MARGIN_SECONDS = 3600 }; /* for a launch that was checked just in time, and then waited */
  RUN(store, "DELETE FROM used_nonces WHERE expires_at < ?", INT(time_now() - MARGIN_SECONDS));
  return RUN(store, "INSERT OR IGNORE INTO used_nonces VALUES (?, ?) RETURNING 1", TEXT(nonce),
             INT(expires_at));
}

static const char *const STATES[] = {"waiting", "held", "delivered"};

/* Points are never negative, and SQLite stores NAN as null. */
#define SELECT_DELIVERY                                                     \
  "SELECT user_id, audit_id, coalesce(points, -1), coalesce(replaces, -1)," \
  " coalesce(delivered, -1), state FROM deliveries"

static bool read_delivery(Query *row, Delivery *delivery) {
  if (!READ_ROW(row, INTO(delivery->who.user_id), INTO(delivery->audit_id), INTO(delivery->points),
                INTO(delivery->replaces), INTO(delivery->delivered),
                INTO_ENUM(delivery->state, STATES, DELIVERY_WAITING)))
    return false;
  double *all[] = {&delivery->points, &delivery->replaces, &delivery->delivered};
  for (size_t i = 0; i < COUNT_OF(all); ++i)
    if (*all[i] < 0) *all[i] = NAN;
  return true;
}

bool deliveries_find(Store *store, Enrolment who, Delivery *delivery) {
  AUTO_QUERY Query row = QUERY(store, SELECT_DELIVERY OF_ENROLMENT, IDS(who));
  *delivery = (Delivery){who, .points = NAN, .replaces = NAN, .delivered = NAN};
  return read_delivery(&row, delivery);
}

void deliveries_set(Store *store, const Delivery *delivery) {
  RUN(store, "REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, '')", IDS(delivery->who),
      INT(delivery->audit_id), REAL(delivery->points), REAL(delivery->replaces),
      REAL(delivery->delivered), TEXT(STATES[delivery->state]));
}

void deliveries_remove(Store *store, Enrolment who) {
  RUN(store, "DELETE FROM deliveries" OF_ENROLMENT, IDS(who));
}

void deliveries_remove_all(Store *store) { RUN(store, "DELETE FROM deliveries"); }

bool deliveries_exist(Store *store, int64_t assignment_id) {
  return RUN(store, "SELECT 1 FROM deliveries WHERE assignment_id = ? LIMIT 1", INT(assignment_id));
}

int64_t deliveries_next_assignment(Store *store, int64_t now) {
  return RUN(store,
             "SELECT assignment_id FROM deliveries WHERE state = 'waiting' AND next_try_at <= ?"
             " ORDER BY next_try_at LIMIT 1",
             INT(now));
}

bool deliveries_next_due(Store *store, int64_t now, Delivery *delivery) {
  AUTO_QUERY Query row = QUERY(store,
                               SELECT_DELIVERY
                               " WHERE assignment_id = ? AND user_id > ? AND state = 'waiting'"
                               " AND next_try_at <= ? ORDER BY user_id LIMIT 1",
                               IDS(delivery->who), INT(now));
  return read_delivery(&row, delivery);
}

/* The grade may have been asked for anew while this one was on its way. */
void deliveries_conclude(Store *store, const Delivery *delivery, int64_t now) {
  enum { FIRST_PAUSE_SECONDS = 15, MOST_DOUBLINGS = 8 };
  if (delivery->state == DELIVERY_DELIVERED)
    RUN(store, "UPDATE deliveries SET delivered = ?3" OF_ENROLMENT, IDS(delivery->who),
        REAL(delivery->points));
  RUN(store,
      "UPDATE deliveries SET state = ?4, trouble = ?5, failures = failures + (?4 = 'waiting'),"
      " next_try_at = ?6 + (?7 << min(failures, ?8))" OF_ENROLMENT " AND audit_id = ?3",
      IDS(delivery->who), INT(delivery->audit_id), TEXT(STATES[delivery->state]),
      TEXT(delivery->trouble), INT(now), INT(FIRST_PAUSE_SECONDS), INT(MOST_DOUBLINGS));
}

void deliveries_retry_now(Store *store) {
  RUN(store, "UPDATE deliveries SET next_try_at = 0 WHERE state = 'waiting'");
}

void deliveries_list_open(Store *store, cJSON *array) {
  query_to_json(
      QUERY(store,
            "SELECT a.name AS assignment, u.name AS user, d.points AS points, state, failures, "
            "trouble"
            " FROM deliveries d JOIN users u ON u.id = user_id"
            " JOIN assignments a ON a.id = assignment_id WHERE state != 'delivered' ORDER BY 1, 2"),
      array);
}

int64_t deliveries_count(Store *store, DeliveryState state) {
  return RUN(store, "SELECT count(*) FROM deliveries WHERE state = ?", TEXT(STATES[state]));
}
