#include "tests/support/cases.h"

#include <stdlib.h>

static const char *next_field(char **rest) {
  const char *field = strsep(rest, "\t");
  return field ? field : "-";
}

static const char *path_of(const char *name) {
  if (strchr(name, '.')) return str(SHARED "/cases/%s", name);
  return write_temp(str("seed_%s.hpp", name), str("#define SEED %s\n%s", name,
                                                  read_file(SHARED "/cases/random_program.hpp")));
}

size_t cases_read(const char *table, Case cases[MOST_CASES]) {
  char *rest = strchr(read_file(str(SHARED "/cases/%s", table)), '\n') + 1;
  size_t count = 0;
  for (char *row; (row = strsep(&rest, "\n")) && *row; ++count) {
    ck_assert_uint_lt(count, MOST_CASES);
    Case *one = &cases[count];
    const char **fields[] = {&one->name,     &one->status, &one->error_rate, &one->max_hbm,
                             &one->max_sram, &one->cycles, &one->code,       &one->lines};
    for (size_t i = 0; i < COUNT_OF(fields); ++i) *fields[i] = next_field(&row);
    one->path = path_of(one->name);
  }
  ck_assert_uint_gt(count, 0);
  return count;
}

static bool names_line(const cJSON *diagnostic, long line) {
  const cJSON *related;
  cJSON_ArrayForEach(related, json_get(diagnostic, "related")) {
    if (json_integer(related, "line") == line) return true;
  }
  return json_integer(diagnostic, "line") == line;
}

static bool has_diagnostic(const Case *expected, const cJSON *submission) {
  const cJSON *diagnostic;
  cJSON_ArrayForEach(diagnostic, json_get(submission, "diagnostics")) {
    bool fits = strcmp(json_string(diagnostic, "code"), expected->code) == 0;
    for (char *next = (char *)expected->lines; fits && *next && *next != '-'; next += *next == ',')
      fits = names_line(diagnostic, strtol(next, &next, 10));
    if (fits) return true;
  }
  return false;
}

void case_check(const Case *expected, const cJSON *submission) {
  const char *figures = "- - - -";
  if (!cJSON_IsNull(json_get(submission, "cycles")))
    figures =
        str("%.6f %s %s %s", json_real(submission, "error_rate"), text_at(submission, "max_hbm"),
            text_at(submission, "max_sram"), text_at(submission, "cycles"));
  ck_assert_str_eq(str("%s: %s %s", expected->name, text_at(submission, "status"), figures),
                   str("%s: %s %s %s %s %s", expected->name, expected->status, expected->error_rate,
                       expected->max_hbm, expected->max_sram, expected->cycles));
  ck_assert_msg(*expected->code == '-' || has_diagnostic(expected, submission),
                "%s lacks %s at %s: %.2000s", expected->name, expected->code, expected->lines,
                text_at(submission, "diagnostics"));
}
