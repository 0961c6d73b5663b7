/* A case's data: its inputs, the outputs that the reference gives in double, and the solution's. */
#include <math.h>
#include <stdlib.h>

#include "grader/data/series.h"
#include "grader/tiles/state.h"
#include "sim/compare.h"

/* Each edge lies at a quarter of the way to a failure, so that a lucky dataset still shows it. */
enum { MARGIN = 4, LARGE_EXPONENT = 88 / MARGIN };

/* Each matrix has a stream of its own, so its values do not depend on the others' sizes. */
EACH_WIDTH static void draw(uint64_t stream, const MatrixGroup *group, double *restrict values,
                            size_t count) {
  const float mean = (float)group->mean, deviation = (float)group->deviation;
  for (size_t i = 0; i < count / 2; ++i) {
    const uint64_t bits = split_mix(stream + i);
    const NormalPair pair =
        series_normal_pair((int32_t)(bits >> 33), (int32_t)(bits & INT32_MAX), deviation);
    values[2 * i] = mean + pair.first;
    values[2 * i + 1] = mean + pair.second;
  }
  const uint64_t bits = split_mix(stream + count);
  if (count % 2)
    values[count - 1] =
        mean +
        series_normal_pair((int32_t)(bits >> 33), (int32_t)(bits & INT32_MAX), deviation).first;
}

static void draw_inputs(const TileReplay *reference, int64_t index, uint64_t seed, double *values) {
  const Graph *graph = &reference->runs[index].graph;
  for (const Buffer *buffer = graph->buffers; buffer < graph->buffers + graph->buffer_count;
       ++buffer) {
    const uint64_t which = (uint64_t)index << 48 | (uint64_t)buffer->group << 32 | buffer->index;
    if (buffer->kind == BUFFER_INPUT)
      draw(split_mix(seed + split_mix(which)),
           &reference->problem.cases[index].groups[buffer->group], values + buffer->start,
           (size_t)shape_size(buffer->shape));
  }
}

/* The elements of a buffer that nothing has stored: how many, and the corners of a box around them.
 */
typedef struct {
  int64_t count;
  size_t top, bottom, left, right;
} Unwritten;

static Unwritten find_unwritten(const TileReplay *replay, const Buffer *buffer) {
  Unwritten found = {.top = SIZE_MAX, .left = SIZE_MAX};
  for (size_t row = 0; row < buffer->shape.rows; ++row) {
    for (size_t column = 0; column < buffer->shape.columns; ++column) {
      const size_t element = buffer->start + row * buffer->shape.columns + column;
      if (is_stored(replay, element)) continue;
      found.count++;
      if (row < found.top) found.top = row;
      if (column < found.left) found.left = column;
      if (column > found.right) found.right = column;
      found.bottom = row;
    }
  }
  return found;
}

static Phrase unwritten_text(TileReplay *replay, const Buffer *buffer, Unwritten found) {
  return phrase(
      "in case '%s', %s elements of %s are never stored, in rows %lu to %lu and columns %lu to %lu",
      case_now(replay)->name, phrase_number(found.count).text, buffer_name(replay, buffer).text,
      (unsigned long)found.top, (unsigned long)found.bottom, (unsigned long)found.left,
      (unsigned long)found.right);
}

static Site site_that_stored(TileReplay *replay, size_t element) {
  const NodeId id = element < replay->accesses.count ? replay->accesses.stored[element] : 0;
  return id ? graph_now(replay)->nodes[id].site : 0;
}

static bool check_reference_buffer(TileReplay *replay, const Buffer *buffer) {
  const Unwritten unwritten = find_unwritten(replay, buffer);
  if (buffer->kind == BUFFER_OUTPUT && unwritten.count > 0) {
    trace_fail(&replay->trace, STATUS_FAULT, "unwritten_output", buffer->site, "%s",
               unwritten_text(replay, buffer, unwritten).text);
    return false;
  }
  for (size_t i = buffer->start; i < buffer->start + (size_t)shape_size(buffer->shape); ++i) {
    if (isfinite((float)run_now(replay)->values[i])) continue;
    trace_fail(&replay->trace, STATUS_FAULT, "not_finite", site_that_stored(replay, i),
               "in case '%s', element %s of %s is not a finite float", case_now(replay)->name,
               element_text(buffer, i).text, buffer_name(replay, buffer).text);
    return false;
  }
  return true;
}

