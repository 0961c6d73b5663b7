#include "grader/formats/report_json.h"

#include <stddef.h>
#include <string.h>

/* One table for each struct serves both directions. A table ends with a field without a name. */
typedef enum { INTEGER, LINE, REAL, STRING, LIST } Kind;

typedef struct Field {
  const char *name;
  Kind kind;
  size_t offset, size;
  const struct Field *item_fields; /* the rest is for lists */
  size_t item_size, count_offset;
} Field;

#define MEMBER(type, member) (((type *)NULL)->member)
#define FIELD(type, member, how)                                      \
  {                                                                   \
    .name = #member, .kind = (how), .offset = offsetof(type, member), \
    .size = sizeof MEMBER(type, member)                               \
  }
#define LIST_FIELD(type, member, count, fields)                                 \
  {                                                                             \
#member, LIST, offsetof(type, member), sizeof MEMBER(type, member), fields, \
        sizeof *MEMBER(type, member), offsetof(type, count)                     \
  }

static const Field RELATED[] = {FIELD(Related, line, LINE), FIELD(Related, message, STRING), {0}};

static const Field DIAGNOSTIC[] = {
    FIELD(Diagnostic, severity, STRING),
    FIELD(Diagnostic, code, STRING),
    FIELD(Diagnostic, line, LINE),
    FIELD(Diagnostic, count, INTEGER),
    FIELD(Diagnostic, message, STRING),
    FIELD(Diagnostic, help, STRING),
    LIST_FIELD(Diagnostic, related, related_count, RELATED),
    {0},
};

static const Field FIGURES[] = {
    FIELD(Figures, error_rate, REAL),  FIELD(Figures, max_hbm, INTEGER),
    FIELD(Figures, max_sram, INTEGER), FIELD(Figures, cycles, INTEGER),
    FIELD(Figures, score, REAL),       {0},
};

static const Field ELEMENTS[] = {
    FIELD(Figures, wrong_elements, INTEGER), FIELD(Figures, elements, INTEGER), {0}};

static const Field REPORT[] = {
    FIELD(Report, message, STRING),
    LIST_FIELD(Report, diagnostics, diagnostic_count, DIAGNOSTIC),
    FIELD(Report, diagnostics_omitted, INTEGER),
    FIELD(Report, log, STRING),
    {0},
};

static void write_fields(const Field *fields, const void *from, cJSON *object);

static void write_list(const Field *field, const char *from, cJSON *array) {
  const size_t count = *(const size_t *)(from + field->count_offset);
  for (size_t i = 0; i < count && i < field->size / field->item_size; ++i)
    write_fields(field->item_fields, from + field->offset + i * field->item_size,
                 json_add_object(array, NULL));
}

/* With no struct, every field is null. */
static void write_fields(const Field *fields, const void *from, cJSON *object) {
  for (const Field *field = fields; field->name; ++field) {
    const void *at = from ? (const char *)from + field->offset : NULL;
    if (!at || (field->kind == LINE && *(const int64_t *)at == 0)) {
      json_add_null(object, field->name);
      continue;
    }
    switch (field->kind) {
    case INTEGER:
    case LINE: json_add_integer(object, field->name, *(const int64_t *)at); break;
    case REAL: json_add_real(object, field->name, *(const double *)at); break;
    case STRING: json_add_string(object, field->name, memchr(at, 0, field->size) ? at : ""); break;
    case LIST: write_list(field, from, json_add_array(object, field->name)); break;
    }
  }
}

static void read_fields(const Field *fields, const cJSON *object, void *into);

static void read_list(const Field *field, const cJSON *array, char *into) {
  size_t *count = (size_t *)(into + field->count_offset);
  const cJSON *item;
  cJSON_ArrayForEach(item, array) {
    if (*count == field->size / field->item_size) return;
    read_fields(field->item_fields, item, into + field->offset + (*count)++ * field->item_size);
  }
}

static void read_fields(const Field *fields, const cJSON *object, void *into) {
  for (const Field *field = fields; field->name; ++field) {
    void *at = (char *)into + field->offset;
    switch (field->kind) {
    case INTEGER:
    case LINE: *(int64_t *)at = json_integer(object, field->name); break;
    case REAL: *(double *)at = json_real(object, field->name); break;
    case STRING: format_into(at, field->size, "%s", json_string(object, field->name)); break;
    case LIST: read_list(field, json_get(object, field->name), into); break;
    }
  }
}

void verdict_to_json(Status status, const Figures *figures, cJSON *object) {
  json_add_string(object, "status", STATUS_NAMES[status]);
  write_fields(FIGURES, status == STATUS_GRADED ? figures : NULL, object);
}

void report_to_json(const Report *report, cJSON *object) {
  const bool graded = report->status == STATUS_GRADED;
  verdict_to_json(report->status, &report->figures, object);
  write_fields(ELEMENTS, graded ? &report->figures : NULL, object);
  write_fields(REPORT, report, object);
}

bool report_encode(const Report *report, Text *out) {
  AUTO_JSON cJSON *object = cJSON_CreateObject();
  report_to_json(report, object);
  return json_write(object, out);
}

int find_name(const char *const *names, int count, const char *name) {
  for (int i = 0; i < count; ++i)
    if (strcmp(names[i], name) == 0) return i;
  return -1;
}

Report *report_decode(Bytes bytes) {
  AUTO_JSON cJSON *object = json_parse(bytes);
  const int status = find_name(STATUS_NAMES, STATUS_COUNT, json_string(object, "status"));
  Report *report = status >= STATUS_GRADED ? report_new() : NULL;
  if (!report) return NULL;
  report->status = (Status)status;
  read_fields(FIGURES, object, &report->figures);
  read_fields(ELEMENTS, object, &report->figures);
  read_fields(REPORT, object, report);
  return report;
}
