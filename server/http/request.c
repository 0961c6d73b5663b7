/* What a request's headers and connection say: where it came from, when, and from whom. A user is
 * known by their token, or by the login that the proxy in front vouches for. */
#include "server/http/request.h"

#include <fcntl.h>
#include <glib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sodium.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/clock.h"

const char *request_header(const Request *request, const char *name) {
  return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool request_has_method(const Request *request, const char *method) {
  return strcmp(request->method, method) == 0;
}

bool request_is_of_launch(const Request *request) {
  return strcmp(request->path, "/lti") == 0 || g_str_has_prefix(request->path, "/api/v1/lti/");
}

const char *request_root(const Request *request) {
  static const char PLAIN[] = "/-_.~abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  const char *root = request_header(request, "X-Forwarded-Prefix");
  const size_t length = root ? strlen(root) : 0;
  const bool plain = length > 1 && length < 128 && strspn(root, PLAIN) == length &&
                     root[0] == '/' && root[1] != '/' && root[length - 1] != '/';
  return plain ? root : "";
}

/* A proxy that does not give the scheme may have TLS, and a guess would send tokens without it. */
static const char *request_scheme(const Request *request) {
  const char *scheme = request_header(request, "X-Forwarded-Proto");
  if (scheme) return strcmp(scheme, "https") == 0 || strcmp(scheme, "http") == 0 ? scheme : NULL;
  const bool proxied = *request_root(request) || request_header(request, "X-Forwarded-For") ||
                       request_header(request, "Forwarded");
  return proxied ? NULL : "http";
}

Phrase request_origin(const Request *request) {
  static const char PLAIN[] =
      "-_.:[]abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  const char *scheme = request_scheme(request), *host = request_header(request, "Host");
  const size_t length = host ? strlen(host) : 0;
  const bool plain = length > 0 && length <= MOST_HOST_BYTES && strspn(host, PLAIN) == length;
  return scheme && plain ? phrase("%s://%s", scheme, host) : (Phrase){""};
}

int connection_socket(struct MHD_Connection *connection) {
  const union MHD_ConnectionInfo *info =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
  return info ? info->connect_fd : -1;
}

/* The count starts again only when there was no timeout. This option cannot fail. */
void connection_set_timeout(struct MHD_Connection *connection, unsigned seconds) {
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

int64_t request_arrival(const Request *request) {
  struct tcp_info facts = {0};
  socklen_t size = sizeof facts;
  if (getsockopt(connection_socket(request->connection), IPPROTO_TCP, TCP_INFO, &facts, &size) != 0)
    return time_now();
  return time_before(facts.tcpi_last_data_recv);
}

#define LOGIN_HEADER "X-Attnjudge-Login"
#define SECRET_HEADER "X-Attnjudge-Secret"
/* The proxy sets it for someone who has signed in, whether or not it has learnt their login. */
#define SIGNED_IN_HEADER "X-Attnjudge-Signed-In"

enum { FEWEST_SECRET_BYTES = 32, MOST_SECRET_BYTES = 256, MOST_LOGIN_BYTES = 255 };

static bool read_private_file(const char *path, Text *out, Error *error) {
  AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat facts;
  if (fd < 0 || fstat(fd, &facts) != 0) return fail_errno(error, "cannot read %s", path);
  if (!S_ISREG(facts.st_mode)) return fail(error, "%s is not a file", path);
  if (facts.st_mode & (S_IRWXG | S_IRWXO))
    return fail(error,
                "others can open %s, and could sign in as anyone; write a new secret, in a file of "
                "mode 600",
                path);
  return descriptor_read(fd, 4 * (size_t)MOST_SECRET_BYTES, out, error) ||
         fail(error, "cannot read %s: %s", path, error->text);
}

/* Only characters that mean nothing in a proxy's configuration. */
static bool read_secret(const char *path, Hash *hash, Error *error) {
  static const char PLAIN[] = "+/=-_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  AUTO_TEXT Text text = {0};
  if (!read_private_file(path, &text, error)) return false;
  const char *secret = text_string(&text);
  const size_t length = strspn(secret, PLAIN);
  if (length < FEWEST_SECRET_BYTES || length > MOST_SECRET_BYTES ||
      length + strspn(secret + length, " \t\r\n") != text.length)
    return fail(
        error,
        "%s must hold one word of %d to %d letters and digits, as `openssl rand -hex 32` prints",
        path, FEWEST_SECRET_BYTES, MOST_SECRET_BYTES);
  *hash = hash_of((Bytes){secret, secret + length});
  return true;
}

bool proxy_trust_read(const char *secret_path, const char *domain, ProxyTrust *trust,
                      Error *error) {
  *trust = (ProxyTrust){.domain = domain && *domain == '@' ? domain + 1 : domain};
  if (domain && !secret_path) return fail(error, "--login-domain needs --proxy-secret FILE");
  if (domain && (!*trust->domain || strpbrk(trust->domain, "@ ,")))
    return fail(error, "--login-domain needs one domain, such as example.edu, not '%s'",
                phrase_clean_string(domain).text);
  return !secret_path || read_secret(secret_path, &trust->secret, error);
}

typedef struct {
  const char *login, *secret;
  bool has_repeat;
} Claim;

static enum MHD_Result add_to_claim(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
  Claim *claim = context;
  (void)kind;
  const char **field = NULL;
  if (strcasecmp(name, LOGIN_HEADER) == 0) field = &claim->login;
  if (strcasecmp(name, SECRET_HEADER) == 0) field = &claim->secret;
  if (!field) return MHD_YES;
  claim->has_repeat |= *field != NULL;
  *field = value ? value : "";
  return MHD_YES;
}

static bool check_claim(Request *request, const Claim *claim, const ProxyTrust *trust) {
  if (claim->has_repeat) /* one of the two may be the client's */
    return reject(request, 400, "untrusted_login",
                  LOGIN_HEADER " or " SECRET_HEADER
                               " came twice; the proxy must replace them, not add to them");
  if (!*trust->secret.text)
    return reject(request, 403, "untrusted_login",
                  "this server takes no login from a proxy; it was started without --proxy-secret");
  const Hash given = hash_of(string_bytes(claim->secret ? claim->secret : ""));
  return sodium_memcmp(given.text, trust->secret.text, sizeof given.text) == 0 ||
         reject(request, 403, "untrusted_login",
                "this login did not come with the proxy's secret; if you came through the school's "
                "sign-in, tell a TA");
}

/* Another school's ada@ is not our ada, so only our own domain is taken off. */
static User find_login(const char *login, const char *domain, const Directory *directory) {
  if (strlen(login) > MOST_LOGIN_BYTES) return (User){0};
  User user = directory_find(directory, KEY_LOGIN, login);
  const char *at = strrchr(login, '@');
  if (!user.id && at && domain && g_ascii_strcasecmp(at + 1, domain) == 0)
    user = directory_find(directory, KEY_LOGIN, phrase("%.*s", (int)(at - login), login).text);
  return user.id ? user : directory_find(directory, KEY_EMAIL, login);
}

/* A browser lets another site add a header only if we agree to it, which we never do. */
static bool check_page_header(Request *request) {
  const char *value = request_header(request, PAGE_HEADER);
  return (value && strcmp(value, "1") == 0) ||
         reject(request, 403, "not_from_page",
                "with the school's sign-in, this must come from the course's own pages, which "
                "send " PAGE_HEADER ": 1; a script needs a token");
}

static bool sign_in_by_proxy(Request *request, const ProxyTrust *trust,
                             const Directory *directory) {
  Claim claim = {0};
  MHD_get_connection_values(request->connection, MHD_HEADER_KIND, add_to_claim, &claim);
  const bool has_login = claim.login && *claim.login;
  if (!claim.has_repeat && !has_login && !request_header(request, SIGNED_IN_HEADER)) return true;
  if (!check_claim(request, &claim, trust)) return false;
  if (!has_login)
    return reject(
        request, 403, "no_login",
        "you have signed in at the school, but it did not tell this server your login; tell a "
        "TA that it must release the attribute, such as eppn, that the proxy takes for it");
  request->user = find_login(claim.login, trust->domain, directory);
  const bool only_reads = request_has_method(request, "GET") || request_has_method(request, "HEAD");
  return login_check(claim.login, &request->user, &request->refusal) &&
         (only_reads || check_page_header(request));
}

static bool sign_in_by_token(Request *request, const Directory *directory) {
  const char *header = request_header(request, "Authorization");
  if (!header || strncasecmp(header, "Bearer ", 7) != 0) return false;
  const char *token = header + 7 + strspn(header + 7, " ");
  request->token = token_hash(phrase("%.*s", (int)strcspn(token, " \t\r"), token).text);
  request->user = directory_find(directory, KEY_TOKEN, request->token.text);
  return true;
}

/* A token decides even if it is bad: the proxy lets such a request by without looking at it. */
void sign_in(Request *request, const ProxyTrust *trust, const Directory *directory) {
  const bool is_accepted =
      sign_in_by_token(request, directory) || sign_in_by_proxy(request, trust, directory);
  if (!is_accepted || !permission_check(FOR_ANYONE, true, &request->user, &request->refusal))
    request->user = (User){0};
}

bool sign_in_check_site(Request *request) {
  const char *site = request_header(request, "Sec-Fetch-Site");
  return *request->token.text || !site || strcmp(site, "same-origin") == 0 ||
         strcmp(site, "none") == 0 || check_page_header(request);
}