static bool fault_no_output(TileReplay *replay) {
  trace_fail(&replay->trace, STATUS_FAULT, "no_output", 0,
             "case '%s' has no output; call declare_output in Declare", case_now(replay)->name);
  return false;
}

/* Only when it is stored. On other data, an output that is not finite is one that any answer fits.
 */
static bool check_reference(TileReplay *replay) {
  const Graph *graph = graph_now(replay);
  for (const Buffer *buffer = graph->buffers; buffer < graph->buffers + graph->buffer_count;
       ++buffer) {
    if (buffer->kind != BUFFER_SCRATCH && !check_reference_buffer(replay, buffer)) return false;
    if (buffer->kind == BUFFER_OUTPUT) result_now(replay)->elements += shape_size(buffer->shape);
  }
  return result_now(replay)->elements > 0 || fault_no_output(replay);
}

static int64_t count_least_traffic(TileReplay *replay) {
  const Graph *graph = graph_now(replay);
  int64_t count = 0;
  for (const Buffer *buffer = graph->buffers; buffer < graph->buffers + graph->buffer_count;
       ++buffer) {
    const size_t end = buffer->start + (size_t)shape_size(buffer->shape);
    if (buffer->kind == BUFFER_OUTPUT) count += shape_size(buffer->shape);
    for (size_t i = buffer->start;
         buffer->kind == BUFFER_INPUT && i < end && i < replay->accesses.count; ++i)
      count += replay->accesses.loaded[i] >= run_now(replay)->declared;
  }
  return count;
}

bool values_solve(TileReplay *replay) {
  CaseRun *run = run_now(replay);
  if (run->graph.buffer_count == 0) return fault_no_output(replay);
  run->least_traffic = count_least_traffic(replay);
  run->values = calloc(run->graph.elements + 1, sizeof *run->values);
  if (run->values) draw_inputs(replay, replay->case_index, replay->seed, run->values);
  if (!run->values || !graph_evaluate_double(&run->graph, run->values, (Observer){0}))
    return trace_lacks_memory(&replay->trace, replay->trace.last_site);
  return replay->trace.purpose != FOR_RECORDING || check_reference(replay);
}

EACH_WIDTH static bool has_large_exponent(const float *values, size_t count) {
  int found = 0;
  for (size_t i = 0; i < count; ++i) found |= values[i] > LARGE_EXPONENT;
  return found;
}

/* However weights were made, their sum shows how near they came to a float's limits. */
static bool has_extreme_divisor(const float *values, size_t count) {
  const float large = 3.6e9F; /* exp(LARGE_EXPONENT) */
  int found = 0;
  for (size_t i = 0; i < count; ++i) {
    const float size = fabsf(values[i]);
    found |= ((size > large) & (size < INFINITY)) | ((size < 1 / large) & (size > 0));
  }
  return found;
}

static void note_edge(TileReplay *replay, EdgeKind kind, Site site) {
  Edge *edge = &replay->trace.report->edge;
  if (edge->kind == EDGE_NONE) *edge = (Edge){kind, trace_line(&replay->trace, site)};
}

static void look_for_edges(void *context, const Node *node, const void *a, const void *b,
                           const void *result) {
  TileReplay *replay = context;
  (void)result;
  const size_t size = (size_t)shape_size(node->shape);
  if (node->op == TILE_EXP && has_large_exponent(a, size)) note_edge(replay, EDGE_EXP, node->site);
  if ((node->op == TILE_LOG && has_extreme_divisor(a, size)) ||
      (node->op == TILE_DIV &&
       has_extreme_divisor(b, (size_t)shape_size(graph_now(replay)->nodes[node->b].shape))))
    note_edge(replay, EDGE_DIVISOR, node->site);
}

