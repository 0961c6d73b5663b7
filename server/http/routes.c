/* Finds out what is asked for: an operation, or a file of the pages, which are compiled in. */
#include "base/embed.h"
#include "server/course/operations/operations.h"
#include "server/http/pending.h"

#define TYPE_js "text/javascript; charset=utf-8"
#define TYPE_css "text/css; charset=utf-8"
#define TYPE_html "text/html; charset=utf-8"
#define TYPE_svg "image/svg+xml"
#define TYPE_h "text/plain; charset=utf-8"
#define TYPE_woff2 "font/woff2"

/* server/pages/pages.mk defines EACH_PAGE_FILE. */
#define EMBED_FILE(symbol, name, path, type) EMBED(symbol, path)
#define FILE_ROW(symbol, name, path, type) {name, type, symbol},

EACH_PAGE_FILE(EMBED_FILE)

static const struct PageFile {
  const char *name, *type;
  Bytes (*contents)(void);
} FILES[] = {EACH_PAGE_FILE(FILE_ROW)};

static const struct PageFile *find_file(const char *name) {
  for (const struct PageFile *file = FILES; file < FILES + COUNT_OF(FILES); ++file)
    if (strcmp(file->name, name) == 0) return file;
  return NULL;
}

/* Browsers ask again each time, with the ETag, so an upgrade never leaves them a stale module. */
static bool serve_page_file(Request *request, const char *name) {
  const struct PageFile *file = find_file(name);
  if (!file) return reject(request, 404, "no_file", "the pages have no such file; they start at /");
  Text copy = {0};
  text_add_bytes(&copy, file->contents());
  request->reply.body = body_new(&copy, file->type, request->allowance);
  if (!request->reply.body) return reject_as_unavailable(request, "out of memory");
  body_tag(request->reply.body, hash_of(file->contents()));
  return true;
}

/* A script cannot read what was posted to its page, so the page gets that, in base64. */
static bool serve_launch_page(Request *request) {
  static const char MARK[] = "POSTED";
  const struct PageFile *file = find_file("launch.html");
  const char *page = file ? file->contents().start : "", *mark = strstr(page, MARK);
  if (request->body_too_large || !mark)
    return reject(request, 413, "too_large", "this launch is too large");
  g_autofree char *posted =
      g_base64_encode((const guchar *)request->body.bytes, request->body.length);
  Text filled = {0};
  text_printf(&filled, "%.*s%s%s", (int)(mark - page), page, posted, mark + strlen(MARK));
  request->reply.body = body_new(&filled, TYPE_html, request->allowance);
  request->reply.is_for_platform = true;
  return request->reply.body || reject_as_unavailable(request, "out of memory");
}

static bool matches(const char *pattern, Request *request) {
  const char *path = request->path;
  for (size_t operand = 0; *pattern; ++pattern) {
    if (*pattern != '*') {
      if (*pattern != *path++) return false;
      continue;
    }
    const size_t length = strcspn(path, "/");
    if (length == 0 || length >= sizeof *request->operands) return false;
    FORMAT(request->operands[operand], "%.*s", (int)length, path);
    path += length;
    ++operand;
  }
  return !*path || strcmp(path, "/") == 0;
}

static bool serve_operation(Request *request, const Operation *operation, Pending *pending) {
  if (!permission_check(operation->permission, *request->token.text, &request->user,
                        &request->refusal))
    return false;
  if (operation->is_export && !sign_in_check_site(request)) return false;
  AUTO_CALL Call call = call_new(operation);
  call.now = request->arrived;
  call.is_from_page = request_header(request, PAGE_HEADER);
  if (!arguments_read(request, &call)) return false;
  const int64_t wait_seconds = argument_integer(&call.arguments, "wait", 0);
  request->wants_text = call.wants_text;
  if (call_argument(&call, "case")) FORMAT(request->shown_case, "%s", call_argument(&call, "case"));
  request->may_wait = wait_seconds > 0;
  request->wait_until = now_milliseconds() + wait_seconds * 1000;
  return pending_add(pending, request, &call);
}

/* If the request has another, it is added to those allowed. */
static bool takes_method(const char *method, const Request *request, Phrase *allowed) {
  const bool is_get = strcmp(method, "GET") == 0;
  if (request_has_method(request, method) || (is_get && request_has_method(request, "HEAD")))
    return true;
  *allowed =
      phrase("%s%s%s%s", allowed->text, *allowed->text ? ", " : "", method, is_get ? ", HEAD" : "");
  return false;
}

static bool is_for(const char *method, const char *pattern, Request *request, Phrase *allowed) {
  return matches(pattern, request) && takes_method(method, request, allowed);
}

/* On a staff route a GET gives a bare result, and a POST gives it in an envelope with the notes. */
static bool is_for_operation(const Operation *operation, Request *request, Phrase *allowed) {
  if (operation->route) {
    const int length = (int)strcspn(operation->route, " ");
    return is_for(phrase("%.*s", length, operation->route).text, operation->route + length + 1,
                  request, allowed);
  }
  if (operation->is_local || !g_str_has_prefix(request->path, STAFF_PATH)) return false;
  const Phrase path = operation_path(operation);
  if (!operation->write && is_for("GET", path.text, request, allowed)) return true;
  request->wants_envelope = is_for("POST", path.text, request, allowed);
  return request->wants_envelope;
}

static bool dispatch(Request *request, Pending *pending) {
  Phrase allowed = {""};
  if (is_for("GET", "/", request, &allowed)) return serve_page_file(request, "index.html");
  if (strcmp(request->path, "/lti") == 0 &&
      (takes_method("GET", request, &allowed) || takes_method("POST", request, &allowed)))
    return serve_launch_page(request);
  if (g_str_has_prefix(request->path, "/pages/") && takes_method("GET", request, &allowed))
    return serve_page_file(request, request->path + strlen("/pages/"));
  for (const Operation *each = OPERATIONS; each->signature.name; ++each)
    if (is_for_operation(each, request, &allowed)) return serve_operation(request, each, pending);
  if (!*allowed.text)
    return reject(request, 404, "no_route",
                  "there is nothing at this path; submissions go to /api/v1/submissions");
  FORMAT(request->reply.allow, "%s", allowed.text);
  return reject(request, 405, "wrong_method", "this path takes only %s", allowed.text);
}

void routes_answer(Request *request, Pending *pending) {
  request->reply.status = 200;
  /* The pages hold no secret, and are what shows a refusal of the sign-in to a person. */
  if (strcmp(request->path, "/") == 0 || g_str_has_prefix(request->path, "/pages/"))
    request->refusal = (Refusal){0};
  if (!request->refusal.status) dispatch(request, pending);
}
