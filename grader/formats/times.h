/* Times as people write them. */
#ifndef GRADER_FORMATS_TIMES_H
#define GRADER_FORMATS_TIMES_H

#include "grader/formats/json.h"

enum { DAY_SECONDS = 24 * 60 * 60 };

/* Seconds since 1970. */
int64_t time_now(void);

/* RFC 3339, in UTC. */
Phrase phrase_time(int64_t seconds);

/* Null for 0. */
void json_add_time(cJSON *parent, const char *key, int64_t seconds);

bool timezone_check(const char *zone, Error *error);

/* Replaces each moment by how far the zone's clocks are then ahead of UTC. Like time_parse it is
 * for commands. False if out of memory. */
bool timezone_offsets(const char *zone, int64_t *moments, size_t count);

/* A deadline without seconds means the last second of its minute. */
typedef enum { AS_MOMENT, AS_DEADLINE } TimeKind;

/* Reads RFC 3339, or "2027-01-25 23:59" in `zone`, which may be empty. It changes TZ for a moment,
 * so it is for commands and not for the daemon. */
bool time_parse(const char *text, const char *zone, TimeKind kind, int64_t *seconds, Error *error);

#endif
