/* Connects to the broker, for either role. */
#ifndef SERVER_NATS_CONNECTION_H
#define SERVER_NATS_CONNECTION_H

#include <nats/nats.h>

#include "server/nats/broker.h"

typedef enum { AS_DAEMON, AS_WORKER } Role;

typedef enum {
  CONNECTED,
  UNREACHABLE, /* worth trying again */
  REJECTED,    /* a wrong credential, certificate or option */
} Contact;

/* A worker's connection mends itself. The daemon's ends for good, since it has to start afresh. */
Contact broker_connect(const BrokerOptions *options, Role role, natsConnection **connection,
                       Error *error);

/* True for NATS_OK; else it leaves "cannot WHAT: why". */
bool nats_did(natsStatus status, const char *what, Error *error);

static inline Bytes message_bytes(const natsMsg *message) {
  const char *start = natsMsg_GetDataLength(message) > 0 ? natsMsg_GetData(message) : "";
  return (Bytes){start, start + natsMsg_GetDataLength(message)};
}

#endif
