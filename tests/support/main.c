/* Runs the suites whose names start with one of the arguments, or all of them, one a core. An
 * argument that starts with a minus leaves suites out. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "tests/support/suite.h"

/* Only a hang should meet it: tests wait for events, not for the clock. A soak multiplies it. */
enum { TIMEOUT_SECONDS = 240, MOST_RECALLED = 4 };

// NOLINTBEGIN(*-reserved-*identifier): the linker names these
extern const SuiteEntry *const __start_suites[], *const __stop_suites[];
// NOLINTEND(*-reserved-*identifier)

typedef struct {
  _Atomic int checks, failures, errors, noted;
  Phrase first_failures[MOST_RECALLED]; /* said again last, since often only a log's end is kept */
} Totals;

static bool is_wanted(const char *name, char **prefixes) {
  bool picks = false, picked = false;
  for (char **prefix = prefixes; *prefix; ++prefix) {
    const bool excludes = **prefix == '-';
    const bool matches = strncmp(name, *prefix + excludes, strlen(*prefix + excludes)) == 0;
    if (excludes && matches) return false;
    picks |= !excludes;
    picked |= matches;
  }
  return picked || !picks;
}

static void count_failures(SRunner *runner, Totals *totals) {
  AUTO_FREE TestResult **results = srunner_failures(runner);
  for (int i = 0; i < srunner_ntests_failed(runner); ++i) {
    printf("%s:%d: FAILED: %s\n", tr_lfile(results[i]), tr_lno(results[i]), tr_msg(results[i]));
    const int slot = totals->noted++;
    if (slot < MOST_RECALLED)
      totals->first_failures[slot] =
          phrase("%s:%d: %.*s", tr_lfile(results[i]), tr_lno(results[i]),
                 (int)strcspn(tr_msg(results[i]), "\n"), tr_msg(results[i]));
    ++*(tr_rtype(results[i]) == CK_FAILURE ? &totals->failures : &totals->errors);
  }
}

/* Of the tests, and of every process that they have waited for. */
static double core_seconds(void) {
  struct rusage used;
  if (getrusage(RUSAGE_CHILDREN, &used) != 0) return 0;
  return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static void run_suite(const SuiteEntry *entry, Totals *totals) {
  Suite *suite = suite_create(entry->name);
  TCase *tests = tcase_create(entry->name);
  tcase_set_timeout(tests, TIMEOUT_SECONDS);
  entry->fill(tests);
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  const int64_t start = now_milliseconds();
  srunner_run_all(runner, CK_SILENT);
  count_failures(runner, totals);
  totals->checks += srunner_ntests_run(runner);
  printf("%-28s%4d tests %6.1f s %6.1f core-s\n", entry->name, srunner_ntests_run(runner),
         (double)(now_milliseconds() - start) / 1e3, core_seconds());
  srunner_free(runner);
}

static void await_suite(Totals *totals) {
  int status;
  if (wait(&status) < 0 || status != 0) totals->errors++;
}

int main(int argc, char **argv) {
  (void)argc;
  Totals *totals =
      mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (totals == MAP_FAILED || sodium_init() < 0 || setvbuf(stdout, NULL, _IOLBF, 0) != 0)
    return EXIT_FAILURE;
  int running = 0;
  for (const SuiteEntry *const *entry = __start_suites; entry != __stop_suites; ++entry) {
    if (!is_wanted((*entry)->name, argv + 1)) continue;
    for (; running > core_count(); --running) await_suite(totals); /* one more, since some sleep */
    const pid_t child = fork();
    if (child == 0) run_suite(*entry, totals);
    if (child <= 0) return child == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    ++running;
  }
  for (; running > 0; --running) await_suite(totals);
  for (int i = 0; i < totals->noted && i < MOST_RECALLED; ++i)
    printf("FAILED: %s\n", totals->first_failures[i].text);
  const int bad = totals->failures + totals->errors;
  printf("%d%%: Checks: %d, Failures: %d, Errors: %d\n",
         totals->checks ? 100 * (totals->checks - bad) / totals->checks : 0, totals->checks,
         totals->failures, totals->errors);
  return totals->checks > 0 && bad == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
