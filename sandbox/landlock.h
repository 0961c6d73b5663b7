/* The Landlock wall: this process and its children see only the files that the plan names. */
#ifndef SANDBOX_LANDLOCK_H
#define SANDBOX_LANDLOCK_H

#include "sandbox/plan.h"

/* The kernel's version of Landlock, or 0 if it has none. */
int landlock_abi(void);

bool landlock_confine(const Plan *plan, Error *error);

#endif
