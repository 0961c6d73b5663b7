/* Assignments, the revisions of their rules, and their hidden data. */
#ifndef SERVER_STORE_ASSIGNMENTS_H
#define SERVER_STORE_ASSIGNMENTS_H

#include "grader/formats/assignment.h"
#include "server/store/store.h"

Hash datasets_add(Store *store, Bytes floats);
bool datasets_read(Store *store, const char *hash, Text *out);

/* Gives it an id and a first revision. */
void assignments_add(Store *store, Assignment *assignment);

/* Puts its rules and dataset in force, as a new revision. */
void assignments_revise(Store *store, Assignment *assignment);

bool assignments_find(Store *store, const char *name, Assignment *assignment);

/* Steps through all of them, starting from one whose id is 0. */
bool assignments_next(Store *store, Assignment *assignment);

#endif
