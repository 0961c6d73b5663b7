/* Adding, changing and removing assignments. */
#include <strings.h>
#include "grader/job/cases.h"
#include "server/course/assignments/assignments.h"
#include "server/course/assignments/markdown.h"
#include "server/store/jobs.h"

static void store_texts(Call *call, const AssignmentFile *file) {
  if (markdown_is_too_intricate(text_string(&file->texts[TEXT_STATEMENT].content)))
    call_note(call,
              "the statement is too long or intricate for Markdown, so it is shown as plain text");
  assignment_store_texts(call->store, file);
}

bool edit_run_reference(const Bundle *edit, AssignmentFile *file, LocalGrader *local,
                        Error *error) {
  const struct NamedText *reference = &file->texts[TEXT_REFERENCE];
  const Path path = edit_text_path(edit, TEXT_REFERENCE);
  return local_grader_set_reference(local, &file->assignment.rules,
                                    *path.text ? path.text : reference->name,
                                    text_bytes(&reference->content), error);
}

/* Names all that a problem is made from. */
static Hash recipe_of(const AssignmentFile *file) {
  const Rules *rules = &file->assignment.rules;
  const char *start = (const char *)&rules->limits;
  const Hash source = hash_of(text_bytes(&file->texts[TEXT_REFERENCE].content));
  const Hash limits = hash_of((Bytes){start, start + sizeof rules->limits});
  const Hash cases = hash_of(string_bytes(rules->cases));
  return hash_of(string_bytes(phrase("%s%s%s", source.text, limits.text, cases.text).text));
}

bool edit_prepare(Call *call, Bundle *edit, const Assignment *current) {
  AUTO_ASSIGNMENT_FILE AssignmentFile before = {0}, after = {0};
  AUTO_LOCAL_GRADER LocalGrader local = {0};
  Error error;
  if (current) assignment_current_file(call->store, current, &before);
  if (!edit_apply(edit, current ? &before : NULL, &after, &error))
    return deny(call, 400, "bad_assignment", "%s", error.text);
  if (has_tiles(&after.assignment.rules) &&
      strcmp(recipe_of(&before).text, recipe_of(&after).text) != 0) {
    if (!edit_run_reference(edit, &after, &local, &error))
      return deny(call, 400, "bad_reference", "%s", error.text);
    bundle_add(edit, recipe_of(&after).text, text_bytes(&local.data));
  }
  return true;
}

static bool prepare_edit(Call *call, Bundle *edit, const Assignment *current) {
  if (!edit_prepare(call, edit, current)) return false;
  call->prepared = edit->packed;
  *edit = (Bundle){0};
  return true;
}

static bool read_edit(Call *call, Bundle *edit) {
  Error error;
  return (edit_add_file(edit, &call->files, call_argument(call, "file"), &error) &&
          edit_add_texts(edit, &call->files, &error)) ||
         deny(call, 400, "bad_assignment", "%s", error.text);
}

static bool prepare_new(Call *call, Bundle *edit) {
  const Phrase zone = course_timezone(call->store);
  Setting setting;
  Error error;
  if (*zone.text && !*edit_value(edit, "schedule", "timezone").text &&
      setting_find("schedule", "timezone", &setting, &error))
    edit_add_setting(edit, setting, zone.text, &error); /* refused if the file gave an empty one */
  return prepare_edit(call, edit, NULL);
}

bool read_new_assignment(Call *call) {
  AUTO_BUNDLE Bundle edit = {0};
  return read_edit(call, &edit) && prepare_new(call, &edit);
}

bool read_assignment_file(Call *call) {
  AUTO_BUNDLE Bundle edit = {0};
  Assignment current;
  return read_edit(call, &edit) &&
         find_assignment(call, edit_value(&edit, "assignment", "name").text, &current) &&
         prepare_edit(call, &edit, &current);
}

static bool store_problem(Call *call, const Bundle *edit, const AssignmentFile *before,
                          AssignmentFile *file) {
  Rules *rules = &file->assignment.rules;
  const Bytes problem = bundle_get(edit, recipe_of(file).text);
  if (problem.start)
    FORMAT(rules->reference, "%s", datasets_add(call->store, problem).text);
  else if (before && strcmp(recipe_of(before).text, recipe_of(file).text) == 0)
    FORMAT(rules->reference, "%s", before->assignment.rules.reference);
  return *rules->reference ||
         deny_conflict(call, "the problem has changed while its reference ran; run this again");
}

