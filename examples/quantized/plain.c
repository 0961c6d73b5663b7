/* Everything in FLOAT: the keys and values stay in SRAM, and each query is moved there whole. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64 };

/* Gives `result`, and releases the matrix that it was made from. */
static Matrix *replace(Gpu *gpu, Matrix *old, Matrix *result) {
  gpu_release(gpu, old);
  return result;
}

/* Joins two matrices and releases both. `whole` is NULL before the first part. */
static Matrix *append(Gpu *gpu, Matrix *whole, Matrix *part, size_t axis, Place place) {
  if (!whole) return part;
  Matrix *joined = gpu_concat(gpu, whole, part, axis, place);
  gpu_release(gpu, whole);
  gpu_release(gpu, part);
  return joined;
}

/* Takes over a row of scores, and gives its weights. */
static Matrix *softmax(Gpu *gpu, Matrix *row, Matrix *scale) {
  row = replace(gpu, row, gpu_mul_scalar(gpu, row, scale));
  row = replace(gpu, row, gpu_exp(gpu, row));
  Matrix *total = gpu_sum(gpu, row);
  row = replace(gpu, row, gpu_div(gpu, row, total));
  gpu_release(gpu, total);
  return row;
}

/* Takes over the scores, and gives the weights. */
static Matrix *weigh(Gpu *gpu, Matrix *scores, size_t rows, Matrix *scale) {
  Matrix *weights = NULL;
  for (size_t r = 0; r < rows; ++r)
    weights = append(gpu, weights, softmax(gpu, gpu_row(gpu, scores, r, SRAM), scale), 0, SRAM);
  gpu_release(gpu, scores);
  return weights;
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  Matrix *scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION));
  Matrix *all_keys = NULL, *all_values = NULL; /* a key is a column, and a value a row */
  for (size_t round = 0; round < rounds; ++round) {
    gpu_to_sram(gpu, keys[round]);
    gpu_to_sram(gpu, values[round]);
    gpu_transpose(gpu, keys[round], SRAM);
    all_keys = append(gpu, all_keys, keys[round], 1, SRAM);
    all_values = append(gpu, all_values, values[round], 0, SRAM);

    Matrix *query = rater_next_query(rater);
    gpu_to_sram(gpu, query);
    Matrix *scores = replace(gpu, query, gpu_matmul(gpu, query, all_keys));
    Matrix *weights = weigh(gpu, scores, round + 1, scale);
    Matrix *answer = replace(gpu, weights, gpu_matmul(gpu, weights, all_values));
    gpu_to_hbm(gpu, answer);
    gpu_run(gpu);
    rater_commit(rater, answer);
  }
}
