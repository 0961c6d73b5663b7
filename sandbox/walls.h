/* Finds out which walls work on this machine. */
#ifndef SANDBOX_WALLS_H
#define SANDBOX_WALLS_H

#include "sandbox/plan.h"

#define WALL_CHOICES "auto, bubblewrap, landlock or landlock-abi1"

/* Tries each wall that `choice` names. "auto" takes all that work; "landlock-abi1" uses only the
 * rights of the oldest kernels with Landlock. With none, it says why and how to mend that. */
bool walls_choose(const char *choice, Walls *walls, Error *error);

const char *walls_name(Walls walls);

/* False for a path under the system folders, which every box can read. */
bool walls_hide(const char *absolute_path);

#endif
