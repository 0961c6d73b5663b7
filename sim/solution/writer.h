/* Writes the trace, for the library of either machine. It lives in the solution's process, so
 * nothing here is trusted. */
#ifndef SIM_SOLUTION_WRITER_H
#define SIM_SOLUTION_WRITER_H

#ifdef __cplusplus
#define _Static_assert static_assert // NOLINT(*-reserved-*identifier): C++ lacks it
#define _Noreturn [[noreturn]]       // NOLINT(*-reserved-*identifier)
extern "C" {
#endif

#include "base/hot.h"
#include "sim/trace.h"

/* How the library reaches the world. */
typedef struct {
  void (*send)(const Record *records, size_t count);
  void (*stop)(void);          /* after a fault; does not return */
  void (*out_of_memory)(void); /* does not return */
  volatile uint32_t *last_line;
} Outlet;

void writer_start(Outlet outlet);
void writer_flush(void);
/* Flushes if enough records wait to be worth a system call. */
void writer_flush_if_many(void);
/* Notes how far the solution has come, in case it is killed. */
void writer_pass_line(uint32_t line);
/* After a call that the rater will find at fault. */
_Noreturn void writer_stop(void);

/* A record with these fields, each cut to what it can hold. */
Record record_at(unsigned op, Site site, size_t place, size_t axis);
Record call_at(unsigned op, Site site, MatrixId a, size_t b);

void writer_add(Record record);
/* Up to MAX_PAYLOAD bytes follow the call. */
void writer_add_with_payload(Record call, const void *bytes, size_t length);

/* Returns the number of this name. A name not seen lately gets the next unused number. */
uint32_t writer_intern(const char *text, size_t length);
/* It gets the next unused number. `function` is a name. */
void writer_declare_site(uint32_t line, uint32_t function, Site caller);

/* These do not return if memory has run out. The second is as array_make_room. */
void writer_need_memory(bool was_allocated);
void *writer_make_room(void *items, size_t count, size_t *capacity, size_t item_size);

static inline size_t at_most(size_t value, size_t most) { return value < most ? value : most; }

#ifdef __cplusplus
}
#endif

#endif
