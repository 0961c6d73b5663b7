/* Where a graded run's cycles and SRAM went. Its size does not depend on the run's length. */
#ifndef GRADER_REPORT_PROFILE_H
#define GRADER_REPORT_PROFILE_H

#include "grader/report/callers.h"
#include "sim/rules.h"

enum {
  MAX_PROFILE_LINES = 1000,
  MAX_CALLS = 200,
  MAX_WAITS = 5,
  MAX_HOLDINGS = 20,
  MAX_ROUNDS = 1024,
  MAX_BARRIERS = 20,
  MAX_KERNELS = 64,                  /* shared evenly among the cases */
  BRIEF_CORE_SPANS = 8 * MOST_CORES, /* of all cores together, in a report */
  BRIEF_SPANS = 96,                  /* a queue, in a report */
  DETAILED_SPANS = 20000,            /* a queue, when a timeline is asked for */
};

/* One instruction on one line. Past the bound, the cheapest share an entry whose op is "other". */
typedef struct {
  int64_t line;
  char op[16];
  int64_t count, cycles;
  double share;   /* of the time that all queues or units were busy */
  int64_t waited; /* for the other queue, or on the tile machine for a load */
} LineCost;

/* A line as one chain of callers reached it, with all that it called. */
typedef struct {
  int64_t line;
  char function[FUNCTION_NAME_SIZE]; /* may be empty at the top, for a line that calls no helper */
  int64_t depth;                     /* its caller is the last one before it with a smaller depth */
  int64_t count, cycles;
  double share;
} CallCost;

/* An instruction that stood at the head of its queue while the other queue ran. */
typedef struct {
  int64_t line;
  char op[16], queue[16];
  int64_t cycles;
} Wait;

/* Matrices that one site made; an input counts as made by the line that moved it to SRAM. Past
 * the bound, the smallest live groups share one that has no line. */
typedef struct {
  int64_t line;
  char name[64]; /* of one of them; may be empty */
  int64_t matrices, floats;
  int64_t release_after; /* only for idle ones: the line of their last use */
  char release_at[8];    /* "barrier" if several cores used them, so a release waits for one */
  Callers callers, release_after_callers;
} Holding;

typedef struct {
  int64_t floats, round, line, cycle;
  Holding live[MAX_HOLDINGS], idle[MAX_HOLDINGS]; /* the largest; idle ones were never used again */
  size_t live_count, idle_count;
  int64_t idle_floats;
  int64_t lost_floats; /* still counted after a needless move, an overwrite or a commit in SRAM */
} Peak;

typedef struct {
  int64_t round, cycles, wrong_elements;
} RoundCost;

/* The score with one of its three factors at its best. */
typedef struct {
  double no_errors, cycles_at_cap, no_sram;
} WhatIf;

/* What the run used of its counted limits, and how few cycles are possible and worth having. All
 * are 0 in a result from an earlier release. */
typedef struct {
  int64_t calls, calls_limit, work, work_limit;
  int64_t least_cycles; /* 0 if no bound is known */
  int64_t cap_cycles;   /* below these, the score stops rising */
} Aims;

/* One instruction, or several short ones in a row under the line and op of the longest. */
typedef struct {
  int64_t start, end, busy, count, line;
  char op[16];
  int64_t sram_peak, sram_after;
  int64_t core; /* only among the cores' spans */
  char unit[8]; /* only on the tile machine */
} Span;

/* A barrier keeps every core busy for as long as it takes. */
typedef struct {
  int64_t core, busy;
} CoreCost;

typedef struct {
  int64_t line, count;
  int64_t waited;    /* by all cores together */
  int64_t last_core; /* the one for which they waited most */
  Callers callers;
} BarrierCost;

/* The launches of one case that start on one line. Times are those of all launches together, and
 * those of units and waits those of all cores. */
typedef struct {
  char case_name[32];
  int64_t line, launches, blocks, cycles;
  char bound[8]; /* "launch", "traffic", a unit's name, or "core" for the busiest one */
  int64_t traffic, traffic_cycles, flops, sram;
  int64_t port_busy, matmul_busy, vector_busy, waited;
  double intensity;       /* flops for each element of traffic */
  double flop_rate, roof; /* flops a cycle: reached, and the most at that intensity */
  size_t core_count;
  CoreCost cores[MOST_CORES];
} KernelCost;

typedef struct {
  char code[24], case_name[32];
  int64_t line;
  char message[240];
} Advice;

typedef struct {
  int64_t compute_only, transfer_only, both; /* cycles, which add up to the clock */
  size_t line_count, call_count, wait_count, round_count, compute_span_count, transfer_span_count;
  size_t core_count, barrier_count, core_span_count; /* all 0 with one core */
  size_t kernel_count, advice_count;                 /* both 0 on the course's machine */
  Advice advice[1];
  CoreCost cores[MOST_CORES];
  BarrierCost barriers[MAX_BARRIERS]; /* the longest wait first */
  Wait waits[MAX_WAITS];
  Peak peak;
  WhatIf what_if;
  Aims aims;
  int64_t grain; /* instructions within this many cycles may share a span; 0 if none do */
  LineCost lines[MAX_PROFILE_LINES]; /* the dearest first */
  CallCost calls[MAX_CALLS]; /* a tree, top down; empty if no helper function calls the simulator */
  RoundCost rounds[MAX_ROUNDS];
  /* Last, and mostly unused, so that a copy can leave out the rest. */
  Span compute_spans[DETAILED_SPANS], transfer_spans[DETAILED_SPANS], core_spans[DETAILED_SPANS];
  KernelCost kernels[MAX_KERNELS];
} Profile;

/* An instruction's name, by its machine's number for it. */
typedef const char *OpName(unsigned op);

#endif
