/* Checks each record of the trace, and adds it to its case's graph. */
#include "grader/tiles/reader.h"

#include <math.h>
#include <stdlib.h>

#include "grader/tiles/state.h"

#define ENDLESS_LOOP "Look for a loop that never ends, or work on larger tiles."

/* A fault at a later call must not hide one that only the whole block shows. */
static bool check_so_far(TileReplay *replay) { return memory_check_block(replay, 0); }

static bool add_matrices(TileReplay *replay, Buffer buffer, int64_t count) {
  Graph *graph = graph_now(replay);
  const int64_t most = replay->trace.rules.limits.floats;
  if (count > MOST_MATRICES - (int64_t)graph->buffer_count)
    return check_so_far(replay) &&
           fault_tile_limit(
               replay, STATUS_MEMORY_LIMIT, MOST_MATRICES, "matrices in a case", buffer.site,
               "Make one larger matrix before the loop, and use a part of it in each turn.");
  if (shape_size(buffer.shape) > (most - (int64_t)graph->elements) / count)
    return check_so_far(replay) &&
           fault_tile_limit(
               replay, STATUS_MEMORY_LIMIT, most, "floats in the matrices of a case", buffer.site,
               "Check these sizes. Scratch stays until the case ends, so use it again.");
  for (buffer.index = 0; buffer.index < count; ++buffer.index)
    if (!graph_add_buffer(graph, buffer)) return trace_lacks_memory(&replay->trace, buffer.site);
  result_now(replay)->max_hbm = (int64_t)graph->elements;
  return true;
}

static bool add_group(TileReplay *replay, uint32_t index, Site site) {
  const MatrixGroup *group = &case_now(replay)->groups[index];
  const BufferKind kind = group->is_output ? BUFFER_OUTPUT : BUFFER_INPUT;
  return add_matrices(replay, (Buffer){kind, group->shape, .group = index, .site = site},
                      group->count);
}

static bool open_case(TileReplay *replay) {
  if (replay->case_index == replay->problem.case_count)
    return trace_is_garbled(&replay->trace, "a call after the last case");
  CaseRun *run = run_now(replay);
  if (replay->case_index > 0) {
    run->earlier_tiles = run[-1].earlier_tiles + graph_end(&run[-1].graph) - 1;
    run->earlier_matrices = run[-1].earlier_matrices + (uint32_t)run[-1].graph.buffer_count;
  }
  replay->is_case_open = true;
  replay->is_declaring = is_reference(replay);
  replay->block_first = run->declared = 1;
  replay->accesses.count = 0;
  replay->kernel = (KernelRun){.first = 1};
  replay->case_start = replay->clock;
  FORMAT(result_now(replay)->verdict, "fault"); /* until it has ended */
  for (uint32_t i = 0; i < case_now(replay)->group_count; ++i)
    if (!add_group(replay, i, 0)) return false;
  return true;
}

static bool end_block(TileReplay *replay) {
  const NodeId end = graph_end(graph_now(replay));
  if (replay->block_first == end) return true;
  if (!memory_check_block(replay, 0)) return false;
  if (!is_reference(replay) && !timing_add_block(replay)) return false;
  replay->block_first = end;
  return true;
}

static bool end_kernel(TileReplay *replay) {
  if (!end_block(replay)) return false;
  if (replay->kernel.blocks > 0 && !timing_end_kernel(replay)) return false;
  replay->kernel = (KernelRun){.first = replay->block_first};
  return true;
}

static bool end_case(TileReplay *replay) {
  if (!end_kernel(replay)) return false;
  if (!(is_reference(replay) ? values_solve(replay) : values_judge(replay))) return false;
  result_now(replay)->cycles = replay->clock - replay->case_start;
  advice_weigh_case(replay);
  replay->is_case_open = false;
  replay->case_index++;
  return true;
}

/* The instruction that made a tile, in whatever case. NULL if there is none. */
static const Node *find_tile(const TileReplay *replay, uint32_t number) {
  for (const CaseRun *run = replay->runs; run <= &replay->runs[replay->case_index]; ++run) {
    const uint32_t id = number - run->earlier_tiles;
    if (id > 0 && id < run->graph.node_count)
      return run->graph.nodes[id].op == TILE_STORE ? NULL : &run->graph.nodes[id];
  }
  return NULL;
}

