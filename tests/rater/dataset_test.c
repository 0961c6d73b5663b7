#include "grader/rater/dataset.h"

#include <math.h>
#include <string.h>

#include "tests/support/suite.h"

enum { ROUNDS = 4, WIDTH = 5, ROWS = 10 };

typedef struct {
  float keys[ROUNDS][WIDTH], values[ROUNDS][WIDTH], queries[ROWS][WIDTH], answers[ROWS][WIDTH];
} Parts;

typedef union {
  Parts parts;
  float all[sizeof(Parts) / sizeof(float)];
} Data;

static Rules small_rules(void) {
  Rules rules = rules_default();
  rules.rounds = ROUNDS;
  rules.dimension = WIDTH;
  return rules;
}

static double naive_answer(const Parts *data, int round, int row, int column) {
  double above = 0, below = 0;
  for (int key = 0; key <= round; ++key) {
    double score = 0;
    for (int k = 0; k < WIDTH; ++k) score += (double)data->queries[row][k] * data->keys[key][k];
    above += exp(score) * data->values[key][column];
    below += exp(score);
  }
  return above / below;
}

START_TEST(answers_match_a_naive_computation) {
  Rules rules = small_rules();
  rules.data_parameters[0] = -2; /* so that the weights differ widely */
  rules.data_parameters[1] = 2;
  Data data;
  ck_assert_uint_eq(dataset_bytes(&rules), sizeof data);
  ck_assert(dataset_fill_sample(&rules, data.all));
  for (int round = 0, row = 0; round < ROUNDS; ++round)
    for (int i = 0; i <= round; ++i, ++row)
      for (int j = 0; j < WIDTH; ++j)
        ck_assert_float_eq(data.parts.answers[row][j],
                           (float)naive_answer(&data.parts, round, row, j));
}

START_TEST(extreme_bits_stay_inside_the_range) {
  const Rules rules = small_rules();
  Data data;
  memset(&data, 0xFF, sizeof data);
  data.all[1] = 0;
  ck_assert(dataset_from_bits(&rules, data.all));
  ck_assert_double_lt(data.all[0], 0.1);
  ck_assert_double_gt(data.all[0], 0.0999999);
  ck_assert_float_eq(data.all[1], 0);
}

START_TEST(the_default_dataset_is_as_large_as_hbm_starts) {
  const Rules rules = rules_default();
  ck_assert_uint_eq(dataset_offset(&rules, PART_COUNT), 573440);
}

SUITE("rater/dataset") {
  tcase_add_test(tests, answers_match_a_naive_computation);
  tcase_add_test(tests, extreme_bits_stay_inside_the_range);
  tcase_add_test(tests, the_default_dataset_is_as_large_as_hbm_starts);
}
