/* Gathers the few keys and values that a row attends to, and multiplies only those. A gather costs
 * one cycle for each element that it keeps, which is next to nothing beside a matmul. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64 };

typedef struct {
  Gpu *gpu;
  Matrix *keys, *values; /* in SRAM; a key is a column, and a value a row */
  Matrix *scale;
} Work;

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

/* Takes over a row of the query, and gives that row of the answer. */
static Matrix *attend(const Work *work, Matrix *row, const Mask *attended) {
  Gpu *gpu = work->gpu;
  Matrix *keys = gpu_gather(gpu, work->keys, attended, 1, SRAM);
  row = replace(gpu, row, gpu_matmul(gpu, row, keys));
  gpu_release(gpu, keys);
  row = softmax(gpu, row, work->scale);
  Matrix *values = gpu_gather(gpu, work->values, attended, 0, SRAM);
  row = replace(gpu, row, gpu_matmul(gpu, row, values));
  gpu_release(gpu, values);
  return row;
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  Work work = {.gpu = gpu, .scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION))};
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *query = rater_next_query(rater), *answer = NULL;
    gpu_to_sram(gpu, keys[round]);
    gpu_to_sram(gpu, values[round]);
    gpu_to_sram(gpu, query);
    gpu_transpose(gpu, keys[round], SRAM);
    work.keys = append(gpu, work.keys, keys[round], 1, SRAM);
    work.values = append(gpu, work.values, values[round], 0, SRAM);
    for (size_t row = 0; row <= round; ++row) {
      Mask *attended = rater_mask(rater, row);
      Matrix *result = attend(&work, gpu_row(gpu, query, row, SRAM), attended);
      answer = append(gpu, answer, result, 0, SRAM);
      mask_free(attended);
    }
    gpu_release(gpu, query);
    gpu_to_hbm(gpu, answer);
    gpu_run(gpu);
    rater_commit(rater, answer);
  }
}
