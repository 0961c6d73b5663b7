#include "server/course/assignments/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "grader/job/problem_words.h"
#include "grader/job/rules_json.h"
#include "server/course/times.h"
#include "sim/course/instructions.h"

static bool parse_name(const Key *key, const char *text, void *file, Error *error) {
  bool is_plain = isalnum((unsigned char)*text);
  for (const char *at = text; *at; ++at)
    is_plain &= isalnum((unsigned char)*at) || strchr("-_.", *at);
  if (is_plain) return KEY_TEXT.parse(key, text, file, error);
  return fail(
      error,
      "name goes into URLs, so it may have only letters, digits, '-', '_' and '.', but is '%s'%s",
      phrase_clean_string(text).text,
      strchr(text, '#')        ? "; a comment after a value starts with ';'"
      : strstr(text, "\u00a0") ? ", with a no-break space"
                               : "");
}

static bool parse_zone(const Key *key, const char *text, void *file, Error *error) {
  return timezone_check(text, error) && KEY_TEXT.parse(key, text, file, error);
}

static Phrase show_text(const void *member) { return KEY_TEXT.show(member); }

static void add_zone(cJSON *object, const char *name, const void *member) {
  json_add_text(object, name, member);
}

static bool parse_languages(const Key *key, const char *text, void *file, Error *error) {
  unsigned *languages = key_member(key, file);
  *languages = 0;
  for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
    const size_t length = strcspn(text, ", ");
    const Phrase word = phrase_clean(text, length);
    const bool is_c = strcasecmp(word.text, "c") == 0;
    if (!is_c && strcasecmp(word.text, "c++") != 0)
      return fail(error, "'%s' is no language; there are c and c++", word.text);
    *languages |= 1U << (is_c ? LANGUAGE_C : LANGUAGE_CXX);
    text += length;
  }
  return *languages || fail(error, "languages needs c, c++ or both");
}

static Phrase show_languages(const void *member) {
  const unsigned *languages = member;
  if (*languages == 1U << LANGUAGE_C) return phrase("c");
  return phrase(*languages == 1U << LANGUAGE_CXX ? "c++" : "c, c++");
}

static bool parse_audience(const Key *key, const char *text, void *file, Error *error) {
  bool *needs_token = key_member(key, file);
  *needs_token = strcasecmp(text, "token") == 0;
  return *needs_token || strcasecmp(text, "public") == 0 ||
         fail(error, "leaderboard must be public or token");
}

static Phrase show_audience(const void *member) {
  return phrase(*(const bool *)member ? "token" : "public");
}

/* A bare 10 or 0.1 could mean either, so the sign is required. */
static bool parse_percent(const Key *key, const char *text, void *file, Error *error) {
  char *end;
  const Phrase plain = number_with_point(text);
  text = plain.text;
  const double percent = strtod(text, &end);
  const bool has_sign = strcmp(end + strspn(end, " "), "%") == 0 || (!*end && percent == 0);
  *(double *)key_member(key, file) = percent / 100;
  return (end != text && percent >= 0 && percent <= 100 && has_sign) ||
         fail(error, "%s must be a percentage from 0%% to 100%%, with the sign", key->name);
}

/* The shortest digits that are read back as the same fraction. */
static Phrase show_percent(const void *member) {
  const double fraction = *(const double *)member;
  const Phrase brief = phrase("%.15g%%", 100 * fraction);
  return strtod(brief.text, NULL) / 100 == fraction ? brief : phrase("%.17g%%", 100 * fraction);
}

static void add_fraction(cJSON *object, const char *name, const void *member) {
  KEY_REAL.add_json(object, name, member);
}

/* `least` is its TimeKind. */
static bool parse_time(const Key *key, const char *text, void *record, Error *error) {
  AssignmentFile *file = record;
  return time_parse(text, file->assignment.schedule.timezone, (TimeKind)key->least,
                    key_member(key, file), error);
}

static Phrase show_time(const void *member) {
  const int64_t *time = member;
  return *time ? phrase_time(*time) : phrase("none");
}

static void add_time(cJSON *object, const char *name, const void *member) {
  json_add_time(object, name, *(const int64_t *)member);
}

