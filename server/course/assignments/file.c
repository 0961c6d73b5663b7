#include "server/course/assignments/file.h"

#include <glib.h>
#include <ini.h>
#include <strings.h>

#include "base/encoding.h"
#include "grader/job/cases.h"
#include "server/course/times.h"

void assignment_file_free(AssignmentFile *file) {
  for (int text = 0; text < TEXT_COUNT; ++text) text_free(&file->texts[text].content);
}

static bool find_in_edit(const Bundle *edit, const char *section, const char *name,
                         Setting *found) {
  const Bytes bytes = bundle_get(edit, phrase("%s.%s", section, name).text);
  if (bytes.start) memcpy(found, bytes.start, sizeof *found);
  return bytes.start;
}

Phrase edit_value(const Bundle *edit, const char *section, const char *name) {
  Setting setting;
  return phrase("%s", find_in_edit(edit, section, name, &setting) ? setting.value : "");
}

static bool add_setting(Bundle *edit, Setting setting, const char *value, Error *error) {
  const Key *key = &setting.key;
  Setting first;
  if (find_in_edit(edit, key->section, key->name, &first))
    return first.line ? fail(error, "%s was already given on line %d", key->name, first.line)
                      : fail(error, "%s is given twice", key->name);
  if (strlen(value) >= MOST_VALUE) return fail(error, "the value of %s is too long", key->name);
  FORMAT(setting.value, "%s", value);
  setting.is_given = *value;
  bundle_add(edit, phrase("%s.%s", key->section, key->name).text,
             (Bytes){(const char *)&setting, (const char *)(&setting + 1)});
  return !edit->packed.failed || fail_memory(error);
}

bool edit_add_setting(Bundle *edit, Setting setting, const char *value, Error *error) {
  if (key_is_number(&setting.key) && !number_check_grouping(value, setting.key.most, error))
    return fail(error, "%s: %s", setting.key.name, error->text);
  return add_setting(edit, setting, value, error);
}

typedef struct {
  char name[MOST_VALUE], sizes[MOST_VALUE];
  int line; /* 0 if it is not from a file */
} CaseSetting;

bool edit_add_case(Bundle *edit, const char *name, const char *sizes, int line, Error *error) {
  CaseSetting setting = {.line = line};
  if (strlen(sizes) >= MOST_VALUE) return fail(error, "the case's sizes are too long");
  FORMAT(setting.name, "%s", name);
  FORMAT(setting.sizes, "%s", sizes);
  bundle_add(edit, "case", (Bytes){(const char *)&setting, (const char *)(&setting + 1)});
  return !edit->packed.failed || fail_memory(error);
}

typedef struct {
  Bundle *edit;
  bool is_typed; /* by a person, whose 900.000 is in doubt */
  const char *rest;
  int number;  /* of the line */
  Phrase line; /* with its comment */
  bool has_failed;
  Error *error;
} Reader;

/* inih neither counts lines for its handler nor notices one that is too long, and it takes an
 * indented line for more of the last value. */
static char *next_line(char *buffer, int size, void *context) {
  Reader *reader = context;
  if (!*reader->rest || reader->has_failed) return NULL;
  const char *start = reader->rest + strspn(reader->rest, " \t");
  const int length = (int)strcspn(start, "\n");
  reader->rest = start + length + (start[length] == '\n');
  reader->number++;
  reader->line = phrase("%.*s", length, start);
  Phrase plain = reader->line;
  make_spaces_plain(plain.text, strlen(plain.text));
  format_into(buffer, (size_t)size, "%s", g_strchug(plain.text));
  if (length <= size - 2 || *start == ';' || *start == '#') return buffer;
  reader->has_failed = true;
  error_set(reader->error, "the line is too long; keep it under %d bytes", size - 2);
  return NULL;
}

/* A value that is quoted as a whole may hold " ;", where inih has cut it, and no-break spaces. */
static Phrase unquote(const char *line, const char *value) {
  const char *open = *value == '"' || *value == '\'' ? strchr(line, *value) : NULL;
  const char *close = open ? strchr(open + 1, *open) : NULL;
  if (!close) return phrase("%s", value);
  const char *next = close + 1 + strspn(close + 1, " \t\r");
  const bool is_whole = !*next || (*next == ';' && next > close + 1);
  return is_whole ? phrase("%.*s", (int)(close - open - 1), open + 1) : phrase("%s", value);
}

static bool add_pair(Reader *reader, const char *section, const char *name, const char *value) {
  Setting setting;
  if (strcasecmp(section, "cases") == 0)
    return edit_add_case(reader->edit, name, value, reader->number, reader->error);
  if (!setting_find(section, name, &setting, reader->error)) return false;
  setting.line = reader->number;
  if (reader->is_typed) return edit_add_setting(reader->edit, setting, value, reader->error);
  return add_setting(reader->edit, setting, value, reader->error);
}

