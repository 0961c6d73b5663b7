/* How to reach a NATS server, and the names that the daemon and its workers use there.
 *
 * Jobs go through a JetStream work queue. Everything else is a request that a worker sends and the
 * daemon answers. deploy/nats/server.conf grants each role just these subjects. */
#ifndef SERVER_NATS_BROKER_H
#define SERVER_NATS_BROKER_H

#include <nats/nats.h>

#include "server/nats/remote.h"

#define STREAM "ATTNJUDGE"
#define JOBS_SUBJECT "attnjudge.jobs" /* a ticket, and an encoded Job */
#define REPORTS_SUBJECT \
  "attnjudge.reports" /* a ticket, and what trial_grade gave; answered once it is stored */
#define DATASETS_SUBJECT \
  "attnjudge.datasets"                  /* "HASH PIECE"; a piece that is not full is the last */
#define HELLO_SUBJECT "attnjudge.hello" /* JSON each way; says that a worker is alive */
#define REPORT_TAKEN "taken"            /* the answers to a report */
#define REPORT_STALE "stale"
#define DAEMON_INBOX "_INBOX_daemon"
#define WORKER_INBOX "_INBOX_worker"

/* The version is in its name, so a worker with other rules cannot even take a job. */
static inline Phrase consumer_name(void) { return phrase("rules-%d", RULES_VERSION); }

enum {
  TICKET_BYTES = 32, /* random, in hexadecimal, and new each time that a job is published */
  PIECE_BYTES = 512 * 1024,
  HELLO_MILLISECONDS = 1000,   /* a busy worker also extends its jobs this often */
  SILENCE_MILLISECONDS = 6000, /* after which a worker counts as dead, and its jobs come again */
};

typedef enum { AS_DAEMON, AS_WORKER } Role;

typedef enum {
  CONNECTED,
  UNREACHABLE, /* worth trying again */
  REJECTED,    /* a wrong credential, certificate or option */
} ConnectResult;

/* A worker's connection mends itself. The daemon's ends for good, since it has to start afresh. */
ConnectResult broker_connect(const BrokerOptions *options, Role role, natsConnection **connection,
                             Error *error);

/* Once, when the last connection is gone. */
void broker_close_library(int64_t milliseconds);

/* True for NATS_OK; else it leaves "cannot WHAT: why". */
bool nats_check(natsStatus status, const char *what, Error *error);

static inline Bytes message_bytes(const natsMsg *message) {
  const char *start = natsMsg_GetDataLength(message) > 0 ? natsMsg_GetData(message) : "";
  return (Bytes){start, start + natsMsg_GetDataLength(message)};
}

#endif
