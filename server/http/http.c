/* The listening socket, the library's callbacks for each connection, and the thread's loop. */
#include "server/http/http.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/journal_queue.h"
#include "server/http/pending.h"

enum {
  MOST_CONNECTIONS = 20000,
  SPARE_DESCRIPTORS = 384, /* for the workers, the readers and commands */
  TICK_MILLISECONDS = 100,
  FROZEN_MILLISECONDS = 1000, /* with no tick for this long, the process was not running */
  MOST_PEM_BYTES = 1 << 20,
  REQUEST_SECONDS = 120,    /* for a whole request, and for its reply, however slowly they go */
  LOOK_MILLISECONDS = 1000, /* between looks at a client that may have hung up */
  MOST_BODY_BYTES = 1 << 20,
  /* A reply before the body's end can be lost in a reset, so a refused body is read and dropped. */
  MOST_DROPPED_BYTES = 16 << 20,
  MOST_LAUNCH_BYTES = 32 << 10, /* as much as its headers may take */
  MOST_LARGE_UPLOADS = 2, /* at once, of a TA's gradebooks and datasets, which may be that large */
};

typedef struct Client {
  LIST_ENTRY(Client) links;
  struct MHD_Connection *connection;
  int64_t deadline, next_look; /* in milliseconds */
  int64_t started_microseconds;
  size_t received, most_kept;
  bool has_request, is_routed;
  bool keeps_body, is_uploading; /* the latter counts against its user */
  Request request;
} Client;

struct Http {
  struct MHD_Daemon *server;
  LIST_HEAD(, Client) clients;
  Backend *backend;
  Pending pending;
  Directory *directory;
  JournalQueue *journal;
  ProxyTrust trust;
  Phrase url;
  Text certificate, key;
  pthread_t thread;
  bool has_thread;
  /* Between that thread and the main one. */
  atomic_bool stops_listening, has_failed, has_ended;
  atomic_llong stop_by; /* in milliseconds; 0 until it is to stop */
};

/* The kernel would take megabytes for each client that does not read. This way the rest of a reply
 * stays with us, where it is shared and counted. Connections inherit it. */
static const int MOST_UNSENT_BYTES = 32 << 10;

/* A request is stamped when the kernel gets its last byte, so the kernel must take the largest
 * submission whole while we are not reading. SO_RCVBUF is capped at about 200 KiB by default, but
 * Linux grows the buffer to fit a low-water mark, and leaves it so. Connections inherit it. */
static bool make_room_for_a_submission(int fd) {
  enum { BYTES = 2 << 20 }; /* twice the largest body, for the packets' overhead */
  return setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){BYTES}, sizeof(int)) == 0 &&
         setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int)) == 0;
}

static bool bind_to(const struct addrinfo *found, int *fd) {
  *fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (*fd >= 0 && setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
      setsockopt(*fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &MOST_UNSENT_BYTES, sizeof(int)) == 0 &&
      make_room_for_a_submission(*fd) && bind(*fd, found->ai_addr, found->ai_addrlen) == 0 &&
      listen(*fd, SOMAXCONN) == 0)
    return true;
  close_descriptor(fd);
  return false;
}

static bool describe(int fd, const char *address, int host_length, Phrase *bound, Error *error) {
  struct sockaddr_storage own;
  socklen_t size = sizeof own;
  char port[NI_MAXSERV];
  if (getsockname(fd, (struct sockaddr *)&own, &size) != 0 ||
      getnameinfo((struct sockaddr *)&own, size, NULL, 0, port, sizeof port, NI_NUMERICSERV) != 0)
    return fail_errno(error, "cannot tell which port %s got", address);
  *bound = phrase("%.*s:%s", host_length, address, port);
  return true;
}

/* Binds "HOST:PORT" or "[IPV6]:PORT", and gives it back with the port that it got. */
static bool listener_open(const char *address, int *fd, Phrase *bound, Error *error) {
  const char *colon = strrchr(address, ':');
  if (!colon || colon == address ||
      !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL))
    return fail(error, "--listen needs HOST:PORT, such as 127.0.0.1:8080, not '%s'", address);
  const int length = (int)(colon - address);
  const bool is_ipv6 = *address == '[' && colon[-1] == ']';
  const Phrase host =
      is_ipv6 ? phrase("%.*s", length - 2, address + 1) : phrase("%.*s", length, address);
  const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  struct addrinfo *found;
  const int problem = getaddrinfo(host.text, colon + 1, &hints, &found);
  if (problem) return fail(error, "cannot listen on %s: %s", address, gai_strerror(problem));
  const struct addrinfo *each = found;
  while (each && !bind_to(each, fd)) each = each->ai_next;
  const bool listening = each ? describe(*fd, address, length, bound, error)
                              : fail_errno(error, "cannot listen on %s", address);
  freeaddrinfo(found);
  return listening;
}

