/* A plain, correct solution: two products a round, with a softmax of each row between them.
 * It keeps everything in SRAM and makes no effort to save cycles, so there is much to improve. */
#include "simulator.h"

enum { BELOW = 0, BESIDE = 1 };

/* Joins `piece` to `whole`, which is NULL at first. Both are used up. */
static Matrix *append(Gpu *gpu, Matrix *whole, Matrix *piece, size_t axis) {
  if (!whole) return piece;
  Matrix *joined = gpu_concat(gpu, whole, piece, axis, SRAM);
  gpu_release(gpu, whole);
  gpu_release(gpu, piece);
  return joined;
}

static Matrix *softmax_of_row(Gpu *gpu, Matrix *scores, size_t index) {
  Matrix *row = gpu_row(gpu, scores, index, SRAM);
  Matrix *exps = gpu_exp(gpu, row);
  Matrix *total = gpu_sum(gpu, exps);
  Matrix *shares = gpu_div(gpu, exps, total);
  gpu_release(gpu, row);
  gpu_release(gpu, exps);
  gpu_release(gpu, total);
  return shares;
}

/* Uses up the query. `key_columns` is K transposed. */
static Matrix *attend(Gpu *gpu, Matrix *query, Matrix *key_columns, Matrix *value_rows) {
  Matrix *scores = matrix_name(gpu_matmul(gpu, query, key_columns), "scores");
  gpu_release(gpu, query);
  Matrix *weights = NULL;
  for (size_t i = 0; i < matrix_rows(query); ++i)
    weights = append(gpu, weights, softmax_of_row(gpu, scores, i), BELOW);
  gpu_release(gpu, scores);
  Matrix *answer = matrix_name(gpu_matmul(gpu, weights, value_rows), "answer");
  gpu_release(gpu, weights);
  return answer;
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  Matrix *key_columns = NULL, *value_rows = NULL;
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *query = rater_next_query(rater);
    gpu_to_sram(gpu, keys[round]);
    gpu_to_sram(gpu, values[round]);
    gpu_to_sram(gpu, query);

    /* Each of these waits for its own operand to arrive, so one run a round is enough. */
    gpu_transpose(gpu, keys[round], SRAM);
    key_columns = append(gpu, key_columns, keys[round], BESIDE);
    value_rows = append(gpu, value_rows, values[round], BELOW);
    Matrix *answer = attend(gpu, query, key_columns, value_rows);

    gpu_to_hbm(gpu, answer);
    gpu_run(gpu);
    rater_commit(rater, answer);
  }
}