/* 0 unless the open block has made it. */
static NodeId own_tile(TileReplay *replay, uint32_t number) {
  const uint32_t earlier = run_now(replay)->earlier_tiles;
  if (!find_tile(replay, number) || number < earlier + replay->block_first) return 0;
  return number - earlier;
}

static bool is_bounded(Shape shape) {
  return shape.rows <= INT32_MAX && shape.columns <= INT32_MAX;
}

static bool add_node(TileReplay *replay, Node node) {
  const int64_t most = replay->trace.rules.limits.queued;
  if (graph_end(graph_now(replay)) - replay->block_first >= most)
    return check_so_far(replay) &&
           fault_tile_limit(replay, STATUS_MEMORY_LIMIT, most, "instructions in a block", node.site,
                            ENDLESS_LOOP);
  return graph_add_node(graph_now(replay), node) || trace_lacks_memory(&replay->trace, node.site);
}

static Node node_of(TileReplay *replay, const Record *call, const TileDetails *details) {
  const int operands = TILE_INSTRUCTIONS[call->op].operands;
  const bool is_port = TILE_INSTRUCTIONS[call->op].unit == UNIT_PORT;
  return (Node){.op = call->op,
                .site = call->site,
                .a = operands > 0 ? own_tile(replay, call->a) : 0,
                .b = operands > 1 ? own_tile(replay, call->b) : 0,
                .buffer = is_port ? call->b - run_now(replay)->earlier_matrices - 1 : 0,
                .row = details->row,
                .column = details->column,
                .value = details->value,
                .number = (int32_t)fmax(-INT32_MAX, fmin(INT32_MAX, details->number)),
                .block = replay->block_first};
}

/* An operand of another block has its shape too, since a mismatch comes first. */
static TileFit find_shape(TileReplay *replay, Node *node, const Node *a, const Node *b,
                          const TileDetails *details) {
  const bool is_port = TILE_INSTRUCTIONS[node->op].unit == UNIT_PORT;
  const Shape second = is_port ? graph_now(replay)->buffers[node->buffer].shape : b->shape;
  const TileFit fit = tile_shape_after(node->op, a->shape, second, details, &node->shape);
  if (fit != TILE_FITS) node->shape = (Shape){0};
  return fit;
}

/* Checks the block up to its last node, which has a fault of its own. */
static bool check_before_fault(TileReplay *replay) {
  return memory_check_block(replay, graph_end(graph_now(replay)) - 1);
}

static bool read_instruction(TileReplay *replay, const Record *call, const TileDetails *details) {
  const TileInstruction *instruction = &TILE_INSTRUCTIONS[call->op];
  Node node = node_of(replay, call, details), a = {0}, b = {0};
  if (instruction->unit == UNIT_PORT && node.buffer >= graph_now(replay)->buffer_count)
    return trace_is_garbled(&replay->trace, "a matrix that was never made");
  const Node *first = instruction->operands > 0 ? find_tile(replay, call->a) : &a;
  const Node *second = instruction->operands > 1 ? find_tile(replay, call->b) : &b;
  if (!first || !second)
    return add_node(replay, node) && check_before_fault(replay) &&
           fault_foreign_tile(replay, call->site, instruction->name, NULL);
  a = *first; /* copies, since adding a node may move the others */
  b = *second;
  const TileFit fit = find_shape(replay, &node, &a, &b, details);
  const Node *foreign = NULL;
  if (instruction->operands > 1 && !node.b) foreign = &b;
  if (instruction->operands > 0 && !node.a) foreign = &a;
  if (!add_node(replay, node)) return false;
  if (fit == TILE_FITS && !foreign) return true;
  if (!check_before_fault(replay)) return false;
  return fit == TILE_FITS ? fault_foreign_tile(replay, call->site, instruction->name, foreign)
                          : fault_shape(replay, &node, &a, &b, details, fit);
}

static bool check_not_empty(TileReplay *replay, const Record *call, Shape shape, int64_t count) {
  if (shape_size(shape) > 0 && count > 0) return true;
  if (!check_so_far(replay)) return false;
  Diagnostic *fault = trace_fail(&replay->trace, STATUS_FAULT, "shape_mismatch", call->site,
                                 "this asks for %lld matrices of %s, and no size may be 0",
                                 (long long)count, shape_text(shape).text);
  FORMAT(fault->help, "Check these sizes; a division of whole numbers rounds down.");
  return false;
}

