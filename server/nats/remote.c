/* The daemon's side of the broker. Whatever can block happens on a thread of its own, so a broker
 * that is down or stuck never delays a student. Messages pass between that thread and the main one.
 */
#include <errno.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/channel.h"
#include "base/journal.h"
#include "server/nats/broker.h"

enum { CHECK_MILLISECONDS = 500, TIMEOUT_MILLISECONDS = 3000, LISTENER_COUNT = 3 };

_Static_assert(HELLO_MILLISECONDS + 2 * CHECK_MILLISECONDS + TIMEOUT_MILLISECONDS <
                   SILENCE_MILLISECONDS,
               "a stuck broker must be given up before its jobs come again, or they are blamed");

typedef enum {
  MESSAGE_JOB,    /* out */
  MESSAGE_ANSWER, /* out, to `reply_to` */
  MESSAGE_UP,     /* in: the queue is new, and empty */
  MESSAGE_DOWN,   /* in: all that was in the queue is to be taken as lost */
  MESSAGE_EMPTY,  /* in: no job up to `number` is in the queue any more */
  MESSAGE_REPORT, /* in; this and the rest want an answer at `reply_to` */
  MESSAGE_DATASET,
  MESSAGE_HELLO,
} MessageKind;

typedef struct {
  ChannelLink link;
  MessageKind kind;
  int64_t number; /* jobs are numbered as they are sent */
  char reply_to[128];
  size_t size;
  char body[]; /* followed by a NUL */
} Message;

typedef struct {
  BrokerOptions options;
  Channel in, out;
  pthread_t thread;
  atomic_bool stopping;
  /* The rest is the thread's own. */
  natsConnection *connection;
  jsCtx *stream;
  natsSubscription *listeners[LISTENER_COUNT];
  int64_t last_published, published_at_last_check;
} BrokerClient;

/* NULL if out of memory; a channel takes that for a wake. */
static Message *message_new(MessageKind kind, int64_t number, const char *reply_to, Bytes body) {
  Message *message = calloc(1, sizeof *message + bytes_size(body) + 1);
  if (!message) return NULL;
  message->kind = kind;
  message->number = number;
  message->size = bytes_size(body);
  FORMAT(message->reply_to, "%s", reply_to);
  if (body.start) memcpy(message->body, body.start, message->size);
  return message;
}

static void channel_empty(Channel *channel) {
  for (Message *message; (message = channel_take(channel));) free(message);
}

static void notify_daemon(BrokerClient *client, MessageKind kind) {
  channel_put(&client->in, message_new(kind, client->published_at_last_check, "", (Bytes){0}));
}

/* Answers go only to workers' inboxes, so that no request can make the daemon publish a job. */
static void on_request(natsConnection *connection, natsSubscription *listener, natsMsg *request,
                       void *context) {
  (void)connection, (void)listener;
  const char *subject = natsMsg_GetSubject(request), *reply_to = natsMsg_GetReply(request);
  MessageKind kind = MESSAGE_DATASET;
  if (strcmp(subject, REPORTS_SUBJECT) == 0) kind = MESSAGE_REPORT;
  if (strcmp(subject, HELLO_SUBJECT) == 0) kind = MESSAGE_HELLO;
  if (reply_to && strncmp(reply_to, WORKER_INBOX ".", sizeof WORKER_INBOX) == 0)
    channel_put(&((BrokerClient *)context)->in,
                message_new(kind, 0, reply_to, message_bytes(request)));
  natsMsg_Destroy(request);
}

/* In memory and made anew: the database is the record, and no source reaches the broker's disk. */
static bool make_queue(BrokerClient *client, Error *error) {
  const Phrase name = consumer_name();
  jsStreamConfig stream;
  jsConsumerConfig consumer;
  if (!nats_check(jsStreamConfig_Init(&stream), "start NATS", error) ||
      !nats_check(jsConsumerConfig_Init(&consumer), "start NATS", error))
    return false;
  stream.Name = STREAM;
  stream.Subjects = (const char *[]){JOBS_SUBJECT};
  stream.SubjectsLen = 1;
  stream.Retention = js_WorkQueuePolicy;
  stream.Storage = js_MemoryStorage;
  consumer.Durable = name.text;
  consumer.AckPolicy = js_AckExplicit;
  consumer.AckWait = SILENCE_MILLISECONDS * (int64_t)1000000;
  consumer.MaxWaiting = consumer.MaxAckPending = 100000;
  const natsStatus deleted = js_DeleteStream(client->stream, STREAM, NULL, NULL);
  return (deleted == NATS_NOT_FOUND ||
          nats_check(deleted,
                     "clear the queue; is JetStream on, and is this the daemon's credential",
                     error)) &&
         nats_check(js_AddStream(NULL, client->stream, &stream, NULL, NULL), "make the queue",
                    error) &&
         nats_check(js_AddConsumer(NULL, client->stream, STREAM, &consumer, NULL, NULL),
                    "make the consumer", error);
}

