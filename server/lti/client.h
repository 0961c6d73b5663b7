/* Calls to a platform, through libcurl. Each has a time limit, and follows no redirect. */
#ifndef SERVER_LTI_CLIENT_H
#define SERVER_LTI_CLIENT_H

#include "base/json.h"

/* That it is absolute and https, or plain http to this machine. */
bool url_check(const char *url, Error *error);
/* Its scheme, host and port; empty if it is no URL. */
Phrase url_origin(const char *url);
bool urls_share_origin(const char *a, const char *b);
/* Appends to its query. */
void url_add_argument(Text *url, const char *name, const char *value);

typedef struct {
  const char *url;
  const char *token; /* may be NULL */
  const char *type;  /* of the body; without one, the type that is asked for */
  const char *body;  /* NULL for a GET */
} Exchange;

/* False unless the status is 2xx and the reply is JSON. With no `reply`, it may be anything. */
bool client_exchange(Exchange exchange, cJSON **reply, Error *error);

/* Follows a list from page to page, within the first one's origin, and moves each item to `items`.
 * A page is an array, or has one under `key`. */
bool client_fetch_list(Exchange exchange, const char *key, cJSON *items, Error *error);

typedef struct {
  const char *token_url, *audience, *client_id;
  const char *key; /* our private one */
} Credentials;

/* Adds an access token for these scopes, which have spaces between them. */
bool client_get_token(Credentials credentials, const char *scopes, Text *token, Error *error);

#endif
