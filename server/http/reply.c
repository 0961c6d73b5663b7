/* What a request is answered with: a body, an envelope or a refusal, and the headers. */
#include <glib.h>
#include <stdlib.h>

#include "server/course/operations/operations.h"
#include "server/http/request.h"

static const char *const CONTENT_TYPES[] = {
    [BODY_TEXT] = "text/plain; charset=utf-8",
    [BODY_JSON] = "application/json",
    [BODY_CSV] = "text/csv",
    [BODY_TAR] = "application/x-tar",
    [BODY_AS_SENT] = "text/plain",
    [BODY_METRICS] = "text/plain; version=0.0.4; charset=utf-8",
    [BODY_FILES] = "application/octet-stream",
};

const char *content_type_of(BodyType type) { return CONTENT_TYPES[type]; }

Body *body_new(Text *text, const char *type, Allowance *owner) {
  Body *body = text->failed ? NULL : malloc(sizeof *body);
  if (!body) {
    text_free(text);
    return NULL;
  }
  *body = (Body){.references = 1, .text = *text, .type = type, .owner = owner};
  *text = (Text){0};
  allowance_hold(owner, (int64_t)body->text.capacity);
  return body;
}

void body_tag(Body *body, Hash hash) { FORMAT(body->etag, "\"%.32s\"", hash.text); }

Body *body_share(Body *body) {
  body->references++;
  return body;
}

void body_release(void *context) {
  Body *body = context;
  if (!body || --body->references > 0) return;
  allowance_hold(body->owner, -(int64_t)body->text.capacity);
  text_free(&body->text);
  free(body);
}

static void add_spelled(const Call *call, cJSON *parent, const char *key, const char *message) {
  AUTO_TEXT Text line = {0};
  wording_spell(message, call->is_from_page ? PAGE_SPELLING : PLAIN_SPELLING, &line);
  json_add(parent, key, line.failed ? NULL : cJSON_CreateString(text_string(&line)));
}

/* A gradebook goes back byte for byte, whatever its encoding. */
static void add_body(const Result *result, cJSON *json) {
  const Text *body = &result->body;
  if (body->length == 0) {
    json_add_null(json, "result");
  } else if (result->type == BODY_JSON) {
    json_add(json, "result", cJSON_CreateRaw(body->bytes));
  } else if (result->type == BODY_TEXT) {
    json_add_string(json, "result", body->bytes);
  } else {
    g_autofree char *encoded = g_base64_encode((const guchar *)body->bytes, body->length);
    cJSON *file = json_add_object(json, "result");
    json_add_string(file, "type", content_type_of(result->type));
    json_add_string(file, "base64", encoded);
  }
}

void envelope_wrap(Call *call) {
  Result *result = &call->result;
  if (result->refusal.status) return;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  add_body(result, json);
  add_spelled(call, json, "summary", bundle_text(&result->notes, NOTE_SUMMARY));
  cJSON *notes = json_add_array(json, "notes");
  for (Piece note = {0}; bundle_next(&result->notes, NOTE_REMARK, &note);)
    add_spelled(call, notes, NULL, note.value.start);
  result_add_changes(result, json);
  json_add_bool(json, "drastic", result->is_drastic);
  json_add_bool(json, "stored", call->operation->write && call->mode == MODE_REAL);
  json_add_text(json, "digest", result->digest.text);
  json_add_id(json, "revision", result->revision);
  text_clear(&result->body);
  json_write(json, &result->body);
  text_add_string(&result->body, "\n");
  result->type = BODY_JSON;
  result->submission = 0;
}

bool reject_as_unavailable(Request *request, const char *cause) {
  enum { RETRY_SECONDS = 10 };
  request->refusal.retry_seconds = RETRY_SECONDS;
  return reject(request, 503, UNAVAILABLE,
                "the server cannot do this now (%s); try again soon, and tell a TA if it lasts",
                cause);
}

static Phrase spell_route(const char *name) {
  const Operation *operation = operation_find(name);
  const Phrase path = operation ? operation_path(operation) : (Phrase){""};
  return *path.text ? path : phrase("`%s`", name);
}