static bool parse_origin(const Key *key, const char *text, void *file, Error *error) {
  struct Origin *origin = key_member(key, file);
  char *end;
  origin->revision = strtoll(text, &end, 10);
  if (origin->revision <= 0 || strncmp(end, " of ", strlen(" of ")) != 0)
    return fail(error, "revision must stay as it was exported, or be left out");
  FORMAT(origin->name, "%s", end + strlen(" of "));
  return true;
}

static Phrase show_origin(const void *member) {
  const struct Origin *origin = member;
  if (!origin->revision) return (Phrase){""};
  return phrase("%lld of %s", (long long)origin->revision, origin->name);
}

static const KeyType KEY_NAME = {parse_name, show_text};
static const KeyType KEY_ZONE = {parse_zone, show_text, add_zone};
static const KeyType KEY_LANGUAGES = {parse_languages, show_languages};
static const KeyType KEY_AUDIENCE = {parse_audience, show_audience};
static const KeyType KEY_PERCENT = {parse_percent, show_percent, add_fraction};
static const KeyType KEY_ORIGIN = {parse_origin, show_origin};
const KeyType KEY_TIME = {parse_time, show_time, add_time};

#define AT(member) offsetof(AssignmentFile, member)
#define TEXT_AT(member) AT(member), 0, sizeof((AssignmentFile *)NULL)->member

/* Values are set in this order, and the rules' after them: a zone comes before its times, and
 * `move` before to_sram. */
static const Key KEYS[] = {
    {"assignment", "name", &KEY_NAME, TEXT_AT(assignment.name)},
    {"assignment", "revision", &KEY_ORIGIN, AT(origin)},
    {"assignment", "title", &KEY_TEXT, TEXT_AT(assignment.title)},
    {"assignment", "languages", &KEY_LANGUAGES, AT(assignment.languages)},
    {"assignment", "statement", &KEY_TEXT, TEXT_AT(texts[TEXT_STATEMENT].name)},
    {"assignment", "starter", &KEY_TEXT, TEXT_AT(texts[TEXT_STARTER].name)},
    {"assignment", "leaderboard", &KEY_AUDIENCE, AT(assignment.needs_token)},
    {"problem", "reference", &KEY_TEXT, TEXT_AT(texts[TEXT_REFERENCE].name)},
    {"schedule", "timezone", &KEY_ZONE, TEXT_AT(assignment.schedule.timezone)},
    {"schedule", "opens", &KEY_TIME, AT(assignment.schedule.opens), AS_OPENING},
    {"schedule", "due", &KEY_TIME, AT(assignment.schedule.due), AS_DEADLINE},
    {"schedule", "closes", &KEY_TIME, AT(assignment.schedule.closes), AS_DEADLINE},
    {"schedule", "freeze", &KEY_TIME, AT(assignment.schedule.freeze), AS_MOMENT},
    {"schedule", "daily_quota", &KEY_WHOLE, AT(assignment.schedule.daily_quota), 0, 1e6},
    {"grading", "points", &KEY_REAL, AT(assignment.grading.points), 0, 1e6},
    {"grading", "full_marks_score", &KEY_REAL, AT(assignment.grading.full_marks_score), 1, 1e12},
    {"grading", "max_error_rate", &KEY_REAL, AT(assignment.grading.max_error_rate), 0, 1,
     OF_COURSE},
    {"grading", "case_points", &KEY_REAL, AT(assignment.grading.case_points), 0, 1e6, OF_TILES},
    {"grading", "late_penalty", &KEY_PERCENT, AT(assignment.grading.late_penalty)},
    {"grading", "most_late_days", &KEY_WHOLE, AT(assignment.grading.most_late_days), 0,
     MOST_LATE_DAYS},
    {"costs", "move", &KEY_WHOLE, AT(assignment.rules.costs[OP_TO_SRAM]), 0, MOST_COST, OF_COURSE},
};

const TextKind TEXT_KINDS[TEXT_COUNT] = {
    [TEXT_STATEMENT] = {"assignment", "statement", ".md"},
    [TEXT_STARTER] = {"assignment", "starter", "-starter.c"},
    [TEXT_REFERENCE] = {"problem", "reference", "-reference.c"},
};

/* Each key in turn, with no value; false past the last. */
static bool setting_at(size_t index, Setting *setting) {
  *setting = (Setting){0};
  if (index < COUNT_OF(KEYS)) {
    setting->key = KEYS[index];
    return true;
  }
  setting->record = AT(assignment.rules);
  return rules_key(index - COUNT_OF(KEYS), &setting->key);
}

