#include "server/course/changes.h"
#include "server/course/grades/grades.h"
#include "server/course/operations/operations.h"

static bool admit_by_login(Call *call) {
  const Actor *actor = &call->actor;
  if (!users_find(call->store, actor->login, &call->user) || call->user.id != actor->user_id)
    call->user = (User){0};
  return login_check(actor->login, &call->user, &call->result.refusal);
}

/* The user is read in the step's own transaction, so that what a TA has just changed holds. */
static bool admit(Call *call) {
  const Actor *actor = &call->actor;
  Refusal *refusal = &call->result.refusal;
  if (*actor->token.text) users_find_by_token(call->store, actor->token, &call->user);
  if (actor->user_id && !admit_by_login(call)) return false;
  return (*actor->account || permission_check(call->operation->permission, *actor->token.text,
                                              &call->user, refusal)) &&
         signature_check(&call->operation->signature, &call->arguments, refusal);
}

static bool has_lost_text(const Call *call) {
  const Result *result = &call->result;
  return call->arguments.packed.failed || call->files.packed.failed || call->line.failed ||
         call->prepared.failed || call->summary.failed || result->body.failed ||
         result->notes.packed.failed || result->changes.failed;
}

/* A failure of ours replaces whatever the step made of it. False if the call is over. */
static bool run_reading(Call *call) {
  Error error;
  store_begin_reading(call->store);
  const bool goes_on = admit(call) && !receipt_recall(call) && call->operation->read(call);
  if (goes_on && call_is_by_staff(call)) call->result.revision = audit_revision(call->store);
  store_end_reading(call->store);
  if (!store_check(call->store, &error)) return deny(call, 503, UNAVAILABLE, "%s", error.text);
  return goes_on && !has_lost_text(call);
}

static void write_changes(Call *call, const char *field_prefix, Text *out) {
  AUTO_JSON cJSON *records = cJSON_CreateArray();
  changes_list(call->store, call->audit_id, field_prefix, records);
  if (!json_write(records, out)) store_fail(call->store, "out of memory");
}

/* Only the grades must be the same, since other values may be random. */
static bool matches_rehearsal(Call *call) {
  Result *result = &call->result;
  AUTO_TEXT Text grades = {0};
  write_changes(call, GRADE_FIELD, &grades);
  result->digest = hash_of(text_bytes(&grades));
  if (call->operation->gives_tokens && *call->actor.account) /* only a command shows them first */
    result->digest = hash_with_key(result->digest.text, text_bytes(&result->body));
  if (!*call->expected_digest.text || strcmp(call->expected_digest.text, result->digest.text) == 0)
    return true;
  return deny(call, 409, "course_changed",
              "the course has changed since that was shown, so nothing was stored; run this again");
}

static bool check_revision(Call *call) {
  enum { MOST_NAMED = 2 };
  if (!call->revision && !call->operation->guards_others) return true;
  AUTO_JSON cJSON *records = cJSON_CreateArray();
  AUTO_TEXT Text words = {0};
  changes_list_overwritten(call->store, call->audit_id,
                           call->revision ? call->revision : call->file_revision,
                           call->revision != 0, records);
  if (!cJSON_IsArray(records)) return deny_memory(call);
  const int count = cJSON_GetArraySize(records);
  for (int i = 0; i < count && i < MOST_NAMED; ++i) {
    const cJSON *record = cJSON_GetArrayItem(records, i);
    text_printf(&words, "%s, by %s at %s; ", change_in_words(record).text,
                phrase_clean_string(json_string(record, "actor")).text,
                json_string(record, "done_at"));
  }
  if (count == 0) return true;
  call->result.revision = call->audit_id;
  return deny(call, 409, "stale_revision",
              "nothing was stored, since this would replace %s that you may not have "
              "seen: %s" FOR_PAGE("look again")
                  FOR_TERMINAL("to replace %s, add " ARGUMENT("revision=%lld")),
              phrase_count(count, "change").text, text_string(&words), count == 1 ? "it" : "them",
              (long long)call->audit_id);
}

/* Moves the summary among the notes. */
static void close_summary(Call *call) {
  if (call->summary.length)
    bundle_add(&call->result.notes, NOTE_SUMMARY, text_bytes(&call->summary));
  call->result.notes.packed.failed |= call->summary.failed;
  text_free(&call->summary);
}