static Phrase spell_query(const char *name, const char *value) {
  return phrase("?%s=%s", name, value ? value : "");
}

static Spelling spelling_for(const Request *request) {
  if (request_header(request, PAGE_HEADER)) return PAGE_SPELLING;
  return request->wants_envelope ? PLAIN_SPELLING : (Spelling){false, spell_route, spell_query};
}

static void word_refusal(const Request *request, Text *out) {
  const Spelling spelling = spelling_for(request);
  const bool lacks_token = strcmp(request->refusal.code, "no_token") == 0;
  if (lacks_token && spelling.is_for_page) {
    text_add_string(out, "this is for the course only; sign in first");
    return;
  }
  wording_spell(request->refusal.message.text, spelling, out);
  if (lacks_token) text_add_string(out, ": -H 'Authorization: Bearer TOKEN'");
}

static void write_refusal(Request *request) {
  const Refusal *refusal = &request->refusal;
  AUTO_TEXT Text message = {0}, text = {0};
  word_refusal(request, &message);
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  cJSON *error = json_add_object(json, "error");
  json_add_string(error, "code", refusal->code);
  json_add_string(error, "message", text_string(&message));
  if (request->reply.newer_revision)
    json_add_integer(error, "revision", request->reply.newer_revision);
  json_write(json, &text);
  text_add_string(&text, "\n");
  body_release(request->reply.body);
  request->reply.body = body_new(&text, CONTENT_TYPES[BODY_JSON], request->allowance);
  request->reply.status = refusal->status;
}

#define POLICY                                                                                 \
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " \
  "connect-src 'self'; base-uri 'none'; require-trusted-types-for 'script'; "

/* Apache's compression adds -gzip within the quotation marks, and nginx's W/ before them. */
static bool has_etag(const Request *request, const Body *body) {
  const char *known = request_header(request, "If-None-Match");
  return known && *body->etag &&
         strstr(known, phrase("%.*s", (int)strlen(body->etag) - 1, body->etag).text);
}

static bool add_headers(struct MHD_Response *response, const Reply *reply, int64_t retry_seconds) {
  const Phrase retry = phrase("%lld", (long long)retry_seconds);
  const Phrase revision = phrase("%lld", (long long)reply->body->revision);
  const char *const headers[][2] = {
      {"Content-Type", reply->body->type},
      {"X-Content-Type-Options", "nosniff"},
      {"Content-Security-Policy", reply->is_for_platform ? POLICY "form-action *"
                                                         : POLICY
                                      "form-action 'none'; frame-ancestors 'none'"},
      {"Cache-Control", *reply->body->etag ? "private, no-cache" : "no-store"},
      {"ETag", reply->body->etag},
      {"X-Attnjudge-Revision", reply->body->revision ? revision.text : NULL},
      {"Location", reply->location},
      {"Allow", reply->allow},
      {"Retry-After", retry_seconds ? retry.text : NULL},
      {"WWW-Authenticate", reply->status == 401 ? "Bearer" : NULL},
  };
  for (size_t i = 0; i < COUNT_OF(headers); ++i)
    if (headers[i][1] && *headers[i][1] &&
        MHD_add_response_header(response, headers[i][0], headers[i][1]) != MHD_YES)
      return false;
  return true;
}

enum MHD_Result request_reply(Request *request) {
  Reply *reply = &request->reply;
  if (request->refusal.status) write_refusal(request);
  Body *body = reply->body;
  if (!body) return MHD_NO;
  if (has_etag(request, body)) reply->status = 304; /* the library leaves the body out */
  struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
      body->text.length, body->text.bytes, body_release, body);
  if (!response) return MHD_NO;
  body_share(body);
  const enum MHD_Result queued =
      add_headers(response, reply, request->refusal.retry_seconds)
          ? MHD_queue_response(request->connection, reply->status, response)
          : MHD_NO;
  MHD_destroy_response(response);
  return queued;
}
