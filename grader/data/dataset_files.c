#include "grader/data/dataset_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/data/seeded.h"
#include "sim/course/kernels.h"

#define BETWEEN " \t\n\v\f;\""

enum { MOST_FILE_BYTES = 1 << 30 };

static const char *const FILE_NAMES[PART_COUNT] = {"keys.txt", "values.txt", "queries.txt",
                                                   "ans.txt"};

static float *make_room(const Rules *rules, Text *out) {
  return text_make_zeros(out, dataset_bytes(rules)) ? (float *)out->bytes : NULL;
}

bool dataset_generate(const Rules *rules, Hash seed, Text *out, Error *error) {
  float *data = make_room(rules, out);
  return data ? seeded_fill(matmul_best_path(), rules, seed, data, error) : fail_memory(error);
}

bool dataset_sample(const Rules *rules, Text *out, Error *error) {
  float *data = make_room(rules, out);
  return (data && dataset_fill_sample(rules, data)) || fail_memory(error);
}

static bool parse_float(const char *word, size_t length, float *out) {
  char plain[128], *end;
  FORMAT(plain, "%.*s", (int)length, word);
  char *comma = strchr(plain, ',');
  if (comma) *comma = '.';
  *out = strtof(plain, &end);
  return (size_t)(end - plain) == length && strspn(plain, "0123456789+-.eE") == length &&
         isfinite(*out);
}

/* A comma is decimal if the file has no points, and that gives the right count. */
static const char *separators_of(const char *text, size_t count) {
  size_t words = 0;
  for (const char *at = text + strspn(text, BETWEEN); *at; at += strspn(at, BETWEEN), ++words)
    at += strcspn(at, BETWEEN);
  return words == count && !strchr(text, '.') && !strstr(text, ", ") ? BETWEEN : BETWEEN ",";
}

bool dataset_parse_numbers(const char *text, float *out, size_t count, Error *error) {
  const char *separators = separators_of(text, count);
  size_t found = 0, line = 1;
  for (const char *at = text;; ++found) {
    for (; *at && strchr(separators, *at); ++at) line += *at == '\n';
    if (!*at) break;
    const size_t length = strcspn(at, separators);
    if (found == count)
      return fail(error, "%zu: there are more than the %zu numbers needed", line, count);
    if (!parse_float(at, length, &out[found]))
      return fail(error, "%zu: number %zu is '%.40s', which is not a finite decimal number", line,
                  found + 1, phrase_clean(at, length).text);
    at += length;
  }
  return found == count ||
         fail(error, "%zu: the file ends after %zu of the %zu numbers needed", line, found, count);
}

bool dataset_read_files(const char *folder, Bundle *files, Error *error) {
  for (int part = 0; part < PART_COUNT; ++part)
    if (!bundle_add_file(files, path_join(folder, FILE_NAMES[part]).text, MOST_FILE_BYTES, error))
      return false;
  return true;
}

static bool parse_part(const Rules *rules, const Bundle *files, const char *folder,
                       DatasetPart part, float *data, Error *error) {
  const size_t start = dataset_offset(rules, part), count = dataset_offset(rules, part + 1) - start;
  const Path path = path_join(folder, FILE_NAMES[part]);
  AUTO_TEXT Text text = {0};
  if (!bundle_get_text(files, path.text, &text, error)) return false;
  return dataset_parse_numbers(text_string(&text), data + start, count, error) ||
         fail(error, "%s:%s", path.text, error->text);
}

static bool check_answers(const Rules *rules, const char *folder, const float *data, Error *error) {
  const size_t count = rules_query_floats(rules, rules->rounds);
  AUTO_FREE float *solved = calloc(count, sizeof *solved);
  if (!solved || !dataset_solve(rules, data, solved)) return fail_memory(error);
  const float *given = data + dataset_offset(rules, PART_ANSWERS);
  const Comparison found = compare_answer(solved, given, count, rules_tolerance(rules));
  return found.wrong == 0 ||
         fail(error,
              "%s does not match the keys, values and queries: %zu of its numbers are off, "
              "and the first is number %zu, which is %g instead of %g",
              path_join(folder, FILE_NAMES[PART_ANSWERS]).text, found.wrong, found.first_wrong + 1,
              given[found.first_wrong], solved[found.first_wrong]);
}

bool dataset_parse(const Rules *rules, const Bundle *files, const char *folder, Text *out,
                   Error *error) {
  float *data = make_room(rules, out);
  if (!data) return fail_memory(error);
  for (int part = 0; part < PART_COUNT; ++part)
    if (!parse_part(rules, files, folder, (DatasetPart)part, data, error)) return false;
  return check_answers(rules, folder, data, error);
}