static bool change_course(Call *call) {
  const Operation *operation = call->operation;
  const bool is_by_staff = is_for_staff(operation->permission),
             is_first_slice = call->progress == 0;
  const bool is_audited = is_by_staff && is_first_slice;
  if (is_first_slice) call->audit_id = audit_revision(call->store);
  if (is_audited) audit_link_people(call);
  if (operation->write && !operation->write(call)) return false;
  call->result.is_drastic |= grades_refresh(call->store, is_by_staff ? call->audit_id : 0);
  if (is_audited) {
    audit_link_people(call); /* again, for one who is new */
    audit_write_entry(call);
    write_changes(call, "", &call->result.changes);
    if (!check_revision(call) || !matches_rehearsal(call)) return false;
    call->result.revision = call->audit_id + (call->mode == MODE_REAL);
  }
  if (!is_by_staff && call->is_noteworthy) audit_write_entry(call);
  if (call->progress || call->mode != MODE_REAL) return true;
  close_summary(call);
  receipt_keep(call);
  return true;
}

/* Returns whether it changed anything. */
static bool write_part(Call *call, Store *store) {
  call->store = store;
  store_begin_part(store);
  const bool keeps = admit(call) && !receipt_recall(call) && change_course(call) &&
                     !has_lost_text(call) && call->mode == MODE_REAL;
  store_end_part(store, keeps);
  if (!keeps) call->progress = 0;
  return keeps;
}

static void conclude(Call *call) {
  Result *result = &call->result;
  if (has_lost_text(call)) refusal_set(&result->refusal, 503, UNAVAILABLE, "out of memory");
  if (result->refusal.status) {
    text_free(&result->body);
    text_free(&result->changes);
    return;
  }
  if (call->operation->is_shared) result->digest = hash_of(text_bytes(&result->body));
  close_summary(call);
}

bool operation_start(Call *call, Store *store) {
  const Operation *operation = call->operation;
  call->store = store;
  result_free(&call->result); /* of a rehearsal */
  text_free(&call->prepared);
  text_free(&call->summary);
  if ((!operation->read || run_reading(call)) && (operation->write || operation->is_export))
    return true;
  conclude(call);
  return false;
}

/* An export needs no room on the disk, and is wanted most when there is none. */
static void note_lost_write(Call *call, const Error *error) {
  call->progress = 0;
  if (call->operation->write)
    refusal_set(&call->result.refusal, 503, UNAVAILABLE, "it was not stored: %s", error->text);
  else
    call_note(call, "this export is not in the audit log: %s", error->text);
}

/* So that what made the commit fail takes no other with it. */
static void finish_each_alone(Call *const *calls, size_t count, Store *store) {
  for (size_t i = 0; i < count; ++i) {
    result_free(&calls[i]->result);
    if (!operations_finish(&calls[i], 1, store)) conclude(calls[i]);
  }
}

bool operations_finish(Call *const *calls, size_t count, Store *store) {
  Error error;
  bool has_written = false;
  store_begin(store);
  const bool was_locked_out = store_was_locked_out(store);
  for (size_t i = 0; i < count; ++i) calls[i]->result.refusal = (Refusal){0};
  for (size_t i = 0; i < count && !store_has_failed(store); ++i)
    has_written = write_part(calls[i], store);
  const bool is_stored = store_commit(store, &error);
  if (!is_stored && !was_locked_out && count > 1) {
    finish_each_alone(calls, count, store);
    return true;
  }
  for (size_t i = 0; i < count; ++i) {
    Call *call = calls[i];
    if (was_locked_out) {
      refusal_set(&call->result.refusal, 503, UNAVAILABLE, "it was not stored: %s", error.text);
      continue;
    }
    if (!is_stored) note_lost_write(call, &error);
    if (is_stored && has_written && call->operation->after_commit)
      call->operation->after_commit(call);
    if (!call->progress) conclude(call);
  }
  return !was_locked_out;
}

bool operation_run(Call *call, Store *store) {
  for (bool is_pending = operation_start(call, store); is_pending;) {
    if (!operations_finish(&call, 1, store)) conclude(call);
    is_pending = call->progress && !call->result.refusal.status;
  }
  return !call->result.refusal.status;
}