void assignment_section_to_json(const Assignment *assignment, const char *section, cJSON *object) {
  const AssignmentFile file = {.assignment = *assignment};
  for (const Key *key = KEYS; key < KEYS + COUNT_OF(KEYS); ++key)
    if (strcmp(key->section, section) == 0 && rules_have_key(&assignment->rules, key))
      key_to_json(key, &file, object);
}

static size_t edit_distance(const char *known, const char *given) {
  size_t row[MOST_VALUE], width = strlen(known);
  for (size_t j = 0; j <= width; ++j) row[j] = j;
  for (size_t i = 0; given[i]; ++i) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= width; ++j) {
      const size_t replaced = diagonal + (known[j - 1] != tolower((unsigned char)given[i]));
      const size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = replaced < shifted ? replaced : shifted;
    }
  }
  return row[width];
}

/* The name counts for more than the section, so a key in the wrong section finds its own. */
static size_t distance_to(const Key *key, const char *section, const char *name) {
  const size_t in_name = edit_distance(key->name, name);
  const bool is_part = in_name > 0 && strlen(name) > 2 && strcasestr(key->name, name);
  return 2 * (is_part ? 1 : in_name) + (strcasecmp(key->section, section) != 0);
}

bool setting_find(const char *section, const char *name, Setting *found, Error *error) {
  if (edit_distance("cases", section) == 1)
    return fail(error, "there is no section [%s]; the nearest is [cases]",
                phrase_clean_string(section).text);
  size_t least = SIZE_MAX;
  Setting each;
  *found = (Setting){KEYS[0]};
  for (size_t i = 0; setting_at(i, &each); ++i) {
    const size_t distance = distance_to(&each.key, section, name);
    if (distance >= least) continue;
    least = distance;
    *found = each;
  }
  return least == 0 || fail(error, "there is no key '%s' in [%s]; the nearest is '%s' in [%s]",
                            phrase_clean_string(name).text, phrase_clean_string(section).text,
                            found->key.name, found->key.section);
}

/* NULL unless it is given. */
static const Setting *given(const Settings *settings, const char *name) {
  for (const Setting *each = settings->items; each < settings->items + settings->count; ++each)
    if (each->is_given && strcmp(each->key.name, name) == 0) return each;
  return NULL;
}

static int line_of(const Settings *settings, const char *name) {
  return given(settings, name) ? given(settings, name)->line : 0;
}

static bool blame(int line, Error *error) {
  return line ? fail(error, "%d: %s", line, error->text) : false;
}

static bool check_order(const Settings *settings, const char *first, int64_t earlier,
                        const char *second, int64_t later, Error *error) {
  if (!earlier || !later || earlier <= later) return true;
  const int line = line_of(settings, first);
  error_set(error, "%s is before %s, which is %s", second, first,
            line ? phrase("on line %d", line).text : phrase_time(earlier).text);
  return blame(line_of(settings, second), error);
}

static bool check_schedule(const Settings *settings, const Schedule *times, Error *error) {
  return check_order(settings, "opens", times->opens, "due", times->due, error) &&
         check_order(settings, "opens", times->opens, "closes", times->closes, error) &&
         check_order(settings, "due", times->due, "closes", times->closes, error) &&
         check_order(settings, "opens", times->opens, "freeze", times->freeze, error) &&
         check_order(settings, "freeze", times->freeze, times->closes ? "closes" : "due",
                     schedule_end(times), error);
}

static int first_line_of(const Settings *settings, const char *const *names) {
  for (; *names; ++names)
    if (line_of(settings, *names)) return line_of(settings, *names);
  return 0;
}

static int64_t usual_cores(const Rules *rules) {
  return rules->extensions & EXTENSION_CORES ? 4 : 1;
}

static bool settle_problem(const Settings *settings, Assignment *assignment, Error *error) {
  Rules *rules = &assignment->rules;
  if (!given(settings, "constant")) rules->costs[OP_CONSTANT] = rules->costs[OP_TO_SRAM];
  if (!given(settings, "convert")) rules->costs[OP_CONVERT] = rules->costs[OP_COPY];
  if (!given(settings, "cores")) rules->cores = usual_cores(rules);
  if (rules->cores > 1 && !(rules->extensions & EXTENSION_CORES)) {
    error_set(error, "more than one core needs `cores` among the extensions");
    return blame(line_of(settings, "cores"), error);
  }
  if (rules->extensions && !assignment_takes(assignment, LANGUAGE_C)) {
    const int line = line_of(settings, "languages");
    error_set(error, "extensions are for C, which %s leaves out",
              line ? phrase("line %d", line).text : "languages");
    return blame(line_of(settings, "extensions"), error);
  }
  const char *const blamed[] = {"rounds", "dimension", "floats", "work", "rater_memory_mib", NULL};
  return rules_check_size(rules, error) || blame(first_line_of(settings, blamed), error);
}

