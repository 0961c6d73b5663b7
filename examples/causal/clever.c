/* Moves cost far more than arithmetic, so a band of query rows shares each tile that is brought in.
 * Keys past the band's last row are masked for all of it, and stay in HBM. The values are cut by
 * columns, so each tile gives a finished piece of the answer and no running total takes up SRAM. */
#include <math.h>

#include "simulator.h"

enum { DIMENSION = 64, BAND = 11, KEY_TILE = 2, VALUE_TILE = 8 };

typedef struct {
  Gpu *gpu;
  Matrix *keys, *values; /* stacked in HBM */
  size_t count;          /* of their rows */
  Matrix *scale, *minus_one, *minus_infinity;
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

static Mask *span(size_t length, size_t first, size_t end) {
  Mask *mask = mask_new(length, 0);
  for (size_t i = first; i < end; ++i) mask_set(mask, i, 1);
  return mask;
}

/* A copy in HBM of rows (axis 0) or columns (axis 1) `first` to `end` - 1, of `length`. */
static Matrix *slice(Gpu *gpu, Matrix *from, size_t axis, size_t length, size_t first, size_t end) {
  Mask *wanted = span(length, first, end);
  Matrix *part = gpu_gather(gpu, from, wanted, axis, HBM);
  mask_free(wanted);
  return part;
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

/* The band against keys 0 to `end` - 1. */
static Matrix *score(const Work *work, Matrix *band, size_t end) {
  Gpu *gpu = work->gpu;
  Matrix *scores = NULL;
  for (size_t key = 0; key < end; key += KEY_TILE) {
    Matrix *tile = slice(gpu, work->keys, 0, work->count, key, smaller(key + KEY_TILE, end));
    gpu_to_sram(gpu, tile);
    gpu_transpose(gpu, tile, SRAM);
    scores = append(gpu, scores, replace(gpu, tile, gpu_matmul(gpu, band, tile)), 1, SRAM);
  }
  return scores;
}

/* A masked score becomes minus infinity, whose exp is 0. */
static Matrix *weigh(const Work *work, Matrix *scores, size_t first, size_t end) {
  Gpu *gpu = work->gpu;
  Matrix *weights = NULL;
  for (size_t r = first; r < end; ++r) {
    Mask *seen = span(end, 0, r + 1);
    Matrix *row = gpu_row(gpu, scores, r - first, SRAM);
    row = replace(gpu, row, gpu_select(gpu, row, seen, work->minus_infinity));
    mask_free(seen);
    weights = append(gpu, weights, softmax(work, row), 0, SRAM);
  }
  return weights;
}

/* The weights times values 0 to `end` - 1, in HBM. */
static Matrix *blend(const Work *work, Matrix *weights, size_t end) {
  Gpu *gpu = work->gpu;
  Matrix *values = slice(gpu, work->values, 0, work->count, 0, end), *result = NULL;
  for (size_t column = 0; column < DIMENSION; column += VALUE_TILE) {
    Matrix *tile = slice(gpu, values, 1, DIMENSION, column, column + VALUE_TILE);
    gpu_to_sram(gpu, tile);
    Matrix *piece = replace(gpu, tile, gpu_matmul(gpu, weights, tile));
    gpu_to_hbm(gpu, piece);
    result = append(gpu, result, piece, 1, HBM);
  }
  gpu_release(gpu, values);
  return result;
}

/* Gives rows `first` to `end` - 1 of the answer, in HBM. */
static Matrix *attend(const Work *work, Matrix *query, size_t first, size_t end) {
  Gpu *gpu = work->gpu;
  Matrix *band = slice(gpu, query, 0, work->count, first, end);
  gpu_to_sram(gpu, band);
  Matrix *scores = replace(gpu, band, score(work, band, end));
  Matrix *weights = replace(gpu, scores, weigh(work, scores, first, end));
  return replace(gpu, weights, blend(work, weights, end));
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  Work work = {.gpu = gpu};
  work.scale = gpu_constant(gpu, 1 / sqrtf(DIMENSION));
  work.minus_one = gpu_constant(gpu, -1);
  work.minus_infinity = gpu_constant(gpu, -INFINITY);
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *query = rater_next_query(rater), *answer = NULL;
    work.keys = append(gpu, work.keys, keys[round], 0, HBM);
    work.values = append(gpu, work.values, values[round], 0, HBM);
    work.count = round + 1;
    /* The short band goes first, where it needs the fewest keys. */
    for (size_t first = 0, end = round % BAND + 1; first <= round; first = end, end += BAND)
      answer = append(gpu, answer, attend(&work, query, first, end), 0, HBM);
    gpu_run(gpu);
    rater_commit(rater, answer);
  }
}
