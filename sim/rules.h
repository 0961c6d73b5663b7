/* Everything that decides a result, apart from the source and the data. It holds no pointers, so it
 * reaches the solution's process and the rater's as plain bytes. */
#ifndef SIM_RULES_H
#define SIM_RULES_H

#include <stdbool.h>

#include "sim/trace.h"

typedef struct {
  int64_t cpu_seconds, wall_seconds, memory_mib;
} ProcessLimits;

typedef struct {
  int64_t calls, work, cycles, queued, floats; /* counted, so the same on every machine */
  ProcessLimits solution, rater, compiler;
  int64_t compiler_files_mib, source_kib, unfinished;
} Limits;

typedef struct {
  double cycle_target, cycle_cap, sram_scale, sram_cap;
} Scoring;

typedef struct {
  int64_t rounds, dimension;
  double data_low, data_high;
  double absolute_tolerance, relative_tolerance;
  int64_t hbm_factor;
  int64_t costs[INSTRUCTION_COUNT];
  Scoring score;
  Limits limits;
} Rules;

/* The course's exercise. */
Rules rules_default(void);

/* The floats in all keys, which is also those in all values. */
size_t rules_key_floats(const Rules *rules);

/* The floats in the queries of the rounds before `round`, which is also those in their answers. */
size_t rules_query_floats(const Rules *rules, int64_t round);

/* Whether a dataset for the one serves the other too. */
bool rules_share_data(const Rules *a, const Rules *b);

double rules_score(const Scoring *scoring, double error_rate, int64_t cycles, int64_t max_sram);

#endif
