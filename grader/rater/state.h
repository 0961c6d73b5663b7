/* What the rater's own files share: replay.c reads the trace, execute.c runs instructions, rounds.c
 * hands out queries and marks answers, and faults.c, warnings.c and print.c do the talking. */
#ifndef GRADER_RATER_STATE_H
#define GRADER_RATER_STATE_H

#include "grader/rater/profiler.h"
#include "grader/rater/replay.h"
#include "grader/rater/storage.h"
#include "sim/hot.h"
#include "sim/kernels.h"
#include "sim/machine.h"
#include "sim/typed_kernels.h"

typedef enum { FATE_EMPTY, FATE_LIVE, FATE_RELEASED, FATE_COMMITTED } Fate;

/* What the rater knows of a matrix beyond its Cell. There are millions, so it is small. */
typedef struct {
  union {
    Block *block;       /* if live */
    uint32_t gone_line; /* if released or committed */
  };
  uint32_t name;
  unsigned made_line : 20, fate : 2, is_input : 1;
} Facts;

typedef struct {
  Text texts;       /* each followed by a NUL */
  uint32_t *starts; /* of name n, at n - 1 */
  size_t kept, capacity;
  size_t count; /* past the bound on `texts`, names are counted but not kept */
} Names;

typedef struct {
  int64_t hbm, sram; /* in bytes */
} Counters;

typedef enum {
  WARN_REDUNDANT_MOVE,
  WARN_OVERWRITE,
  WARN_BAD_RESHAPE,
  WARN_SHAPE_BEFORE_RUN,
  WARN_ANSWER_NOT_IN_HBM, /* those from here on explain a lost score */
  WARN_ANSWER_SHAPE,
  WARN_SATURATED,
  WARN_WRONG_VALUES,
  WARN_UNRUN_INSTRUCTIONS,
  WARN_ROUNDS_MISSING,
} Warning;

struct Replay {
  Rules rules;
  Language language;
  bool show_values, measures_error;
  unsigned extensions; /* those that this solution may use */
  const float *data;
  Report *report;
  bool ended;

  Machine machine;
  Facts *facts;
  size_t facts_capacity;
  Storage storage;
  Names names;
  Counters used, peak;
  int64_t sram_room; /* in bytes */

  int64_t round, round_start, right_elements;
  bool has_query;
  uint32_t query_line, commit_line;

  int64_t calls, bookkeeping, work, floats; /* against the limits */
  uint32_t last_line;
  QueueId first_queued; /* the queue that has the oldest waiting instruction */

  Record open_call; /* one whose payload is still arriving */
  Record payload[MAX_PAYLOAD / sizeof(Record)];
  size_t payload_count, payload_missing;
  uint64_t *open_mask; /* where its words go, until an instruction takes it */

  uint32_t exp_line; /* these four are for explaining wrong values */
  Record coarsest_convert;
  bool has_saturated;
  bool is_unexplained[MAX_DIAGNOSTICS]; /* for each warning in the report */

  uint32_t warning_keys[MAX_DIAGNOSTICS]; /* code and line of each warning in the report */
  uint32_t serials[QUEUE_COUNT];          /* the last of each queue: even and odd */
  uint64_t fingerprints[QUEUE_COUNT];

  Log log;
  Profiler profiler;
};

/* Functions that return bool return false once they have ended the replay with a verdict. */

/* execute.c */
bool matrix_make(Replay *replay, MatrixId id, Shape shape, uint32_t line);
bool matrix_load(Replay *replay, MatrixId id, Shape shape, const float *values, uint32_t line);
void matrix_discard(Replay *replay, MatrixId id, Fate fate, uint32_t line);
bool spend_work(Replay *replay, int64_t work, uint32_t line);
bool execute_run(Replay *replay, const Record *run);

/* rounds.c */
bool rounds_start(Replay *replay);
bool rounds_query(Replay *replay, const Record *call);
bool rounds_commit(Replay *replay, const Record *call);
void rounds_finish(Replay *replay);

