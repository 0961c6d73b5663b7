/* What can be said where no repair is found: where digits are lost, what is never read or used, and
 * what an output depends on. */
#include <math.h>
#include <stdlib.h>

#include "grader/explain/search.h"

/* Stands for a node's value. Its sums have random signs, so they differ by about the errors'
 * length. */
typedef struct {
  double sums[2], squares;
  double error;    /* relative; the largest of its own and its operands' */
  double rounding; /* the squares of what its own integer type takes off */
  bool is_not_finite, is_saturated;
} Digest;

typedef struct {
  const Graph *graph;
  Arithmetic arithmetic;
  Digest *of;
  double element; /* the wrong one, at the end */
} Digests;

/* Minus infinity is how scores are masked. */
static void add_digest(void *context, const Node *node, const void *a, const void *b,
                       const void *result) {
  const Digests *digests = context;
  Digest *digest = &digests->of[node - digests->graph->nodes];
  (void)b;
  for (int64_t i = 0; result && i < shape_size(node->shape); ++i) {
    const double x =
        digests->arithmetic == IN_FLOAT ? ((const float *)result)[i] : ((const double *)result)[i];
    const uint64_t signs = split_mix((uint64_t)i);
    digest->is_not_finite |= !(x < INFINITY) && node->a;
    if (!isfinite(x)) continue;
    digest->sums[0] += signs & 1 ? x : -x;
    digest->sums[1] += signs & 2 ? x : -x;
    digest->squares += x * x;
    if (node->op != GRAPH_ROUND || digests->arithmetic != IN_FLOAT) continue;
    const double off = fabs(x - ((const float *)a)[i]);
    digest->rounding += off * off;
    digest->is_saturated |= off > node->value;
  }
}

/* Its `of` is NULL if the slice could not be run. */
static Digests run_slice(Search *search, const double *data, Arithmetic arithmetic) {
  Digests digests = {&search->slice, arithmetic,
                     .of = calloc(graph_end(&search->slice), sizeof(Digest))};
  double *got = digests.of ? search_run(search, &search->slice, data, arithmetic,
                                        (Observer){add_digest, &digests})
                           : NULL;
  if (got) digests.element = got[search->element];
  if (!got) free(digests.of);
  if (!got) digests.of = NULL;
  free(got);
  return digests;
}

static Phrase name_of(const Search *search, const Node *node) {
  return search->subject->call_name(search->trace, node);
}

/* The first that is not finite, or else the one that its integer type changes most, or else the one
 * that makes the error grow most. */
static NodeId find_lossy(const Graph *graph, const Digest *exact, Digest *rounded) {
  NodeId worst = 0, coarsest = 0;
  double most_growth = 1, most_rounding = 0;
  for (NodeId id = 1; id < graph_end(graph); ++id) {
    const Node *node = &graph->nodes[id];
    if (rounded[id].is_not_finite) return id;
    const double rounding = rounded[id].rounding / (exact[id].squares + 1e-300);
    if (rounding > most_rounding) most_rounding = rounding, coarsest = id;
    const double before = fmax(1e-7, fmax(rounded[node->a].error, rounded[node->b].error));
    const double off = fabs(rounded[id].sums[0] - exact[id].sums[0]) +
                       fabs(rounded[id].sums[1] - exact[id].sums[1]);
    rounded[id].error = fmax(before, off / sqrt(exact[id].squares + 1e-300));
    if (!node->a || rounded[id].error <= most_growth * before) continue;
    most_growth = rounded[id].error / before;
    worst = id;
  }
  return coarsest ? coarsest : worst;
}

static const char *loss_advice(const Node *node, Digest digest) {
  if (node->op == GRAPH_ROUND)
    return digest.is_saturated
               ? "Some numbers do not fit its type. Use a higher scale, or a wider type."
               : "Its scale is coarse. Use a lower one, in a wider type if need be.";
  if (node->op == TILE_EXP && digest.is_not_finite)
    return "exp overflows a float above 88. Subtract the maximum from its operand first.";
  return digest.is_not_finite
             ? "Look at what reaches its operands: 0 / 0, infinity less infinity and the root of a "
               "negative number are NaN."
             : "Floats keep about seven digits, which go when nearly equal numbers are subtracted.";
}

bool find_loss(Search *search, bool is_right_in_double) {
  const Digests exact = run_slice(search, search->wrong->data[0], IN_DOUBLE);
  const Digests rounded =
      run_slice(search, search->wrong->data[0], is_right_in_double ? IN_FLOAT : IN_DOUBLE);
  const bool is_lost = exact.of && rounded.of && (is_right_in_double || !isfinite(exact.element));
  const NodeId id = is_lost ? find_lossy(&search->slice, exact.of, rounded.of) : 0;
  const Node *node = &search->slice.nodes[id];
  const bool is_new = id && (is_right_in_double || !find_skipped(search));
  Diagnostic *out =
      is_new ? search_conclude(search, is_right_in_double ? "precision" : "not_finite", node->site)
             : NULL;
  if (out) {
    FORMAT(out->message, "in %s%s this %s %s", search->wrong->example->name,
           is_right_in_double
               ? " the same calls are right in double, so it is a matter of precision:"
               : ",",
           name_of(search, node).text,
           rounded.of[id].is_not_finite ? "is the first to give infinity or NaN"
                                        : "loses the most digits");
    FORMAT(out->help, "%s", loss_advice(node, rounded.of[id]));
  }
  free(exact.of);
  free(rounded.of);
  return id;
}

