/* The values of live matrices. Solutions make millions of small ones, so freed blocks are kept in
 * lists by size. */
#ifndef GRADER_COURSE_STATE_STORAGE_H
#define GRADER_COURSE_STATE_STORAGE_H

#include <stdint.h>
#include <stdlib.h>

#include "base/hot.h"

enum {
  /* In floats; each later class holds twice as many. With its header and malloc's, the smallest
   * takes 64 bytes, so that a matrix for every call that is allowed fits in the rater's memory. */
  SMALLEST_BLOCK = 6,
  BLOCK_CLASSES = 14,
  MOST_POOLED_FLOATS = 1 << 19, /* in each class */
};

/* A matrix's time in SRAM, for the profile. Times are counts of instructions. */
typedef struct {
  uint32_t came, used;
  Site made_site, used_site : 24;
  uint32_t user : 8; /* on several cores: the one that used it in its last phase, or one of these */
} Stay;

enum { NO_CORE = UINT8_MAX - 1, SEVERAL_CORES };

typedef struct Block {
  union {
    struct Block *next; /* while pooled */
    Stay stay;
  };
  uint32_t size_class;
  uint32_t serial; /* names the matrix in the fingerprint */
  uint64_t origin; /* a hash of how its values came about */
  float values[];
} Block;

typedef struct {
  Block *spare;
  size_t room; /* for more blocks */
} Pool;

typedef struct {
  Pool pools[BLOCK_CLASSES + 1]; /* the last, for all larger blocks, has no room */
} Storage;

static inline size_t class_floats(uint32_t size_class) {
  return (size_t)SMALLEST_BLOCK << size_class;
}

static inline void storage_init(Storage *storage) {
  *storage = (Storage){0};
  for (uint32_t size_class = 0; size_class < BLOCK_CLASSES; ++size_class)
    storage->pools[size_class].room = MOST_POOLED_FLOATS / class_floats(size_class);
}

/* NULL if out of memory. */
static inline Block *storage_take(Storage *storage, size_t floats) {
  uint32_t size_class = 0;
  while (size_class < BLOCK_CLASSES && class_floats(size_class) < floats) ++size_class;
  Pool *pool = &storage->pools[size_class];
  Block *block = pool->spare;
  if (LIKELY(block != NULL)) {
    pool->spare = block->next;
    pool->room++;
    return block;
  }
  if (size_class < BLOCK_CLASSES) floats = class_floats(size_class);
  block = malloc(sizeof *block + floats * sizeof(float));
  if (block) block->size_class = size_class;
  return block;
}

static inline void storage_return(Storage *storage, Block *block) {
  Pool *pool = &storage->pools[block->size_class];
  if (!LIKELY(pool->room > 0)) {
    free(block);
    return;
  }
  block->next = pool->spare;
  pool->spare = block;
  pool->room--;
}

static inline void storage_free(Storage *storage) {
  for (Pool *pool = storage->pools; pool < storage->pools + BLOCK_CLASSES; ++pool) {
    while (pool->spare) {
      Block *block = pool->spare;
      pool->spare = block->next;
      free(block);
    }
  }
}

#endif
