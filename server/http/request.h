/* One request, as a route sees it. A route gives it a body or a refusal, at once or, if it suspends
 * the request, later. */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include <microhttpd.h>
#include <sys/queue.h>

#include "server/http/allowance.h"
#include "server/tasks/backend.h"

#define PAGE_HEADER "X-Attnjudge-Page"

/* A reply's body, of which many replies and the cache can share one copy. */
typedef struct {
  int references;
  Text text;
  const char *type;
  char etag[40];    /* may be empty */
  int64_t revision; /* of the course, for its header; 0 for none */
  Allowance *owner; /* who asked for it, and holds its memory */
} Body;

typedef struct {
  unsigned status;
  Body *body;
  char location[256], allow[40];
  bool is_for_platform;   /* the page that a platform may frame, and that posts to it */
  int64_t newer_revision; /* for a write that is refused as stale; else 0 */
} Reply;

typedef struct Request {
  struct MHD_Connection *connection;
  const char *method, *path;
  char operands[2][128]; /* what stood for each * in the route's pattern */
  Hash token;            /* its hash; empty if none was given */
  User user;             /* nobody, unless the token or the proxy's login was good */
  Allowance *allowance;
  Text body;
  bool body_too_large;
  int64_t arrived; /* when its last byte did */

  bool is_suspended; /* its connection is suspended, and it is in one list of pending.c */
  LIST_ENTRY(Request) links;
  bool wants_text, wants_envelope, may_wait;
  bool is_unshared;    /* it shares no result with other users */
  int64_t wait_until;  /* in milliseconds */
  int64_t submission;  /* the one that it waits for */
  char shown_case[64]; /* in that one's report */

  Reply reply;
  Refusal refusal;
} Request;

#define reject(request, ...) refuse(&(request)->refusal, __VA_ARGS__)

/* NULL if absent. */
const char *request_header(const Request *request, const char *name);
bool request_has_method(const Request *request, const char *method);

/* Whether it is one that the school's platform has a browser make, before anyone is signed in. */
bool request_is_of_launch(const Request *request);

/* The path that a proxy serves us under, from X-Forwarded-Prefix; empty for none. */
const char *request_root(const Request *request);
/* The scheme and host by which the client reached us. Empty if they are not plain or not known. */
Phrase request_origin(const Request *request);

/* -1 if it is not known. */
int connection_socket(struct MHD_Connection *connection);

/* The library reads from a resumed connection first, and drops it if the client has stopped
 * sending. Only one with a timeout of its own is asked for its reply before that. It must get that
 * timeout before it is suspended: afterwards, version 1.0 ignores a change. */
enum { IDLE_SECONDS = 30, SUSPENDED_IDLE_SECONDS = IDLE_SECONDS + 1 };

/* The library closes it after this long with no traffic, counted from now. */
void connection_set_timeout(struct MHD_Connection *connection, unsigned seconds);

/* When the last byte came that the kernel has for this connection, however long before we read it.
 */
int64_t request_arrival(const Request *request);

typedef struct {
  Hash secret;        /* its hash; empty if no proxy is trusted */
  const char *domain; /* LOGIN@DOMAIN is LOGIN; may be NULL */
} ProxyTrust;

/* Either may be NULL. */
bool proxy_trust_read(const char *secret_path, const char *domain, ProxyTrust *trust, Error *error);

/* Gives the request its user, if any, or a refusal. It needs only the headers. */
void sign_in(Request *request, const ProxyTrust *trust, const Directory *directory);

/* For a GET that is audited: a link on another site must not make one in its reader's name. */
bool sign_in_check_site(Request *request);

/* Fills in the call's arguments and files, and on a staff route its line for the audit log. */
bool arguments_read(Request *request, Call *call);

/* Splits a multipart body (RFC 7578) in one pass, without allocating. libmicrohttpd's parser
 * misreads a parameter after the boundary and a name without quotes, which common clients send. */
typedef struct {
  Phrase delimiter;
  const char *at, *end; /* `at` follows a delimiter, or is NULL if none was found */
  bool is_complete;
} Multipart;

typedef struct {
  Phrase name, file_name, type; /* empty if not given */
  bool is_file;
  Bytes content; /* within the body */
} Part;

/* `type` is the value of the Content-Type header. */
Multipart multipart_open(const char *type, Bytes body);
/* False after the last part, which sets `is_complete`, and where the body is damaged. */
bool multipart_next(Multipart *form, Part *part);

const char *content_type_of(BodyType type);

/* Takes the text. NULL if that, or this, ran out of memory. */
Body *body_new(Text *text, const char *type, Allowance *owner);
/* Gives it an ETag, which is the hash of its text. */
void body_tag(Body *body, Hash hash);
Body *body_share(Body *body);
/* Takes NULL. */
void body_release(void *body);

/* For a POST on a staff route: wraps the result with all that a command would say beside it. That
 * takes time in proportion to the result, so the thread that ran the call does it. */
void envelope_wrap(Call *call);

/* With 503. Is false. */
bool reject_as_unavailable(Request *request, const char *cause);

/* Queues its body or its refusal, with the headers that every reply has. */
enum MHD_Result request_reply(Request *request);

#endif
