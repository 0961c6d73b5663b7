/* The API's description of itself, from the table of operations and replies.json. */
#include <ctype.h>
#include <glib.h>
#include "base/embed.h"
#include "server/course/layout.h"
#include "server/course/operations/operations.h"
#include "server/store/jobs.h"

EMBED(replies, "server/course/operations/replies.json")

static void shape_to_schema(const cJSON *shapes, const cJSON *shape, cJSON *schema);

static cJSON *shapes_load(void) {
  AUTO_TEXT Text text = {0};
  text_add_bytes(&text, replies());
  if (text.failed) return NULL;
  cJSON_Minify(text.bytes); /* which drops the comments */
  return json_parse(string_bytes(text.bytes));
}

static bool next_word(const char **rest, char separator, Phrase *word) {
  if (!**rest) return false;
  const char *end = strchrnul(*rest, separator);
  *word = phrase("%.*s", (int)(end - *rest), *rest);
  *rest = *end ? end + 1 : end;
  return true;
}

static void word_to_schema(const char *word, cJSON *schema) {
  if (isupper((unsigned char)*word)) {
    json_add_string(schema, "$ref", phrase("#/components/schemas/%s", word).text);
  } else if (strcmp(word, "time") == 0) {
    json_add_string(schema, "type", "string");
    json_add_string(schema, "format", "date-time");
  } else if (strcmp(word, "any") != 0) {
    json_add_string(schema, "type", word);
  }
}

static void choice_to_schema(const char *choice, cJSON *schema) {
  const bool has_several = strchr(choice, '|');
  cJSON *options = has_several ? json_add_array(schema, "anyOf") : NULL;
  for (Phrase word; next_word(&choice, '|', &word);)
    word_to_schema(word.text, has_several ? json_add_object(options, NULL) : schema);
}

typedef struct {
  const cJSON *named;
  cJSON *schema, *properties, *required;
} Fields;

static void add_field(const Fields *fields, Phrase name, const cJSON *shape) {
  char *mark = strchr(name.text, '?');
  if (mark)
    *mark = '\0';
  else
    json_add_string(fields->required, NULL, name.text);
  shape_to_schema(shape, fields->named, json_add_object(fields->properties, name.text));
}

static void add_fields(const Fields *fields, const cJSON *shape) {
  const cJSON *member;
  cJSON_ArrayForEach(member, shape) {
    Phrase name;
    if (strcmp(member->string, "*") == 0) {
      shape_to_schema(member, fields->named,
                      json_add_object(fields->schema, "additionalProperties"));
    } else if (strcmp(member->string, "...") == 0) {
      for (const char *names = member->valuestring; next_word(&names, ' ', &name);)
        add_fields(fields, json_get(fields->named, name.text));
    } else {
      for (const char *names = member->string; next_word(&names, ' ', &name);)
        add_field(fields, name, member);
    }
  }
}

static void shape_to_schema(const cJSON *shape, const cJSON *named, cJSON *schema) {
  if (cJSON_IsString(shape)) {
    choice_to_schema(shape->valuestring, schema);
  } else if (cJSON_IsArray(shape)) {
    json_add_string(schema, "type", "array");
    shape_to_schema(shape->child, named, json_add_object(schema, "items"));
  } else {
    json_add_string(schema, "type", "object");
    cJSON *properties = json_add_object(schema, "properties");
    add_fields(&(Fields){named, schema, properties, json_add_array(schema, "required")}, shape);
  }
}

static const Parameter RUNNER_PARAMETERS[] = {
    FLAG(DRY_RUN_ARGUMENT, "say what would change, and store nothing"),
    {EXPECT_ARGUMENT, "DIGEST", "a dry run's digest; refuse with 409 if other grades would change"},
    REVISION_PARAMETER,
    {0}};

static const Parameter KEY = {KEY_HEADER, "KEY",
                              "a repeat with the same key acts once, and gets the same reply"};

static const Parameter ATTACHMENT = {"attachment", "FILE", "a statement or starter that is named",
                                     KIND_FILE, .repeats = true};

