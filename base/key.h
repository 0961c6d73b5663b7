/* A struct's members by name. A table of keys is all that it takes to read them from text, and to
 * write them as text or as JSON. */
#ifndef BASE_KEY_H
#define BASE_KEY_H

#include "base/json.h"

typedef struct Key Key;

typedef struct {
  /* It gets the whole record, since a value may depend on another or fill several members. */
  bool (*parse)(const Key *key, const char *text, void *record, Error *error);
  Phrase (*show)(const void *member);
  void (*add_json)(cJSON *object, const char *name, const void *member); /* NULL for its text */
} KeyType;

struct Key {
  const char *section, *name;
  const KeyType *type;
  size_t offset;      /* of the member */
  double least, most; /* for text, `most` is the size of the array */
  int group;          /* 0 unless only some records have it */
};

/* An int64_t, a double and an array of char. */
extern const KeyType KEY_WHOLE, KEY_REAL, KEY_TEXT;

static inline void *key_member(const Key *key, void *record) {
  return (char *)record + key->offset;
}

static inline bool key_is_number(const Key *key) {
  return key->type == &KEY_WHOLE || key->type == &KEY_REAL;
}

/* An error says what the value should be. */
bool key_parse(const Key *key, const char *text, void *record, Error *error);
Phrase key_show(const Key *key, const void *record);
/* Adds it to the object of its section, which is made if it is missing. */
void key_to_json(const Key *key, const void *record, cJSON *sections);

/* Reads a number in a range, or says what `name` should be. */
bool parse_number(const char *name, const char *text, bool whole, double least, double most,
                  double *number, Error *error);

/* Refuses a number such as 900.000, which is 900,000 in much of the world, unless that reading is
 * above `most`. */
bool number_check_grouping(const char *text, double most, Error *error);

/* With a point for a decimal comma. One that could mark thousands, as in 1,000, stays. */
Phrase number_with_point(const char *text);

#endif
