/* Reads an operation's arguments from a request.
 *
 * A staff route has them all by name: in the query, in a JSON object, or with files in a multipart
 * form. Any other route has operands in its path, options in its query, and one value as its body.
 */
#include <stdlib.h>
#include <strings.h>

#include "server/http/request.h"

enum { MOST_BOUNDARY_BYTES = 256, MOST_HEADER_BYTES = 4096 };
enum { MOST_ARGUMENTS = 10000, MOST_FILES = 16, MOST_SOURCE_PARTS = 64, MOST_LOGGED_BYTES = 2048 };

/* What a folder of uploaded files is called in messages. */
#define UPLOAD_FOLDER "upload"

/* Returns what follows the value. Other backslashes are kept, for the sake of Windows paths. */
static const char *read_value(const char *at, Phrase *value) {
  const bool is_quoted = *at == '"';
  size_t length = 0;
  for (at += is_quoted; *at && *at != (is_quoted ? '"' : ';'); ++at) {
    if (is_quoted && at[0] == '\\' && at[1] == '"') ++at;
    if (length + 1 < sizeof value->text) value->text[length++] = *at;
  }
  while (!is_quoted && length > 0 && strchr(" \t", value->text[length - 1])) --length;
  value->text[length] = '\0';
  return at;
}

/* In a header such as: form-data; name=source; filename="a;b.c" */
static bool find_parameter(const char *header, const char *name, Phrase *found) {
  for (const char *at = header; (at = strpbrk(at, ";,"));) {
    at += 1 + strspn(at + 1, " \t");
    const size_t length = strcspn(at, "=;, \t");
    const bool is_wanted = length == strlen(name) && strncasecmp(at, name, length) == 0;
    at += length + strspn(at + length, " \t");
    if (*at != '=') continue;
    Phrase value;
    at = read_value(at + 1 + strspn(at + 1, " \t"), &value);
    if (!is_wanted) continue;
    *found = value;
    return true;
  }
  return false;
}

static const char *find_text(const char *at, const char *end, const char *text) {
  return memmem(at, (size_t)(end - at), text, strlen(text));
}