static cJSON *add_media(cJSON *content, const char *type) {
  return json_add_object(json_add_object(content, type), "schema");
}

static void describe_value(const Parameter *parameter, cJSON *schema) {
  if (parameter->repeats || parameter->kind == KIND_DATASET) {
    json_add_string(schema, "type", "array");
    schema = json_add_object(schema, "items");
  }
  const Kind kind = parameter->kind;
  json_add_string(schema, "type",
                  kind == KIND_FLAG      ? "boolean"
                  : kind == KIND_INTEGER ? "integer"
                                         : "string");
  if (is_a_file(parameter)) {
    json_add_string(schema, "contentMediaType", "application/octet-stream");
    json_add_string(schema, "format", "binary"); /* by which most generators know an upload */
  }
  if (kind == KIND_FORMAT)
    json_add(schema, "enum", cJSON_CreateStringArray((const char *[]){"json", "text"}, 2));
  if (kind != KIND_INTEGER) return;
  json_add_integer(schema, "minimum", parameter->least);
  if (parameter->most < INT64_MAX) json_add_integer(schema, "maximum", parameter->most);
}

static const char *help_of(const Parameter *parameter) {
  if (parameter->kind == KIND_FORMAT) return "text is for a terminal; by default json";
  return parameter->help ? parameter->help : parameter->placeholder;
}

static void add_parameter(const Parameter *parameter, const char *place, cJSON *list) {
  cJSON *object = json_add_object(list, NULL);
  json_add_string(object, "name", query_name(parameter));
  json_add_string(object, "in", place);
  json_add_string(object, "description", help_of(parameter));
  json_add_bool(object, "required", is_needed(parameter));
  describe_value(parameter, json_add_object(object, "schema"));
}

static void add_property(const Parameter *parameter, cJSON *properties) {
  cJSON *schema = json_add_object(properties, query_name(parameter));
  json_add_string(schema, "description", help_of(parameter));
  describe_value(parameter, schema);
}

/* It comes bare, or else as the one field of a form or of an object. */
static void describe_body(const Parameter *parameter, cJSON *body) {
  const bool is_file = is_a_file(parameter);
  cJSON *content = json_add_object(body, "content"),
        *schema = add_media(content, is_file ? "multipart/form-data" : "application/json");
  json_add_string(schema, "type", "object");
  add_property(parameter, json_add_object(schema, "properties"));
  json_add_string(add_media(content, "text/plain"), "type", "string");
}

static void describe_request(const Operation *operation, cJSON *object) {
  cJSON *list = json_add_array(object, "parameters");
  for (const Parameter *each = operation->signature.parameters; each->name; ++each) {
    const bool is_in_path = operation->route && each->position == AS_OPERAND;
    if (each->position == AS_BODY)
      describe_body(each, json_add_object(object, "requestBody"));
    else if (!is_a_file(each))
      add_parameter(each, is_in_path ? "path" : "query", list);
  }
  if (operation->write) add_parameter(&KEY, "header", list);
}

static bool names_other_files(const Parameter *parameter) {
  return parameter->kind == KIND_ASSIGNMENT_FILE || parameter->kind == KIND_SETTING;
}

static void describe_fields(const Signature *signature, bool with_files, cJSON *schema) {
  json_add_string(schema, "type", "object");
  cJSON *properties = json_add_object(schema, "properties"),
        *required = json_add_array(schema, "required");
  for (const Parameter *each = signature->parameters; each->name; ++each) {
    if (with_files || !is_a_file(each)) add_property(each, properties);
    if (with_files && names_other_files(each)) add_property(&ATTACHMENT, properties);
    if (is_needed(each)) json_add_string(required, NULL, query_name(each));
  }
}

