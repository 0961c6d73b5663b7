#include "grader/report/report_json.h"

#include <stddef.h>
#include <string.h>

/* 512 KiB, less room for the fields that a submission adds. */
enum { MOST_REPORT_BYTES = 508 * 1024 };

/* One table for each struct serves both directions. A table ends with a field without a name. */
typedef enum { INTEGER, LINE, REAL, STRING, LIST, OBJECT } Kind;

typedef struct Field {
  const char *name;
  Kind kind;
  bool is_optional; /* and so left out if it is 0 or empty */
  size_t offset, size;
  const struct Field *item_fields; /* for lists and objects */
  size_t item_size, count_offset;
} Field;

#define MEMBER(type, member) (((type *)NULL)->member)
#define AT(type, member, how)                                       \
  .name = #member, .kind = (how), .offset = offsetof(type, member), \
  .size = sizeof MEMBER(type, member)
#define ITEMS(type, member, count, fields)                            \
  .item_fields = (fields), .item_size = sizeof *MEMBER(type, member), \
  .count_offset = offsetof(type, count)
/* Versions of clang-format disagree on a macro in braces. */
/* clang-format off */
#define FIELD(type, member, how) {AT(type, member, how)}
#define OPTIONAL_FIELD(type, member, how) {AT(type, member, how), .is_optional = true}
#define OBJECT_FIELD(type, member, fields) {AT(type, member, OBJECT), .item_fields = (fields)}
#define LIST_FIELD(type, member, count, fields) {AT(type, member, LIST), ITEMS(type, member, count, fields)}
#define OPTIONAL_LIST(type, member, count, fields) \
  {AT(type, member, LIST), ITEMS(type, member, count, fields), .is_optional = true}
/* clang-format on */

#define CALLERS_FIELD(type, member)                                                            \
  {                                                                                            \
    .name = #member, .kind = LIST, .offset = offsetof(type, member),                           \
    .size = sizeof MEMBER(Callers, items), .item_fields = CALLER, .item_size = sizeof(Caller), \
    .count_offset = offsetof(type, member) + offsetof(Callers, count)                          \
  }

static const Field CALLER[] = {FIELD(Caller, line, LINE), FIELD(Caller, function, STRING), {0}};

static const Field RELATED[] = {FIELD(Related, line, LINE),
                                FIELD(Related, message, STRING),
                                CALLERS_FIELD(Related, callers),
                                {0}};

static const Field REPAIR[] = {FIELD(RepairFacts, kind, STRING),
                               FIELD(RepairFacts, line, LINE),
                               FIELD(RepairFacts, scope, STRING),
                               FIELD(RepairFacts, call, STRING),
                               FIELD(RepairFacts, part, STRING),
                               FIELD(RepairFacts, new_call, STRING),
                               FIELD(RepairFacts, value, STRING),
                               FIELD(RepairFacts, other_line, LINE),
                               FIELD(RepairFacts, other_call, STRING),
                               FIELD(RepairFacts, other_part, STRING),
                               {0}};

static const Field DIAGNOSTIC[] = {
    FIELD(Diagnostic, severity, STRING),
    FIELD(Diagnostic, code, STRING),
    FIELD(Diagnostic, line, LINE),
    FIELD(Diagnostic, count, INTEGER),
    FIELD(Diagnostic, message, STRING),
    FIELD(Diagnostic, help, STRING),
    CALLERS_FIELD(Diagnostic, callers),
    LIST_FIELD(Diagnostic, related, related_count, RELATED),
    {AT(Diagnostic, repair, OBJECT), .item_fields = REPAIR, .is_optional = true},
    {0},
};

static const Field FIGURES[] = {
    FIELD(Figures, error_rate, REAL),  FIELD(Figures, max_hbm, INTEGER),
    FIELD(Figures, max_sram, INTEGER), FIELD(Figures, cycles, INTEGER),
    FIELD(Figures, score, REAL),       {0},
};

static const Field ELEMENTS[] = {
    FIELD(Figures, wrong_elements, INTEGER), FIELD(Figures, elements, INTEGER), {0}};

