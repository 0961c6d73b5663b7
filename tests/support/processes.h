/* Looks at the processes that a test's daemon has started. */
#ifndef TESTS_SUPPORT_PROCESSES_H
#define TESTS_SUPPORT_PROCESSES_H

#include "tests/support/service.h"

typedef struct {
  pid_t pids[256];
  size_t count;
} Processes;

Processes children_of(pid_t parent);
Processes descendants_of(pid_t ancestor);
/* Their names, sorted, one to a line and with a line end before the first too. */
const char *descendant_names(pid_t ancestor);

int count_descriptors(pid_t pid);

#endif