/* Inputs start with their values, and all else as NaN, which no answer equals. */
static void lay_out(TileReplay *replay, float *memory, float *expected) {
  const CaseRun *solved = &replay->reference->runs[replay->case_index];
  const Graph *graph = graph_now(replay);
  const Buffer *own = graph->buffers;
  for (size_t i = 0; i < graph->elements; ++i) memory[i] = NAN;
  for (const Buffer *theirs = solved->graph.buffers;
       theirs < solved->graph.buffers + solved->graph.buffer_count; ++theirs) {
    if (theirs->kind == BUFFER_SCRATCH) continue;
    float *to = (own->kind == BUFFER_INPUT ? memory : expected) + own->start;
    for (size_t i = 0; i < (size_t)shape_size(own->shape); ++i)
      to[i] = (float)solved->values[theirs->start + i];
    ++own;
  }
}

/* The last store to that output or one of its name. */
static Site site_storing_to(const Graph *graph, const Buffer *output, int64_t *count) {
  Site site = 0;
  for (NodeId id = 1; id < graph_end(graph); ++id) {
    if (graph->nodes[id].op != TILE_STORE) continue;
    const Buffer *to = &graph->buffers[graph->nodes[id].buffer];
    if (to->kind != BUFFER_OUTPUT || to->group != output->group) continue;
    site = graph->nodes[id].site;
    *count += to->index == output->index;
  }
  return site;
}

static void warn_wrong(TileReplay *replay, const Buffer *buffer, size_t element, float got,
                       float expected) {
  Trace *trace = &replay->trace;
  const Unwritten unwritten = find_unwritten(replay, buffer);
  int64_t stores = 0;
  const Site site = unwritten.count ? site_storing_to(graph_now(replay), buffer, &stores)
                                    : site_that_stored(replay, element);
  Diagnostic *warning =
      report_add(trace->report, "warning", unwritten.count ? "unwritten_output" : "wrong_values",
                 trace_line(trace, site), MAX_DIAGNOSTICS);
  if (!warning) return;
  warning->callers = trace_callers(trace, site);
  if (unwritten.count) {
    FORMAT(warning->message, "%s; stores to it: %lld",
           unwritten_text(replay, buffer, unwritten).text, (long long)stores);
    FORMAT(warning->help,
           "Check the bounds of the loops around tile_store; the last tile may be a smaller one.");
    return;
  }
  FORMAT(warning->message, "in case '%s', this stores a wrong value at %s of %s%s",
         case_now(replay)->name, element_text(buffer, element).text,
         buffer_name(replay, buffer).text,
         trace->show_values ? phrase(": %g, not %g", got, expected).text : "");
}

static void judge_output(TileReplay *replay, const Buffer *buffer, float *memory, float *expected) {
  Report *report = replay->trace.report;
  const size_t size = (size_t)shape_size(buffer->shape);
  float *got = memory + buffer->start, *wanted = expected + buffer->start;
  for (size_t i = 0; i < size; ++i)
    if (!isfinite(wanted[i])) got[i] = wanted[i] = 0;
  const Tolerance whole = rules_tolerance(&replay->trace.rules),
                  part = {whole.absolute / MARGIN, whole.relative / MARGIN};
  const Comparison near = compare_answer(got, wanted, size, part),
                   found = near.wrong ? compare_answer(got, wanted, size, whole) : near;
  if (near.wrong)
    note_edge(replay, EDGE_TOLERANCE, site_that_stored(replay, buffer->start + near.first_wrong));
  if (replay->trace.measures_error)
    report->worst_error = fmax(report->worst_error, worst_error(got, wanted, size, whole));
  if (found.wrong && report->diagnostic_count == 0)
    warn_wrong(replay, buffer, buffer->start + found.first_wrong, got[found.first_wrong],
               wanted[found.first_wrong]);
  if (found.wrong) maps_add(replay, buffer, got, wanted);
  result_now(replay)->elements += (int64_t)size;
  result_now(replay)->wrong_elements += (int64_t)found.wrong;
}

