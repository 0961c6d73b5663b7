/* The audit log: who did what, whom it was about, and what it changed. */
#include "server/course/changes.h"
#include "server/course/layout.h"
#include "server/course/operations/operations.h"

static void link_users(Call *call, const char *argument) {
  User user;
  for (Piece name = {0}; bundle_next(&call->arguments, argument, &name);)
    if (users_find(call->store, name.value.start, &user) ||
        users_find_by_email(call->store, name.value.start, &user))
      audit_link(call->store, call->audit_id, user.id);
}

void audit_link_people(Call *call) {
  Submission submission;
  link_users(call, "user");
  link_users(call, "as");
  const int64_t id = argument_integer(&call->arguments, "submission", 0);
  if (id && submissions_find(call->store, id, &submission))
    audit_link(call->store, call->audit_id, submission.user_id);
}

void audit_write_entry(Call *call) {
  AUTO_TEXT Text action = {0};
  text_add_string(&action, call->line.length ? call->line.bytes : call->operation->signature.name);
  if (call->summary.length) text_add_string(&action, " -> ");
  wording_spell(text_string(&call->summary), PLAIN_SPELLING, &action);
  if (action.failed) store_fail(call->store, "out of memory");
  audit_add(call->store,
            &(AuditEntry){.done_at = call->now,
                          .actor = *call_actor_name(call) ? call_actor_name(call) : "the platform",
                          .actor_id = call->user.id,
                          .operation = call->operation->signature.name,
                          .action = text_string(&action)});
}

/* Its action gets the grades that it changed. */
static void add_records(Store *store, cJSON *entry) {
  AUTO_JSON cJSON *lines = cJSON_CreateArray();
  AUTO_TEXT Text action = {.failed = !lines};
  cJSON *records = json_add_array(entry, "records");
  changes_list(store, json_integer(entry, "id"), "", records);
  grade_changes_in_words(records, lines);
  text_add_string(&action, json_string(entry, "action"));
  const cJSON *line;
  cJSON_ArrayForEach(line, lines) text_printf(&action, "; %s", cJSON_GetStringValue(line));
  cJSON_DeleteItemFromObjectCaseSensitive(entry, "action");
  json_add(entry, "action", action.failed ? NULL : cJSON_CreateString(text_string(&action)));
}

bool list_audit(Call *call) {
  AUTO_JSON cJSON *entries = cJSON_CreateArray();
  cJSON *entry;
  audit_list(call->store, entries);
  cJSON_ArrayForEach(entry, entries) add_records(call->store, entry);
  if (call->wants_text) table_drop_columns(entries, "records", "operation");
  return call_answer(call, entries);
}
