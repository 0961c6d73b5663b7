/* Grading in this process, with no queue: for commands, and for a teacher's own files. */
#ifndef SERVER_COURSE_LOCAL_GRADER_H
#define SERVER_COURSE_LOCAL_GRADER_H

#include "grader/grader.h"
#include "grader/job/job.h"
#include "grader/report/report.h"

typedef struct {
  const char *sandbox;   /* may be NULL */
  Grader *grader;        /* from the first job on */
  Text data;             /* the dataset, or the ProblemFile; empty for the course's sample */
  CompilerName compiler; /* of the last job */
} LocalGrader;

/* Once used, it must stay where it is. */
#define AUTO_LOCAL_GRADER __attribute__((cleanup(local_grader_close)))
void local_grader_close(LocalGrader *local);

/* Runs a reference, adds its encoded report, and makes its problem the grader's data. */
bool local_grader_run_reference(LocalGrader *local, Rules *rules, const char *name, Bytes source,
                                Text *report, Error *error);
/* The same, and names that problem in the rules. An error of the reference's own starts with its
 * name and line. */
bool local_grader_set_reference(LocalGrader *local, Rules *rules, const char *name, Bytes source,
                                Error *error);

/* Adds the encoded report. */
bool local_grader_grade(LocalGrader *local, Job job, Text *report, Error *error);
/* NULL if the grader failed. Free it with free. */
Report *local_grader_report(LocalGrader *local, Job job, Error *error);

#endif
