/* Holds masks against arrays of bool, at lengths around word boundaries. For each length it also
 * prints what select and gather make of the row 0 1 2 ..., after printing what they should. */
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#if __has_include("simulator.h")
#include "simulator.h"
#else
#include "sim/solution/simulator.h" /* for the linter */
#endif

enum { LONGEST = 257 };

typedef struct {
  Mask *mask;
  bool bits[LONGEST];
} Pair;

static void check(const Pair *pair, size_t length) {
  size_t count = 0;
  for (size_t i = 0; i < length; ++i) {
    assert(mask_get(pair->mask, i) == pair->bits[i]);
    count += pair->bits[i];
  }
  assert(mask_length(pair->mask) == length && mask_count(pair->mask) == count);
  assert(mask_is_zero(pair->mask) == (count == 0));
}

static size_t below(size_t bound) {
  static unsigned long long state;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % bound;
}

static void change(Pair *pair, const Pair *other, size_t length) {
  const size_t kind = below(length ? 40 : 3);
  const int set = (int)below(2) * 2; /* anything but 0 is true */
  if (kind == 0) mask_fill(pair->mask, set);
  if (kind == 1) mask_and(pair->mask, other->mask);
  if (kind == 2) mask_or(pair->mask, other->mask);
  for (size_t i = 0; kind < 3 && i < length; ++i)
    pair->bits[i] = kind == 0   ? set != 0
                    : kind == 1 ? pair->bits[i] && other->bits[i]
                                : pair->bits[i] || other->bits[i];
  if (kind < 3) return;
  const size_t index = kind < 6 ? length - 1 : below(length);
  mask_set(pair->mask, index, set);
  pair->bits[index] = set;
}

static Matrix *counting_row(Gpu *gpu, size_t length) {
  Matrix *row = gpu_constant(gpu, 0);
  for (size_t i = 1; i < length; ++i)
    row = gpu_concat(gpu, row, gpu_constant(gpu, (float)i), 1, SRAM);
  return row;
}

static void show(Gpu *gpu, Pair *pair, size_t length) {
  Matrix *row = counting_row(gpu, length), *column = gpu_copy(gpu, row, SRAM);
  gpu_transpose(gpu, column, SRAM);
  mask_set(pair->mask, length / 2, pair->bits[length / 2] = true);
  Matrix *results[] = {gpu_select(gpu, row, pair->mask, gpu_constant(gpu, -1)),
                       gpu_gather(gpu, row, pair->mask, 1, SRAM),
                       gpu_gather(gpu, column, pair->mask, 0, SRAM)};
  mask_fill(pair->mask, 0); /* the instructions have their own copies */
  gpu_transpose(gpu, results[2], SRAM);
  gpu_run(gpu);
  for (int result = 0; result < 3; ++result) {
    printf("wanted:");
    for (size_t i = 0; i < length; ++i)
      if (pair->bits[i] || result == 0) printf(" %d", pair->bits[i] ? (int)i : -1);
    printf("\n");
    matrix_print(results[result]);
  }
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  (void)keys, (void)values, (void)rounds, (void)rater;
  static const size_t LENGTHS[] = {0, 1, 2, 63, 64, 65, 127, 128, 129, 191, 192, 193, LONGEST};
  for (size_t n = 0; n < sizeof LENGTHS / sizeof *LENGTHS; ++n) {
    const size_t length = LENGTHS[n];
    Pair pairs[2] = {{mask_new(length, 0), {0}}, {mask_new(length, 1), {0}}};
    for (size_t i = 0; i < length; ++i) pairs[1].bits[i] = true;
    for (int step = 0; step < 2000; ++step) {
      check(&pairs[step % 2], length);
      change(&pairs[step % 2], &pairs[below(2)], length);
    }
    if (length > 0) show(gpu, &pairs[0], length);
    mask_free(pairs[0].mask);
    mask_free(pairs[1].mask);
  }
}