static const Field LINE_COST[] = {
    FIELD(LineCost, line, LINE),
    FIELD(LineCost, op, STRING),
    FIELD(LineCost, count, INTEGER),
    FIELD(LineCost, cycles, INTEGER),
    FIELD(LineCost, share, REAL),
    OPTIONAL_FIELD(LineCost, waited, INTEGER),
    {0},
};

static const Field CALL_COST[] = {
    FIELD(CallCost, line, LINE),
    FIELD(CallCost, function, STRING),
    FIELD(CallCost, depth, INTEGER),
    FIELD(CallCost, count, INTEGER),
    FIELD(CallCost, cycles, INTEGER),
    FIELD(CallCost, share, REAL),
    {0},
};

static const Field WAIT[] = {
    FIELD(Wait, line, LINE),
    FIELD(Wait, op, STRING),
    FIELD(Wait, queue, STRING),
    FIELD(Wait, cycles, INTEGER),
    {0},
};

static const Field HOLDING[] = {
    FIELD(Holding, line, LINE),
    FIELD(Holding, name, STRING),
    FIELD(Holding, matrices, INTEGER),
    FIELD(Holding, floats, INTEGER),
    FIELD(Holding, release_after, LINE),
    OPTIONAL_FIELD(Holding, release_at, STRING),
    CALLERS_FIELD(Holding, callers),
    CALLERS_FIELD(Holding, release_after_callers),
    {0},
};

static const Field PEAK[] = {
    FIELD(Peak, floats, INTEGER),
    FIELD(Peak, round, INTEGER),
    FIELD(Peak, line, LINE),
    FIELD(Peak, cycle, INTEGER),
    LIST_FIELD(Peak, live, live_count, HOLDING),
    LIST_FIELD(Peak, idle, idle_count, HOLDING),
    FIELD(Peak, idle_floats, INTEGER),
    FIELD(Peak, lost_floats, INTEGER),
    {0},
};

static const Field ROUND_COST[] = {
    FIELD(RoundCost, round, INTEGER),
    FIELD(RoundCost, cycles, INTEGER),
    FIELD(RoundCost, wrong_elements, INTEGER),
    {0},
};

static const Field WHAT_IF[] = {
    FIELD(WhatIf, no_errors, REAL),
    FIELD(WhatIf, cycles_at_cap, REAL),
    FIELD(WhatIf, no_sram, REAL),
    {0},
};

static const Field AIMS[] = {
    FIELD(Aims, calls, INTEGER),
    FIELD(Aims, calls_limit, INTEGER),
    FIELD(Aims, work, INTEGER),
    FIELD(Aims, work_limit, INTEGER),
    FIELD(Aims, least_cycles, INTEGER),
    FIELD(Aims, cap_cycles, INTEGER),
    {0},
};

static const Field SPAN[] = {
    FIELD(Span, start, INTEGER),     FIELD(Span, end, INTEGER),        FIELD(Span, busy, INTEGER),
    FIELD(Span, count, INTEGER),     FIELD(Span, line, LINE),          FIELD(Span, op, STRING),
    FIELD(Span, sram_peak, INTEGER), FIELD(Span, sram_after, INTEGER), {0},
};

static const Field CORE_SPAN[] = {
    FIELD(Span, core, INTEGER), FIELD(Span, start, INTEGER),        FIELD(Span, end, INTEGER),
    FIELD(Span, busy, INTEGER), FIELD(Span, count, INTEGER),        FIELD(Span, line, LINE),
    FIELD(Span, op, STRING),    OPTIONAL_FIELD(Span, unit, STRING), {0},
};

static const Field CORE_COST[] = {
    FIELD(CoreCost, core, INTEGER), FIELD(CoreCost, busy, INTEGER), {0}};

static const Field BARRIER_COST[] = {
    FIELD(BarrierCost, line, LINE),      FIELD(BarrierCost, count, INTEGER),
    FIELD(BarrierCost, waited, INTEGER), FIELD(BarrierCost, last_core, INTEGER),
    CALLERS_FIELD(BarrierCost, callers), {0},
};