/* NULL if nothing is wrong with it. */
static const char *declaration_fault(TileReplay *replay, const char *name,
                                     const TileDetails *details) {
  if (!replay->is_declaring) return "only the Declare of a problem's reference declares matrices";
  if (!name || strlen(name) >= PROBLEM_NAME_SIZE ||
      strcmp(phrase_clean_string(name).text, name) != 0)
    return "a matrix needs a plain name of under 32 bytes";
  if (case_find_group(case_now(replay), name) >= 0) return "this name is declared already";
  if (case_now(replay)->group_count == MOST_GROUPS)
    return "a case has at most 16 names of matrices";
  if (!(fabs(details->value) < 1e30 && details->number >= 0 && details->number < 1e30))
    return "the mean and the deviation must be finite, and the deviation at least 0";
  return NULL;
}

static bool read_declaration(TileReplay *replay, const Record *call, const TileDetails *details) {
  const char *name = names_get(&replay->trace.names, call->a);
  const char *wrong = declaration_fault(replay, name, details);
  if (wrong) {
    if (check_so_far(replay))
      trace_fail(&replay->trace, STATUS_FAULT, "forbidden_call", call->site, "%s", wrong);
    return false;
  }
  if (!check_not_empty(replay, call, details->shape, call->b)) return false;
  Case *now = case_now(replay);
  MatrixGroup *group = &now->groups[now->group_count++];
  *group = (MatrixGroup){.is_output = call->op == TILE_DECLARE_OUTPUT,
                         .count = call->b,
                         .shape = details->shape,
                         .mean = details->value,
                         .deviation = details->number};
  FORMAT(group->name, "%s", name);
  return add_group(replay, (uint32_t)now->group_count - 1, call->site);
}

static bool read_call(TileReplay *replay, const Record *call, const TileDetails *details) {
  if (!is_bounded(details->shape)) return trace_is_garbled(&replay->trace, "a huge shape");
  if (call->op < TILE_INSTRUCTION_COUNT) return read_instruction(replay, call, details);
  switch (call->op) {
  case TILE_NEXT_BLOCK: return end_block(replay);
  case TILE_NEXT_KERNEL: return end_kernel(replay);
  case TILE_END_CASE: return end_case(replay);
  case TILE_END_DECLARE:
    if (!end_kernel(replay)) return false;
    replay->is_declaring = false;
    run_now(replay)->declared = replay->block_first;
    return true;
  case TILE_SCRATCH:
    return check_not_empty(replay, call, details->shape, 1) &&
           add_matrices(replay, (Buffer){BUFFER_SCRATCH, details->shape, .site = call->site}, 1);
  case TILE_DECLARE_INPUT:
  case TILE_DECLARE_OUTPUT: return read_declaration(replay, call, details);
  case TILE_NO_SIZE: return check_so_far(replay) && fault_unknown_size(replay, call);
  case TILE_NO_MATRIX: return check_so_far(replay) && fault_unknown_matrix(replay, call);
  case TILE_BAD_MATRIX: return check_so_far(replay) && fault_bad_handle(replay, call);
  case TILE_BAD_TILE:
    return check_so_far(replay) && fault_foreign_tile(replay, call->site, NULL, NULL);
  default: return trace_is_garbled(&replay->trace, "an unknown kind of call");
  }
}

static bool read_details(TileReplay *replay, const Record *piece) {
  Trace *trace = &replay->trace;
  trace->payload[trace->payload_count++] = *piece;
  if (--trace->payload_missing > 0) return true;
  TileDetails details;
  memcpy(&details, trace->payload, sizeof details);
  if (!replay->is_case_open && !open_case(replay)) return false;
  const int64_t most = trace->rules.limits.calls;
  if (++trace->calls > most)
    return check_so_far(replay) &&
           fault_tile_limit(replay, STATUS_TIME_LIMIT, most, "simulator calls", trace->last_site,
                            ENDLESS_LOOP);
  return read_call(replay, &trace->open_call, &details);
}

