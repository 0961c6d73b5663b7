/* When each instruction runs, and what the kernels come to. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "grader/tiles/state.h"

enum { MATMUL_SIDE = 16, FEWEST_SPANS = 8 };

static int64_t later(int64_t a, int64_t b) { return a > b ? a : b; }

static int64_t padded(uint32_t side) { return divide_up(side, MATMUL_SIDE) * MATMUL_SIDE; }

/* The elements that it works on, or for a product its multiply-adds. */
static int64_t size_of_work(const Graph *graph, const Node *node) {
  const Shape a = graph->nodes[node->a].shape;
  if (node->op == TILE_MATMUL) return shape_size(node->shape) * a.columns;
  return shape_size(node->op == TILE_SUM || node->op == TILE_MAX ? a : node->shape);
}

static int64_t cycles_of(const TileRates *rates, const Graph *graph, const Node *node) {
  const TileInstruction *instruction = &TILE_INSTRUCTIONS[node->op];
  if (instruction->unit == UNIT_MATMUL)
    return divide_up(padded(node->shape.rows) * padded(graph->nodes[node->a].shape.columns) *
                         padded(node->shape.columns),
                     rates->matmul);
  const int64_t vector_rate = instruction->is_special ? rates->special : rates->vector;
  return divide_up(size_of_work(graph, node),
                   instruction->unit == UNIT_PORT ? rates->port : vector_rate);
}

bool timing_start(TileReplay *replay, bool is_detailed) {
  const size_t cores = (size_t)replay->trace.rules.cores;
  const size_t share = (is_detailed ? DETAILED_SPANS : 2 * BRIEF_CORE_SPANS) / (cores * UNIT_COUNT);
  for (size_t core = 0; core < cores; ++core)
    for (size_t unit = 0; unit < UNIT_COUNT; ++unit)
      if (!track_init(&replay->tracks[core][unit], share < FEWEST_SPANS ? FEWEST_SPANS : share))
        return false;
  return true;
}

/* A block under way. Its times count from its start. */
typedef struct {
  size_t core;
  int64_t start; /* on the clock */
  int64_t issued, free[UNIT_COUNT], end;
  int64_t computed; /* the cycles of arithmetic since the last wait for a load */
} Block;

static int64_t ready_at(const TileReplay *replay, NodeId tile) {
  return tile ? replay->ready[tile - replay->block_first] : 0;
}

/* How long the core computes nothing before this instruction, because an operand is being loaded.
 */
static int64_t wait_for_load(TileReplay *replay, const Block *block, const Node *node) {
  const Node *nodes = graph_now(replay)->nodes;
  const int64_t idle_from =
      later(block->issued, later(block->free[UNIT_MATMUL], block->free[UNIT_VECTOR]));
  const int64_t arrival = later(nodes[node->a].op == TILE_LOAD ? ready_at(replay, node->a) : 0,
                                nodes[node->b].op == TILE_LOAD ? ready_at(replay, node->b) : 0);
  return later(0, arrival - idle_from);
}

/* Whether the same call has run, in an earlier turn, since this one's last operand was loaded. */
static bool is_loaded_ahead(const Node *nodes, NodeId id) {
  enum { LONGEST_TURN = 256 };
  const NodeId a = nodes[id].a, b = nodes[id].b;
  const NodeId load =
      (NodeId)later(nodes[a].op == TILE_LOAD ? a : 0, nodes[b].op == TILE_LOAD ? b : 0);
  for (NodeId other = id - 1; other > load && id - other < LONGEST_TURN; --other)
    if (nodes[other].site == nodes[id].site && nodes[other].op == nodes[id].op) return true;
  return false;
}

static void count_wait(TileReplay *replay, Block *block, NodeId id, int64_t wait) {
  if (wait == 0) return;
  KernelRun *kernel = &replay->kernel;
  const int64_t room = is_loaded_ahead(graph_now(replay)->nodes, id) ? 0 : block->computed;
  const int64_t hideable = wait < room ? wait : room;
  kernel->waits += wait;
  kernel->hideable_waits += hideable;
  block->computed -= hideable;
  if (hideable <= kernel->longest_wait_cycles) return;
  kernel->longest_wait_cycles = hideable;
  kernel->longest_wait = id;
}