static void restart_clock(Client *client) {
  client->deadline = now_milliseconds() + REQUEST_SECONDS * 1000;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode what) {
  Http *http = context;
  Client *client = *slot;
  if (what == MHD_CONNECTION_NOTIFY_STARTED) {
    client = calloc(1, sizeof *client);
    if (!client) return;
    *slot = client;
    client->connection = connection;
    restart_clock(client);
    LIST_INSERT_HEAD(&http->clients, client, links);
    http->backend->connections++;
  } else if (client) {
    LIST_REMOVE(client, links);
    http->backend->connections--;
    free(client);
  }
}

static void stop_counting_upload(Client *client) {
  if (client->is_uploading) client->request.allowance->uploads--;
  client->is_uploading = false;
}

/* The library takes a short read to mean that nothing is left, and so misses an end of input that
 * came with the last bytes. Shutting that side down gives it another event, and loses nothing. */
static void notice_hangup(Client *client) {
  const int socket = connection_socket(client->connection);
  const ssize_t size = recv(socket, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
  if (size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR))) return;
  stop_counting_upload(client);
  shutdown(socket, SHUT_RD); /* fails only after a reset, which is an event too */
}

static void end_upload(Client *client) {
  stop_counting_upload(client);
  client->keeps_body = false;
  text_free(&client->request.body);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode why) {
  (void)context, (void)connection, (void)why;
  Client *client = *slot;
  if (!client) return;
  end_upload(client);
  body_release(client->request.reply.body);
  client->has_request = false;
  restart_clock(client);
}

static const Directory *current_directory(Http *http) {
  Directory *newer = atomic_exchange(&http->backend->new_directory, NULL);
  if (newer) {
    free(http->directory);
    http->directory = newer;
  }
  return http->directory;
}

static void begin(Http *http, Client *client, const char *method, const char *path) {
  Request *request = &client->request;
  *request = (Request){.connection = client->connection, .method = method, .path = path};
  client->has_request = true;
  client->is_routed = false;
  client->received = 0;
  client->most_kept = MOST_BODY_BYTES;
  client->started_microseconds = now_microseconds();
  sign_in(request, &http->trust, current_directory(http));
  request->allowance = allowance_of(&http->pending.allowances, request->user.id);
  const char *length = request_header(request, "Content-Length");
  request->body_too_large = length && strtoull(length, NULL, 10) > MOST_DROPPED_BYTES;
}

/* Only a known user's body is kept, and only so many at once; or a small one of a launch. */
static bool take_body(Client *client, const char *bytes, size_t size) {
  Request *request = &client->request;
  if (client->received == 0 && request_is_of_launch(request)) {
    client->keeps_body = true;
    client->most_kept = MOST_LAUNCH_BYTES;
  } else if (client->received == 0 && request->user.id) {
    client->is_uploading = allowance_check_upload(request->allowance, &request->refusal);
    client->keeps_body = client->is_uploading;
    if (client->is_uploading) request->allowance->uploads++;
    if (request->user.is_ta && request->allowance->uploads <= MOST_LARGE_UPLOADS)
      client->most_kept = MOST_DROPPED_BYTES;
  }
  client->received += size;
  request->body_too_large = client->received > client->most_kept;
  if (client->keeps_body && !request->body_too_large) text_add(&request->body, bytes, size);
  notice_hangup(client);
  return client->received <= MOST_DROPPED_BYTES;
}

/* The query is left out, in case someone puts a token there. */
static void log_reply(JournalQueue *journal, const Client *client) {
  const Request *request = &client->request;
  if (request->refusal.status == 503)
    journal_later(journal, "cannot serve: %s", request->refusal.message.text);
  journal_later(journal, "request=\"%.16s %.200s\" status=%u user=\"%s\" ms=%.1f", request->method,
                strstr(request->path, TOKEN_PREFIX) ? "(a token)" : request->path,
                request->reply.status, request->user.name,
                (double)(now_microseconds() - client->started_microseconds) / 1e3);
}

