#include "server/course/call.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "server/course/layout.h"

const char *call_argument(const Call *call, const char *name) {
  return bundle_string(&call->arguments, name);
}

Bytes call_file(const Call *call, const char *name) {
  const char *path = call_argument(call, name);
  const Bytes bytes = path ? bundle_get(&call->files, path) : (Bytes){0};
  return bytes.start ? bytes : string_bytes("");
}

Page call_page(const Call *call, int64_t usual_limit) {
  return (Page){argument_integer(&call->arguments, "limit", usual_limit),
                argument_integer(&call->arguments, "offset", 0)};
}

bool call_is_by_staff(const Call *call) { return *call->actor.account || call->user.is_ta; }

const char *call_actor_name(const Call *call) {
  return *call->actor.account ? call->actor.account : call->user.name;
}

bool find_assignment(Call *call, const char *name, Assignment *assignment) {
  return assignments_find(call->store, name, assignment) ||
         deny(call, 404, "no_assignment",
              "there is no assignment '%s'; see " OPERATION("assignment list"),
              phrase_clean_string(name).text);
}

bool find_chosen_assignment(Call *call, Assignment *assignment) {
  const char *name = call_argument(call, "assignment");
  if (name) return find_assignment(call, name, assignment);
  *assignment = (Assignment){0};
  const bool has_one = assignments_next(call->store, assignment);
  Assignment second = *assignment;
  return (has_one && !assignments_next(call->store, &second)) ||
         deny_argument(
             call, "say which with " ARGUMENT("assignment") "; see " OPERATION("assignment list"));
}

bool find_user(Call *call, const char *name, User *user) {
  const bool may_be_email = strchr(name, '@') && call_is_by_staff(call);
  if (users_find(call->store, name, user)) return true;
  if (may_be_email && users_find_by_email(call->store, name, user)) return true;
  if (may_be_email && users_count_with_email(call->store, name) > 1)
    return deny_conflict(
        call, "several users have the email '%s'; give a login from " OPERATION("user list"),
        phrase_clean_string(name).text);
  return deny(call, 404, "no_user", "there is no user '%s'; %s", phrase_clean_string(name).text,
              *call->actor.account ? "see " OPERATION("user list") : "check the login");
}

void users_free(Users *users) { free(users->items); }

bool add_user_once(Call *call, Users *users, const User *user) {
  for (size_t i = 0; i < users->named; ++i)
    if (users->items[i].id == user->id) return true;
  User *items = array_make_room(users->items, users->count, &users->capacity, sizeof *items);
  if (!items) return deny_memory(call);
  users->items = items;
  items[users->count++] = *user;
  return true;
}

bool call_covers(const Call *call, const User *user) {
  const char *section = call_argument(call, "section");
  return !section || users_are_in_sections(call->store, user->id, section);
}

bool check_section(Call *call) {
  const char *section = call_argument(call, "section");
  for (User each = {0}; section && users_next(call->store, &each);)
    if (call_covers(call, &each)) return true;
  return !section ||
         deny(call, 404, "no_section", "nobody is in a section '%s'; see " OPERATION("user list"),
              phrase_clean_string(section).text);
}

bool find_users(Call *call, Users *users) {
  User user;
  for (Piece name = {0}; bundle_next(&call->arguments, "user", &name); users->named = users->count)
    if (!find_user(call, name.value.start, &user) || !add_user_once(call, users, &user))
      return false;
  if (!call_argument(call, "section"))
    return users->count > 0 || deny_argument(call, "name a user, or give " ARGUMENT("section"));
  if (!check_section(call)) return false;
  for (user = (User){0}; users_next(call->store, &user);)
    if (!user.is_ta && call_covers(call, &user) && !add_user_once(call, users, &user)) return false;
  return true;
}

bool check_reason(Call *call) {
  const char *reason = call_argument(call, "reason");
  return (reason[strspn(reason, " \t\n")] && strlen(reason) <= MOST_REASON_BYTES) ||
         deny_argument(call, ARGUMENT("reason") " needs some words, in at most %d bytes",
                       MOST_REASON_BYTES);
}

bool check_is_student(Call *call, const User *user) {
  return !user->is_ta || deny_conflict(call, "%s is a TA, and gets no grade", user->name);
}