enum { HBM_RATE_A_CORE = 7 };

static bool settle_tiles(const Settings *settings, Assignment *assignment, Error *error) {
  if (!given(settings, "hbm_rate"))
    assignment->rules.rates.hbm = HBM_RATE_A_CORE * assignment->rules.cores;
  if (!given(settings, "title")) FORMAT(assignment->title, "%s", assignment->name);
  if (!assignment_takes(assignment, LANGUAGE_CXX)) return true;
  error_set(error, "a problem with a reference is solved in C, so leave out `languages`");
  return blame(line_of(settings, "languages"), error);
}

static Assignment default_for(bool is_of_tiles) {
  Assignment assignment = assignment_default();
  if (is_of_tiles) {
    rules_choose_tiles(&assignment.rules);
    assignment.languages = 1U << LANGUAGE_C;
  }
  return assignment;
}

static bool apply(const Setting *setting, AssignmentFile *file, Error *error) {
  if (!rules_have_key(&file->assignment.rules, &setting->key)) {
    error_set(error,
              setting->key.group == OF_TILES
                  ? "'%s' is a key of the tile machine, which needs a `reference` in [problem]"
                  : "'%s' is a key of the course's machine, and a problem with a `reference` is on "
                    "the tile machine",
              setting->key.name);
    return blame(setting->line, error);
  }
  if (!key_parse(&setting->key, setting->value, (char *)file + setting->record, error))
    return blame(setting->line, error);
  int64_t *costs = file->assignment.rules.costs;
  if (strcmp(setting->key.name, "move") == 0) costs[OP_TO_HBM] = costs[OP_TO_SRAM];
  return true;
}

bool settings_apply(const Settings *settings, AssignmentFile *file, Error *error) {
  const bool is_of_tiles = given(settings, "reference");
  *file = (AssignmentFile){.assignment = default_for(is_of_tiles)};
  for (const Setting *each = settings->items; each < settings->items + settings->count; ++each)
    if (each->is_given && !apply(each, file, error)) return false;
  return check_schedule(settings, &file->assignment.schedule, error) &&
         (is_of_tiles ? settle_tiles : settle_problem)(settings, &file->assignment, error);
}

static Phrase value_in(const AssignmentFile *file, const Setting *setting) {
  return key_show(&setting->key, (const char *)file + setting->record);
}

/* What the keys would be if they were left out. Some costs follow others. */
static AssignmentFile usual_beside(const Assignment *assignment) {
  const Rules *rules = &assignment->rules;
  AssignmentFile usual = {.assignment = default_for(has_tiles(rules))};
  int64_t *costs = usual.assignment.rules.costs;
  *usual.assignment.name = '\0';
  if (has_tiles(rules)) {
    FORMAT(usual.assignment.title, "%s", assignment->name);
    usual.assignment.rules.rates.hbm = HBM_RATE_A_CORE * rules->cores;
    return usual;
  }
  costs[OP_TO_SRAM] = costs[OP_TO_HBM] = costs[OP_CONSTANT] = rules->costs[OP_TO_SRAM];
  costs[OP_CONVERT] = rules->costs[OP_COPY];
  usual.assignment.rules.cores = usual_cores(rules);
  return usual;
}

Settings *settings_of(const AssignmentFile *file) {
  const AssignmentFile usual = usual_beside(&file->assignment);
  const AssignmentFile plain = {.assignment = assignment_default()};
  Settings *settings = calloc(1, sizeof *settings);
  for (size_t i = 0; settings && i < MOST_KEYS && setting_at(i, &settings->items[i]); ++i) {
    Setting *each = &settings->items[settings->count++];
    const AssignmentFile *left_out = strcmp(each->key.name, "move") == 0 ? &plain : &usual;
    FORMAT(each->value, "%s", value_in(file, each).text);
    each->is_given = strcmp(each->value, value_in(left_out, each).text) != 0;
  }
  return settings;
}
