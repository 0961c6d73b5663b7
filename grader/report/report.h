/* What grading found. Every part has a fixed size, so no solution can make a report large. */
#ifndef GRADER_REPORT_REPORT_H
#define GRADER_REPORT_REPORT_H

#include "grader/report/log.h"
#include "grader/report/profile.h"
#include "sim/tiles/problem.h"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_COUNT } Language;

typedef enum {
  STATUS_QUEUED,
  STATUS_RUNNING,
  STATUS_GRADED,
  STATUS_COMPILE_ERROR,
  STATUS_FAULT,
  STATUS_CRASHED,
  STATUS_TIME_LIMIT,
  STATUS_MEMORY_LIMIT,
  STATUS_SERVER_ERROR,
  STATUS_COUNT
} Status;

extern const char *const LANGUAGE_NAMES[LANGUAGE_COUNT];
extern const char *const STATUS_NAMES[STATUS_COUNT];

enum { MAX_DIAGNOSTICS = 100, MAX_RELATED = 8 };

/* The code of the compiler's own errors and warnings, whose full text is in the log. */
#define COMPILER_CODE "compiler"

/* The dataflow of a solution that committed no answer. */
#define NO_ANSWERS "0000000000000000"

typedef struct {
  int64_t line;
  char message[320];
  Callers callers;
} Related;

/* A change to one call, as docs/http.md describes. What does not apply is empty or 0. */
typedef struct {
  int64_t line, other_line;
  char kind[16], scope[8], call[24], part[16], new_call[24], value[48], other_call[24],
      other_part[24];
} RepairFacts;

#define MISSING_STEP "missing_step"

typedef struct {
  char severity[8]; /* "error" or "warning" */
  char code[24];
  int64_t line; /* 0 if it has none */
  int64_t count;
  char message[480], help[400];
  Related related[MAX_RELATED];
  size_t related_count;
  Callers callers;
  RepairFacts repair;
} Diagnostic;

typedef struct {
  double error_rate, score;
  int64_t max_hbm, max_sram, cycles;
  int64_t wrong_elements, elements;
} Figures;

/* One case of a problem on the tile machine. Its figures hold if it is right or wrong. */
typedef struct {
  char name[PROBLEM_NAME_SIZE];
  char verdict[8]; /* "right", "wrong", "fault" for the one in which the run ended, or "not_run" */
  int64_t cycles, max_hbm, max_sram, wrong_elements, elements;
} CaseResult;

enum { MAX_MAPS = 16, MAP_CELLS = 1024 };

/* Where an output is wrong. A cell stands for a block of elements, and is a character: '.' if all
 * are right, 'U' or 'W' if all are unwritten or wrong, and else 'u' or 'w' if some are. */
typedef struct {
  char case_name[PROBLEM_NAME_SIZE], output[PROBLEM_NAME_SIZE + 16];
  int64_t rows, columns, cell_rows, cell_columns;
  int64_t wrong, unwritten;  /* elements; the first leaves out the second */
  char cells[MAP_CELLS + 1]; /* row by row */
} OutputMap;

/* A sign that a solution could be wrong on other data. */
typedef enum { EDGE_NONE, EDGE_TOLERANCE, EDGE_EXP, EDGE_DIVISOR, EDGE_RANGE, EDGE_KINDS } EdgeKind;

typedef struct {
  EdgeKind kind;
  int64_t line;
} Edge;

extern const char *const EDGE_WORDS[EDGE_KINDS];

/* A solution that is wrong on 1 dataset in 5 is right on all of so many less than once in 1,000. */
enum { DATASETS_NEAR_EDGE = 32 };

typedef struct {
  Status status;
  Edge edge;          /* the first; it is for the grader, and is never written out */
  Figures figures;    /* only if graded */
  double worst_error; /* as a share of the tolerance; 0 unless it was asked for */
  char message[560];
  char fingerprint[33]; /* of the instructions, if it is graded and ran any */
  char dataflow[33];    /* of only what the answers depend on, whenever there is a fingerprint */
  CaseResult cases[MOST_CASES];
  size_t case_count;        /* 0 on the course's machine */
  OutputMap maps[MAX_MAPS]; /* only on practice data; shared evenly among the cases */
  size_t map_count;
  size_t diagnostic_count;
  int64_t diagnostics_omitted;
  char log[LOG_SIZE];
  Profile profile;                         /* only if graded */
  Diagnostic diagnostics[MAX_DIAGNOSTICS]; /* errors first */
} Report;

/* NULL if out of memory. Free it with free. The room for spans and diagnostics is most of it, and
 * is left untouched until it is used. */
Report *report_new(void);

static inline bool report_is_right(const Report *report) {
  return report->status == STATUS_GRADED && report->figures.wrong_elements == 0;
}

int64_t report_right_cases(const Report *report);

/* Returns NULL, and counts it as omitted, once there are `room` diagnostics. */
Diagnostic *report_add(Report *report, const char *severity, const char *code, int64_t line,
                       size_t room);

/* It always finds room. */
Diagnostic *report_add_first(Report *report, const char *severity, const char *code, int64_t line);

/* NULL if it has none with that code. */
Diagnostic *report_find(Report *report, const char *code);

/* Ends the report with `status` and an error, which goes first and always finds room. */
PRINTF_LIKE(5)
Diagnostic *report_fail(Report *report, Status status, const char *code, int64_t line,
                        const char *format, ...);
Diagnostic *report_vfail(Report *report, Status status, const char *code, int64_t line,
                         const char *format, va_list arguments);

PRINTF_LIKE(3) void diagnostic_relate(Diagnostic *to, int64_t line, const char *format, ...);
/* NULL once there is no more room. */
Related *diagnostic_vrelate(Diagnostic *to, int64_t line, const char *format, va_list arguments);

/* The file that a report is about. */
typedef struct {
  const char *name, *text;
  size_t length;
  const char *shown_case; /* whose kernels are shown; NULL for the one with the most cycles */
} Listing;

/* NULL if there is no such line. */
const char *listing_line(Listing listing, int64_t line, size_t *length);

/* Writes the report for a terminal, quoting the source. */
void report_write_text(const Report *report, Listing listing, Text *out);
void profile_write_text(const Report *report, Listing listing, Text *out);
/* The timeline, for Perfetto. One cycle is shown as one nanosecond. */
bool chrome_trace_write(const Profile *profile, Text *out);
/* The first line starts with `label`, and the others with `indent`. */
void report_write_wrapped(const char *label, const char *indent, const char *words, Text *out);

#endif
