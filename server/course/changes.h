/* The words in which people read the records of what an operation changed. */
#ifndef SERVER_COURSE_CHANGES_H
#define SERVER_COURSE_CHANGES_H

#include "server/store/audit.h"

/* A grade in the platform's gradebook. As a grade's field, it holds a real run to its dry run. */
#define PLATFORM_FIELD GRADE_FIELD "platform"

/* Such as "ann in lab: mark 'style' from -2 to -3". */
Phrase change_in_words(const cJSON *record);

/* Adds a line to an array for each grade that the records change. */
void grade_changes_in_words(const cJSON *records, cJSON *lines);

#endif
