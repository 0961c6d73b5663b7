#include "server/lti/client.h"

#include <curl/curl.h>
#include <glib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "server/lti/jwt.h"

enum {
  CONNECT_SECONDS = 5,
  EXCHANGE_SECONDS = 20,
  LIST_SECONDS = 100,
  MOST_REPLY_BYTES = 16 << 20,
  MOST_ITEMS = 20000,
  MOST_URL_BYTES = 1000,
  SHOWN_BYTES = 160,
  ASSERTION_SECONDS = 300,
};

static bool is_loopback(GUri *uri) {
  const char *host = g_uri_get_host(uri);
  return strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
         (g_hostname_is_ip_address(host) && g_str_has_prefix(host, "127."));
}

/* NULL for one that two parsers could read differently. */
static GUri *parse_url(const char *url) {
  for (const char *at = url; *at; ++at)
    if (!g_ascii_isgraph(*at) || strchr("\\#", *at)) return NULL;
  g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
  const char *host = uri ? g_uri_get_host(uri) : NULL;
  return host && *host && !g_uri_get_userinfo(uri) ? g_steal_pointer(&uri) : NULL;
}

bool url_check(const char *url, Error *error) {
  g_autoptr(GUri) uri = strlen(url) <= MOST_URL_BYTES ? parse_url(url) : NULL;
  const char *scheme = uri ? g_uri_get_scheme(uri) : "";
  return strcmp(scheme, "https") == 0 || (strcmp(scheme, "http") == 0 && is_loopback(uri)) ||
         fail(error, "'%.200s' is not an address that starts with https://",
              phrase_clean_string(url).text);
}

Phrase url_origin(const char *url) {
  g_autoptr(GUri) uri = parse_url(url);
  if (!uri) return (Phrase){""};
  g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
  return phrase("%s://%s:%d", g_uri_get_scheme(uri), host, g_uri_get_port(uri));
}

bool urls_share_origin(const char *a, const char *b) {
  return *url_origin(a).text && strcmp(url_origin(a).text, url_origin(b).text) == 0;
}

void url_add_argument(Text *url, const char *name, const char *value) {
  g_autofree char *escaped = g_uri_escape_string(value, NULL, false);
  text_printf(url, "%c%s=%s", strchr(text_string(url), '?') ? '&' : '?', name, escaped);
}

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context) {
  Text *reply = context;
  if (reply->length + size * count > MOST_REPLY_BYTES) return 0;
  text_add(reply, bytes, size * count);
  return reply->failed ? 0 : size * count;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)

#define SET(option, value) (curl_easy_setopt(curl, CURLOPT_##option, value) == CURLE_OK)

/* Plain http is only for this machine, and so never for a proxy. */
static bool set_options(CURL *curl, Exchange exchange, Headers *headers, Text *reply) {
  return SET(URL, exchange.url) && SET(PROTOCOLS_STR, "https,http") && SET(NOSIGNAL, 1L) &&
         SET(CONNECTTIMEOUT, (long)CONNECT_SECONDS) && SET(TIMEOUT, (long)EXCHANGE_SECONDS) &&
         SET(USERAGENT, "attnjudge/" VERSION) && SET(HTTPHEADER, headers) &&
         SET(WRITEFUNCTION, take_bytes) && SET(WRITEDATA, reply) &&
         (g_str_has_prefix(exchange.url, "https:") || SET(PROXY, "")) &&
         (!exchange.body || SET(POSTFIELDS, exchange.body)) &&
         (!exchange.token ||
          (SET(HTTPAUTH, CURLAUTH_BEARER) && SET(XOAUTH2_BEARER, exchange.token)));
}

static void find_next_page(CURL *curl, Text *next) {
  g_autoptr(GRegex) link = g_regex_new("<([^>]*)>[^<]*;\\s*rel=\"?next\\b", G_REGEX_RAW, 0, NULL);
  struct curl_header *header;
  for (size_t i = 0; curl_easy_header(curl, "Link", i, CURLH_HEADER, -1, &header) == CURLHE_OK;
       ++i) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(link, header->value, 0, &match)) continue;
    g_autofree char *url = g_match_info_fetch(match, 1);
    text_add_string(next, url);
    return;
  }
}

static bool is_plain_token(const char *token) {
  for (; token && *token; ++token)
    if (!g_ascii_isgraph(*token)) return false;
  return true;
}