static bool apply_edit(Call *call, const Bundle *edit, const AssignmentFile *before,
                       AssignmentFile *file) {
  Error error;
  if (!edit_apply(edit, before, file, &error))
    return deny(call, 400, "bad_assignment", "%s", error.text);
  return !has_tiles(&file->assignment.rules) || store_problem(call, edit, before, file);
}

static void confirm_time(Call *call, const char *key, const char *zone, int64_t before,
                         int64_t after) {
  if (after && after != before && !call->is_from_page) /* a page shows it among the changes */
    call_note(call, "%s: %s", key, phrase_time_in_zone(zone, after).text);
}

/* In a new zone they are the same moments, but read differently. */
static void confirm_times(Call *call, const Schedule *before, const Schedule *after) {
  const Schedule none = {0};
  if (strcmp(before->timezone, after->timezone) != 0) before = &none;
  confirm_time(call, "opens", after->timezone, before->opens, after->opens);
  confirm_time(call, "freeze", after->timezone, before->freeze, after->freeze);
  confirm_time(call, "due", after->timezone, before->due, after->due);
  confirm_time(call, "closes", after->timezone, before->closes, after->closes);
}

static void record_key(Call *call, const char *assignment, const char *key, const char *from,
                       const char *to) {
  call_record(call, (Change){0, assignment, key, datum_text(from), datum_text(to)});
}

/* Only for a dry run to show. As stored changes, they would be guarded against the next update. */
static void record_new_keys(Call *call, const AssignmentFile *file) {
  if (call->mode != MODE_DRY_RUN) return;
  AUTO_FREE Settings *settings = settings_of(file);
  call->summary.failed |= !settings;
  for (size_t i = 0; settings && i < settings->count; ++i) {
    const Setting *each = &settings->items[i];
    if (each->is_given)
      record_key(call, file->assignment.name,
                 phrase("%s.%s", each->key.section, each->key.name).text, "", each->value);
  }
}

bool edit_add_assignment(Call *call, const Bundle *edit, bool is_draft) {
  AUTO_ASSIGNMENT_FILE AssignmentFile file = {0};
  Assignment taken;
  if (!apply_edit(call, edit, NULL, &file)) return false;
  if (assignments_find(call->store, file.assignment.name, &taken))
    return deny_conflict(
        call, "there is an assignment '%s' already; change it with " OPERATION("assignment update"),
        taken.name);
  assignment_draw_secret(call->store, &file.assignment);
  confirm_times(call, &(Schedule){0}, &file.assignment.schedule);
  file.assignment.schedule.published = is_draft ? 0 : call->now;
  assignments_add(call->store, &file.assignment);
  store_texts(call, &file);
  record_new_keys(call, &file);
  call_sum_up(call, "%s '%s'", call->summary.length ? "," : "added", file.assignment.name);
  return true;
}

bool add_assignment(Call *call) {
  const Bundle edit = {call->prepared};
  const bool is_draft = call_argument(call, "draft") ||
                        (call->is_from_page && !*edit_value(&edit, "schedule", "opens").text);
  if (!edit_add_assignment(call, &edit, is_draft)) return false;
  if (is_draft)
    call_note(call, "it is a draft, which only staff see until " OPERATION("assignment open"));
  return true;
}

/* A text is too long for the log, and `assignment history` has it. */
static Phrase label_of(const Text *text) {
  return text->length ? phrase("%zu bytes, %.8s", text->length, hash_of(text_bytes(text)).text)
                      : (Phrase){""};
}

static void record_texts(Call *call, const AssignmentFile *before, const AssignmentFile *after) {
  for (int text = 0; text < TEXT_COUNT; ++text)
    record_key(call, before->assignment.name, TEXT_KINDS[text].key,
               label_of(&before->texts[text].content).text,
               label_of(&after->texts[text].content).text);
}

static Phrase sizes_in(const Problem *problem, const char *name) {
  for (const Case *each = problem->cases; each < problem->cases + problem->case_count; ++each)
    if (strcmp(each->name, name) == 0) return case_sizes_text(each);
  return (Phrase){""};
}

static void record_cases(Call *call, const Assignment *before, const Assignment *after) {
  Problem old, now;
  cases_read(&before->rules, &old);
  cases_read(&after->rules, &now);
  for (const Case *each = old.cases; each < old.cases + old.case_count; ++each) {
    record_key(call, before->name, phrase("cases.%s", each->name).text, case_sizes_text(each).text,
               sizes_in(&now, each->name).text);
    call->result.is_drastic |= !*sizes_in(&now, each->name).text;
  }
  for (const Case *each = now.cases; each < now.cases + now.case_count; ++each)
    if (!*sizes_in(&old, each->name).text)
      record_key(call, before->name, phrase("cases.%s", each->name).text, "",
                 case_sizes_text(each).text);
}

