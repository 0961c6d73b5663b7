/* The leaderboard: each student's best submission that was on time. */
#ifndef SERVER_STORE_STANDINGS_H
#define SERVER_STORE_STANDINGS_H

#include "server/store/store.h"

/* The order of submissions, for SQL. */
#define BEST_FIRST "score DESC, cycles, max_sram, submitted_at, submission_id"

/* Work entries out again: a user's, that of a submission's user, or everybody's. */
void standings_refresh(Store *store, int64_t assignment_id, int64_t user_id);
void standings_refresh_for(Store *store, int64_t submission_id);
void standings_refresh_all(Store *store, int64_t assignment_id);

typedef struct {
  int64_t assignment_id;
  bool frozen, with_logins;
} Board;

/* Returns how many entries there are on all pages. */
int64_t standings_list(Store *store, Board board, Page page, cJSON *array);

#endif
