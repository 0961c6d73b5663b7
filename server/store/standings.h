/* The leaderboard: each student's best submission. */
#ifndef SERVER_STORE_STANDINGS_H
#define SERVER_STORE_STANDINGS_H

#include "server/store/store.h"

/* Works out again the entry of this submission's user. */
void standings_refresh_for(Store *store, int64_t submission_id);

/* Returns how many entries there are on all pages. */
int64_t standings_list(Store *store, int64_t assignment_id, Page page, cJSON *array);

#endif