static bool connect_and_listen(BrokerClient *client, Error *error) {
  static const char *const SUBJECTS[LISTENER_COUNT] = {REPORTS_SUBJECT, DATASETS_SUBJECT,
                                                       HELLO_SUBJECT};
  if (!client->connection &&
      broker_connect(&client->options, AS_DAEMON, &client->connection, error) != CONNECTED)
    return false;
  if (!nats_check(natsConnection_JetStream(&client->stream, client->connection,
                                           &(jsOptions){.Wait = TIMEOUT_MILLISECONDS}),
                  "use JetStream", error) ||
      !make_queue(client, error))
    return false;
  channel_empty(&client->out);
  notify_daemon(client, MESSAGE_UP);
  for (int i = 0; i < LISTENER_COUNT; ++i)
    if (!nats_check(natsConnection_Subscribe(&client->listeners[i], client->connection, SUBJECTS[i],
                                             on_request, client),
                    "listen to workers", error))
      return false;
  return true;
}

static void disconnect(BrokerClient *client) {
  natsConnection_Close(client->connection);
  for (int i = 0; i < LISTENER_COUNT; ++i) {
    natsSubscription_Destroy(client->listeners[i]);
    client->listeners[i] = NULL;
  }
  jsCtx_Destroy(client->stream);
  natsConnection_Destroy(client->connection);
  client->stream = NULL;
  client->connection = NULL;
  notify_daemon(client, MESSAGE_DOWN);
}

static bool publish(BrokerClient *client, const Message *message, Error *error) {
  if (message->kind == MESSAGE_ANSWER)
    return nats_check(natsConnection_Publish(client->connection, message->reply_to, message->body,
                                             (int)message->size),
                      "answer a worker", error);
  client->last_published = message->number;
  return nats_check(
      js_Publish(NULL, client->stream, JOBS_SUBJECT, message->body, (int)message->size, NULL, NULL),
      "publish a job", error);
}

/* Notices a queue that someone has purged or deleted. The consumer may not have counted the newest
 * jobs yet, so those are left to the next check. */
static bool check_queue(BrokerClient *client, Error *error) {
  jsConsumerInfo *info = NULL;
  if (!nats_check(
          js_GetConsumerInfo(&info, client->stream, STREAM, consumer_name().text, NULL, NULL),
          "reach the queue", error))
    return false;
  if (info->NumPending == 0 && info->NumAckPending == 0) notify_daemon(client, MESSAGE_EMPTY);
  client->published_at_last_check = client->last_published;
  jsConsumerInfo_Destroy(info);
  return true;
}

/* Returns when the next check is due, at the latest. */
static bool await_message(const Channel *channel, Error *error) {
  struct pollfd readable = {channel->readable, POLLIN, 0};
  return poll(&readable, 1, CHECK_MILLISECONDS) >= 0 || errno == EINTR ||
         fail_errno(error, "cannot wait for messages");
}

static bool send_until_stopped(BrokerClient *client, Error *error) {
  for (int64_t next_check = now_milliseconds() + CHECK_MILLISECONDS;;) {
    AUTO_FREE Message *message = channel_take(&client->out);
    if (message) {
      if (!publish(client, message, error)) return false;
    } else if (client->stopping) {
      return true;
    } else if (!await_message(&client->out, error)) {
      return false;
    }
    if (now_milliseconds() < next_check) continue;
    if (!check_queue(client, error)) return false;
    next_check = now_milliseconds() + CHECK_MILLISECONDS;
  }
}

static void *run(void *context) {
  BrokerClient *client = context;
  for (Error error, last = {""}; !client->stopping;) {
    const bool is_up = connect_and_listen(client, &error);
    if (is_up) {
      journal("broker: connected");
      last = (Error){""};
    }
    const bool has_stopped = is_up && send_until_stopped(client, &error);
    disconnect(client);
    if (has_stopped) break;
    if (strcmp(error.text, last.text) != 0)
      journal("broker: %s; jobs wait in the database", error.text);
    last = error;
    nats_Sleep(CHECK_MILLISECONDS / 2);
  }
  nats_ReleaseThreadMemory();
  return NULL;
}

/* The rest runs on the daemon's main thread. */

enum { MOST_MACHINES = 4096, MOST_SLOTS = 1024, MESSAGES_AT_A_TIME = 16 };

typedef struct {
  char name[128];
  int64_t rules_version, slots, busy, graded;
  int64_t heard; /* when, in milliseconds */
} Peer;

/* A report counts only with the ticket of a job that is still out. */
typedef struct {
  char ticket[TICKET_BYTES + 1];
  int64_t job, number;
} Lease;