static void set_published(Call *call, Assignment *assignment, bool is_published) {
  int64_t *published = &assignment->schedule.published;
  call_record(call, (Change){0, assignment->name, "draft", datum_truth(!*published),
                             datum_truth(!is_published)});
  if (!is_published || !*published) *published = is_published ? call->now : 0;
}

bool open_assignment(Call *call) {
  const bool undo = call_argument(call, "undo");
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  if (undo && assignments_have_students_work(call->store, assignment.id))
    return deny_conflict(call, "students have work in '%s', which a draft would hide from them",
                         assignment.name);
  set_published(call, &assignment, !undo);
  assignments_update(call->store, &assignment);
  const Schedule *schedule = &assignment.schedule;
  if (undo)
    call_sum_up(call, "only staff see '%s'", assignment.name);
  else
    call_sum_up(call, "students see '%s' from %s on", assignment.name,
                schedule->opens > call->now
                    ? phrase_time_in_zone(schedule->timezone, schedule->opens).text
                    : "now");
  return true;
}

/* The audit log is then the record of earlier deadlines and points too. */
static void list_changed_keys(Call *call, const AssignmentFile *before,
                              const AssignmentFile *after) {
  AUTO_FREE Settings *old = settings_of(before), *now = settings_of(after);
  call->summary.failed |= !old || !now;
  for (size_t i = 0; old && now && i < old->count; ++i) {
    const Setting *was = &old->items[i], *is = &now->items[i];
    if (strcmp(was->value, is->value) == 0 || (!was->is_given && !is->is_given)) continue;
    record_key(call, before->assignment.name, phrase("%s.%s", was->key.section, was->key.name).text,
               was->value, is->value);
    call_sum_up(call, FOR_TERMINAL("; %s was \"%s\""), was->key.name, was->value);
    if (is->is_given) continue;
    call_note(call, "reset: %s.%s goes from '%s' back to its default, %s", was->key.section,
              was->key.name, was->value, *is->value ? is->value : "none");
    call->result.is_drastic = true;
  }
}

static void revise(Call *call, const Assignment *current, Assignment *wanted) {
  Rejudge open;
  const bool was_open = rejudges_find_open(call->store, current->id, &open);
  assignment_revise(call->store, current, wanted);
  if (was_open && !rejudges_find_open(call->store, current->id, &open))
    call_note(call, "the open rejudge was for other rules or data, so it is discarded");
  if (current->next_revision && !wanted->next_revision)
    call_note(call, "the rules or data that were waiting are dropped");
  call_sum_up(call, "updated '%s'", current->name);
  if (wanted->next_revision)
    call_sum_up(
        call,
        ", but its new rules or data would change stored results, so they wait: run " OPERATION(
            "rejudge") FOR_TERMINAL(" with " ARGUMENT("assignment=%s")),
        current->name);
}

static void choose_data(Call *call, const Assignment *current, const Assignment *intended,
                        Assignment *wanted) {
  if (rules_share_data(&wanted->rules, &intended->rules) ||
      (has_tiles(&wanted->rules) && has_tiles(&intended->rules))) {
    wanted->dataset = intended->dataset;
  } else if (rules_share_data(&wanted->rules, &current->rules)) {
    wanted->dataset = current->dataset;
  } else {
    assignment_draw_secret(call->store, wanted);
    call_note(call, "the hidden data does not fit the changed problem, so new data is generated");
  }
}

static void follow_file(Call *call, const Assignment *current, const AssignmentFile *before,
                        AssignmentFile *after) {
  Assignment *wanted = &after->assignment;
  wanted->id = current->id;
  FORMAT(wanted->name, "%s", current->name);
  after->origin = before->origin;
  wanted->schedule.published = current->schedule.published;
  if (wanted->schedule.opens && !current->schedule.opens) set_published(call, wanted, true);
  assignment_name_texts(after);
  record_texts(call, before, after);
  record_cases(call, &before->assignment, wanted);
  choose_data(call, current, &before->assignment, wanted);
  store_texts(call, after);
  revise(call, current, wanted);
  list_changed_keys(call, before, after);
  confirm_times(call, &current->schedule, &wanted->schedule);
  assignment_keep_file(call->store, before, call->now);
}