static bool starts_with(const char *at, const char *end, const char *text) {
  return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

Multipart multipart_open(const char *type, Bytes body) {
  Multipart form = {.end = body.end};
  Phrase boundary = {""};
  if (!find_parameter(type, "boundary", &boundary) || !*boundary.text ||
      strlen(boundary.text) > MOST_BOUNDARY_BYTES)
    return form;
  form.delimiter = phrase("\r\n--%s", boundary.text);
  const char *first = form.delimiter.text + 2; /* needs no line before it */
  form.at = find_text(body.start, form.end, first);
  if (form.at) form.at += strlen(first);
  return form;
}

static const char *header_value(const char *line, const char *name) {
  const size_t length = strlen(name);
  return strncasecmp(line, name, length) == 0 ? line + length + strspn(line + length, " \t") : NULL;
}

/* As in filename*=utf-8''%C3%A9.c, which PowerShell sends. */
static bool find_encoded_name(const char *disposition, Phrase *name) {
  Phrase value;
  if (!find_parameter(disposition, "filename*", &value)) return false;
  const char *quote = strrchr(value.text, '\'');
  g_autofree char *decoded = quote ? g_uri_unescape_string(quote + 1, NULL) : NULL;
  if (decoded) *name = phrase("%s", decoded);
  return decoded;
}

static void read_headers(char *headers, Part *part) {
  for (char *at = headers; (at = strstr(at, "\r\n")); at += 2)
    if (at[2] == ' ' || at[2] == '\t') at[0] = at[1] = ' '; /* a folded line */
  for (const char *line; (line = strsep(&headers, "\r\n"));) {
    const char *type = header_value(line, "Content-Type:");
    const char *disposition = header_value(line, "Content-Disposition:");
    if (type) part->type = phrase("%s", type);
    if (!disposition) continue;
    find_parameter(disposition, "name", &part->name);
    part->is_file = find_encoded_name(disposition, &part->file_name) ||
                    find_parameter(disposition, "filename", &part->file_name);
  }
}

bool multipart_next(Multipart *form, Part *part) {
  const char *at = form->at, *end = form->end;
  form->is_complete = at && starts_with(at, end, "--");
  if (!at || form->is_complete) return false;
  while (at < end && (*at == ' ' || *at == '\t')) ++at;
  const char *stop = starts_with(at, end, "\r\n") ? find_text(at, end, form->delimiter.text) : NULL;
  /* In an empty part, the blank line's end may be the delimiter's start. */
  const char *blank = stop ? find_text(at, stop + 2, "\r\n\r\n") : NULL;
  if (!blank || blank - at >= MOST_HEADER_BYTES) return false;
  char headers[MOST_HEADER_BYTES];
  memcpy(headers, at, (size_t)(blank - at));
  headers[blank - at] = '\0';
  const char *content = blank + 4 < stop ? blank + 4 : stop;
  *part = (Part){.content = {content, stop}};
  read_headers(headers, part);
  form->at = stop + strlen(form->delimiter.text);
  return true;
}

typedef struct {
  Request *request;
  Call *call;
  bool is_staff_route;
  int arguments, parts, files; /* so far */
  Part source;                 /* of a submission */
} Reader;

#define bad_argument(reader, ...) reject((reader)->request, 400, BAD_ARGUMENT, __VA_ARGS__)
#define bad_form(reader, ...) reject((reader)->request, 400, "bad_form", __VA_ARGS__)

static bool goes_by_name(const Reader *reader, const Parameter *parameter) {
  return reader->is_staff_route || parameter->position == AS_OPTION;
}

static const Parameter *parameter_named(const Reader *reader, const char *name) {
  for (const Parameter *each = reader->call->operation->signature.parameters; each->name; ++each)
    if (goes_by_name(reader, each) && strcmp(query_name(each), name) == 0) return each;
  return NULL;
}

static bool refuse_unknown(Reader *reader, const char *name) {
  Phrase known = {""};
  for (const Parameter *each = reader->call->operation->signature.parameters; each->name; ++each)
    if (goes_by_name(reader, each))
      known = phrase("%s%s%s", known.text, *known.text ? ", " : "", query_name(each));
  return bad_argument(reader, "there is no ?%.40s=; this takes %s", phrase_clean_string(name).text,
                      *known.text ? known.text : "no argument");
}

static bool read_flag(Reader *reader, const char *name, const char *word, bool *is_on) {
  *is_on = !*word || strcmp(word, "1") == 0 || strcmp(word, "true") == 0;
  return *is_on || strcmp(word, "0") == 0 || strcmp(word, "false") == 0 ||
         bad_argument(reader, "?%s= must be 1 or 0, not '%s'", name,
                      phrase_clean_string(word).text);
}

/* Those that every write on a staff route takes, beside its own. */
static bool set_write_option(Reader *reader, const char *name, const char *value) {
  Call *call = reader->call;
  if (strcmp(name, EXPECT_ARGUMENT) == 0) {
    FORMAT(call->expected_digest.text, "%s", value);
    return *value || bad_argument(reader, "expect is empty; give a dry run's digest");
  }
  if (strcmp(name, REVISION_ARGUMENT) == 0) {
    call->revision = strtoll(value, NULL, 10);
    return parameter_check_integer(&(Parameter)REVISION_PARAMETER, value,
                                   &reader->request->refusal);
  }
  if (strcmp(name, DRY_RUN_ARGUMENT) != 0) return refuse_unknown(reader, name);
  bool is_dry;
  if (!read_flag(reader, name, value, &is_dry)) return false;
  if (is_dry) call->mode = MODE_DRY_RUN;
  return true;
}

/* Even an observer's exports are logged, so a value must neither fill the log nor pass for another
 * entry. */
static void write_for_audit(const char *name, const char *value, Text *line) {
  char shown[MOST_LOGGED_BYTES];
  FORMAT(shown, "%s", value);
  const char *quote = strpbrk(shown, " \t\r\n") ? "'" : "";
  text_printf(line, " %s=%s", name, quote);
  text_add_clean_line(line, shown, strlen(shown));
  text_printf(line, "%s%s", strlen(shown) < strlen(value) ? "..." : "", quote);
}

static bool set_argument(Reader *reader, const Parameter *parameter, const char *value) {
  Call *call = reader->call;
  if (!parameter->repeats && bundle_string(&call->arguments, parameter->name))
    return !reader->is_staff_route || bad_argument(reader, "%s is given twice", parameter->name);
  if (reader->is_staff_route) write_for_audit(query_name(parameter), value, &call->line);
  if (parameter->kind == KIND_FORMAT) {
    call->wants_text = strcmp(value, "text") == 0;
    return call->wants_text || strcmp(value, "json") == 0 ||
           bad_argument(reader, "?format= must be json or text, not '%s'",
                        phrase_clean_string(value).text);
  }
  if (parameter->kind != KIND_FLAG) {
    bundle_add_string(&call->arguments, parameter->name, value);
    return true;
  }
  bool is_on;
  if (!read_flag(reader, parameter->name, value, &is_on)) return false;
  if (is_on) bundle_add_string(&call->arguments, parameter->name, "");
  return true;
}

/* Every argument that has a name comes here, whether from the query, from JSON or from a form. A
 * POST refuses one that is unknown, since a misspelt ?practice= would use up a ranked try. */
static bool take_argument(Reader *reader, const char *name, Bytes value) {
  const Parameter *parameter = parameter_named(reader, name);
  if (!parameter && !reader->is_staff_route && !request_has_method(reader->request, "POST"))
    return true;
  if (++reader->arguments > MOST_ARGUMENTS)
    return bad_argument(reader, "there are over %d arguments", MOST_ARGUMENTS);
  if (parameter && is_a_file(parameter))
    return bad_argument(reader, "%s is a file, so send it in a multipart form", parameter->name);
  if (memchr(value.start, '\0', bytes_size(value)) ||
      !utf8_is_valid(value.start, bytes_size(value)))
    return bad_argument(reader, "%.40s is not text in UTF-8", phrase_clean_string(name).text);
  AUTO_FREE char *text = strndup(value.start, bytes_size(value));
  if (!text) return reject_as_unavailable(reader->request, "out of memory");
  if (parameter) return set_argument(reader, parameter, text);
  if (reader->is_staff_route && reader->call->operation->write)
    return set_write_option(reader, name, text);
  return refuse_unknown(reader, name);
}

static enum MHD_Result take_from_query(void *reader, enum MHD_ValueKind kind, const char *name,
                                       size_t name_size, const char *value, size_t size) {
  (void)kind;
  const Bytes bytes = value ? (Bytes){value, value + size} : string_bytes("");
  return name_size == 0 || take_argument(reader, name, bytes) ? MHD_YES : MHD_NO;
}

static bool has_escaped_nul(const char *json) {
  for (json = strchr(json, '\\'); json && json[1]; json = strchr(json + 2, '\\'))
    if (strncmp(json + 1, "u0000", 5) == 0) return true;
  return false;
}

/* A string would end at a NUL, so that we acted on another value than was sent. */
static bool check_body_is_text(Reader *reader, bool is_json) {
  const Text *body = &reader->request->body;
  const bool has_nul =
      strlen(text_string(body)) != body->length || (is_json && has_escaped_nul(text_string(body)));
  return !has_nul || bad_argument(reader, "the body has a NUL, and so is not text");
}

static bool take_json_value(Reader *reader, const char *name, const cJSON *value) {
  if (cJSON_IsNull(value)) return true;
  if (cJSON_IsString(value)) return take_argument(reader, name, string_bytes(value->valuestring));
  if (cJSON_IsBool(value))
    return take_argument(reader, name, string_bytes(cJSON_IsTrue(value) ? "1" : "0"));
  if (cJSON_IsNumber(value))
    return take_argument(reader, name, string_bytes(phrase("%.15g", value->valuedouble).text));
  return bad_argument(reader, "%.40s must be a string, a number, true or false, or a list of those",
                      phrase_clean_string(name).text);
}

static bool take_json(Reader *reader) {
  AUTO_JSON cJSON *json = json_parse(text_bytes(&reader->request->body));
  if (!json) return bad_argument(reader, "the body must be a JSON object or a multipart form");
  if (!check_body_is_text(reader, true)) return false;
  for (const cJSON *member = json->child; member; member = member->next) {
    if (!cJSON_IsArray(member) && !take_json_value(reader, member->string, member)) return false;
    for (const cJSON *item = cJSON_IsArray(member) ? member->child : NULL; item; item = item->next)
      if (!take_json_value(reader, member->string, item)) return false;
  }
  return true;
}

/* An attachment, which is no parameter, is a file that an INI file or a setting names. */
static bool take_staff_part(Reader *reader, const Part *part) {
  Call *call = reader->call;
  const Parameter *parameter = parameter_named(reader, part->name.text);
  /* Generated clients may give a file no name. A dataset's files need theirs. */
  const bool is_unnamed =
      !part->is_file && parameter && is_a_file(parameter) && parameter->kind != KIND_DATASET;
  if (!part->is_file && !is_unnamed) return take_argument(reader, part->name.text, part->content);
  const Phrase name =
      phrase_clean_string(is_unnamed ? part->name.text : file_base_name(part->file_name.text));
  if (!*name.text && bytes_size(part->content) == 0) return true; /* a chooser that was not used */
  if (++reader->files > MOST_FILES)
    return bad_form(reader, "the form has over %d files", MOST_FILES);
  if (parameter ? !is_a_file(parameter) : strcmp(part->name.text, "attachment") != 0)
    return bad_form(reader, "this takes no file called %.40s",
                    phrase_clean_string(part->name.text).text);
  if (parameter && parameter->most && bytes_size(part->content) > (size_t)parameter->most)
    return reject(reader->request, 413, "too_large", "%s is larger than %lld bytes", name.text,
                  (long long)parameter->most);
  const bool is_in_folder = parameter && parameter->kind == KIND_DATASET;
  const Phrase path = is_in_folder ? phrase(UPLOAD_FOLDER "/%s", name.text) : name;
  if (bundle_string(&call->files, path.text))
    return bad_form(reader, "two files are called %s", name.text);
  bundle_add(&call->files, path.text, part->content);
  if (!parameter || (is_in_folder && bundle_string(&call->arguments, parameter->name))) return true;
  return set_argument(reader, parameter, is_in_folder ? UPLOAD_FOLDER : path.text);
}

/* A field such as practice=1 is refused: ignoring it would rank a run that was meant as practice. A
 * browser sends an empty file for a chooser that was not used. */
static bool take_source_part(Reader *reader, const Part *part) {
  if (!part->is_file && strcmp(part->name.text, "source") != 0)
    return bad_form(
        reader, "the form has a field '%s'; send only -F source=@FILE, and put options in the URL",
        phrase_clean_string(*part->name.text ? part->name.text : "?").text);
  if (bytes_size(part->content) > 0 && ++reader->files == 1) reader->source = *part;
  return true;
}

static bool has_type(const char *header, const char *type) {
  return header && strncasecmp(header, type, strlen(type)) == 0;
}

static bool take_form(Reader *reader, const char *type, Bytes body, bool is_nested) {
  Multipart form = multipart_open(type, body);
  for (Part part; multipart_next(&form, &part);) {
    bool is_taken;
    if (reader->is_staff_route)
      is_taken = take_staff_part(reader, &part);
    else if (++reader->parts > MOST_SOURCE_PARTS)
      is_taken = bad_form(reader, "the form has over %d parts; send only -F source=@FILE",
                          MOST_SOURCE_PARTS);
    else if (!is_nested &&
             has_type(part.type.text, "multipart/mixed")) /* as some clients send files */
      is_taken = take_form(reader, part.type.text, part.content, true);
    else
      is_taken = take_source_part(reader, &part);
    if (!is_taken) return false;
  }
  return form.is_complete ||
         bad_form(reader, "the multipart form is damaged%s",
                  reader->is_staff_route ? "" : "; let curl build it, with -F source=@FILE");
}

static bool take_staff_body(Reader *reader, const char *type) {
  Request *request = reader->request;
  if (request->body_too_large)
    return reject(request, 413, "too_large", "the body is too large; use the command instead");
  if (request->body.length == 0) return true;
  if (!has_type(type, "multipart/form-data")) return take_json(reader);
  return take_form(reader, type, text_bytes(&request->body), false);
}

/* The body is the source itself, or a form with it. */
static bool take_source(Reader *reader, const char *name, const char *type) {
  Request *request = reader->request;
  if (request->body_too_large)
    return reject(
        request, 413, "too_large",
        "the body is far larger than a source may be; send only the file that defines Calculate");
  const bool is_form = has_type(type, "multipart/form-data");
  reader->source.content = is_form ? string_bytes("") : text_bytes(&request->body);
  if (is_form && !take_form(reader, type, text_bytes(&request->body), false)) return false;
  if (reader->files > 1)
    return bad_form(reader, "the form has %d files; a solution is one file", reader->files);
  char file_name[NAME_MAX + 1];
  FORMAT(file_name, "%s", reader->source.file_name.text);
  bundle_add_string(&reader->call->arguments, name, file_name);
  bundle_add(&reader->call->files, file_name, reader->source.content);
  return true;
}

/* A member of a JSON object, or else the bare body without the line end that echo adds. */
static bool take_body_text(Reader *reader, const char *name) {
  if (reader->request->body_too_large)
    return reject(reader->request, 413, "too_large", "the body is too large");
  const Text *body = &reader->request->body;
  AUTO_JSON cJSON *json = json_parse(text_bytes(body));
  if (!check_body_is_text(reader, json != NULL)) return false;
  Bytes given = string_bytes(json ? json_string(json, name) : text_string(body));
  while (!json && given.end > given.start && strchr("\r\n", given.end[-1])) --given.end;
  bundle_add(&reader->call->arguments, name, given);
  return true;
}

static bool take_path_and_body(Reader *reader) {
  const char *type = request_header(reader->request, "Content-Type");
  if (reader->is_staff_route) return take_staff_body(reader, type);
  size_t operands = 0;
  for (const Parameter *each = reader->call->operation->signature.parameters; each->name; ++each) {
    if (each->position == AS_OPERAND)
      bundle_add_string(&reader->call->arguments, each->name,
                        reader->request->operands[operands++]);
    if (each->position != AS_BODY) continue;
    if (is_a_file(each) ? !take_source(reader, each->name, type)
                        : !take_body_text(reader, each->name))
      return false;
  }
  return true;
}

static bool take_idempotency_key(Reader *reader) {
  const char *key = request_header(reader->request, KEY_HEADER);
  if (!key || !reader->call->operation->write) return true;
  FORMAT(reader->call->idempotency_key, "%s", key);
  return (*key && strlen(key) <= MOST_KEY_BYTES) ||
         bad_argument(reader, "an " KEY_HEADER " must have 1 to %d bytes", MOST_KEY_BYTES);
}

bool arguments_read(Request *request, Call *call) {
  const Signature *signature = &call->operation->signature;
  Reader reader = {request, call, .is_staff_route = !call->operation->route};
  if (request->body.failed) return reject_as_unavailable(request, "out of memory");
  if (!take_idempotency_key(&reader)) return false;
  if (reader.is_staff_route) text_add_string(&call->line, signature->name);
  MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, take_from_query, &reader);
  if (request->refusal.status || !take_path_and_body(&reader)) return false;
  if (reader.is_staff_route) text_add_string(&call->line, " (over HTTP)");
  return signature_check(signature, &call->arguments, &request->refusal);
}