static bool has_changed(double before, double after) {
  return fabs(after - before) > 1e-9 * (1 + fabs(before));
}

/* The first load of that element, or else the last of its matrix or its like, or else the store. */
static const Node *find_load(const Search *search, const Graph *graph, Draw draw, bool *has_it) {
  const Buffer *buffer = &graph->buffers[draw.buffer];
  const size_t row = draw.first / buffer->shape.columns,
               column = draw.first % buffer->shape.columns;
  const Node *found = &graph->nodes[search->store];
  *has_it = false;
  for (const Node *node = graph->nodes + 1; !*has_it && node < graph->nodes + graph_end(graph);
       ++node) {
    if (node->op != TILE_LOAD || !node->last_use) continue;
    if (graph->buffers[node->buffer].kind == BUFFER_INPUT &&
        graph->buffers[node->buffer].group == buffer->group)
      found = node;
    *has_it = node->buffer == draw.buffer && row - node->row < node->shape.rows &&
              column - node->column < node->shape.columns;
  }
  return found;
}

static bool chooses(uint32_t op) {
  return op == TILE_LOAD || op == TILE_TRIL || op == TILE_TRIU ||
         (op >= GRAPH_PICK && op <= GRAPH_SELECT);
}

/* The last node that a change of the data reaches, or the last such that chooses; 0 for none. */
static NodeId find_last_changed(const Graph *graph, const Digest *before, const Digest *after,
                                bool must_choose) {
  NodeId id = graph_end(graph) - 1;
  while (id > 0 &&
         ((must_choose && !chooses(graph->nodes[id].op)) ||
          (before[id].sums[0] == after[id].sums[0] && before[id].squares == after[id].squares)))
    --id;
  return id;
}

/* In the order in which they are looked for. A term too many can outweigh the right ones, which
 * would then seem to be missing. */
typedef enum { NEVER_READ, TOO_MUCH, TOO_LITTLE, DEPENDENCE_KINDS } Dependence;

static void word_dependence(Search *search, Draw draw, NodeId last, bool should_depend) {
  const Example *example = search->wrong->example;
  const Node *nodes = search->slice.nodes;
  const Buffer *input = &example->graph.buffers[draw.buffer],
               *output = &example->graph.buffers[nodes[search->store].buffer];
  bool is_read, is_read_here;
  const Node *any = find_load(search, &example->graph, draw, &is_read),
             *load = find_load(search, &search->slice, draw, &is_read_here),
             *end = &nodes[should_depend ? nodes[last].last_use : last];
  if (!last) end = load->op == TILE_LOAD ? load : any;
  if (should_depend && find_skipped(search)) return;
  Diagnostic *out = search_conclude(search, is_read ? "dependence" : "unread_input", end->site);
  if (!out) return;
  const Phrase part =
      draw.count > 1 ? phrase("row %lu", (unsigned long)(draw.first / draw.count))
                     : phrase("element %s", element_text(input, input->start + draw.first).text);
  FORMAT(out->message, "in %s, element %s of %s %s %s of %s%s", example->name,
         element_text(output, search->element).text, matrix_in_case(example->of, output).text,
         should_depend ? "should depend on" : "should not depend on", part.text,
         matrix_in_case(example->of, input).text,
         !should_depend                          ? ", which gets through here"
         : !is_read                              ? ", which is never read"
         : is_read_here && end->op != TILE_STORE ? ", which gets no further than here"
                                                 : ", and does not");
  FORMAT(out->help,
         "Check the bounds of the loops that lead here, the indices and masks that choose among "
         "the inputs, and any variable that each turn should start anew.");
}

static bool probe(Search *search, const Digests *before, Draw draw, bool should_depend) {
  double *data = search_draw(search, search->wrong, draw);
  const Digests after = run_slice(search, data, IN_DOUBLE);
  const double expected = search->wrong->data[0][search->element];
  const bool differs =
      after.of &&
      (should_depend
           ? has_changed(expected, data[search->element]) && before->element == after.element
           : expected == data[search->element] && has_changed(before->element, after.element));
  if (differs)
    word_dependence(search, draw,
                    find_last_changed(&search->slice, before->of, after.of, !should_depend),
                    should_depend);
  free(after.of);
  free(data);
  return differs;
}

/* If it does not, that is luck: a softmax of one score is 1, whatever the query. */
static bool needs_input(Search *search, uint32_t index) {
  const size_t size = (size_t)shape_size(search->slice.buffers[index].shape);
  double *data = search_draw(search, search->wrong, (Draw){.buffer = index, .count = size});
  const bool does =
      data && has_changed(search->wrong->data[0][search->element], data[search->element]);
  free(data);
  return does;
}