/* A client can hold back a request's end, while its token is revoked or its role changes. */
static void sign_in_again(Http *http, Request *request) {
  if (request->refusal.status) return;
  request->user = (User){0};
  sign_in(request, &http->trust, current_directory(http));
}

/* A request that was suspended comes here again once it is resumed. */
static enum MHD_Result answer(Http *http, Client *client) {
  Request *request = &client->request;
  if (!client->is_routed) {
    client->is_routed = true;
    request->arrived = request_arrival(request);
    sign_in_again(http, request);
    routes_answer(request, &http->pending);
    end_upload(client);
  }
  if (request->is_suspended) return MHD_YES;
  restart_clock(client);
  connection_set_timeout(client->connection, IDLE_SECONDS);
  const enum MHD_Result queued = request_reply(request);
  log_reply(http->journal, client);
  return queued;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **slot) {
  (void)version;
  Client *client = *slot;
  if (!client) {
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
    if (!info || !info->socket_context) return MHD_NO;
    client = info->socket_context;
    *slot = client;
    begin(context, client, method, path);
    return client->request.body_too_large ? answer(context, client) : MHD_YES;
  }
  if (*upload_size == 0) return answer(context, client);
  const bool goes_on = take_body(client, upload, *upload_size);
  *upload_size = 0;
  return goes_on ? MHD_YES : MHD_NO;
}

/* Drops those that have hung up, never finish a request, or never read its reply. */
static void clients_enforce_deadlines(Http *http) {
  const int64_t now = now_milliseconds();
  Client *client;
  LIST_FOREACH(client, &http->clients, links) {
    if (client->request.is_suspended) restart_clock(client);
    if (now >= client->next_look && !(client->has_request && client->is_routed)) {
      client->next_look = now + LOOK_MILLISECONDS;
      notice_hangup(client);
    }
    if (now >= client->deadline)
      shutdown(connection_socket(client->connection), SHUT_RDWR); /* fails only if it has gone */
  }
}

/* After the process was stopped: what clients sent meanwhile must be read, not dropped as idle. */
static void clients_restart_clocks(Http *http) {
  Client *client;
  LIST_FOREACH(client, &http->clients, links) {
    restart_clock(client);
    connection_set_timeout(client->connection,
                           client->has_request ? SUSPENDED_IDLE_SECONDS : IDLE_SECONDS);
  }
}

static bool clients_have_requests(const Http *http) {
  const Client *client;
  LIST_FOREACH(client, &http->clients, links) {
    if (client->has_request) return true;
  }
  return false;
}

static bool allow_descriptors(unsigned *connections, Error *error) {
  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) != 0)
    return fail_errno(error, "cannot read the limit on open files");
  files.rlim_cur = MIN(MOST_CONNECTIONS + SPARE_DESCRIPTORS, files.rlim_max);
  const unsigned allowed = (unsigned)files.rlim_cur;
  *connections = allowed - MIN(SPARE_DESCRIPTORS, allowed / 2);
  return setrlimit(RLIMIT_NOFILE, &files) == 0 ||
         fail_errno(error, "cannot raise the limit on open files");
}

/* The library does not say what is wrong with a file, so the usual mistakes are looked for here. */
static bool read_tls_files(Http *http, const HttpOptions *options, Error *error) {
  if (!file_read(options->tls_certificate, MOST_PEM_BYTES, &http->certificate, error) ||
      !file_read(options->tls_key, MOST_PEM_BYTES, &http->key, error))
    return false;
  if (!strstr(text_string(&http->certificate), "CERTIFICATE-----"))
    return fail(error, "%s has no certificate in PEM format", options->tls_certificate);
  const char *key = text_string(&http->key);
  if (!strstr(key, "PRIVATE KEY-----"))
    return fail(error, "%s has no private key in PEM format", options->tls_key);
  return (!strstr(key, "BEGIN ENCRYPTED") && !strstr(key, ",ENCRYPTED")) ||
         fail(error, "%s needs a passphrase; write a copy without one with `openssl pkey`",
              options->tls_key);
}

