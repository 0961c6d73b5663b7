/* Students and staff, with their tokens and teams. */
#ifndef SERVER_STORE_PEOPLE_H
#define SERVER_STORE_PEOPLE_H

#include "base/hash.h"
#include "base/names.h"
#include "server/store/store.h"

enum { MOST_NICKNAME_CHARACTERS = 40 };

/* What a TA may do over HTTP. Each may do all that the one before may. */
typedef enum { ROLE_OBSERVER, ROLE_ASSISTANT, ROLE_INSTRUCTOR, ROLE_COUNT } StaffRole;

/* More time in every assignment. */
typedef struct {
  int64_t extra_days;
  double time_factor; /* on the time from opening to due; 0 or 1 for none */
} Accommodation;

typedef struct {
  int64_t id; /* 0 for nobody */
  char name[MOST_NAME_BYTES + 1];
  char nickname[4 * MOST_NICKNAME_CHARACTERS + 1];
  char full_name[256], email[256];
  char section[128];
  bool is_ta, disabled, on_roster, has_own_late_days;
  bool school_sign_in; /* the school's account of this login is theirs */
  StaffRole role;      /* only if a TA */
  int64_t late_days;
  Accommodation accommodation;
} User;

/* Stores all but their late days and accommodation, and gives them an id and the token, if any. */
void users_add(Store *store, User *user, Hash token_hash);

/* Names match whatever their letter case. */
bool users_find(Store *store, const char *name, User *user);
bool users_find_by_id(Store *store, int64_t id, User *user);
bool users_find_by_email(Store *store, const char *email, User *user); /* if just one has it */
bool users_find_by_token(Store *store, Hash token_hash, User *user);
bool users_find_by_nickname(Store *store, const char *nickname, User *user);

/* Steps through all of them by name, starting from one whose name is empty. */
bool users_next(Store *store, User *user);

/* All that is needed to know who sends a request. */
typedef struct {
  int64_t id;
  char name[MOST_NAME_BYTES + 1];
  bool is_ta, disabled, school_sign_in;
  StaffRole role;
} KeyHolder;

/* What a request can name its user by: a token's hash, a login, or an email that just one has. */
typedef enum { KEY_TOKEN, KEY_LOGIN, KEY_EMAIL } KeyKind;
typedef void KeyVisitor(KeyKind kind, const char *key, const KeyHolder *holder, void *context);

/* Without `with_logins`, only the tokens. */
void users_visit_keys(Store *store, bool with_logins, KeyVisitor *visit, void *context);

int64_t users_count(Store *store);
int64_t users_count_with_email(Store *store, const char *email);

void users_update(Store *store, const User *user);

/* Whether they are in each section that `list` names. */
bool users_are_in_sections(Store *store, int64_t user_id, const char *list);
/* Adds the names of those that have students to an array. */
void sections_list(Store *store, cJSON *names);

/* Whether anyone but this user has it as a login or as a nickname. */
bool users_name_is_taken(Store *store, const char *name, int64_t except_id);

/* Each student's pool, unless they have one of their own. */
int64_t course_late_days(Store *store);
void course_set_late_days(Store *store, int64_t days);

/* The one that new assignments get; empty for none. */
Phrase course_timezone(Store *store);
void course_set_timezone(Store *store, const char *zone);

/* Users' tokens, of which only hashes are kept. */
typedef struct {
  int64_t id, user_id;
  char name[MOST_NAME_BYTES + 1];
  Hash hash;
  int64_t made_with;  /* the token with which its user asked for it; 0 for none */
  int64_t created_at; /* 0 if that is not known */
  int64_t expires_at; /* 0 for never; the others are launches, and are not listed or counted */
} StoredToken;

/* Gives it an id. */
void tokens_add(Store *store, StoredToken *token);

/* Removes launches that have expired, and all but the user's last few. */
void tokens_prune_launches(Store *store, int64_t user_id);

/* Makes this, which staff hand out, the user's only token. */
void tokens_replace_all(Store *store, int64_t user_id, Hash hash);

/* Notes that an assistant has seen the user's tokens. The second removes such ones, and says
 * whether there were any. */
void tokens_note_assistant(Store *store, int64_t user_id);
bool tokens_remove_assistants(Store *store, int64_t user_id);

/* Along with those that were made with it, and so on. */
void tokens_remove(Store *store, int64_t id);

bool tokens_find(Store *store, Hash hash, StoredToken *token);

/* Steps through a user's, the oldest first, starting from one whose id is 0. */
bool tokens_next(Store *store, int64_t user_id, StoredToken *token);

int64_t tokens_count(Store *store, int64_t user_id);
bool tokens_name_is_taken(Store *store, int64_t user_id, const char *name);

/* Students who hand in one assignment together. */
enum { MOST_TEAM_MEMBERS = 20 };

typedef struct {
  int64_t id;   /* 0 for none */
  Phrase name;  /* may be empty */
  size_t count; /* of its members */
} Team;

Team teams_find(Store *store, Enrolment who);
Team teams_find_by_id(Store *store, int64_t id);
/* Whatever its letter case. */
Team teams_find_by_name(Store *store, int64_t assignment_id, const char *name);
/* Steps through an assignment's, starting from one whose id is 0. */
bool teams_next(Store *store, int64_t assignment_id, Team *team);

/* Steps through its members by id, starting from one whose id is 0. */
bool team_next_member(Store *store, const Team *team, User *member);

void teams_rename(Store *store, int64_t id, const char *name);

/* Returns the id of a team without members. */
int64_t teams_add(Store *store, int64_t assignment_id, const char *name);
void teams_join(Store *store, Enrolment who, int64_t id);
/* False if they are in none. A team ends with its last member. */
bool teams_leave(Store *store, Enrolment who);

/* Removing a person from the database. */

/* What stands for their name where something of others' had it. */
#define ERASED "[erased]"

/* The only way to change the audit log. Entries about them keep only the operation's name, and
 * their own lose the actor. Returns how many are about them. */
int64_t erasure_redact_audit(Store *store, const User *user);

/* What they sent for rank as one of a team is the team's, and passes to another member. Returns how
 * many submissions that are. */
int64_t erasure_keep_team_work(Store *store, int64_t user_id);

/* When they were added. No older copy of the database has them. */
int64_t users_created_at(Store *store, int64_t user_id);

/* With every row that is theirs. */
void erasure_remove_user(Store *store, const User *user);

/* Leaves no trace of deleted rows in the database's file or its log. It runs outside a transaction,
 * and other writes wait for it. */
bool erasure_wipe_files(Store *store, Error *error);

#endif
