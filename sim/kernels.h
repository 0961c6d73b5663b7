/* The arithmetic. It is bit-exact: every operation rounds to float, nothing is fused (so build with
 * -ffp-contract=off), and the terms of one element's sum are added in order, starting from 0. */
#ifndef SIM_KERNELS_H
#define SIM_KERNELS_H

#include <stdbool.h>

#include "sim/rules.h"

typedef struct {
  const float *values;
  size_t rows, columns;
} Operand;

/* Writes the values of the call's result to `out`, which overlaps no operand. */
typedef void Kernel(const Operand *a, const Operand *b, const Record *call, float *out);

/* For FLOAT. NULL where no values change, and where typed_kernel does the work. */
extern Kernel *const KERNELS[INSTRUCTION_COUNT];

typedef struct {
  float absolute, relative;
} Tolerance;

static inline Tolerance rules_tolerance(const Rules *rules) {
  return (Tolerance){(float)rules->absolute_tolerance, (float)rules->relative_tolerance};
}

typedef struct {
  size_t wrong, first_wrong;
  size_t infinite, nan;
} Comparison;

Comparison compare_answer(const float *got, const float *expected, size_t count,
                          Tolerance tolerance);

/* The largest error as a share of what the tolerance allows there. */
double worst_error(const float *got, const float *expected, size_t count, Tolerance tolerance);

#endif