/* A copy of another assignment's file may still have that one's name, or the other way round. */
static bool check_target(Call *call, const AssignmentFile *file) {
  const char *base = file_base_name(call_argument(call, "file")), *name = file->assignment.name;
  const char *meant = call_argument(call, "assignment"), *sign = "was asked for";
  const char *dot = strrchr(base, '.');
  const Phrase stem = phrase("%.*s", dot ? (int)(dot - base) : 0, base);
  Assignment namesake;
  if (!meant && file->origin.revision) {
    meant = file->origin.name;
    sign = "is the one that it was exported from";
  } else if (!meant && assignments_find(call->store, stem.text, &namesake)) {
    meant = namesake.name;
    sign = "is the one that it is named after";
  }
  return !meant || strcasecmp(meant, name) == 0 ||
         deny(call, 409, "other_assignment",
              "the file would change '%s', but '%s' %s; correct its name" FOR_TERMINAL(
                  ", or confirm with " ARGUMENT("assignment=%s")),
              name, phrase_clean_string(meant).text, sign, name);
}

bool update_assignment(Call *call) {
  AUTO_ASSIGNMENT_FILE AssignmentFile before = {0}, after = {0};
  const Phrase name = edit_value(&(Bundle){call->prepared}, "assignment", "name");
  Assignment current;
  if (!find_assignment(call, name.text, &current)) return false;
  assignment_current_file(call->store, &current, &before);
  if (!apply_edit(call, &(Bundle){call->prepared}, &before, &after) || !check_target(call, &after))
    return false;
  call->file_revision = after.origin.revision;
  follow_file(call, &current, &before, &after);
  return true;
}

/* Whatever is set must also come back from an exported file. */
static bool check_value(Call *call, const Key *key, const char *value) {
  if (strcmp(key->name, "title") == 0)
    return assignment_file_can_hold_title(value) ||
           deny(call, 400, "bad_assignment",
                "no assignment's file could hold this title; make it shorter, with one kind of "
                "quotation mark");
  if (value[strspn(value, " \t")] != '+') return true;
  return deny_argument(call, "this sets %s and does not add to it, so give the total", key->name);
}

/* `text` is "section.key=value". */
static bool add_setting(Call *call, Bundle *edit, const char *text) {
  const char *equals = strchr(text, '='), *dot = strchr(text, '.');
  if (!equals || !dot || dot > equals)
    return deny_argument(call, "'%s' is not section.key=value, such as grading.points=50",
                         phrase_clean_string(text).text);
  const Phrase section = phrase("%.*s", (int)(dot - text), text);
  const Phrase name = phrase("%.*s", (int)(equals - dot - 1), dot + 1);
  Setting setting;
  Error error;
  if (strcasecmp(section.text, "cases") == 0)
    return edit_add_case(edit, name.text, equals + 1, 0, &error) ||
           deny_argument(call, "%s", error.text);
  if (!setting_find(section.text, name.text, &setting, &error))
    return deny(call, 400, "bad_assignment", "%s", error.text);
  return check_value(call, &setting.key, equals + 1) &&
         (edit_add_setting(edit, setting, equals + 1, &error) ||
          deny_argument(call, "%s", error.text));
}

static bool read_settings(Call *call, Bundle *edit) {
  Error error;
  for (Piece each = {0}; bundle_next(&call->arguments, "setting", &each);)
    if (!add_setting(call, edit, each.value.start)) return false;
  return edit_add_texts(edit, &call->files, &error) ||
         deny(call, 400, "bad_assignment", "%s", error.text);
}

bool read_new_keys(Call *call) {
  AUTO_BUNDLE Bundle edit = {0};
  return read_settings(call, &edit) && prepare_new(call, &edit);
}

bool read_assignment_keys(Call *call) {
  AUTO_BUNDLE Bundle edit = {0};
  Assignment current;
  if (!read_settings(call, &edit)) return false;
  if (*edit_value(&edit, "assignment", "name").text)
    return deny_conflict(call, "an assignment keeps its name, since it is in students' scripts");
  return find_chosen_assignment(call, &current) && prepare_edit(call, &edit, &current);
}

