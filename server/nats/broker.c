#include "server/nats/broker.h"

#include <openssl/crypto.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/journal.h"

enum {
  CONNECT_MILLISECONDS = 2000,
  RETRY_MILLISECONDS = 250,
  PING_MILLISECONDS = 5000,
  WRITE_MILLISECONDS = 10000,
  QUIET_MILLISECONDS = 10000
};

/* The library's text starts with a place in its source. It may quote the URL, or the part of a
 * malformed one that it took for the port, and so the password. */
bool nats_check(natsStatus status, const char *what, Error *error) {
  if (status == NATS_OK) return true;
  natsStatus last;
  const char *detail = nats_GetLastError(&last), *place_end = detail ? strstr(detail, "): ") : NULL;
  if (place_end) detail = place_end + 3;
  const bool is_safe =
      detail && *detail && last == status && status != NATS_INVALID_ARG && !strchr(detail, '@');
  return fail(error, "cannot %s: %s", what, is_safe ? detail : natsStatus_GetText(status));
}

/* The other role's credential would otherwise fill the log with several lines a second. */
static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *context) {
  (void)connection, (void)subscription, (void)context;
  static atomic_llong quiet_until;
  if (now_milliseconds() < quiet_until) return;
  quiet_until = now_milliseconds() + QUIET_MILLISECONDS;
  journal("broker: %s%s", natsStatus_GetText(status),
          status == NATS_NOT_PERMITTED ? "; is this the credential for this role?" : "");
}

static natsStatus set_security(natsOptions *settings, const BrokerOptions *options) {
  natsStatus status = NATS_OK;
  if (options->credentials)
    status = natsOptions_SetUserCredentialsFromFiles(settings, options->credentials, NULL);
  if (!status &&
      (options->authority || options->certificate || strncmp(options->url, "tls:", 4) == 0))
    status = natsOptions_SetSecure(settings, true);
  if (!status && options->authority)
    status = natsOptions_LoadCATrustedCertificates(settings, options->authority);
  if (!status && options->certificate)
    status = natsOptions_LoadCertificatesChain(settings, options->certificate, options->key);
  return status;
}

static natsStatus set_up(natsOptions *settings, const BrokerOptions *options, Role role) {
  natsStatus status = natsOptions_SetURL(settings, options->url);
  if (!status)
    status =
        natsOptions_SetName(settings, role == AS_DAEMON ? "attnjudge daemon" : "attnjudge worker");
  if (!status)
    status =
        natsOptions_SetCustomInboxPrefix(settings, role == AS_DAEMON ? DAEMON_INBOX : WORKER_INBOX);
  if (!status) status = natsOptions_SetSendAsap(settings, true);
  if (!status) status = natsOptions_SetTimeout(settings, CONNECT_MILLISECONDS);
  if (!status) status = natsOptions_SetPingInterval(settings, PING_MILLISECONDS);
  /* A write to a stuck broker holds the connection's lock, so not even a ping would end it. */
  if (!status) status = natsOptions_SetWriteDeadline(settings, WRITE_MILLISECONDS);
  if (!status) status = natsOptions_SetErrorHandler(settings, on_error, NULL);
  if (!status) status = natsOptions_SetAllowReconnect(settings, role == AS_WORKER);
  if (!status) status = natsOptions_SetMaxReconnect(settings, -1); /* for ever */
  if (!status) status = natsOptions_SetReconnectWait(settings, RETRY_MILLISECONDS);
  if (!status) status = natsOptions_SetFailRequestsOnDisconnect(settings, true);
  return status ? status : set_security(settings, options);
}

ConnectResult broker_connect(const BrokerOptions *options, Role role, natsConnection **connection,
                             Error *error) {
  natsOptions *settings = NULL;
  const bool is_set = nats_check(natsOptions_Create(&settings), "start NATS", error) &&
                      nats_check(set_up(settings, options, role), "use these NATS options", error);
  const natsStatus status =
      is_set ? natsConnection_Connect(connection, settings) : NATS_INVALID_ARG;
  if (is_set) nats_check(status, "connect to the broker", error);
  natsOptions_Destroy(settings);
  switch (status) {
  case NATS_OK: return CONNECTED;
  case NATS_CONNECTION_AUTH_FAILED:
    error_set(error, "the broker refused the credential; check the user and the password");
    return REJECTED;
  case NATS_INVALID_ARG:
    if (is_set) error_set(error, "the broker's URL is not like nats://USER:PASSWORD@HOST:PORT");
    return REJECTED;
  case NATS_SSL_ERROR:
  case NATS_SECURE_CONNECTION_REQUIRED:
  case NATS_SECURE_CONNECTION_WANTED: return REJECTED;
  default: return UNREACHABLE;
  }
}

/* As it is unloaded, libnats frees a list of OpenSSL's, unless OpenSSL has cleaned up by then. That
 * would come later, since libjose starts OpenSSL before main, and free the list again. */
void broker_close_library(int64_t milliseconds) {
  nats_CloseAndWait(milliseconds); /* fails only if the library was never opened */
  if (atexit(OPENSSL_cleanup) != 0) journal("cannot have OpenSSL clean up at the exit");
}
