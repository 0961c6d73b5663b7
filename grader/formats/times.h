/* Times as people write them. */
#ifndef GRADER_FORMATS_TIMES_H
#define GRADER_FORMATS_TIMES_H

#include "grader/formats/json.h"

/* Seconds since 1970. */
int64_t time_now(void);

/* RFC 3339, in UTC. */
Phrase phrase_time(int64_t seconds);

/* Null for 0. */
void json_add_time(cJSON *parent, const char *key, int64_t seconds);

#endif