static const Field KERNEL_COST[] = {
    FIELD(KernelCost, case_name, STRING),
    FIELD(KernelCost, line, LINE),
    FIELD(KernelCost, launches, INTEGER),
    FIELD(KernelCost, blocks, INTEGER),
    FIELD(KernelCost, cycles, INTEGER),
    FIELD(KernelCost, bound, STRING),
    FIELD(KernelCost, traffic, INTEGER),
    FIELD(KernelCost, traffic_cycles, INTEGER),
    FIELD(KernelCost, flops, INTEGER),
    FIELD(KernelCost, sram, INTEGER),
    FIELD(KernelCost, port_busy, INTEGER),
    FIELD(KernelCost, matmul_busy, INTEGER),
    FIELD(KernelCost, vector_busy, INTEGER),
    FIELD(KernelCost, waited, INTEGER),
    FIELD(KernelCost, intensity, REAL),
    FIELD(KernelCost, flop_rate, REAL),
    FIELD(KernelCost, roof, REAL),
    LIST_FIELD(KernelCost, cores, core_count, CORE_COST),
    {0},
};

static const Field ADVICE[] = {
    FIELD(Advice, code, STRING),
    FIELD(Advice, case_name, STRING),
    FIELD(Advice, line, LINE),
    FIELD(Advice, message, STRING),
    {0},
};

static const Field CASE_RESULT[] = {
    FIELD(CaseResult, name, STRING),      FIELD(CaseResult, verdict, STRING),
    FIELD(CaseResult, cycles, INTEGER),   FIELD(CaseResult, max_hbm, INTEGER),
    FIELD(CaseResult, max_sram, INTEGER), FIELD(CaseResult, wrong_elements, INTEGER),
    FIELD(CaseResult, elements, INTEGER), {0},
};

static const Field OUTPUT_MAP[] = {
    FIELD(OutputMap, case_name, STRING),  FIELD(OutputMap, output, STRING),
    FIELD(OutputMap, rows, INTEGER),      FIELD(OutputMap, columns, INTEGER),
    FIELD(OutputMap, cell_rows, INTEGER), FIELD(OutputMap, cell_columns, INTEGER),
    FIELD(OutputMap, wrong, INTEGER),     FIELD(OutputMap, unwritten, INTEGER),
    FIELD(OutputMap, cells, STRING),      {0},
};

static const Field PROFILE[] = {
    LIST_FIELD(Profile, lines, line_count, LINE_COST),
    LIST_FIELD(Profile, calls, call_count, CALL_COST),
    FIELD(Profile, compute_only, INTEGER),
    FIELD(Profile, transfer_only, INTEGER),
    FIELD(Profile, both, INTEGER),
    LIST_FIELD(Profile, waits, wait_count, WAIT),
    OBJECT_FIELD(Profile, peak, PEAK),
    LIST_FIELD(Profile, rounds, round_count, ROUND_COST),
    OBJECT_FIELD(Profile, what_if, WHAT_IF),
    OBJECT_FIELD(Profile, aims, AIMS),
    FIELD(Profile, grain, INTEGER),
    LIST_FIELD(Profile, compute_spans, compute_span_count, SPAN),
    LIST_FIELD(Profile, transfer_spans, transfer_span_count, SPAN),
    LIST_FIELD(Profile, cores, core_count, CORE_COST),
    LIST_FIELD(Profile, barriers, barrier_count, BARRIER_COST),
    LIST_FIELD(Profile, core_spans, core_span_count, CORE_SPAN),
    OPTIONAL_LIST(Profile, kernels, kernel_count, KERNEL_COST),
    OPTIONAL_LIST(Profile, advice, advice_count, ADVICE),
    {0},
};

static const Field PROFILE_OF_REPORT[] = {OBJECT_FIELD(Report, profile, PROFILE), {0}};

