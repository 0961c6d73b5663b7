/* One request, as a route's handler sees it. A handler fills in the reply and returns true, or
 * fills in the refusal and returns false. */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include <microhttpd.h>

#include "server/course/refusal.h"
#include "server/http/http.h"
#include "server/store/users.h"

typedef struct {
  unsigned status;
  const char *type;
  Text body;
  char location[256], etag[40], allow[40];
  struct MHD_Response *ready; /* one from the page cache, in place of the type and the body */
} Reply;

typedef struct {
  Daemon *daemon;
  Store *store;
  struct MHD_Connection *connection;
  const char *method, *path;
  char holes[2][128]; /* what stood for each * in the route's pattern */
  User user;          /* nobody, unless the token was good */
  bool has_token;
  Text body;
  bool body_too_large;

  /* A handler that sets these two is called again when that submission is finished or time is up,
   * and then finds `waited_for` set. */
  int64_t wait_for, wait_seconds, waited_for;

  Reply reply;
  Refusal refusal;
} Request;

#define deny(request, ...) refuse(&(request)->refusal, __VA_ARGS__)

/* NULL if absent. */
const char *request_header(const Request *request, const char *name);
const char *request_argument(const Request *request, const char *name);

/* These leave the value as it is if the argument is absent. */
bool request_integer(Request *request, const char *name, int64_t most, int64_t *value);
bool request_flag(Request *request, const char *name, bool *value);
/* Refuses any argument whose name is not in the list, which is like "a, b". */
bool request_only(Request *request, const char *names);
bool request_page(Request *request, Page *page);
bool request_wants_text(Request *request, bool *as_text);

/* The path that a proxy serves us under, from X-Forwarded-Prefix; empty for none. */
const char *request_root(const Request *request);

#define JSON_TYPE "application/json"
#define TEXT_TYPE "text/plain; charset=utf-8"

/* Each returns true. */
bool reply_json(Request *request, const cJSON *json);
bool reply_bytes(Request *request, const char *type, Bytes bytes);

/* An ETag for these contents. */
void reply_tag(Reply *reply, Bytes contents);
/* Makes the reply a 304 if the client has its ETag; libmicrohttpd then leaves out the body. */
void reply_unless_known(Request *request);

/* Makes libmicrohttpd's form of a reply, with the headers that every reply has. NULL if it cannot.
 */
struct MHD_Response *reply_build(const Reply *reply, int64_t retry_seconds);

#endif