/* faults.c and deadlock.c */
typedef enum {
  LIMIT_CALLS,
  LIMIT_BOOKKEEPING,
  LIMIT_WORK,
  LIMIT_CYCLES,
  LIMIT_QUEUED,
  LIMIT_FLOATS,
  LIMIT_MASKS,
  LIMIT_RATER_MEMORY
} Limit;
APART bool fault_limit(Replay *replay, Limit limit, uint32_t line);
APART bool fault_garbled(Replay *replay, const char *what);
APART bool fault_halt(Replay *replay, uint32_t run_line);
APART bool fault_deadlock(Replay *replay);
APART bool fault_division(Replay *replay, const Record *call);
APART bool fault_query_order(Replay *replay, const Record *call);
APART bool fault_bad_matrix(Replay *replay, const Record *call, MatrixId id, const char *role);
APART bool fault_misuse(Replay *replay, const Record *call);

#define FAULT(code, call, ...) \
  report_fail(replay->report, STATUS_FAULT, code, (call)->line, __VA_ARGS__)

/* extension_faults.c */
APART bool fault_extension(Replay *replay, const Record *call, unsigned extension);
APART bool fault_sram_full(Replay *replay, Step step);
bool fault_answer_type(Replay *replay, const Record *commit);
bool fault_mask_misuse(Replay *replay, const Record *call);
void explain_mask_shape(Replay *replay, const Record *call);
void explain_types(Replay *replay, const Record *call);

/* causes.c */
void explain_wrong_values(Replay *replay, const Record *commit, Comparison found, Diagnostic *out);
/* If the report warns of saturation, that replaces the guesses at unexplained wrong values. */
void blame_saturation(Replay *replay);

/* warnings.c */
#define SATURATED_CODE "saturated"
void warn_saturated(Replay *replay, const Step *step, size_t count);
void warn_saturated_somewhere(Replay *replay);
APART void warn_redundant_move(Replay *replay, Step step);
APART void warn_overwrite(Replay *replay, Step step);
APART void warn_bad_reshape(Replay *replay, const Record *call);
APART void warn_early_shape(Replay *replay, const Record *call);
APART void warn_answer_place(Replay *replay, const Record *commit);
APART void warn_answer_shape(Replay *replay, const Record *commit);
APART void warn_wrong_values(Replay *replay, const Record *commit, const float *expected,
                             Comparison found);
APART void warn_unrun(Replay *replay, const Record *commit);
APART void warn_rounds_missing(Replay *replay);

/* profiler.c */
APART void profile_tally(Replay *replay, MatrixId id);
void profile_end_round(Replay *replay, int64_t round, int64_t right_elements);
void profile_finish(Replay *replay);

/* Call it while the matrix still has its values and its shape. */
static inline void profile_leave_sram(Replay *replay, MatrixId id) {
  if (replay->facts[id].block->stay.came <= replay->profiler.peak_step) profile_tally(replay, id);
}

/* print.c */
APART bool print_matrix(Replay *replay, const Record *call);
APART void print_step(Replay *replay, Step step);

/* words.c: things as the student knows them. */
bool names_add(Names *names, const char *text, size_t length);
const char *names_get(const Names *names, uint32_t name); /* NULL if it is not kept */
const char *name_of(const Replay *replay, MatrixId id);   /* NULL if it has none */
const char *memory_name(Memory place);
Phrase call_name(const Replay *replay, Op op);
const char *place_constant(const Replay *replay, Memory place);
Phrase matrix_called(const Replay *replay, MatrixId id);
Phrase matrix_described(const Replay *replay, MatrixId id);
Phrase shape_text(Shape shape);

/* The first call from `from` up to `to` in a queue that moves or produces `id`, or NULL. */
const Record *find_call_on(const Replay *replay, QueueId queue, size_t from, size_t to,
                           MatrixId id);
const Record *find_queued_call_on(const Replay *replay, QueueId queue, MatrixId id);

static inline Shape shape_of(const Replay *replay, MatrixId id) {
  return replay->machine.cells[id].shape;
}

static inline Memory place_of(const Replay *replay, MatrixId id) {
  return (Memory)replay->machine.cells[id].place;
}

static inline Format format_at(const Replay *replay, MatrixId id) {
  return replay->machine.cells[id].format;
}

static inline int64_t bytes_of(const Replay *replay, MatrixId id) {
  return shape_size(shape_of(replay, id)) * format_bytes(format_at(replay, id));
}

/* NULL_MATRIX gives an empty one. */
static inline Typed typed_at(const Replay *replay, MatrixId id) {
  const Shape shape = shape_of(replay, id);
  return (Typed){id ? replay->facts[id].block->values : NULL, shape.rows, shape.columns,
                 format_at(replay, id)};
}

#endif
