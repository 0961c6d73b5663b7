/* Rejudges. An assignment has at most one that is open. */
#ifndef SERVER_STORE_REJUDGES_H
#define SERVER_STORE_REJUDGES_H

#include "server/store/store.h"

typedef struct {
  int64_t id, assignment_id, revision;
  int64_t user_id, submission_id; /* 0 unless it is only for that one */
  bool has_fresh_data;
} Rejudge;

bool rejudges_find_open(Store *store, int64_t assignment_id, Rejudge *rejudge);
void rejudges_add(Store *store, Rejudge *rejudge);

/* Queues each submission that has no job and no result in it yet, or only an error of ours. */
void rejudges_fill(Store *store, int64_t id);
/* Lets a new submission join its assignment's open rejudge, if that changes the rules. */
void rejudges_include(Store *store, int64_t submission_id);

typedef struct {
  int64_t submissions, unfinished;
  int64_t first_spoiled; /* a submission that had a verdict and now got server_error, or 0 */
} Progress;

Progress rejudges_progress(Store *store, int64_t id);

/* What applying it would change: submissions, and places on the leaderboard. */
void rejudges_list_results(Store *store, int64_t id, cJSON *array);
void rejudges_list_ranks(Store *store, const Rejudge *rejudge, cJSON *array);

/* Makes its results the current ones. It must have finished. */
void rejudges_apply(Store *store, const Rejudge *rejudge);
void rejudges_discard(Store *store, int64_t id);

#endif