static void describe_staff_post(const Operation *operation, cJSON *object) {
  bool takes_files = false, needs_files = false;
  for (const Parameter *each = operation->signature.parameters; each->name; ++each) {
    takes_files |= is_a_file(each) || names_other_files(each);
    needs_files |= is_a_file(each) && is_needed(each);
  }
  cJSON *list = json_add_array(object, "parameters"),
        *content = json_add_object(json_add_object(object, "requestBody"), "content");
  for (const Parameter *each = RUNNER_PARAMETERS; operation->write && each->name; ++each)
    add_parameter(each, "query", list);
  if (operation->write) add_parameter(&KEY, "header", list);
  if (!needs_files)
    describe_fields(&operation->signature, false, add_media(content, "application/json"));
  if (takes_files)
    describe_fields(&operation->signature, true, add_media(content, "multipart/form-data"));
}

#define INTRODUCTION                                                                             \
  "An operation's x-role is the lowest role that may use it: anyone, student, observer, "        \
  "assistant or instructor. A staff route also takes any field of its body in the query, files " \
  "aside. Later releases may add fields to replies."

typedef struct {
  const Operation *operation;
  const cJSON *named; /* shapes */
  const cJSON *reply; /* its shape; NULL if it has none */
} Described;

static bool offers_text(const Operation *operation) {
  for (const Parameter *each = operation->signature.parameters; each->name; ++each)
    if (each->kind == KIND_FORMAT) return true;
  return false;
}

/* Empty for a reply in JSON. */
static const char *media_types(const Described *described) {
  const char *words = cJSON_GetStringValue(described->reply);
  return words && strchr(words, '/') ? words : "";
}

static void describe_json(const Described *described, cJSON *schema) {
  if (described->reply)
    shape_to_schema(described->reply, described->named, schema);
  else
    choice_to_schema(described->operation->write ? "null" : "any", schema);
}

static void describe_bare(const Described *described, cJSON *content) {
  const char *types = media_types(described);
  if (!*types) describe_json(described, add_media(content, "application/json"));
  if (!*types && offers_text(described->operation)) types = "text/plain";
  for (Phrase type; next_word(&types, '|', &type);) json_add_object(content, type.text);
}

static void describe_result(const Described *described, cJSON *schema) {
  const char *types = media_types(described);
  if (*types) {
    choice_to_schema(strcmp(types, "text/plain") == 0 ? "string|null" : "File|null", schema);
  } else if (offers_text(described->operation)) {
    cJSON *options = json_add_array(schema, "anyOf");
    describe_json(described, json_add_object(options, NULL));
    choice_to_schema("string", json_add_object(options, NULL));
  } else {
    describe_json(described, schema);
  }
}

static void describe_envelope(const Described *described, cJSON *content) {
  cJSON *schema = add_media(content, "application/json");
  shape_to_schema(json_get(described->named, "Envelope"), described->named, schema);
  json_add_string(cJSON_GetObjectItemCaseSensitive(schema, "required"), NULL, "result");
  cJSON *properties = cJSON_GetObjectItemCaseSensitive(schema, "properties");
  describe_result(described, json_add_object(properties, "result"));
}

static cJSON *add_response(cJSON *responses, const char *status, const char *description) {
  cJSON *response = json_add_object(responses, status);
  json_add_string(response, "description", description);
  return response;
}

static void describe_responses(const Described *described, bool in_envelope, cJSON *responses) {
  cJSON *done = add_response(responses, "2XX", "Done, or with 202 stored and not yet graded");
  (in_envelope ? describe_envelope : describe_bare)(described, json_add_object(done, "content"));
  if (described->operation->is_shared)
    add_response(responses, "304", "The ETag in If-None-Match still holds");
  cJSON *refused = add_response(responses, "default", "Refused; the message says what to do");
  choice_to_schema("Refusal", add_media(json_add_object(refused, "content"), "application/json"));
}

static void describe_permission(Permission permission, cJSON *object) {
  static const char *const LOWEST_ROLES[] = {[FOR_INSTRUCTORS] = "instructor",
                                             [FOR_ASSISTANTS] = "assistant",
                                             [FOR_OBSERVERS] = "observer",
                                             [FOR_USERS] = "student",
                                             [FOR_ANYONE] = "anyone"};
  json_add_string(object, "x-role", LOWEST_ROLES[permission]);
  cJSON *ways = json_add_array(object, "security");
  json_add_array(json_add_object(ways, NULL), "token");
  if (permission == FOR_ANYONE) json_add_object(ways, NULL);
}