static bool may_see(Call *call, const Submission *submission) {
  if (call_is_by_staff(call) || submission->user_id == call->user.id) return true;
  const Enrolment sender = {submission->assignment_id, submission->user_id};
  const Team team = teams_find(call->store, (Enrolment){sender.assignment_id, call->user.id});
  return team.id && team.id == teams_find(call->store, sender).id;
}

bool find_submission(Call *call, const char *id, Submission *submission) {
  const bool is_number = !id[strspn(id, "0123456789")];
  if (is_number && submissions_find(call->store, strtoll(id, NULL, 10), submission) &&
      may_see(call, submission))
    return true;
  if (*call->actor.account)
    return deny(call, 404, "no_submission",
                "there is no submission '%s'; see " OPERATION("submission list"),
                phrase_clean_string(id).text);
  return deny(call, 404, "no_submission",
              "you have no such submission; " OPERATION("submissions") " lists yours");
}

bool read_time(Call *call, const char *text, const Assignment *assignment, TimeKind kind,
               int64_t *seconds) {
  Error error;
  if (!time_is_well_formed(text, &error)) return deny_argument(call, "%s", error.text);
  return time_parse(text, assignment->schedule.timezone, kind, seconds, &error) ||
         deny(call, 400, "bad_time", "%s", error.text);
}

void call_record(Call *call, Change change) { changes_add(call->store, call->audit_id, change); }

static Datum own_late_days(const User *user) {
  return user->has_own_late_days ? datum_number((double)user->late_days) : (Datum){0};
}

void save_user(Call *call, const User *user) {
  User old;
  users_find_by_id(call->store, user->id, &old);
  const Change changes[] = {
      {.field = "login", datum_text(old.name), datum_text(user->name)},
      {.field = "name", datum_text(old.full_name), datum_text(user->full_name)},
      {.field = "email", datum_text(old.email), datum_text(user->email)},
      {.field = "nickname", datum_text(old.nickname), datum_text(user->nickname)},
      {.field = "section", datum_text(old.section), datum_text(user->section)},
      {.field = "role", datum_text(role_name(&old)), datum_text(role_name(user))},
      {.field = "disabled", datum_truth(old.disabled), datum_truth(user->disabled)},
      {.field = "school_sign_in",
       datum_truth(old.school_sign_in),
       datum_truth(user->school_sign_in)},
      {.field = "late_days", own_late_days(&old), own_late_days(user)},
      {.field = "extra_days",
       datum_number((double)old.accommodation.extra_days),
       datum_number((double)user->accommodation.extra_days)},
      {.field = "time_factor",
       datum_number(old.accommodation.time_factor),
       datum_number(user->accommodation.time_factor)}};
  for (size_t i = 0; i < COUNT_OF(changes); ++i) {
    Change change = changes[i];
    change.user_id = user->id;
    call_record(call, change);
  }
  users_update(call->store, user);
}

bool check_size_of_points(Call *call, const Assignment *assignment, double points, double most) {
  return fabs(points) <= most || assignment->grading.points == 0 || call_argument(call, "large") ||
         deny(call, 400, "large_points",
              "%g is far for '%s', which has %g points; if it is meant, " FOR_TERMINAL("add ")
                  FOR_PAGE("press ") ARGUMENT("large"),
              points, assignment->name, assignment->grading.points);
}

void call_note(Call *call, const char *format, ...) {
  char words[2048];
  va_list arguments;
  va_start(arguments, format);
  vformat_into(words, sizeof words, format, arguments);
  va_end(arguments);
  bundle_add_string(&call->result.notes, NOTE_REMARK, words);
}

Text *call_body(Call *call, BodyType type) {
  call->result.type = type;
  return &call->result.body;
}

Text *call_text_body(Call *call, const cJSON *json) {
  Text *body = call_body(call, BODY_TEXT);
  if (json_write(json, body)) text_clear(body);
  return body;
}

bool call_answer(Call *call, const cJSON *json) {
  if (!call->wants_text) {
    json_write(json, call_body(call, BODY_JSON));
    text_add_string(&call->result.body, "\n");
  } else if (cJSON_IsArray(json)) {
    table_write(json, call_text_body(call, json));
  } else {
    outline_write(json, call_text_body(call, json));
  }
  return true;
}