struct Remote {
  BrokerClient client;
  Dispatcher *dispatcher;
  bool is_up;
  int64_t jobs_sent;
  Peer *peers;
  Lease *leases;
  size_t peer_count, peer_capacity, lease_count, lease_capacity;
  Hash dataset_hash; /* the one that was asked for last, since it goes out in pieces */
  Text dataset;
};

static void remote_free(Remote *remote) {
  BrokerClient *client = &remote->client;
  natsConnection_Destroy(client->connection);
  broker_close_library(TIMEOUT_MILLISECONDS);
  channel_empty(&client->in);
  channel_empty(&client->out);
  channel_close(&client->in);
  channel_close(&client->out);
  text_free(&remote->dataset);
  free(remote->peers);
  free(remote->leases);
  free(remote);
}

Remote *remote_open(const BrokerOptions *options, Dispatcher *dispatcher, Error *error) {
  Remote *remote = calloc(1, sizeof *remote);
  if (!remote) {
    error_set(error, "out of memory");
    return NULL;
  }
  BrokerClient *client = &remote->client;
  remote->dispatcher = dispatcher;
  client->options = *options;
  client->out.readable = -1;
  if (channel_open(&client->in, error) && channel_open(&client->out, error) &&
      broker_connect(options, AS_DAEMON, &client->connection, error) != REJECTED &&
      thread_start(&client->thread, run, client, error))
    return remote;
  remote_free(remote);
  return NULL;
}

void remote_close(Remote *remote) {
  if (!remote) return;
  remote->client.stopping = true;
  channel_put(&remote->client.out, NULL);
  if (pthread_join(remote->client.thread, NULL) == 0) remote_free(remote);
}

int remote_descriptor(const Remote *remote) { return remote ? remote->client.in.readable : -1; }

int64_t remote_slots(const Remote *remote) {
  if (!remote || !remote->is_up) return 0;
  int64_t slots = 0;
  for (size_t i = 0; i < remote->peer_count; ++i)
    if (remote->peers[i].rules_version == RULES_VERSION) slots += remote->peers[i].slots;
  return slots;
}

bool remote_is_busy(const Remote *remote) { return remote && remote->lease_count > 0; }

static void revoke_leases(Remote *remote, int64_t up_to) {
  for (size_t i = remote->lease_count; i-- > 0;) {
    if (remote->leases[i].number > up_to) continue;
    dispatcher_put_back(remote->dispatcher, remote->leases[i].job);
    remote->leases[i] = remote->leases[--remote->lease_count];
  }
}

static void answer(Remote *remote, const Message *request, Bytes body) {
  channel_put(&remote->client.out, message_new(MESSAGE_ANSWER, 0, request->reply_to, body));
}

static void take_report(Remote *remote, const Message *message) {
  for (size_t i = 0; message->size >= TICKET_BYTES && i < remote->lease_count; ++i) {
    if (memcmp(remote->leases[i].ticket, message->body, TICKET_BYTES) != 0) continue;
    dispatcher_take_answer(remote->dispatcher, remote->leases[i].job,
                           (Bytes){message->body + TICKET_BYTES, message->body + message->size});
    remote->leases[i] = remote->leases[--remote->lease_count];
    answer(remote, message, string_bytes(REPORT_TAKEN));
    return;
  }
  answer(remote, message, string_bytes(REPORT_STALE));
}

static void send_piece(Remote *remote, const Message *message) {
  const size_t length = strcspn(message->body, " ");
  const size_t piece = (uint16_t)strtoul(message->body + length, NULL, 10);
  Hash hash;
  FORMAT(hash.text, "%.*s", (int)length, message->body);
  if (strcmp(hash.text, remote->dataset_hash.text) != 0 || remote->dataset.length == 0) {
    text_free(&remote->dataset);
    dispatcher_read_dataset(remote->dispatcher, hash.text, &remote->dataset);
    remote->dataset_hash = hash;
  }
  const size_t size = remote->dataset.length;
  const size_t start = MIN(piece * PIECE_BYTES, size);
  const char *bytes = text_string(&remote->dataset) + start;
  if (piece == 0) journal("sending dataset %.12s to a worker", hash.text);
  answer(remote, message, (Bytes){bytes, bytes + MIN(size - start, PIECE_BYTES)});
}

static Peer *find_or_add_peer(Remote *remote, const Peer *peer) {
  for (size_t i = 0; i < remote->peer_count; ++i)
    if (strcmp(remote->peers[i].name, peer->name) == 0) return &remote->peers[i];
  if (remote->peer_count == MOST_MACHINES) return NULL;
  Peer *peers =
      array_make_room(remote->peers, remote->peer_count, &remote->peer_capacity, sizeof *peers);
  if (!peers) return NULL;
  remote->peers = peers;
  journal("worker=\"%s\" %s", peer->name,
          peer->rules_version == RULES_VERSION
              ? "is ready"
              : "has another version of the rules, and gets no jobs");
  return &peers[remote->peer_count++];
}

