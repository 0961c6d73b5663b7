#include "grader/run/host_overruns.h"

#include <malloc.h>
#include <string.h>

#include "grader/run/host_places.h"

/* The bounds keep the cost small whatever the solution does. */
enum { SLOTS = 1024, MOST_WATCHED = 100000, MOST_RETURNS = 4, MOST_SPARE = 16 };

typedef struct Frame {
  const struct Frame *outer;
  uintptr_t return_address;
} Frame;

/* malloc rounds a size up, and nothing should change the bytes that it adds. */
typedef struct {
  const char *start;
  size_t size, spare_size;
  char spare[MOST_SPARE];
  uintptr_t returns[MOST_RETURNS];
} Block;

/* malloc takes no context. */
static struct {
  Overruns *found;
  uintptr_t stack_top, reported[MOST_OVERRUNS];
  size_t watched, report_count;
  Block blocks[SLOTS];
} state;

void overruns_start(Overruns *found, uintptr_t stack_top) {
  state.found = found;
  state.stack_top = stack_top;
}

/* NULL if this code has been reported, or there is no more room. */
static Overrun *report_once(uintptr_t code) {
  if (!state.found || state.report_count == MOST_OVERRUNS) return NULL;
  for (size_t i = 0; i < state.report_count; ++i)
    if (state.reported[i] == code) return NULL;
  state.reported[state.report_count] = code;
  return &state.found->items[state.report_count++];
}

static Block *slot_of(const void *block) { return &state.blocks[(uintptr_t)block / 16 % SLOTS]; }

static void check_and_forget(Block *block) {
  const char *start = block->start;
  block->start = NULL;
  if (!start || memcmp(start + block->size, block->spare, block->spare_size) == 0) return;
  Overrun *overrun = report_once(block->returns[0]);
  if (!overrun) return;
  *overrun = (Overrun){.kind = OVERRUN_HEAP, .number = (int64_t)block->size};
  for (size_t i = 0; i < MOST_RETURNS && block->returns[i]; ++i)
    places_add(&overrun->backtrace, block->returns[i] - 1);
}

/* Optimised code keeps anything in the frame pointer, so that is followed only up the stack. */
static void keep_returns(Block *block, const Frame *frame) {
  for (size_t i = 0; i < MOST_RETURNS && places_is_solutions_code(frame->return_address); ++i) {
    block->returns[i] = frame->return_address;
    const uintptr_t outer = (uintptr_t)frame->outer;
    if (outer <= (uintptr_t)frame || outer >= state.stack_top || outer % sizeof(void *)) return;
    frame = frame->outer;
  }
}

void overruns_watch(void *block, size_t size, const void *frame) {
  if (!state.found || !block || state.watched == MOST_WATCHED ||
      !places_is_solutions_code(((const Frame *)frame)->return_address))
    return;
  state.watched++;
  const size_t usable = malloc_usable_size(block);
  if (usable <= size) return;
  Block *slot = slot_of(block);
  check_and_forget(slot);
  *slot = (Block){block, size, usable - size < MOST_SPARE ? usable - size : MOST_SPARE};
  memcpy(slot->spare, slot->start + size, slot->spare_size);
  keep_returns(slot, frame);
}

void overruns_release(const void *block) {
  if (state.watched && slot_of(block)->start == block) check_and_forget(slot_of(block));
}

void overruns_release_all(void) {
  for (size_t i = 0; state.watched && i < SLOTS; ++i)
    if (state.blocks[i].start) check_and_forget(&state.blocks[i]);
}

/* What gcc's -fsanitize=bounds passes to its handler. */
typedef struct {
  uint16_t kind, traits; /* of an integer: twice the log2 of its bits, plus 1 if it is signed */
  char name[];
} CheckedType;

typedef struct {
  const char *file;
  uint32_t line, column;
  const CheckedType *array, *index;
} BoundsCheck;

static int64_t index_value(const CheckedType *type, uintptr_t bits) {
  const unsigned width = 1U << (type->traits >> 1);
  if (width >= 64 || !(type->traits & 1)) return (int64_t)bits;
  return (int64_t)(bits << (64 - width)) >> (64 - width);
}

// NOLINTNEXTLINE(*-reserved-*identifier): it stands in for the sanitizer's own
void __ubsan_handle_out_of_bounds(const BoundsCheck *check, uintptr_t index) {
  Overrun *overrun = report_once((uintptr_t)check);
  if (!overrun) return;
  *overrun = (Overrun){.kind = OVERRUN_ARRAY, .number = index_value(check->index, index)};
  memcpy(overrun->type, check->array->name, strnlen(check->array->name, sizeof overrun->type - 1));
  places_unwind(&overrun->backtrace);
}