static bool exchange_page(Exchange exchange, cJSON **json, Text *next, Error *error) {
  if (!url_check(exchange.url, error)) return false;
  if (!is_plain_token(exchange.token)) return fail(error, "the platform's token is garbled");
  AUTO_TEXT Text reply = {0};
  const Phrase type = phrase("%s: %s", exchange.body ? "Content-Type" : "Accept", exchange.type);
  g_autoptr(Headers) headers = curl_slist_append(NULL, type.text);
  g_autoptr(CURL) curl = curl_easy_init();
  if (!headers || !curl || !set_options(curl, exchange, headers, &reply)) return fail_memory(error);
  const Phrase where = phrase("%.*s", (int)strcspn(exchange.url, "?"), exchange.url);
  const CURLcode code = curl_easy_perform(curl);
  long status = 0;
  if (code != CURLE_OK || curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status) != CURLE_OK)
    return fail(error, "no answer from %s: %s", where.text, curl_easy_strerror(code));
  if (status / 100 != 2)
    return fail(error, "%s answered %ld %s", where.text, status,
                phrase_clean(text_string(&reply), MIN(reply.length, SHOWN_BYTES)).text);
  if (next) find_next_page(curl, next);
  if (!json) return true;
  *json = cJSON_ParseWithLength(text_string(&reply), reply.length);
  return *json || fail(error, "%s answered with something that is not JSON", where.text);
}

bool client_exchange(Exchange exchange, cJSON **reply, Error *error) {
  return exchange_page(exchange, reply, NULL, error);
}

static bool take_page(Exchange exchange, const char *key, cJSON *items, Text *next, Error *error) {
  AUTO_JSON cJSON *page = NULL;
  if (!exchange_page(exchange, &page, next, error)) return false;
  cJSON *list = key ? cJSON_GetObjectItemCaseSensitive(page, key) : page;
  if (!cJSON_IsArray(list)) return fail(error, "the platform's answer has no list");
  while (list->child) json_add(items, NULL, cJSON_DetachItemViaPointer(list, list->child));
  return !next->failed || fail_memory(error);
}

bool client_fetch_list(Exchange exchange, const char *key, cJSON *items, Error *error) {
  const int64_t deadline = now_milliseconds() + LIST_SECONDS * 1000;
  const char *first = exchange.url;
  AUTO_TEXT Text url = {0}, next = {0};
  while (take_page(exchange, key, items, &next, error)) {
    if (next.length == 0) return true;
    if (!urls_share_origin(first, next.bytes))
      return fail(error, "the platform's next page is on another server, %s",
                  url_origin(next.bytes).text);
    if (now_milliseconds() > deadline || cJSON_GetArraySize(items) > MOST_ITEMS)
      return fail(error, "the platform's list has over %d items, or takes over %d s", MOST_ITEMS,
                  LIST_SECONDS);
    text_free(&url);
    url = next;
    next = (Text){0};
    exchange.url = url.bytes;
  }
  return false;
}

static bool sign_assertion(Credentials credentials, Text *assertion) {
  AUTO_JSON cJSON *claims = cJSON_CreateObject();
  AUTO_TEXT Text text = {0};
  json_add_string(claims, "iss", credentials.client_id);
  json_add_string(claims, "sub", credentials.client_id);
  json_add_string(claims, "aud", credentials.audience);
  json_add_integer(claims, "iat", time_now() - 5); /* its clock may be a little behind */
  json_add_integer(claims, "exp", time_now() + ASSERTION_SECONDS);
  json_add_string(claims, "jti", hash_random().text);
  return json_write(claims, &text) && jwt_sign(credentials.key, text.bytes, assertion);
}

bool client_get_token(Credentials credentials, const char *scopes, Text *token, Error *error) {
  AUTO_TEXT Text assertion = {0}, form = {0};
  AUTO_JSON cJSON *reply = NULL;
  if (!sign_assertion(credentials, &assertion)) return fail(error, "cannot sign with our key");
  url_add_argument(&form, "grant_type", "client_credentials");
  url_add_argument(&form, "client_assertion_type",
                   "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
  url_add_argument(&form, "client_assertion", assertion.bytes);
  url_add_argument(&form, "scope", scopes);
  if (form.failed) return fail_memory(error);
  const Exchange exchange = {credentials.token_url, NULL, "application/x-www-form-urlencoded",
                             form.bytes + 1};
  if (!client_exchange(exchange, &reply, error)) return false;
  text_add_string(token, json_string(reply, "access_token"));
  return token->length > 0 || fail(error, "the platform gave no access token");
}
