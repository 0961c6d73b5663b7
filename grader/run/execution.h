/* Runs a compiled solution: the host in a box, the rater in its own process, and the trace in a
 * pipe from one to the other. Both start while the compiler is still at work. */
#ifndef GRADER_RUN_EXECUTION_H
#define GRADER_RUN_EXECUTION_H

#include "grader/run/attempt.h"
#include "sandbox/box.h"

typedef struct {
  Box host;
  int signal, image, host_page;
  int trace; /* the rater's end, kept to see whether the solution is waiting for the rater */
  pid_t rater;
  int rater_end, rater_page;
} Execution;

#define NO_EXECUTION ((Execution){NO_BOX, -1, -1, -1, -1, 0, -1, -1})

bool execution_start(Execution *execution, Walls walls, const Job *job, int dataset, Error *error);
bool execution_run(Execution *execution, Bytes image, Attempt *attempt, Error *error);
void execution_close(Execution *execution);

#endif
