/* Finished replies that many clients ask for. Each lasts until the database changes or the second
 * ends, whichever is first, so none can be out of date. */
#ifndef SERVER_HTTP_PAGE_CACHE_H
#define SERVER_HTTP_PAGE_CACHE_H

#include "server/http/request.h"

typedef struct {
  struct {
    Phrase key;
    char etag[40];
    struct MHD_Response *response;
  } pages[16];
  size_t next; /* to be replaced */
  int64_t generation, second;
} PageCache;

/* Answers from the cache, or else from `build`, which must depend on nothing but `key`, the
 * database and the time. The reply has an ETag, which is the hash of its body. */
bool page_cache_serve(PageCache *cache, Request *request, Phrase key, bool (*build)(Request *));

void page_cache_clear(PageCache *cache);

#endif
