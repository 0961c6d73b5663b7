/* What the heading of a column of grades says, as the schools' systems write it. */
#ifndef SERVER_GRADEBOOK_HEADINGS_H
#define SERVER_GRADEBOOK_HEADINGS_H

#include "base/text.h"

/* "Title (48213)" */
bool heading_is_canvas(const char *heading);
/* "Title [Total Pts: 20 Score] |4411" */
bool heading_is_blackboard(const char *heading);
/* "Title [100]" */
bool heading_is_sakai(const char *heading);
/* Of any system, in any language. */
bool heading_is_for_grades(const char *heading);

/* Whether it is the title, bare or among words that are known. */
bool heading_has_title(const char *heading, const char *title);
/* Whether it is the title among words that may be a translation of those. */
bool heading_may_have_title(const char *heading, const char *title);

/* Brightspace, Blackboard and Sakai give it. */
bool heading_maximum(const char *heading, double *points);

#endif