static int on_pair(void *context, const char *section, const char *name, const char *value) {
  Reader *reader = context;
  reader->has_failed = !add_pair(reader, section, name, unquote(reader->line.text, value).text);
  return 1;
}

static bool parse(const char *text, bool is_typed, Bundle *edit, Error *error) {
  Reader reader = {.edit = edit, .is_typed = is_typed, .rest = text, .error = error};
  const int bad_line = ini_parse_stream(next_line, &reader, on_pair, &reader);
  if (bad_line) return fail(error, "%d: this is neither a [section] nor key = value", bad_line);
  if (reader.has_failed) return fail(error, "%d: %s", reader.number, error->text);
  return *edit_value(edit, "assignment", "name").text ||
         fail(error, "1: the file needs a name, in [assignment]");
}

bool edit_add_file(Bundle *edit, const Bundle *files, const char *path, Error *error) {
  AUTO_TEXT Text text = {0};
  if (!bundle_get_text(files, path, &text, error)) return false;
  if (strlen(text_string(&text)) != text.length) return fail(error, "%s is not a text file", path);
  bundle_add_string(edit, "path", path);
  return parse(text_string(&text), true, edit, error) || fail(error, "%s:%s", path, error->text);
}

Path edit_text_path(const Bundle *edit, int text) {
  const Phrase name = edit_value(edit, TEXT_KINDS[text].section, TEXT_KINDS[text].key);
  const char *path = bundle_text(edit, "path");
  const bool is_relative = *name.text && *name.text != '/';
  Path found;
  FORMAT(found.text, "%.*s%s", is_relative ? (int)(file_base_name(path) - path) : 0, path,
         name.text);
  return found;
}

bool edit_add_texts(Bundle *edit, const Bundle *files, Error *error) {
  const bool is_of_file = bundle_string(edit, "path");
  for (int text = 0; text < TEXT_COUNT; ++text) {
    const Path path = edit_text_path(edit, text);
    AUTO_TEXT Text content = {0};
    if (!*path.text || (!is_of_file && !bundle_string(files, path.text))) continue;
    if (!bundle_get_text(files, path.text, &content, error)) return false;
    bundle_add(edit, TEXT_KINDS[text].key, text_bytes(&content));
  }
  return !edit->packed.failed || fail_memory(error);
}

/* A case that is set keeps its place among the others. */
static bool set_case(Rules *rules, const CaseSetting *setting, Error *error) {
  Problem before;
  bool is_new = true;
  cases_read(rules, &before);
  memset(rules->cases, 0, sizeof rules->cases);
  for (const Case *each = before.cases; each < before.cases + before.case_count; ++each) {
    const bool is_set = strcmp(each->name, setting->name) == 0;
    const Phrase sizes = is_set ? phrase("%s", setting->sizes) : case_sizes_text(each);
    is_new &= !is_set;
    if (*sizes.text && !cases_add(rules, each->name, sizes.text, error)) return false;
  }
  if (!is_new) return true;
  return *setting->sizes
             ? cases_add(rules, setting->name, setting->sizes, error)
             : fail(error, "there is no case '%s'", phrase_clean_string(setting->name).text);
}

static bool apply_case(Rules *rules, const CaseSetting *setting, Error *error) {
  if (!has_tiles(rules))
    return fail(error, "[cases] is for the tile machine, which needs a `reference` in [problem]");
  if (!setting->line) return set_case(rules, setting, error);
  return !*setting->sizes || cases_add(rules, setting->name, setting->sizes, error);
}

/* An error begins with `start`. */
static bool check_cases(const Assignment *assignment, const char *start, Error *error) {
  const Grading *grading = &assignment->grading;
  Problem problem;
  cases_read(&assignment->rules, &problem);
  if (!problem.case_count)
    return fail(error, "%sthe problem needs a case in [cases], such as \"small = n 20\"", start);
  if (grading->case_points * (double)problem.case_count <= grading->points) return true;
  return fail(error, "%scase_points times the number of cases, %lld, is more than the %.15g points",
              start, (long long)problem.case_count, grading->points);
}

