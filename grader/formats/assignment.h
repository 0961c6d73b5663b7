/* An assignment: its rules, and the terms on which students take it. */
#ifndef GRADER_FORMATS_ASSIGNMENT_H
#define GRADER_FORMATS_ASSIGNMENT_H

#include "grader/formats/job.h"

/* Seconds since 1970; 0 for none. */
typedef struct {
  int64_t opens, due, closes;
} Schedule;

typedef struct {
  int64_t id, revision; /* the database's; 0 outside it */
  char name[64], title[200];
  unsigned languages; /* a bit for each Language */
  Rules rules;
  Hash dataset;
  Schedule schedule;
} Assignment;

/* The course's exercise. */
Assignment assignment_default(void);

static inline bool assignment_takes(const Assignment *assignment, Language language) {
  return assignment->languages >> language & 1;
}

#endif
