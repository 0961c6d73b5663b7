/* JSON, laid out for a terminal. */
#ifndef SERVER_COURSE_TABLE_H
#define SERVER_COURSE_TABLE_H

#include "grader/formats/json.h"

/* An array of objects with the same keys, as aligned columns under those keys. */
void table_write(const cJSON *rows, Text *out);

#endif
