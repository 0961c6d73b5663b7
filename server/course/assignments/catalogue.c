/* Looking at assignments, and fetching their files. */
#include "grader/job/rules_json.h"
#include "grader/run/toolchain.h"
#include "server/course/assignments/assignments.h"
#include "server/course/assignments/markdown.h"
#include "sim/course/instructions.h"

static Phrase score_formula(const Scoring *score) {
  return phrase("1e6 * (1 - error_rate) * min(%s, %s / cycles) * exp(-min(%s, max_sram / %s))",
                phrase_real(score->cycle_cap).text, phrase_real(score->cycle_target).text,
                phrase_real(score->sram_cap).text, phrase_real(score->sram_scale).text);
}

static void add_links(const Assignment *assignment, const char *root, cJSON *links) {
  const Phrase base = phrase("%s/api/v1/assignments/%s", root, assignment->name);
  if (assignment_takes(assignment, LANGUAGE_C)) {
    json_add_string(
        links, "header",
        phrase("%s/%s", base.text, toolchain_header(&assignment->rules, LANGUAGE_C).name).text);
    json_add_string(links, "starter", phrase("%s/starter.c", base.text).text);
    json_add_string(links, "kit", phrase("%s/kit.tar", base.text).text);
  }
  if (has_tiles(&assignment->rules))
    json_add_string(links, "reference", phrase("%s/reference.c", base.text).text);
  if (assignment_takes(assignment, LANGUAGE_CXX))
    json_add_string(links, "cxx_header", phrase("%s/simulator.hpp", base.text).text);
}

static void view_terms(const Assignment *assignment, cJSON *object) {
  assignment_section_to_json(assignment, "schedule", object);
  assignment_section_to_json(assignment, "grading", object);
  json_add_string(object, "leaderboard", assignment->needs_token ? "token" : "public");
}

/* Its links start with `root`. */
static void view_assignment(Store *store, const Assignment *assignment, const char *root,
                            cJSON *object) {
  json_add_string(object, "name", assignment->name);
  json_add_string(object, "title", assignment->title);
  json_add_bool(object, "draft", !assignment->schedule.published);
  cJSON *languages = json_add_array(object, "languages");
  for (int language = 0; language < LANGUAGE_COUNT; ++language)
    if (assignment_takes(assignment, (Language)language))
      json_add_string(languages, NULL, LANGUAGE_NAMES[language]);
  rules_to_json(&assignment->rules, object);
  for (Op op = 0; op < INSTRUCTION_COUNT; ++op)
    if (!rules_allow(&assignment->rules, op))
      cJSON_DeleteItemFromObjectCaseSensitive(cJSON_GetObjectItemCaseSensitive(object, "costs"),
                                              INSTRUCTIONS[op].name);
  AUTO_JSON cJSON *of_rules = cJSON_DetachItemFromObjectCaseSensitive(object, "grading");
  json_add_string(object, "score_formula", score_formula(&assignment->rules.score).text);
  view_terms(assignment, object);
  json_add_string(cJSON_GetObjectItemCaseSensitive(object, "grading"), "hints",
                  json_string(of_rules, "hints"));
  AUTO_TEXT Text statement = {0};
  assignments_statement(store, assignment->id, &statement);
  json_add_string(object, "statement", statement.length ? statement.bytes : NULL);
  add_links(assignment, root, json_add_object(object, "links"));
}

bool list_assignments(Call *call) {
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  for (Assignment each = {0}; assignments_next(call->store, &each);) {
    cJSON *row = json_add_object(rows, NULL);
    json_add_string(row, "name", each.name);
    json_add_string(row, "title", each.title);
    json_add_time(row, "opens_at", each.schedule.opens);
    json_add_time(row, "due_at", each.schedule.due);
    json_add_time(row, "closes_at", each.schedule.closes);
    json_add_integer(row, "submissions", assignments_count_submissions(call->store, each.id, true));
    json_add_bool(row, "awaits_rejudge", each.next_revision);
    json_add_bool(row, "draft", !each.schedule.published);
  }
  return call_answer(call, rows);
}

bool show_assignment(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  view_assignment(call->store, &assignment, call->link_root, json);
  json_add_integer(json, "revision", assignment.revision);
  json_add_string(json, "dataset", assignment.dataset.text);
  json_add_bool(json, "awaits_rejudge", assignment.next_revision);
  json_add_bool(json, "fixed_data", assignment.has_fixed_data);
  return call_answer(call, json);
}

bool give_rules(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  AUTO_TEXT Text reference = {0};
  rules_to_json(&assignment.rules, json);
  assignment_reference(call->store, &assignment.rules, &reference);
  if (reference.length) json_add_string(json, "reference", reference.bytes);
  return call_answer(call, json);
}

bool describe_assignments(Call *call) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  cJSON *list = json_add_array(json, "assignments");
  for (Assignment each = {0}; assignments_next(call->store, &each);) {
    if (!assignment_is_visible(&each, &call->user, call->now)) continue;
    cJSON *object = json_add_object(list, NULL);
    view_assignment(call->store, &each, call->link_root, object);
    statement_render(call->store, &each, json_add_array(object, "statement_tree"));
  }
  return call_answer(call, json);
}

bool preview_statement(Call *call) {
  AUTO_JSON cJSON *nodes = cJSON_CreateArray();
  markdown_render(call_argument(call, "text"), nodes);
  return call_answer(call, nodes);
}

bool give_assignment_file(Call *call) {
  const char *file = call_argument(call, "file");
  Assignment assignment;
  if (!find_visible_assignment(call, &assignment)) return false;
  const Rules *rules = &assignment.rules;
  if (strcmp(file, toolchain_header(rules, LANGUAGE_C).name) == 0) {
    assignment_header(&assignment, LANGUAGE_C, call_body(call, BODY_TEXT));
  } else if (has_tiles(rules) && strcmp(file, "reference.c") == 0) {
    assignment_reference(call->store, rules, call_body(call, BODY_TEXT));
  } else if (!has_tiles(rules) && strcmp(file, toolchain_header(rules, LANGUAGE_CXX).name) == 0) {
    assignment_header(&assignment, LANGUAGE_CXX, call_body(call, BODY_TEXT));
  } else if (strcmp(file, "starter.c") == 0) {
    assignment_starter(call->store, &assignment, call_body(call, BODY_TEXT));
  } else if (strcmp(file, "kit.tar") == 0 && assignment_takes(&assignment, LANGUAGE_C)) {
    const Phrase server = phrase("%s%s", call->origin, *call->origin ? call->link_root : "");
    kit_write(call->store, &assignment, server.text, call_body(call, BODY_TAR));
  } else {
    return deny(call, 404, "no_file",
                "the assignment has no such file; " OPERATION("assignments") " has its links");
  }
  return true;
}
