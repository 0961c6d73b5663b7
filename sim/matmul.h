/* The matrix product. */
#ifndef SIM_MATMUL_H
#define SIM_MATMUL_H

#include "sim/kernels.h"

void matmul(const Operand *a, const Operand *b, float *out);

#endif
