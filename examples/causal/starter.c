/* A starting point. It gets round 0 right and leaves the other rounds to you.
 *
 * Row r of a query attends to keys 0 to r. The scores are huge, and SRAM is small. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64 };

/* Gives `result`, and releases the matrix that it was made from. */
static Matrix *replace(Gpu *gpu, Matrix *old, Matrix *result) {
  gpu_release(gpu, old);
  return result;
}

/* Round 0 has one key, one value and a query of one row. */
static Matrix *first_answer(Gpu *gpu, Matrix *query, Matrix *key, Matrix *value) {
  gpu_to_sram(gpu, query);
  gpu_to_sram(gpu, key);
  gpu_to_sram(gpu, value);
  gpu_transpose(gpu, key, SRAM);
  Matrix *row = replace(gpu, query, gpu_matmul(gpu, query, key));
  Matrix *scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION));
  row = replace(gpu, row, gpu_mul_scalar(gpu, row, scale));

  /* Without this, exp overflows to infinity or underflows to 0. */
  Matrix *shift = gpu_max(gpu, row), *minus_one = gpu_constant(gpu, -1);
  shift = replace(gpu, shift, gpu_mul_scalar(gpu, shift, minus_one));
  row = replace(gpu, row, gpu_add_bias(gpu, row, shift));
  gpu_release(gpu, shift);

  row = replace(gpu, row, gpu_exp(gpu, row));
  Matrix *total = gpu_sum(gpu, row);
  row = replace(gpu, row, gpu_div(gpu, row, total));
  gpu_release(gpu, total);
  return replace(gpu, row, gpu_matmul(gpu, row, value));
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *query = rater_next_query(rater);
    if (round > 0) {
      /* YOUR TURN: keep the keys and values in HBM, and bring in copies of a few at a time.
       * Until then this hands in the query, which has the right shape and the wrong values. */
      rater_commit(rater, query);
      continue;
    }
    Matrix *answer = first_answer(gpu, query, keys[0], values[0]);
    gpu_to_hbm(gpu, answer);
    gpu_run(gpu); /* a commit does not run the queues */
    rater_commit(rater, answer);
  }
}