bool check_reference(Call *call) {
  AUTO_BUNDLE Bundle edit = {0};
  AUTO_ASSIGNMENT_FILE AssignmentFile before = {0}, file = {0};
  AUTO_LOCAL_GRADER LocalGrader local = {0};
  const bool exists = call_argument(call, "assignment");
  Assignment current;
  Error error;
  if (!read_settings(call, &edit) || (exists && !find_chosen_assignment(call, &current)))
    return false;
  if (exists) assignment_current_file(call->store, &current, &before);
  if (!edit_apply(&edit, exists ? &before : NULL, &file, &error))
    return deny(call, 400, "bad_assignment", "%s", error.text);
  if (!has_tiles(&file.assignment.rules)) return deny_argument(call, "there is no reference");
  const struct NamedText *reference = &file.texts[TEXT_REFERENCE];
  return local_grader_run_reference(&local, &file.assignment.rules, reference->name,
                                    text_bytes(&reference->content), call_body(call, BODY_JSON),
                                    &error) ||
         deny(call, 400, "bad_reference", "%s", error.text);
}

bool set_assignment_keys(Call *call) {
  AUTO_ASSIGNMENT_FILE AssignmentFile before = {0}, after = {0};
  Assignment current;
  if (!find_chosen_assignment(call, &current)) return false;
  assignment_current_file(call->store, &current, &before);
  if (!apply_edit(call, &(Bundle){call->prepared}, &before, &after)) return false;
  follow_file(call, &current, &before, &after);
  return true;
}

/* Prepares the rules that it was checked against, and then its floats. */
bool read_dataset(Call *call) {
  Assignment current;
  AUTO_TEXT Text data = {0};
  Error error;
  if (!find_chosen_assignment(call, &current)) return false;
  const Rules rules = assignment_as_intended(call->store, &current).rules;
  if (has_tiles(&rules)) return deny(call, 400, "bad_dataset", ONLY_GENERATED_DATA);
  if (!dataset_parse(&rules, &call->files, call_argument(call, "folder"), &data, &error))
    return deny(call, 400, "bad_dataset", "%s", error.text);
  text_add(&call->prepared, &rules, sizeof rules);
  text_add_bytes(&call->prepared, text_bytes(&data));
  return true;
}

bool set_dataset(Call *call) {
  const Bytes prepared = text_bytes(&call->prepared);
  Assignment current;
  if (!find_chosen_assignment(call, &current)) return false;
  Assignment wanted = assignment_as_intended(call->store, &current);
  if (!rules_share_data(&wanted.rules, (const Rules *)prepared.start))
    return deny_conflict(call, "the problem has changed while the data was read; run this again");
  const Hash before = wanted.dataset;
  wanted.dataset = datasets_add(call->store, (Bytes){prepared.start + sizeof(Rules), prepared.end});
  record_key(call, current.name, "dataset", before.text, wanted.dataset.text);
  revise(call, &current, &wanted);
  return true;
}

/* No other time may come after `closes`. */
static Phrase closing_settings(const Schedule *schedule, int64_t now) {
  const Phrase time = phrase_time(now);
  Phrase all = phrase("schedule.closes=%s", time.text);
  if (schedule->due > now) all = phrase("%s schedule.due=%s", all.text, time.text);
  if (schedule->freeze > now) all = phrase("%s schedule.freeze=", all.text);
  if (schedule->opens > now) all = phrase("%s schedule.opens=", all.text);
  return all;
}

static bool refuse_removal(Call *call, const Assignment *assignment) {
  const char *name = assignment->name;
  if (schedule_is_closed(&assignment->schedule, call->now))
    return deny_conflict(call, "'%s' has submissions, so it stays; it is closed already", name);
  return deny_conflict(call,
                       "'%s' has submissions, so it stays; to close it instead, " FOR_PAGE(
                           "edit its dates") FOR_TERMINAL("run " OPERATION("assignment set %s %s")),
                       name, name, closing_settings(&assignment->schedule, call->now).text);
}

bool remove_assignment(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  if (assignments_have_students_work(call->store, assignment.id))
    return refuse_removal(call, &assignment);
  const Phrase work = assignments_find_staff_work(call->store, assignment.id);
  if (*work.text)
    return deny_conflict(
        call,
        "'%s' has %s, so it stays; take them back first, or " FOR_PAGE("make it a draft")
            FOR_TERMINAL("hide it with " OPERATION("assignment open") " and " ARGUMENT("undo")),
        assignment.name, work.text);
  const long long tries = assignments_count_submissions(call->store, assignment.id, true);
  assignments_remove(call->store, assignment.id);
  call_sum_up(call, "removed '%s'", assignment.name);
  if (tries) call_sum_up(call, ", with the %lld tries that staff had made", tries);
  return true;
}
