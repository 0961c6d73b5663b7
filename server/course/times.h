/* Time zones, and times as people write them. */
#ifndef SERVER_COURSE_TIMES_H
#define SERVER_COURSE_TIMES_H

#include "base/clock.h"

bool timezone_check(const char *zone, Error *error);

/* How far the zone's clocks are ahead of UTC at that moment; 0 for an empty zone. */
int64_t timezone_offset(const char *zone, int64_t moment);

/* Such as EST; empty for an empty zone. */
Phrase timezone_abbreviation(const char *zone, int64_t moment);

/* So many times 24 hours later, or the same time on the zone's clocks if that is later still. */
int64_t days_after(const char *zone, int64_t moment, int64_t days);

/* As 2027-01-25 23:59:59. */
Phrase phrase_local_time(const char *zone, int64_t moment);

/* In UTC, and beside that as the zone's clocks show it. */
Phrase phrase_time_in_zone(const char *zone, int64_t moment);

/* A deadline without seconds means the last second of its minute. A day alone means its last
 * second, and for an opening its first. */
typedef enum { AS_MOMENT, AS_DEADLINE, AS_OPENING } TimeKind;

/* Reads RFC 3339, or such as "2027-01-25 23:59" or "Jan 25, 2027 at 5pm" in `zone`, which may be
 * empty. */
bool time_parse(const char *text, const char *zone, TimeKind kind, int64_t *seconds, Error *error);
/* Whether it would be a time in some zone. */
bool time_is_well_formed(const char *text, Error *error);

typedef struct {
  int64_t days, hours;
} Length;

/* Such as "2d", "36 Hours" or "one week and 2 days". */
bool length_parse(const char *text, Length *length);

#endif