static void take_hello(Remote *remote, const Message *message) {
  AUTO_JSON cJSON *hello = json_parse((Bytes){message->body, message->body + message->size});
  Peer peer = {.rules_version = json_integer(hello, "rules_version"),
               .slots = json_integer(hello, "slots"),
               .busy = json_integer(hello, "busy"),
               .graded = json_integer(hello, "graded"),
               .heard = json_bool(hello, "leaving") ? 0 : now_milliseconds()};
  FORMAT(peer.name, "%s", phrase_clean_string(json_string(hello, "name")).text);
  if (*peer.name && peer.slots >= 0 && peer.slots <= MOST_SLOTS) {
    Peer *known = find_or_add_peer(remote, &peer);
    if (known) *known = peer;
  }
  answer(remote, message, string_bytes(phrase("{\"rules_version\":%d}", RULES_VERSION).text));
}

static void take_message(Remote *remote, const Message *message) {
  switch (message->kind) {
  case MESSAGE_UP:
  case MESSAGE_DOWN:
    remote->is_up = message->kind == MESSAGE_UP;
    revoke_leases(remote, INT64_MAX);
    break;
  case MESSAGE_EMPTY: revoke_leases(remote, message->number); break;
  case MESSAGE_REPORT: take_report(remote, message); break;
  case MESSAGE_DATASET: send_piece(remote, message); break;
  default: take_hello(remote, message);
  }
}

/* With the last worker gone or unfit, nobody would take the jobs that are out, not even a local
 * one. */
static void forget_silent_peers(Remote *remote) {
  const int64_t now = now_milliseconds();
  bool has_grader = false;
  for (size_t i = remote->peer_count; i-- > 0;) {
    const Peer *peer = &remote->peers[i];
    if (peer->heard && now - peer->heard < SILENCE_MILLISECONDS) {
      has_grader |= peer->rules_version == RULES_VERSION && (peer->slots > 0 || peer->busy > 0);
      continue;
    }
    journal("worker=\"%s\" is gone", peer->name);
    remote->peers[i] = remote->peers[--remote->peer_count];
  }
  if (!has_grader) revoke_leases(remote, INT64_MAX);
}

/* A job goes out behind its ticket. False if there is none, or no memory for it. */
static bool lease_next_job(Remote *remote) {
  Lease *leases =
      array_make_room(remote->leases, remote->lease_count, &remote->lease_capacity, sizeof *leases);
  if (!leases) return false;
  remote->leases = leases;
  AUTO_TEXT Text body = {0};
  if (!text_make_zeros(&body, TICKET_BYTES)) return false;
  Lease lease = {.job = dispatcher_take(remote->dispatcher, &body)};
  if (!lease.job) return false;
  lease.number = ++remote->jobs_sent;
  FORMAT(lease.ticket, "%.*s", TICKET_BYTES, hash_random().text);
  memcpy(body.bytes, lease.ticket, TICKET_BYTES);
  Message *message = message_new(MESSAGE_JOB, lease.number, "", text_bytes(&body));
  if (!message) {
    dispatcher_put_back(remote->dispatcher, lease.job);
    return false;
  }
  leases[remote->lease_count++] = lease;
  channel_put(&remote->client.out, message);
  return true;
}

/* Takes a few at a time, so that students are served in between. True if none is left. */
static bool take_messages(Remote *remote) {
  for (int taken = 0; taken < MESSAGES_AT_A_TIME; ++taken) {
    AUTO_FREE Message *message = channel_take(&remote->client.in);
    if (!message) return true;
    take_message(remote, message);
  }
  return false;
}

void remote_work(Remote *remote) {
  if (!remote) return;
  if (take_messages(remote)) forget_silent_peers(remote); /* not while hellos may be waiting */
  const int64_t slots = remote_slots(remote);
  while ((int64_t)remote->lease_count < slots)
    if (!lease_next_job(remote)) break;
}

const char *remote_describe(const Remote *remote, cJSON *workers) {
  if (!remote) return "none";
  for (size_t i = 0; i < remote->peer_count; ++i) {
    const Peer *peer = &remote->peers[i];
    const Phrase refusal = phrase("refuses jobs: its rules are version %lld, and ours %d",
                                  (long long)peer->rules_version, RULES_VERSION);
    cJSON *row = json_add_object(workers, NULL);
    json_add_string(row, "worker", peer->name);
    json_add_integer(row, "slots", peer->slots);
    json_add_integer(row, "busy", peer->busy);
    json_add_integer(row, "graded", peer->graded);
    json_add_string(row, "state", peer->rules_version == RULES_VERSION ? "alive" : refusal.text);
  }
  return remote->is_up ? "connected" : "unreachable";
}
