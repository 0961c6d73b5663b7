#include "base/key.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Phrase number_with_point(const char *text) {
  Phrase plain = phrase("%s", text);
  char *comma = strchr(plain.text, ',');
  if (comma && (*text == '0' || strspn(comma + 1, "0123456789") != 3)) *comma = '.';
  return plain;
}

bool parse_number(const char *name, const char *text, bool whole, double least, double most,
                  double *number, Error *error) {
  const Phrase plain = number_with_point(text);
  char *end;
  *number = strtod(plain.text, &end);
  if (*end == ',' && !strchr(text, '.'))
    return fail(
        error,
        "the comma in '%s' could mark thousands or decimals; give %s without it, or with a point",
        phrase_clean_string(text).text, name);
  return (end != plain.text && !*end && *number >= least && *number <= most &&
          (!whole || *number == floor(*number))) ||
         fail(error, "%s must be a %snumber from %s to %s, not '%s'", name, whole ? "whole " : "",
              phrase_real(least).text, phrase_real(most).text, phrase_clean_string(text).text);
}

bool number_check_grouping(const char *text, double most, Error *error) {
  static const char DIGITS[] = "0123456789";
  const int whole = (int)strspn(text, DIGITS);
  if (whole == 0 || whole > 3 || *text == '0' || text[whole] != '.') return true;
  const char *fraction = text + whole + 1;
  if (strspn(fraction, DIGITS) != 3 || fraction[3] || 1000 * strtod(text, NULL) > most) return true;
  return fail(error, "'%s' could be read in two ways; write %.*s%s or %s0", text, whole, text,
              fraction, text);
}

static bool parse_whole(const Key *key, const char *text, void *record, Error *error) {
  int64_t *member = key_member(key, record);
  double number;
  if (!parse_number(key->name, text, true, key->least, key->most, &number, error)) return false;
  *member = (int64_t)number;
  return true;
}

static Phrase show_whole(const void *member) {
  return phrase("%lld", (long long)*(const int64_t *)member);
}

static void add_whole(cJSON *object, const char *name, const void *member) {
  json_add_integer(object, name, *(const int64_t *)member);
}

const KeyType KEY_WHOLE = {parse_whole, show_whole, add_whole};

static bool parse_real(const Key *key, const char *text, void *record, Error *error) {
  return parse_number(key->name, text, false, key->least, key->most, key_member(key, record),
                      error);
}

static Phrase show_real(const void *member) { return phrase_real(*(const double *)member); }

static void add_real(cJSON *object, const char *name, const void *member) {
  json_add_real(object, name, *(const double *)member);
}

const KeyType KEY_REAL = {parse_real, show_real, add_real};

static bool parse_text(const Key *key, const char *text, void *record, Error *error) {
  char *member = key_member(key, record);
  format_into(member, (size_t)key->most, "%s", phrase_clean_string(text).text);
  return strcmp(member, text) == 0 ||
         fail(error, "%s must be plain text of under %.0f bytes", key->name, key->most);
}

static Phrase show_text(const void *member) { return phrase("%s", (const char *)member); }

const KeyType KEY_TEXT = {parse_text, show_text};

bool key_parse(const Key *key, const char *text, void *record, Error *error) {
  return key->type->parse(key, text, record, error);
}

Phrase key_show(const Key *key, const void *record) {
  return key->type->show((const char *)record + key->offset);
}

void key_to_json(const Key *key, const void *record, cJSON *sections) {
  cJSON *section = cJSON_GetObjectItemCaseSensitive(sections, key->section);
  if (!section) section = json_add_object(sections, key->section);
  if (key->type->add_json)
    key->type->add_json(section, key->name, (const char *)record + key->offset);
  else
    json_add_string(section, key->name, key_show(key, record).text);
}
