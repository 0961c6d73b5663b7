/* Runs the suites whose names start with one of the arguments, or all of them. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/suite.h"

/* Only a hang should meet it: tests wait for events, not for the clock. */
enum { TIMEOUT_SECONDS = 240 };

// NOLINTBEGIN(bugprone-reserved-identifier): the linker names these
extern const SuiteEntry *const __start_suites[], *const __stop_suites[];
// NOLINTEND(bugprone-reserved-identifier)

static bool is_wanted(const char *name, char **prefixes) {
  for (char **prefix = prefixes; *prefix; ++prefix)
    if (strncmp(name, *prefix, strlen(*prefix)) == 0) return true;
  return !*prefixes;
}

int main(int argc, char **argv) {
  (void)argc;
  SRunner *runner = srunner_create(NULL);
  for (const SuiteEntry *const *entry = __start_suites; entry != __stop_suites; ++entry) {
    if (!is_wanted((*entry)->name, argv + 1)) continue;
    Suite *suite = suite_create((*entry)->name);
    TCase *tests = tcase_create((*entry)->name);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    (*entry)->fill(tests);
    suite_add_tcase(suite, tests);
    srunner_add_suite(runner, suite);
  }
  srunner_run_all(runner, CK_ENV);
  const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
  srunner_free(runner);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
