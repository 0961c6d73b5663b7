#include "server/store/users.h"

#include <sodium.h>
#include <string.h>

#include "grader/formats/dataset_files.h"
#include "grader/formats/times.h"
#include "server/store/query.h"

#define SELECT_USER "SELECT id, name, is_ta FROM users "

bool name_check(const char *name, Error *error) {
  const size_t length = strlen(name);
  if (length == 0 || length > MOST_NAME_BYTES)
    return fail(error, "a name must have 1 to %d bytes", MOST_NAME_BYTES);
  if (strcmp(phrase_clean_string(name).text, name) != 0 || strchr(name, '\t') || *name == ' ' ||
      name[length - 1] == ' ')
    return fail(error,
                "a name must be UTF-8 with no control characters, and no space at either end");
  return true;
}

static Token new_token(void) {
  unsigned char secret[32];
  randombytes_buf(secret, sizeof secret);
  Token token = {TOKEN_PREFIX};
  const size_t start = strlen(TOKEN_PREFIX);
  sodium_bin2hex(token.text + start, sizeof token.text - start, secret, sizeof secret);
  return token;
}

static Hash token_hash(const char *token) { return hash_of(string_bytes(token)); }

Token users_add(Store *store, const char *name, bool is_ta) {
  const Token token = new_token();
  RUN(store, "INSERT INTO users (name, is_ta, token_hash, created_at) VALUES (?, ?, ?, ?)",
      TEXT(name), INT(is_ta), TEXT(token_hash(token.text).text), INT(time_now()));
  return token;
}

static bool read_user(Query *row, User *user) {
  *user = (User){0};
  if (!query_next(row)) return false;
  user->id = query_integer(row, 0);
  FORMAT(user->name, "%s", query_text(row, 1));
  user->is_ta = query_integer(row, 2);
  return true;
}

bool users_find(Store *store, const char *name, User *user) {
  AUTO_QUERY Query row = QUERY(store, SELECT_USER "WHERE name = ?", TEXT(name));
  return read_user(&row, user);
}

bool users_find_by_token(Store *store, const char *token, User *user) {
  AUTO_QUERY Query row =
      QUERY(store, SELECT_USER "WHERE token_hash = ?", TEXT(token_hash(token).text));
  return read_user(&row, user);
}