static void add_method(const Described *described, const char *method, cJSON *item) {
  const Operation *operation = described->operation;
  const bool in_envelope = !operation->route && strcmp(method, "post") == 0;
  cJSON *object = json_add_object(item, method);
  Phrase id = phrase("%s %s", method, operation->signature.name);
  json_add_string(object, "operationId", g_strdelimit(id.text, " ", '_'));
  json_add_string(object, "summary", operation->signature.summary);
  json_add_string(json_add_array(object, "tags"), NULL,
                  is_for_staff(operation->permission) ? "staff" : "everyone");
  describe_permission(operation->permission, object);
  (in_envelope ? describe_staff_post : describe_request)(operation, object);
  describe_responses(described, in_envelope, json_add_object(object, "responses"));
}

/* With an operand's name for each star. */
static Phrase path_template(const Operation *operation) {
  Phrase path = operation_path(operation);
  for (const Parameter *each = operation->signature.parameters; each->name; ++each) {
    const char *star = strchr(path.text, '*');
    if (star && each->position == AS_OPERAND)
      path = phrase("%.*s{%s}%s", (int)(star - path.text), path.text, each->name, star + 1);
  }
  return path;
}

static void add_operation(const Described *described, cJSON *paths) {
  const Operation *operation = described->operation;
  const Phrase path = path_template(operation);
  cJSON *item = cJSON_GetObjectItemCaseSensitive(paths, path.text);
  if (!item) item = json_add_object(paths, path.text);
  if (operation->route) {
    g_autofree char *method =
        g_ascii_strdown(operation->route, (gssize)strcspn(operation->route, " "));
    add_method(described, method, item);
    return;
  }
  if (!operation->write) add_method(described, "get", item);
  add_method(described, "post", item);
}

static void add_components(const cJSON *named, cJSON *components) {
  cJSON *token = json_add_object(json_add_object(components, "securitySchemes"), "token"),
        *schemas = json_add_object(components, "schemas");
  json_add_string(token, "type", "http");
  json_add_string(token, "scheme", "bearer");
  for (const cJSON *shape = named->child; shape; shape = shape->next)
    shape_to_schema(shape, named, json_add_object(schemas, shape->string));
}

static void add_heading(const char *root, cJSON *json) {
  json_add_string(json, "openapi", "3.1.0");
  cJSON *info = json_add_object(json, "info");
  json_add_string(info, "title", "attnjudge");
  json_add_string(info, "version", VERSION);
  json_add_string(info, "description", INTRODUCTION);
  json_add_string(json_add_object(json_add_array(json, "servers"), NULL), "url",
                  *root ? root : "/");
}

bool describe_api(Call *call) {
  AUTO_JSON cJSON *source = shapes_load(), *json = cJSON_CreateObject();
  if (!source) return deny(call, 503, UNAVAILABLE, "the shapes of the replies cannot be read");
  const cJSON *named = json_get(source, "shapes"), *replies = json_get(source, "replies");
  add_heading(call->link_root, json);
  cJSON *paths = json_add_object(json, "paths");
  for (const Operation *each = OPERATIONS; each->signature.name; ++each)
    if (!each->is_local)
      add_operation(&(Described){each, named, json_get(replies, each->signature.name)}, paths);
  add_components(named, json_add_object(json, "components"));
  return call_answer(call, json);
}

bool list_permissions(Call *call) {
  AUTO_JSON cJSON *json = cJSON_CreateArray();
  for (const Operation *each = OPERATIONS; each->signature.name; ++each) {
    Refusal refusal = {0};
    if (!each->route && !each->is_local &&
        permission_check(each->permission, true, &call->user, &refusal))
      json_add_string(json, NULL, each->signature.name);
  }
  return call_answer(call, json);
}