static bool start_server(Http *http, const HttpOptions *options, Error *error) {
  const bool tls = options->tls_certificate != NULL;
  if (tls && !read_tls_files(http, options, error)) return false;
  int listener;
  unsigned connections;
  Phrase address;
  if (!allow_descriptors(&connections, error) ||
      !listener_open(options->listen, &listener, &address, error))
    return false;
  http->url = phrase("%s://%s", tls ? "https" : "http", address.text);
  const struct MHD_OptionItem secrets[] = {
      {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, http->certificate.bytes},
      {MHD_OPTION_HTTPS_MEM_KEY, 0, http->key.bytes},
      {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
      {MHD_OPTION_END, 0, NULL}};
  // clang-format off
  http->server = MHD_start_daemon(
      MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, http,
      MHD_OPTION_LISTEN_SOCKET, listener,
      MHD_OPTION_CONNECTION_LIMIT, connections,
      MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
      MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
      MHD_OPTION_NOTIFY_COMPLETED, on_completed, http,
      MHD_OPTION_ARRAY, secrets,
      MHD_OPTION_END);
  // clang-format on
  return http->server ||
         fail(error, "cannot start the HTTP server%s",
              tls ? "; check that the certificate and the key are PEM files that belong together"
                  : "");
}

static bool await_events(Http *http) {
  const Pending *pending = &http->pending;
  const union MHD_DaemonInfo *info = MHD_get_daemon_info(http->server, MHD_DAEMON_INFO_EPOLL_FD);
  MHD_UNSIGNED_LONG_LONG timeout;
  if (MHD_get_timeout(http->server, &timeout) != MHD_YES || timeout > TICK_MILLISECONDS)
    timeout = TICK_MILLISECONDS;
  struct pollfd events[] = {{info ? info->epoll_fd : -1, POLLIN, 0},
                            {pending->backend->answers.readable, POLLIN, 0},
                            {pending->hangups, POLLIN, 0}};
  return poll(events, COUNT_OF(events), pending->has_resumed ? 0 : (int)timeout) >= 0 ||
         errno == EINTR;
}

static void take_stop_requests(Http *http) {
  if (atomic_exchange(&http->stops_listening, false)) {
    int listener = MHD_quiesce_daemon(http->server);
    close_descriptor(&listener);
  }
  http->pending.is_closing = http->stop_by != 0;
}

/* Every suspended connection must have been resumed before the library stops. */
static bool is_done(const Http *http) {
  const Pending *pending = &http->pending;
  return pending->is_closing && pending_is_empty(pending) && !pending->has_resumed &&
         (!clients_have_requests(http) || now_milliseconds() >= http->stop_by);
}

static void *serve(void *context) {
  Http *http = context;
  Pending *pending = &http->pending;
  for (int64_t next_tick = 0; !is_done(http);) {
    if (!await_events(http)) http->has_failed = true;
    take_stop_requests(http);
    if (now_milliseconds() >= next_tick + FROZEN_MILLISECONDS) clients_restart_clocks(http);
    if (now_milliseconds() >= next_tick || pending->is_closing) {
      next_tick = now_milliseconds() + TICK_MILLISECONDS;
      pending_tick(pending);
      clients_enforce_deadlines(http);
    }
    pending->has_resumed = false;
    if (MHD_run(http->server) != MHD_YES) http->has_failed = true;
    pending_work(pending);
  }
  http->has_ended = true;
  channel_put(&pending->backend->writes, NULL); /* the main thread waits for this */
  return NULL;
}

Http *http_open(Backend *backend, const HttpOptions *options, Error *error) {
  Http *http = calloc(1, sizeof *http);
  if (!http) {
    error_set(error, "out of memory");
    return NULL;
  }
  http->backend = backend;
  if (pending_open(&http->pending, backend, error)) http->journal = journal_queue_open(error);
  http->has_thread =
      http->journal &&
      proxy_trust_read(options->proxy_secret, options->login_domain, &http->trust, error) &&
      start_server(http, options, error) && thread_start(&http->thread, serve, http, error);
  if (http->has_thread) return http;
  http_close(http);
  return NULL;
}

const char *http_url(const Http *http) { return http->url.text; }

bool http_check(const Http *http, Error *error) {
  return !http->has_failed || fail(error, "the HTTP server failed");
}

void http_stop_listening(Http *http) {
  http->stops_listening = true;
  channel_put(&http->backend->answers, NULL);
}

void http_stop(Http *http, int64_t deadline_milliseconds) {
  if (!http) return;
  http->stop_by = deadline_milliseconds;
  channel_put(&http->backend->answers, NULL);
}

bool http_is_running(const Http *http) { return http && !http->has_ended; }

void http_close(Http *http) {
  if (!http) return;
  if (http->has_thread) pthread_join(http->thread, NULL);
  if (http->server) MHD_stop_daemon(http->server);
  journal_queue_close(http->journal);
  pending_close(&http->pending);
  free(http->directory);
  text_free(&http->certificate);
  text_free(&http->key);
  free(http);
}
