/* The files that an assignment hands out, one by one and as a kit for laptops. */
#ifndef SERVER_COURSE_KIT_H
#define SERVER_COURSE_KIT_H

#include "grader/formats/assignment.h"

Bytes assignment_header(const Assignment *assignment, Language language);
Bytes assignment_starter(const Assignment *assignment);

/* Adds a ustar archive, whose bytes follow from the build and the assignment alone. */
void kit_write(const Assignment *assignment, Text *out);

#endif
