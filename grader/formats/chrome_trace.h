/* A profile's timeline in the trace-event format of Chrome, which Perfetto opens. */
#ifndef GRADER_FORMATS_CHROME_TRACE_H
#define GRADER_FORMATS_CHROME_TRACE_H

#include "grader/rater/report.h"

/* One cycle is shown as one nanosecond. */
bool chrome_trace_write(const Profile *profile, Text *out);

#endif
