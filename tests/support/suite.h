/* Each test file ends with one SUITE, which the test program finds by itself:
 *
 *   SUITE("sim/machine") { tcase_add_test(tests, moves_overlap_compute); }
 */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>

typedef struct {
  const char *name;
  void (*fill)(TCase *tests);
} SuiteEntry;

#define SUITE(name)                                                                          \
  static void fill_suite(TCase *tests);                                                      \
  static const SuiteEntry SUITE_ENTRY = {name, fill_suite};                                  \
  __attribute__((used, section("suites"))) static const SuiteEntry *suite_at = &SUITE_ENTRY; \
  static void fill_suite(TCase *tests)

#define assert_has(text, part) \
  ck_assert_msg(strstr(text, part), "no \"%s\" in: %.3000s", part, text)
#define assert_lacks(text, part) \
  ck_assert_msg(!strstr(text, part), "\"%s\" is in: %.3000s", part, text)

#endif