static bool apply_cases(const Bundle *edit, const Rules *before, Assignment *assignment,
                        Error *error) {
  Rules *rules = &assignment->rules;
  const bool is_from_file = bundle_string(edit, "path");
  const bool is_replaced = is_from_file && bundle_get(edit, "case").start;
  if (has_tiles(rules) && !is_replaced) memcpy(rules->cases, before->cases, sizeof rules->cases);
  for (Piece each = {0}; bundle_next(edit, "case", &each);) {
    CaseSetting setting;
    memcpy(&setting, each.value.start, sizeof setting);
    if (apply_case(rules, &setting, error)) continue;
    return setting.line ? fail(error, "%d: %s", setting.line, error->text) : false;
  }
  return !has_tiles(rules) || check_cases(assignment, is_from_file ? "1: " : "", error);
}

bool edit_apply(const Bundle *edit, const AssignmentFile *before, AssignmentFile *file,
                Error *error) {
  const AssignmentFile plain = {.assignment = assignment_default()};
  const char *path = bundle_string(edit, "path");
  if (!before) before = &plain;
  AUTO_FREE Settings *settings = settings_of(before);
  if (!settings) return fail_memory(error);
  for (Setting *each = settings->items; each < settings->items + settings->count; ++each)
    find_in_edit(edit, each->key.section, each->key.name, each);
  if (!settings_apply(settings, file, error) ||
      !apply_cases(edit, &before->assignment.rules, &file->assignment, error))
    return path ? fail(error, "%s:%s", path, error->text) : false;
  for (int text = 0; text < TEXT_COUNT; ++text) {
    const Bytes sent = bundle_get(edit, TEXT_KINDS[text].key);
    Text *content = &file->texts[text].content;
    if (!*file->texts[text].name) continue;
    text_add_bytes(content, sent.start ? sent : text_bytes(&before->texts[text].content));
    if (content->failed) return fail_memory(error);
  }
  return true;
}

bool assignment_file_parse(const char *text, AssignmentFile *file, Error *error) {
  AUTO_BUNDLE Bundle edit = {0};
  return parse(text, false, &edit, error) && edit_apply(&edit, NULL, file, error);
}

static bool needs_quotes(const char *value) {
  if (!*value) return false;
  return strchr(value, ';') || strstr(value, "\u00a0") || strchr(" \"'", *value) ||
         value[strlen(value) - 1] == ' ';
}

/* A time is local, unless the clocks show that twice. */
static Phrase written_value(const Setting *setting, const char *zone) {
  const char *value = setting->value;
  int64_t time, again;
  Error doubt;
  if (setting->key.type == &KEY_TIME && time_parse(value, "", AS_MOMENT, &time, &doubt)) {
    const Phrase local = phrase_local_time(zone, time);
    return time_parse(local.text, zone, AS_MOMENT, &again, &doubt) ? local : phrase("%s", value);
  }
  if (key_is_number(&setting->key) && !number_check_grouping(value, setting->key.most, &doubt))
    return phrase("%s0", value);
  if (!needs_quotes(value)) return phrase("%s", value);
  if (!strchr(value, '"')) return phrase("\"%s\"", value);
  return phrase(strchr(value, '\'') ? "%s" : "'%s'", value);
}

void assignment_file_write(const AssignmentFile *file, Text *out) {
  assignment_file_write_over(file, file, out);
}

void assignment_file_write_over(const AssignmentFile *file, const AssignmentFile *later,
                                Text *out) {
  static const char *const SECTIONS[] = {"assignment", "problem", "machine",  "costs",
                                         "score",      "limits",  "schedule", "grading"};
  AUTO_FREE Settings *settings = settings_of(file), *others = settings_of(later);
  out->failed |= !settings || !others;
  for (size_t section = 0; settings && others && section < COUNT_OF(SECTIONS); ++section) {
    bool has_heading = false;
    for (const Setting *each = settings->items; each < settings->items + settings->count; ++each) {
      const bool is_wanted = each->is_given || others->items[each - settings->items].is_given;
      if (!is_wanted || strcmp(each->key.section, SECTIONS[section]) != 0) continue;
      if (!has_heading) text_printf(out, "%s[%s]\n", section ? "\n" : "", SECTIONS[section]);
      has_heading = true;
      if (each->is_given)
        text_printf(out, "%s = %s\n", each->key.name,
                    written_value(each, file->assignment.schedule.timezone).text);
      else
        text_printf(out, "%s =\n", each->key.name);
    }
  }
  if (has_tiles(&file->assignment.rules))
    text_printf(out, "\n[cases]\n%s", file->assignment.rules.cases);
}

bool assignment_file_can_hold_title(const char *title) {
  AssignmentFile written = {.assignment = assignment_default()}, read;
  AUTO_TEXT Text text = {0};
  Error ignored;
  FORMAT(written.assignment.title, "%s", title);
  assignment_file_write(&written, &text);
  return assignment_file_parse(text_string(&text), &read, &ignored) &&
         strcmp(read.assignment.title, title) == 0;
}
