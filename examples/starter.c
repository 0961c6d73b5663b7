/* A starting point. It gets round 0 right and leaves the other rounds to you.
 *
 * In round i the query Q has i + 1 rows. Stack keys 0 to i as K and values 0 to i as V; the answer
 * is softmax(Q * transpose(K)) * V, with softmax taken row by row. */
#include "simulator.h"

/* Round 0 has one key, one value and a query of one row. */
static Matrix *first_answer(Gpu *gpu, Matrix *query, Matrix *key, Matrix *value) {
  /* TRAP 1: calls only queue. Until gpu_run, `turned` is 0x0 and nowhere, but later instructions
   * can already name it.
   *
   * TRAP 2: `place` says where the operand is, not where to put it. The key is in HBM, so this has
   * to say HBM, and the copy is made in HBM too. With SRAM it would wait forever. */
  Matrix *turned = matrix_name(gpu_copy(gpu, key, HBM), "turned_key");
  gpu_transpose(gpu, turned, HBM);

  /* TRAP 3: a move does not wait for compute. Without this run, the move of `turned` would start as
   * soon as the copy exists, in the middle of the transpose. Delete it and read the report. */
  gpu_run(gpu);
  gpu_to_sram(gpu, turned);
  gpu_to_sram(gpu, query);
  gpu_to_sram(gpu, value);

  /* Arithmetic does wait, until its operands have arrived in SRAM. */
  Matrix *scores = gpu_matmul(gpu, query, turned);
  Matrix *exps = gpu_exp(gpu, scores);
  Matrix *total = gpu_sum(gpu, exps);
  Matrix *weights = gpu_div(gpu, exps, total);
  Matrix *answer = gpu_matmul(gpu, weights, value);

  /* Only a release gives memory back. Keys and values are kept: later rounds need them. */
  Matrix *finished[] = {turned, query, scores, exps, total, weights};
  for (size_t i = 0; i < sizeof finished / sizeof finished[0]; ++i) gpu_release(gpu, finished[i]);
  return answer;
}

void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu) {
  for (size_t round = 0; round < rounds; ++round) {
    Matrix *query = rater_next_query(rater);
    if (round > 0) {
      /* YOUR TURN: stack keys and values with gpu_concat, and take softmax one gpu_row at a time.
       * Until then this hands in the query, which has the right shape and the wrong values. */
      rater_commit(rater, query);
      continue;
    }
    Matrix *answer = first_answer(gpu, query, keys[0], values[0]);
    gpu_to_hbm(gpu, answer); /* safe: a move does wait for a matrix that does not exist yet */
    gpu_run(gpu);            /* a commit does not run the queues */
    rater_commit(rater, answer);
  }
}
