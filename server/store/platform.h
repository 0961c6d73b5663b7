/* The school's learning platform: its registration, its courses and people, and the grades for it.
 */
#ifndef SERVER_STORE_PLATFORM_H
#define SERVER_STORE_PLATFORM_H

#include "server/store/assignments.h"
#include "server/store/people.h"

enum { URL_SIZE = 1024, ID_SIZE = 256 };

typedef struct {
  int64_t id;
  char deployment[ID_SIZE], context[ID_SIZE], title[ID_SIZE];
  char members_url[URL_SIZE], columns_url[URL_SIZE];
} PlatformCourse;

typedef struct {
  char own_url[URL_SIZE];
  Hash secret, invitation;
  int64_t invited_at;
  char issuer[URL_SIZE], client_id[ID_SIZE];
  char auth_url[URL_SIZE], token_url[URL_SIZE], token_audience[URL_SIZE], keys_url[URL_SIZE];
  PlatformCourse course; /* the connected one; only its id is saved with the platform */
} Platform;

/* All zeros if there is none. */
void platform_read(Store *store, Platform *platform);
/* It forgets the platform's keys. */
void platform_save(Store *store, const Platform *platform);
/* With all that depends on it. Users and their work stay. */
void platform_remove(Store *store);

/* Adds them, and returns when they were fetched. */
int64_t platform_keys(Store *store, Text *keys);
void platform_save_keys(Store *store, const char *keys, int64_t time);

/* Adds it or brings it up to date, and gives it its id. Only the last few are kept. */
void platform_courses_note(Store *store, PlatformCourse *course, int64_t time);
bool platform_courses_find(Store *store, int64_t id, PlatformCourse *course);
/* Adds those that are not connected to an array. */
void platform_courses_list(Store *store, cJSON *array);

/* It signs from now on. Earlier ones are published until `retired_at`. */
void signing_keys_add(Store *store, const char *jwk, int64_t retired_at);
/* Those that are published, the newest first. */
Query signing_keys_current(Store *store);
bool signing_keys_next(Query *rows, const char **jwk);

typedef struct {
  int64_t user_id;
  char subject[ID_SIZE], role[16];
} PlatformAccount;

bool accounts_find(Store *store, const char *subject, PlatformAccount *account);
bool accounts_find_by_user(Store *store, int64_t user_id, PlatformAccount *account);
void accounts_set(Store *store, const PlatformAccount *account);
/* Their launches end too. */
void accounts_remove(Store *store, int64_t user_id);
/* Someone who has this login or this email, and no account of the platform's. */
bool accounts_find_unlinked(Store *store, const char *login, const char *email, User *user);

/* False if it has been used. */
bool nonces_use(Store *store, const char *nonce, int64_t expires_at);

typedef enum { DELIVERY_WAITING, DELIVERY_HELD, DELIVERY_DELIVERED } DeliveryState;

/* Points are NAN for no grade. */
typedef struct {
  Enrolment who;
  int64_t audit_id;
  double points, replaces, delivered;
  DeliveryState state;
  char trouble[320]; /* why it waits */
} Delivery;

bool deliveries_find(Store *store, Enrolment who, Delivery *delivery);
void deliveries_set(Store *store, const Delivery *delivery);
void deliveries_remove(Store *store, Enrolment who);
void deliveries_remove_all(Store *store);
bool deliveries_exist(Store *store, int64_t assignment_id);

/* The assignment whose waiting grades are next to be tried, or 0. */
int64_t deliveries_next_assignment(Store *store, int64_t now);
/* Steps through those of them that are due. Start with a user of 0. */
bool deliveries_next_due(Store *store, int64_t now, Delivery *delivery);
/* Stores how a try ended. After each failure the next try comes later. */
void deliveries_conclude(Store *store, const Delivery *delivery, int64_t now);
void deliveries_retry_now(Store *store);

/* Adds each that has not arrived to an array. */
void deliveries_list_open(Store *store, cJSON *array);
int64_t deliveries_count(Store *store, DeliveryState state);

#endif
