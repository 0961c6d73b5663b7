#include "grader/rater/dataset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t dataset_offset(const Rules *rules, DatasetPart part) {
  const size_t keys = rules_key_floats(rules), queries = rules_query_floats(rules, rules->rounds);
  return part <= PART_QUERIES ? part * keys : 2 * keys + (part - PART_QUERIES) * queries;
}

size_t dataset_bytes(const Rules *rules) {
  return dataset_offset(rules, PART_COUNT) * sizeof(float);
}

typedef struct {
  const float *keys, *values;
  size_t dimension;
  double *weights, *sums;
} Solver;

static double weigh_keys(const Solver *solver, const float *query, size_t key_count) {
  double highest = -INFINITY, total = 0;
  for (size_t key = 0; key < key_count; ++key) {
    double score = 0;
    for (size_t k = 0; k < solver->dimension; ++k)
      score += (double)query[k] * solver->keys[key * solver->dimension + k];
    solver->weights[key] = score;
    highest = fmax(highest, score);
  }
  for (size_t key = 0; key < key_count; ++key)
    total += solver->weights[key] = exp(solver->weights[key] - highest);
  return total;
}

static void solve_row(const Solver *solver, const float *query, size_t key_count, float *answer) {
  const double total = weigh_keys(solver, query, key_count);
  memset(solver->sums, 0, solver->dimension * sizeof *solver->sums);
  for (size_t key = 0; key < key_count; ++key)
    for (size_t k = 0; k < solver->dimension; ++k)
      solver->sums[k] += solver->weights[key] * solver->values[key * solver->dimension + k];
  for (size_t k = 0; k < solver->dimension; ++k) answer[k] = (float)(solver->sums[k] / total);
}

bool dataset_solve(const Rules *rules, const float *data, float *answers) {
  const size_t rounds = (size_t)rules->rounds, dimension = (size_t)rules->dimension;
  double *scratch = calloc(rounds + dimension, sizeof *scratch);
  if (!scratch) return false;
  const Solver solver = {data, data + dataset_offset(rules, PART_VALUES), dimension, scratch,
                         scratch + rounds};
  const float *query = data + dataset_offset(rules, PART_QUERIES);
  for (size_t round = 0; round < rounds; ++round)
    for (size_t row = 0; row <= round; ++row, query += dimension, answers += dimension)
      solve_row(&solver, query, round + 1, answers);
  free(scratch);
  return true;
}

static float draw(const Rules *rules, uint32_t bits) {
  const double unit = bits / 4294967296.0;
  const float value = (float)(rules->data_low + unit * (rules->data_high - rules->data_low));
  return value < rules->data_high ? value : nextafterf(value, -INFINITY);
}

bool dataset_from_bits(const Rules *rules, float *data) {
  const size_t inputs = dataset_offset(rules, PART_ANSWERS);
  for (size_t i = 0; i < inputs; ++i) {
    uint32_t bits;
    memcpy(&bits, &data[i], sizeof bits);
    data[i] = draw(rules, bits);
  }
  return dataset_solve(rules, data, data + inputs);
}

/* The output function of SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t scramble(uint64_t index) {
  uint64_t z = (index + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27) * 0x94D049BB133111EBU;
  return z ^ z >> 31;
}

bool dataset_fill_sample(const Rules *rules, float *data) {
  for (size_t i = 0, size = dataset_offset(rules, PART_COUNT); i < size; ++i) {
    const uint32_t bits = (uint32_t)(scramble(i) >> 32);
    memcpy(&data[i], &bits, sizeof bits);
  }
  return dataset_from_bits(rules, data);
}
