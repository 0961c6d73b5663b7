/* The daemon's link to the broker. Whatever can block happens on a thread of its own, so a broker
 * that is down or stuck never delays a student. Letters pass between that thread and the daemon's.
 */
#ifndef SERVER_NATS_COURIER_H
#define SERVER_NATS_COURIER_H

#include <sys/queue.h>

#include "server/nats/broker.h"

typedef enum {
  LETTER_JOB,    /* out */
  LETTER_ANSWER, /* out, to `address` */
  LETTER_UP,     /* in: the queue is new, and empty */
  LETTER_DOWN,   /* in: all that was in the queue is to be taken as lost */
  LETTER_EMPTY,  /* in: no job up to `number` is in the queue any more */
  LETTER_REPORT, /* in; this and the rest want an answer at `address` */
  LETTER_DATASET,
  LETTER_HELLO,
} LetterKind;

typedef struct Letter {
  STAILQ_ENTRY(Letter) links;
  LetterKind kind;
  int64_t number; /* jobs are numbered as they are sent */
  char address[128];
  size_t size;
  char body[]; /* followed by a NUL */
} Letter;

/* NULL if out of memory. Free it with free. */
Letter *letter_new(LetterKind kind, int64_t number, const char *address, Bytes body);

typedef struct Courier Courier;

/* Fails if the broker rejects us, but not if it is down. */
Courier *courier_open(const BrokerOptions *options, Error *error);
void courier_close(Courier *courier);

/* Readable when a letter has come. */
int courier_descriptor(const Courier *courier);
/* NULL if there is none. */
Letter *courier_receive(Courier *courier);
/* Takes the letter, which may be NULL. One that cannot be delivered is dropped. */
void courier_send(Courier *courier, Letter *letter);

#endif