static void count_arithmetic(TileReplay *replay, NodeId id, int64_t cycles) {
  KernelRun *kernel = &replay->kernel;
  const Node *node = &graph_now(replay)->nodes[id];
  const int64_t size = size_of_work(graph_now(replay), node);
  if ((node->op == TILE_TRIL && node->number <= -(int64_t)node->shape.rows) ||
      (node->op == TILE_TRIU && node->number >= (int64_t)node->shape.columns))
    if (kernel->masked_tiles++ == 0) kernel->first_masked = id;
  if (node->op != TILE_MATMUL) {
    if (node->op != TILE_FULL && node->op != TILE_TRANSPOSE) kernel->flops += size;
    return;
  }
  const int64_t padding = cycles - divide_up(size, replay->trace.rules.rates.matmul);
  kernel->flops += 2 * size;
  kernel->products++;
  kernel->padding += padding;
  if (padding <= kernel->most_padding) return;
  kernel->most_padding = padding;
  kernel->most_padded = id;
}

static void run_instruction(TileReplay *replay, Block *block, NodeId id) {
  const TileRates *rates = &replay->trace.rules.rates;
  const Node *node = &graph_now(replay)->nodes[id];
  const Unit unit = TILE_INSTRUCTIONS[node->op].unit;
  const int64_t cycles = cycles_of(rates, graph_now(replay), node);
  const int64_t wait = wait_for_load(replay, block, node);
  block->issued = later(block->issued, later(ready_at(replay, node->a), ready_at(replay, node->b)));
  const int64_t start = later(block->issued, block->free[unit]), end = start + cycles;
  const int64_t ready = end + (node->op == TILE_LOAD ? rates->load_latency : 0);
  block->free[unit] = end;
  block->end = later(block->end, ready);
  replay->ready[id - replay->block_first] = ready;

  replay->kernel.busy[unit] += cycles;
  count_wait(replay, block, id, wait);
  if (unit != UNIT_PORT) {
    block->computed += cycles;
    count_arithmetic(replay, id, cycles);
  }
  costs_add(&replay->costs, node->op, node->site, cycles, wait);
  track_add(&replay->tracks[block->core][unit],
            (Stretch){block->start + start, block->start + end, cycles, cycles, 0, 0, 1, node->site,
                      node->op});
}

bool timing_add_block(TileReplay *replay) {
  const Rules *rules = &replay->trace.rules;
  KernelRun *kernel = &replay->kernel;
  const NodeId end = graph_end(graph_now(replay));
  int64_t *ready = array_make_room(replay->ready, end - replay->block_first,
                                   &replay->ready_capacity, sizeof *ready);
  if (!ready) return trace_lacks_memory(&replay->trace, replay->trace.last_site);
  replay->ready = ready;
  Block block = {0};
  for (size_t core = 1; core < (size_t)rules->cores; ++core)
    if (kernel->core_time[core] < kernel->core_time[block.core]) block.core = core;
  block.start = replay->clock + rules->rates.launch_cycles + kernel->core_time[block.core];
  for (NodeId id = replay->block_first; id < end; ++id) run_instruction(replay, &block, id);
  kernel->core_time[block.core] += block.end;
  kernel->blocks++;
  return true;
}

static const char *bound_of(const Rules *rules, const KernelCost *cost) {
  const int64_t launches = cost->launches * rules->rates.launch_cycles;
  const int64_t busy[UNIT_COUNT] = {cost->port_busy, cost->matmul_busy, cost->vector_busy};
  int64_t busiest = 0, total = 0;
  for (size_t core = 0; core < cost->core_count; ++core) {
    busiest = later(busiest, cost->cores[core].busy);
    total += cost->cores[core].busy;
  }
  if (2 * launches >= cost->cycles) return "launch";
  if (cost->traffic_cycles >= busiest) return "traffic";
  size_t unit = 0;
  for (size_t other = 1; other < UNIT_COUNT; ++other)
    if (busy[other] > busy[unit]) unit = other;
  const bool is_even = 4 * total >= 3 * busiest * rules->cores;
  return is_even && 3 * busy[unit] >= total ? UNIT_NAMES[unit] : "core";
}

/* Launches of one case that start on the same line share a row. NULL once the rows have run out. */
static KernelCost *row_of_kernel(TileReplay *replay) {
  Profile *profile = &replay->trace.report->profile;
  const int64_t line = outermost_line(replay, replay->kernel.first);
  size_t own_rows = 0;
  for (KernelCost *row = profile->kernels; row < profile->kernels + profile->kernel_count; ++row) {
    if (strcmp(row->case_name, case_now(replay)->name) != 0) continue;
    if (row->line == line) return row;
    ++own_rows;
  }
  if (own_rows == MAX_KERNELS / (size_t)replay->problem.case_count) return NULL;
  KernelCost *row = &profile->kernels[profile->kernel_count++];
  *row = (KernelCost){.line = line, .core_count = (size_t)replay->trace.rules.cores};
  FORMAT(row->case_name, "%s", case_now(replay)->name);
  return row;
}

