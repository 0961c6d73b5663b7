/* A starting point. It gets round 0 right and leaves the other rounds to you.
 *
 * Each row of a query attends to a few keys, and rater_mask says which. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64 };

/* Gives `result`, and releases the matrix that it was made from. */
static Matrix *replace(Gpu *gpu, Matrix *old, Matrix *result) {
  gpu_release(gpu, old);
  return result;
}

/* Round 0 has one key, one value and a query of one row. */
static Matrix *first_answer(Gpu *gpu, Matrix *query, Matrix *key, Matrix *value,
                            const Mask *attended) {
  gpu_to_sram(gpu, query);
  gpu_to_sram(gpu, key);
  gpu_to_sram(gpu, value);
  gpu_transpose(gpu, key, SRAM);
  Matrix *row = replace(gpu, query, gpu_matmul(gpu, query, key));
  Matrix *scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION));
  row = replace(gpu, row, gpu_mul_scalar(gpu, row, scale));

  /* A masked score becomes minus infinity, whose exp is 0. */
  Matrix *minus_infinity = gpu_constant(gpu, -INFINITY);
  row = replace(gpu, row, gpu_select(gpu, row, attended, minus_infinity));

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
      /* YOUR TURN: stack keys and values with gpu_concat, and give each gpu_row its own mask.
       * Until then this hands in the query, which has the right shape and the wrong values. */
      rater_commit(rater, query);
      continue;
    }
    Mask *attended = rater_mask(rater, 0);
    Matrix *answer = first_answer(gpu, query, keys[0], values[0], attended);
    mask_free(attended);
    gpu_to_hbm(gpu, answer);
    gpu_run(gpu); /* a commit does not run the queues */
    rater_commit(rater, answer);
  }
}