static bool read_record(TileReplay *replay, const Record *record) {
  Trace *trace = &replay->trace;
  if (trace->payload_missing > 0)
    return trace->open_call.op == OP_TEXT ? trace_read_text(trace, record)
                                          : read_details(replay, record);
  if (record->site) trace->last_site = record->site;
  if (record->op != OP_TEXT && record->op != OP_SITE)
    return trace_open_payload(trace, record, sizeof(TileDetails));
  /* The library declares a name or a site only for a call. */
  if (++trace->bookkeeping > 4 * MOST_DECLARED_SITES + trace->calls)
    return trace_is_garbled(trace, "more names than calls");
  return trace_read_declaration(trace, record);
}

static bool feed(Trace *trace, const Record *records, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (!read_record((TileReplay *)trace, &records[i])) return false;
  return true;
}

static Figures figures_of(const Report *report) {
  Figures all = {0};
  for (const CaseResult *each = report->cases; each < report->cases + report->case_count; ++each) {
    all.cycles += each->cycles;
    all.elements += each->elements;
    all.wrong_elements += each->wrong_elements;
    if (each->max_hbm > all.max_hbm) all.max_hbm = each->max_hbm;
    if (each->max_sram > all.max_sram) all.max_sram = each->max_sram;
  }
  return all;
}

/* A solution that exits early leaves the other cases' outputs unwritten. */
static void finish(Trace *trace, bool is_whole) {
  TileReplay *replay = (TileReplay *)trace;
  while (is_whole && replay->case_index < replay->problem.case_count)
    is_whole = (replay->is_case_open || open_case(replay)) && end_case(replay);
  if (!is_whole) return;
  trace_grade(trace, figures_of(trace->report));
  if (is_reference(replay)) {
    profile_write_aims(trace, timing_least_cycles(replay));
    return;
  }
  timing_write_profile(replay);
  advice_write(replay);
  values_write_fingerprints(replay);
  values_explain(replay);
}

static void free_replay(Trace *trace) {
  TileReplay *replay = (TileReplay *)trace;
  if (replay->reference) {
    free(replay->reference->trace.report);
    free_replay(&replay->reference->trace);
  }
  for (size_t i = 0; i < MOST_CASES; ++i) {
    graph_free(&replay->runs[i].graph);
    free(replay->runs[i].values);
  }
  for (size_t core = 0; core < MOST_CORES; ++core)
    for (size_t unit = 0; unit < UNIT_COUNT; ++unit) track_free(&replay->tracks[core][unit]);
  free(replay->accesses.stored);
  free(replay->accesses.loaded);
  free(replay->ready);
  trace_free(trace);
  free(replay);
}

static TileReplay *start(const ReplayOptions *options, const ProblemFile *file, Report *report) {
  static const RaterSteps STEPS = {feed, finish, free_replay};
  TileReplay *replay = report ? calloc(1, sizeof *replay) : NULL;
  if (!replay) return NULL;
  trace_start(&replay->trace, &STEPS, options, report);
  replay->problem = file->problem;
  replay->seed = file->seed;
  report->case_count = (size_t)file->problem.case_count;
  for (size_t i = 0; i < report->case_count; ++i) {
    report->cases[i] = (CaseResult){.verdict = "not_run"};
    FORMAT(report->cases[i].name, "%s", file->problem.cases[i].name);
  }
  return replay;
}

/* It has passed the same limits before, so only memory can fail it. */
static TileReplay *replay_reference(ReplayOptions options, const ProblemFile *file) {
  Report *report = report_new();
  options.purpose = FOR_VERDICT;
  TileReplay *reference = start(&options, file, report);
  if (!reference) {
    free(report);
    return NULL;
  }
  for (size_t i = 0; i < MOST_CASES; ++i) reference->problem.cases[i].group_count = 0;
  finish(&reference->trace,
         feed(&reference->trace, problem_trace(file), (size_t)file->record_count));
  return reference;
}

Trace *tile_replay_new(const ReplayOptions *options, const ProblemFile *file, Report *report) {
  TileReplay *replay = start(options, file, report);
  if (!replay) return NULL;
  if (file->record_count == 0) return &replay->trace;
  replay->reference = replay_reference(*options, file);
  if (replay->reference && replay->reference->trace.report->status == STATUS_GRADED &&
      timing_start(replay, options->detailed))
    return &replay->trace;
  free_replay(&replay->trace);
  return NULL;
}

const Problem *tile_replay_problem(const Trace *replay) {
  return &((const TileReplay *)replay)->problem;
}
