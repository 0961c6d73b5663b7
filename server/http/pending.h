/* Requests that are suspended: while another thread runs their operation, or while they wait for a
 * submission to be graded. Users take turns at the readers, and equal reads are run once. */
#ifndef SERVER_HTTP_PENDING_H
#define SERVER_HTTP_PENDING_H

#include "server/http/request.h"

/* When a read began. */
typedef struct {
  int64_t generation, second;
} Moment;

/* A body that many clients ask for. It lasts until the database changes or the second ends,
 * whichever is first, so it cannot be out of date. */
typedef struct {
  Hash key;
  Moment made;
  Body *body;
} CachedBody;

typedef struct {
  Backend *backend;
  Allowances allowances;
  CachedBody cache[16];
  size_t next_cached;        /* the one to be replaced */
  TAILQ_HEAD(, Work) queued; /* reads that no reader has yet */
  GHashTable *queued_by_key;
  size_t reading, running; /* calls that readers have, and that any thread has */
  size_t calling;          /* of those: the ones that may wait for the school's platform */
  LIST_HEAD(, Request) waiting;
  int hangups;            /* readable when one who waits has hung up */
  int64_t finished_count; /* of submissions, since the start */
  bool is_closing;        /* nobody waits for a submission any more */
  bool has_resumed;       /* a connection, so that the library has work */
} Pending;

/* It must stay where it is, and be closed even if this fails. */
bool pending_open(Pending *pending, Backend *backend, Error *error);
void pending_close(Pending *pending);

/* Answers from the cache, or takes the call and suspends the request. False for a refusal. */
bool pending_add(Pending *pending, Request *request, Call *call);

/* Takes in what other threads have done, and gives them more. */
void pending_work(Pending *pending);

/* Ends the waits whose time is up. */
void pending_tick(Pending *pending);

bool pending_is_empty(const Pending *pending);

/* Gives the request a body or a refusal, or suspends it. */
void routes_answer(Request *request, Pending *pending);

#endif