static const Field REPORT[] = {
    FIELD(Report, message, STRING),
    OPTIONAL_LIST(Report, cases, case_count, CASE_RESULT),
    OPTIONAL_LIST(Report, maps, map_count, OUTPUT_MAP),
    LIST_FIELD(Report, diagnostics, diagnostic_count, DIAGNOSTIC),
    FIELD(Report, diagnostics_omitted, INTEGER),
    FIELD(Report, log, STRING),
    OPTIONAL_FIELD(Report, fingerprint, STRING),
    OPTIONAL_FIELD(Report, dataflow, STRING),
    OPTIONAL_FIELD(Report, worst_error, REAL),
    {0},
};

static void write_fields(const Field *fields, const void *from, cJSON *object);

static void write_list(const Field *field, const char *from, cJSON *array) {
  const size_t count = *(const size_t *)(from + field->count_offset);
  for (size_t i = 0; i < count && i < field->size / field->item_size; ++i)
    write_fields(field->item_fields, from + field->offset + i * field->item_size,
                 json_add_object(array, NULL));
}

static bool is_empty(const Field *field, const char *from) {
  switch (field->kind) {
  case LIST: return *(const size_t *)(from + field->count_offset) == 0;
  case STRING: return from[field->offset] == '\0';
  case REAL: return *(const double *)(from + field->offset) == 0;
  default: return *(const int64_t *)(from + field->offset) == 0;
  }
}

/* With no struct, every field is null. */
static void write_fields(const Field *fields, const void *from, cJSON *object) {
  for (const Field *field = fields; field->name; ++field) {
    if (from && field->is_optional && is_empty(field, from)) continue;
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
    case OBJECT: write_fields(field->item_fields, at, json_add_object(object, field->name)); break;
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
    void *slot = memset(into + field->offset + *count * field->item_size, 0, field->item_size);
    read_fields(field->item_fields, item, slot);
    ++*count;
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
    case OBJECT: read_fields(field->item_fields, json_get(object, field->name), at); break;
    case LIST: read_list(field, json_get(object, field->name), into); break;
    }
  }
}

void figures_to_json(const Figures *figures, cJSON *object) {
  write_fields(FIGURES, figures, object);
}

void verdict_to_json(Status status, const Figures *figures, cJSON *object) {
  json_add_string(object, "status", STATUS_NAMES[status]);
  figures_to_json(status == STATUS_GRADED ? figures : NULL, object);
}

void report_to_json(const Report *report, cJSON *object) {
  const bool graded = report->status == STATUS_GRADED;
  verdict_to_json(report->status, &report->figures, object);
  write_fields(ELEMENTS, graded ? &report->figures : NULL, object);
  write_fields(REPORT, report, object);
  write_fields(PROFILE_OF_REPORT, graded ? report : NULL, object);
}

/* Escapes can double a message, so the fixed sizes alone do not bound the JSON. All else fits. */
static bool shed_diagnostics(const Report *report, size_t size, cJSON *object) {
  cJSON *list = cJSON_GetObjectItemCaseSensitive(object, "diagnostics");
  int64_t omitted = report->diagnostics_omitted;
  for (int last = cJSON_GetArraySize(list) - 1; size > MOST_REPORT_BYTES && last > 0; --last) {
    AUTO_JSON cJSON *dropped = cJSON_DetachItemFromArray(list, last);
    AUTO_TEXT Text written = {0};
    if (!json_write(dropped, &written)) return false;
    size -= written.length;
    omitted += report->diagnostics[last].count;
  }
  cJSON_DeleteItemFromObjectCaseSensitive(object, "diagnostics_omitted");
  json_add_integer(object, "diagnostics_omitted", omitted);
  return true;
}

bool report_encode(const Report *report, Text *out) {
  AUTO_JSON cJSON *object = cJSON_CreateObject();
  const size_t before = out->length;
  report_to_json(report, object);
  if (!json_write(object, out)) return false;
  const size_t size = out->length - before;
  if (size <= MOST_REPORT_BYTES) return true;
  out->length = before;
  out->bytes[before] = '\0';
  return shed_diagnostics(report, size, object) && json_write(object, out);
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
  read_fields(PROFILE_OF_REPORT, object, report);
  return report;
}
