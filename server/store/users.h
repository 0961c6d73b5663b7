/* Users and their tokens, of which only hashes are kept. */
#ifndef SERVER_STORE_USERS_H
#define SERVER_STORE_USERS_H

#include "server/store/store.h"

enum { MOST_NAME_BYTES = 100 };

/* Lets a person or a secret scanner tell what a token is. */
#define TOKEN_PREFIX "aj_"

typedef struct {
  int64_t id; /* 0 for nobody */
  char name[MOST_NAME_BYTES + 1];
  bool is_ta;
} User;

typedef struct {
  char text[72];
} Token;

/* A name may be any printable text of moderate length. */
bool name_check(const char *name, Error *error);

Token users_add(Store *store, const char *name, bool is_ta);

/* Names match whatever their letter case. */
bool users_find(Store *store, const char *name, User *user);
bool users_find_by_token(Store *store, const char *token, User *user);

#endif
