#include "sim/matmul.h"

void matmul(const Operand *a, const Operand *b, float *out) {
  for (size_t i = 0; i < a->rows; ++i) {
    for (size_t j = 0; j < b->columns; ++j) {
      float total = 0;
      for (size_t k = 0; k < a->columns; ++k)
        total += a->values[i * a->columns + k] * b->values[k * b->columns + j];
      out[i * b->columns + j] = total;
    }
  }
}
