/* Narrows everything before it crosses between the memories, and multiplies in fixed point.
 *
 * The weights add up to 1, so rounding the values to steps of 1/16 moves an answer by 1/32 at most,
 * and 8 bits will do. An error in a score goes through exp, so keys and queries get 16. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64 };

/* Inputs and answers lie between -8 and 8, and weights between 0 and 1. */
enum { SCALE_8 = -4, SCALE_16 = -12, WEIGHT_SCALE = -14 };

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

static Matrix *recast(Gpu *gpu, Matrix *a, ElementType type, int scale, Place place) {
  return replace(gpu, a, gpu_convert(gpu, a, type, scale, place));
}

/* Converts first, so that the move carries fewer bytes. */
static Matrix *load(Gpu *gpu, Matrix *input, ElementType type, int scale) {
  Matrix *narrow = recast(gpu, input, type, scale, HBM);
  gpu_to_sram(gpu, narrow);
  return narrow;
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
  for (size_t r = 0; r < rows; ++r) {
    Matrix *row = recast(gpu, gpu_row(gpu, scores, r, SRAM), FLOAT, 0, SRAM); /* for exp and div */
    row = recast(gpu, softmax(gpu, row, scale), INT16, WEIGHT_SCALE, SRAM);
    weights = append(gpu, weights, row, 0, SRAM);
  }
  gpu_release(gpu, scores);
  return weights;
}

/* Takes over the weights, and gives the answer as FLOAT in HBM. */
static Matrix *blend(Gpu *gpu, Matrix *weights, Matrix *values) {
  Matrix *wide = gpu_convert(gpu, values, INT16, SCALE_8, SRAM); /* matmul wants one type */
  Matrix *answer = replace(gpu, weights, gpu_matmul(gpu, weights, wide));
  gpu_release(gpu, wide);
  answer = recast(gpu, answer, INT16, SCALE_16, SRAM);
  gpu_to_hbm(gpu, answer);
  return recast(gpu, answer, FLOAT, 0, HBM);
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  Matrix *scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION));
  Matrix *all_keys = NULL, *all_values = NULL; /* a key is a column, and a value a row */
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *key = load(gpu, keys[round], INT16, SCALE_16);
    Matrix *value = load(gpu, values[round], INT8, SCALE_8);
    Matrix *query = load(gpu, rater_next_query(rater), INT16, SCALE_16);
    gpu_transpose(gpu, key, SRAM);
    all_keys = append(gpu, all_keys, key, 1, SRAM);
    all_values = append(gpu, all_values, value, 0, SRAM);

    Matrix *scores = replace(gpu, query, gpu_matmul(gpu, query, all_keys));
    Matrix *answer = blend(gpu, weigh(gpu, scores, round + 1, scale), all_values);
    gpu_run(gpu);
    rater_commit(rater, answer);
  }
}