/* Only a case that is right can be so by luck. */
bool values_judge(TileReplay *replay) {
  const Edge earlier = replay->trace.report->edge;
  const Graph *graph = graph_now(replay);
  float *memory = malloc(graph->elements * sizeof *memory),
        *expected = malloc(graph->elements * sizeof *expected);
  if (memory && expected) lay_out(replay, memory, expected);
  const bool has_room =
      memory && expected && graph_evaluate_float(graph, memory, (Observer){look_for_edges, replay});
  for (const Buffer *buffer = graph->buffers;
       has_room && buffer < graph->buffers + graph->buffer_count; ++buffer)
    if (buffer->kind == BUFFER_OUTPUT) judge_output(replay, buffer, memory, expected);
  free(memory);
  free(expected);
  if (!has_room) return trace_lacks_memory(&replay->trace, replay->trace.last_site);
  if (result_now(replay)->wrong_elements) replay->trace.report->edge = earlier;
  FORMAT(result_now(replay)->verdict, "%s", result_now(replay)->wrong_elements ? "wrong" : "right");
  return true;
}

void values_write_fingerprints(TileReplay *replay) {
  Report *report = replay->trace.report;
  Fingerprints all = {0};
  for (int64_t i = 0; i < replay->problem.case_count; ++i)
    graph_add_fingerprints(&replay->runs[i].graph, &all);
  if (!all.instructions) return;
  FORMAT(report->fingerprint, "%016llx", (unsigned long long)all.instructions);
  FORMAT(report->dataflow, "%016llx", (unsigned long long)all.dataflow);
}

/* The reference has the same inputs and outputs in the same order, and perhaps scratch between. */
static const Buffer *references_buffer(const Graph *graph, const Buffer *own) {
  const Buffer *theirs = graph->buffers;
  while (theirs->kind == BUFFER_SCRATCH || theirs->group != own->group) ++theirs;
  return theirs + own->index;
}

static bool fill_example(const Subject *subject, const Example *example, Draw draw, double *data) {
  const TileReplay *reference = ((const TileReplay *)subject->trace)->reference;
  const int64_t index = example - subject->examples;
  const Graph *graph = &reference->runs[index].graph;
  double *values = calloc(graph->elements, sizeof *values);
  if (!values) return false;
  draw_inputs(reference, index, (uint64_t)draw.dataset, values);
  for (size_t i = 0; draw.is_large && i < graph->elements; ++i) values[i] *= LARGE_FACTOR;
  double *changed =
      values + references_buffer(graph, &example->graph.buffers[draw.buffer])->start + draw.first;
  for (size_t i = 0; i < draw.count; ++i) changed[i] = changed_input((float)changed[i]);
  const bool is_solved = graph_evaluate_double(graph, values, (Observer){0});
  for (const Buffer *own = example->graph.buffers;
       own < example->graph.buffers + example->graph.buffer_count; ++own)
    if (own->kind != BUFFER_SCRATCH)
      memcpy(data + own->start, values + references_buffer(graph, own)->start,
             (size_t)shape_size(own->shape) * sizeof *data);
  free(values);
  return is_solved;
}

static Phrase name_call(const Trace *trace, const Node *node) {
  (void)trace;
  return phrase("tile_%s", tile_instruction_name(node->op));
}

void values_explain(TileReplay *replay) {
  Report *report = replay->trace.report;
  if (report->diagnostic_count == 0 || !wants_explanation(&replay->trace)) return;
  Subject subject = {&replay->trace, .count = report->case_count, .fill = fill_example,
                     .call_name = name_call};
  for (size_t i = 0; i < subject.count; ++i) {
    const Graph *solved = &replay->reference->runs[i].graph;
    subject.examples[i] = (Example){"", replay->runs[i].graph, &replay->problem.cases[i],
                                    2 * graph_work(solved) + 16 * (int64_t)solved->elements};
    FORMAT(subject.examples[i].name, "case '%s'", replay->problem.cases[i].name);
  }
  explain_wrong_values(&subject, report->diagnostics);
}