/* Loops go wrong at their ends, and masks beside the wrong element's own row. */
static bool probe_input(Search *search, const Digests *before, uint32_t index, Dependence kind) {
  const Shape shape = search->slice.buffers[index].shape;
  const Buffer *output = &search->slice.buffers[search->slice.nodes[search->store].buffer];
  const size_t within = search->element - output->start, row = within / output->shape.columns,
               width = shape.columns;
  const size_t runs[][2] = {{0, width},
                            {(shape.rows - 1) * width, width},
                            {row * width, width},
                            {(row + 1) * width, width},
                            {output->index * width, width},
                            {row * width, 1},
                            {(row + 1) * width - 1, 1}};
  if (kind == TOO_MUCH && !needs_input(search, index)) return false;
  for (size_t i = 0; i < sizeof runs / sizeof *runs; ++i) {
    const Draw draw = {.buffer = index, runs[i][0], runs[i][1]};
    bool is_read = false;
    if (kind == NEVER_READ) find_load(search, &search->wrong->example->graph, draw, &is_read);
    if (!search_spend(search, 4 * (int64_t)graph_end(&search->wrong->example->graph))) return false;
    if (draw.first < (size_t)shape_size(shape) && !is_read &&
        probe(search, before, draw, kind != TOO_MUCH))
      return true;
  }
  return false;
}

static bool find_dependence(Search *search) {
  const Graph *graph = &search->slice;
  const Digests before = run_slice(search, search->wrong->data[0], IN_DOUBLE);
  const uint32_t own = graph->buffers[graph->nodes[search->store].buffer].index;
  bool is_found = false;
  for (Dependence kind = 0; before.of && kind < DEPENDENCE_KINDS; ++kind)
    for (uint32_t i = 0; !is_found && search->work_left > 0 && i < graph->buffer_count; ++i) {
      const Buffer *buffer = &graph->buffers[i];
      if (buffer->kind == BUFFER_INPUT &&
          buffer->index == own % search->wrong->example->of->groups[buffer->group].count)
        is_found = probe_input(search, &before, i, kind);
    }
  free(before.of);
  return is_found;
}

/* Whether that call ever runs in the wrong example, perhaps with a result that is used. */
static bool ever_runs(Search *search, const Node *call, bool must_be_used) {
  const Graph *graph = &search->wrong->example->graph;
  NodeId id = 1;
  while (id < graph_end(graph) &&
         !(graph->nodes[id].site == call->site && graph->nodes[id].op == call->op &&
           (!must_be_used || graph->nodes[id].last_use)))
    ++id;
  return !search_spend(search, 4 * (int64_t)id) || id < graph_end(graph);
}

/* A call is named only if none of its results is used, so a loop's last turn does not count. */
static bool find_unused(Search *search) {
  const Graph *graph = &search->wrong->example->graph;
  for (NodeId id = 1; id < graph_end(graph) && search->work_left > 0; ++id) {
    const Node *node = &graph->nodes[id];
    if (node_is_needed(node) || ever_runs(search, node, true)) continue;
    Diagnostic *out = search_conclude(search, "unused_result", node->site);
    if (out)
      FORMAT(out->message, "in %s, no result of this %s is ever used", search->wrong->example->name,
             name_of(search, node).text);
    if (out) FORMAT(out->help, "Look for a later call that takes another value in its place.");
    return true;
  }
  return false;
}

/* Ask only where something is missing. A loop that leaves out one turn has none in a small case. */
bool find_skipped(Search *search) {
  const Example *larger = search->tests[search->test_count - 1].example;
  for (NodeId id = 1;
       has_tiles(&search->trace->rules) && id < graph_end(&larger->graph) && search->work_left > 0;
       ++id) {
    const Node *node = &larger->graph.nodes[id];
    if (node->op > TILE_STORE || ever_runs(search, node, false)) continue;
    Diagnostic *out = search_conclude(search, "skipped_call", node->site);
    if (out)
      FORMAT(out->message, "in %s, this %s never runs, though it does in %s",
             search->wrong->example->name, name_of(search, node).text, larger->name);
    if (out) FORMAT(out->help, "Unless that is meant, check the bounds of the loops around it.");
    return true;
  }
  return false;
}

bool find_fact(Search *search) { return find_unused(search) || find_dependence(search); }

void relate_makers(Search *search, Diagnostic *wrong) {
  enum { MOST_NOTES = 4 };
  for (NodeId id = search->store - 1; id > 0 && wrong->related_count < MOST_NOTES; --id) {
    const Node *node = &search->slice.nodes[id];
    const int64_t line = trace_line(search->trace, node->site);
    bool is_new = node_is_needed(node) && line != wrong->line && node->op != GRAPH_COPY;
    for (size_t i = 0; i < wrong->related_count; ++i) is_new &= wrong->related[i].line != line;
    if (is_new)
      trace_relate(search->trace, wrong, node->site, "this %s leads to it",
                   name_of(search, node).text);
  }
  FORMAT(wrong->help,
         "Of the single changes that were tried, none makes it right. Look for two mistakes, or a "
         "loop's bounds.");
}