static void add_to_row(const Rules *rules, const KernelRun *kernel, int64_t cycles,
                       KernelCost *row) {
  row->launches++;
  row->blocks += kernel->blocks;
  row->cycles += cycles;
  row->traffic += kernel->traffic;
  row->traffic_cycles += divide_up(kernel->traffic, rules->rates.hbm);
  row->flops += kernel->flops;
  row->waited += kernel->waits;
  row->sram = later(row->sram, kernel->sram);
  row->port_busy += kernel->busy[UNIT_PORT];
  row->matmul_busy += kernel->busy[UNIT_MATMUL];
  row->vector_busy += kernel->busy[UNIT_VECTOR];
  for (size_t core = 0; core < row->core_count; ++core)
    row->cores[core] = (CoreCost){(int64_t)core, row->cores[core].busy + kernel->core_time[core]};
  row->intensity = (double)row->flops / (double)later(1, row->traffic);
  row->flop_rate = (double)row->flops / (double)row->cycles;
  row->roof = fmin(2.0 * (double)(rules->cores * rules->rates.matmul),
                   row->intensity * (double)rules->rates.hbm);
  FORMAT(row->bound, "%s", bound_of(rules, row));
}

bool timing_end_kernel(TileReplay *replay) {
  const Rules *rules = &replay->trace.rules;
  const KernelRun *kernel = &replay->kernel;
  Profile *profile = &replay->trace.report->profile;
  int64_t cycles = divide_up(kernel->traffic, rules->rates.hbm);
  for (size_t core = 0; core < (size_t)rules->cores; ++core) {
    cycles = later(cycles, kernel->core_time[core]);
    profile->cores[core] =
        (CoreCost){(int64_t)core, profile->cores[core].busy + kernel->core_time[core]};
  }
  advice_weigh_kernel(replay, cycles);
  cycles += rules->rates.launch_cycles;
  KernelCost *row = row_of_kernel(replay);
  if (row) add_to_row(rules, kernel, cycles, row);
  replay->clock += cycles;
  return replay->clock <= rules->limits.cycles ||
         fault_tile_limit(replay, STATUS_TIME_LIMIT, rules->limits.cycles, "cycles",
                          replay->trace.last_site, "Work on larger tiles, and on all cores.");
}

/* A case takes a launch, and the time to store each output and to load each input that the
 * reference loads. Products are left out, since a mask may let a solution skip some. */
int64_t timing_least_cycles(const TileReplay *reference) {
  const Rules *rules = &reference->trace.rules;
  const int64_t ports = rules->cores * rules->rates.port;
  const int64_t rate = ports < rules->rates.hbm ? ports : rules->rates.hbm;
  int64_t cycles = 0;
  for (int64_t i = 0; i < reference->problem.case_count; ++i)
    cycles += rules->rates.launch_cycles + divide_up(reference->runs[i].least_traffic, rate);
  return cycles;
}

void timing_write_profile(TileReplay *replay) {
  Trace *trace = &replay->trace;
  Profile *profile = &trace->report->profile;
  int64_t busy = 0;
  profile->core_count = (size_t)trace->rules.cores;
  for (size_t core = 0; core < profile->core_count; ++core) {
    profile->cores[core].core = (int64_t)core;
    for (size_t unit = 0; unit < UNIT_COUNT; ++unit) {
      const Track *track = &replay->tracks[core][unit];
      Span *spans = profile->core_spans + profile->core_span_count;
      const size_t count = track_write(track, &trace->sites, tile_instruction_name, spans);
      for (size_t i = 0; i < count; ++i) {
        spans[i].core = (int64_t)core;
        FORMAT(spans[i].unit, "%s", UNIT_NAMES[unit]);
      }
      profile->core_span_count += count;
      profile->grain = later(profile->grain, track->grain);
      busy += track_busy(track);
    }
  }
  costs_write(&replay->costs, trace, tile_instruction_name, busy);
  profile_write_aims(trace, timing_least_cycles(replay->reference));
}
