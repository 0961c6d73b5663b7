/* One query row at a time. The keys and then the values pass through SRAM in tiles, and row r stops
 * at key r, which is all that the causal mask asks. Every row pays for its own moves. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64, TILE = 8 };

typedef struct {
  Gpu *gpu;
  Matrix *keys, *values; /* stacked in HBM */
  size_t count;          /* of their rows */
  Matrix *scale, *minus_one;
} Work;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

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

/* Brings a copy of `count` rows (axis 0) or columns (axis 1) to SRAM, of the `length` in `from`. */
static Matrix *fetch(Gpu *gpu, Matrix *from, size_t axis, size_t length, size_t first,
                     size_t count) {
  Mask *wanted = mask_new(length, 0);
  for (size_t i = first; i < first + count; ++i) mask_set(wanted, i, 1);
  Matrix *tile = gpu_gather(gpu, from, wanted, axis, HBM);
  mask_free(wanted);
  gpu_to_sram(gpu, tile);
  return tile;
}

/* Takes over a row of scores, and gives its weights. Once the maximum is subtracted, no exp is
 * above 1 and their total is at least 1. */
static Matrix *softmax(const Work *work, Matrix *row) {
  Gpu *gpu = work->gpu;
  row = replace(gpu, row, gpu_mul_scalar(gpu, row, work->scale));
  Matrix *shift = gpu_max(gpu, row);
  shift = replace(gpu, shift, gpu_mul_scalar(gpu, shift, work->minus_one));
  row = replace(gpu, row, gpu_add_bias(gpu, row, shift));
  row = replace(gpu, row, gpu_exp(gpu, row));
  Matrix *total = gpu_sum(gpu, row);
  row = replace(gpu, row, gpu_div(gpu, row, total));
  gpu_release(gpu, shift);
  gpu_release(gpu, total);
  return row;
}

static Matrix *score(const Work *work, Matrix *query_row, size_t seen) {
  Gpu *gpu = work->gpu;
  Matrix *scores = NULL;
  for (size_t first = 0; first < seen; first += TILE) {
    Matrix *tile = fetch(gpu, work->keys, 0, work->count, first, smaller(TILE, seen - first));
    gpu_transpose(gpu, tile, SRAM);
    scores = append(gpu, scores, replace(gpu, tile, gpu_matmul(gpu, query_row, tile)), 1, SRAM);
  }
  return scores;
}

/* Adds up the first `seen` values, each times its weight. */
static Matrix *blend(const Work *work, Matrix *weights, size_t seen) {
  Gpu *gpu = work->gpu;
  Matrix *total = NULL;
  for (size_t key = 0; key < seen; ++key) {
    Matrix *value = fetch(gpu, work->values, 0, work->count, key, 1);
    Matrix *weight = gpu_column(gpu, weights, key, SRAM);
    Matrix *term = replace(gpu, value, gpu_mul_scalar(gpu, value, weight));
    gpu_release(gpu, weight);
    if (total) term = replace(gpu, total, replace(gpu, term, gpu_add(gpu, total, term)));
    total = term;
  }
  return total;
}

/* Gives one row of the answer, in HBM. */
static Matrix *attend(const Work *work, Matrix *query, size_t row) {
  Gpu *gpu = work->gpu;
  Matrix *query_row = fetch(gpu, query, 0, work->count, row, 1);
  Matrix *weights = softmax(work, replace(gpu, query_row, score(work, query_row, row + 1)));
  Matrix *result = replace(gpu, weights, blend(work, weights, row + 1));
  gpu_to_hbm(gpu, result);
  return result;
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  Work work = {.gpu = gpu};
  work.scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION));
  work.minus_one = gpu_constant(gpu, -1);
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *query = rater_next_query(rater), *answer = NULL;
    work.keys = append(gpu, work.keys, keys[round], 0, HBM);
    work.values = append(gpu, work.values, values[round], 0, HBM);
    work.count = round + 1;
    for (size_t row = 0; row <= round; ++row)
      answer = append(gpu, answer, attend(&work, query, row), 0, HBM);
    gpu_run(gpu);
    rater_commit(rater, answer);
  }
}
