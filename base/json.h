/* cJSON, made hard to misuse. Every string that goes in is cleaned, numbers keep all their digits,
 * and a failed allocation spoils the whole tree, so that only json_write has to be checked. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <cjson/cJSON.h>

#include "base/files.h"

/* jansson, which libjose uses, has functions with some of these names, and must not get ours. */
#pragma GCC visibility push(hidden)

#define AUTO_JSON __attribute__((cleanup(json_free)))

void json_free(cJSON **json);

/* Each adds to an object under `key`, or to an array if `key` is NULL. `parent` may be NULL. */
cJSON *json_add(cJSON *parent, const char *key, cJSON *child); /* takes and returns the child */
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);
void json_add_string(cJSON *parent, const char *key, const char *string); /* null for NULL */
void json_add_text(cJSON *parent, const char *key, const char *string);   /* null for "" too */
void json_add_integer(cJSON *parent, const char *key, int64_t number);
void json_add_id(cJSON *parent, const char *key, int64_t id); /* null for 0 */
void json_add_real(cJSON *parent, const char *key, double number);
void json_add_real_if(cJSON *parent, const char *key, bool exists, double number); /* else null */
void json_add_bool(cJSON *parent, const char *key, bool truth);
void json_add_null(cJSON *parent, const char *key);

/* False if memory ran out here or while the tree was built. */
bool json_write(const cJSON *json, Text *out);

/* NULL unless the bytes are one JSON object. */
cJSON *json_parse(Bytes bytes);

/* A member that is missing or of another type reads as NULL, "", 0 or false. */
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);
int64_t json_integer(const cJSON *object, const char *key);
double json_real(const cJSON *object, const char *key);
bool json_bool(const cJSON *object, const char *key);

/* The shortest digits that read back as the same double. */
Phrase phrase_real(double number);

#pragma GCC visibility pop

#endif
