/* The pool of late days, and what single users have in place of the usual terms. */
#include "server/course/people/people.h"

enum { MOST_TIME_FACTOR = 10 };

static bool read_days(Call *call, const char *key, const char *value, int64_t *days) {
  double number;
  Error error;
  if (!parse_number(key, value, true, 0, MOST_LATE_DAYS, &number, &error))
    return deny_argument(call, "%s", error.text);
  *days = (int64_t)number;
  return true;
}

/* The value, if the setting is KEY=VALUE with this key. */
static const char *value_for(const char *setting, const char *key) {
  const size_t length = strlen(key);
  return strncmp(setting, key, length) == 0 && setting[length] == '=' ? setting + length + 1 : NULL;
}

bool show_course(Call *call) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_integer(json, "late_days", course_late_days(call->store));
  json_add_text(json, "timezone", course_timezone(call->store).text);
  return call_answer(call, json);
}

static void note_unusable_days(Call *call) {
  for (Assignment each = {0}; assignments_next(call->store, &each);) {
    const Schedule *schedule = &each.schedule;
    if (schedule->closes && schedule->closes == schedule_deadline(schedule))
      call_note(call, "'%s' closes when it is due, so no late day can be spent on it", each.name);
  }
}

static bool set_late_days(Call *call, const char *value) {
  int64_t days = 0;
  if (*value && !read_days(call, "late_days", value, &days)) return false;
  call_record(call, (Change){.field = "late_days",
                             datum_number((double)course_late_days(call->store)),
                             datum_number((double)days)});
  course_set_late_days(call->store, days);
  if (days) note_unusable_days(call);
  call_sum_up(call, "the pool of late days is %lld", (long long)days);
  return true;
}

static bool set_timezone(Call *call, const char *zone) {
  Error error;
  if (*zone && !timezone_check(zone, &error)) return deny_argument(call, "%s", error.text);
  const Phrase before = course_timezone(call->store);
  call_record(call, (Change){.field = "timezone", datum_text(before.text), datum_text(zone)});
  course_set_timezone(call->store, zone);
  call_sum_up(call, "new assignments get %s time zone, and the others keep theirs",
              *zone ? "this" : "no");
  return true;
}

static bool set_course_key(Call *call, const char *setting) {
  const char *value;
  if (call->summary.length) call_sum_up(call, "; ");
  if ((value = value_for(setting, "late_days"))) return set_late_days(call, value);
  if ((value = value_for(setting, "timezone"))) return set_timezone(call, value);
  return deny_argument(call,
                       "'%s' is no setting of the course; there are late_days=N and timezone=ZONE",
                       phrase_clean_string(setting).text);
}

bool set_course_keys(Call *call) {
  for (Piece setting = {0}; bundle_next(&call->arguments, "setting", &setting);)
    if (!set_course_key(call, setting.value.start)) return false;
  return true;
}

static bool set_user_key(Call *call, const char *setting, User *user) {
  const char *value;
  Error error;
  if ((value = value_for(setting, "late_days"))) {
    user->has_own_late_days = *value;
    return !*value || read_days(call, "late_days", value, &user->late_days);
  }
  if ((value = value_for(setting, "extra_days")))
    return read_days(call, "extra_days", *value ? value : "0", &user->accommodation.extra_days);
  if ((value = value_for(setting, "time_factor")))
    return parse_number("time_factor", *value ? value : "1", false, 1, MOST_TIME_FACTOR,
                        &user->accommodation.time_factor, &error) ||
           deny_argument(call, "%s", error.text);
  if ((value = value_for(setting, "section"))) {
    FORMAT(user->section, "%s", phrase_clean_string(value).text);
    return strcmp(user->section, value) == 0 ||
           deny_argument(call, "a section is plain text of under %zu bytes", sizeof user->section);
  }
  if ((value = value_for(setting, "school_sign_in"))) {
    user->school_sign_in = strcmp(value, "yes") == 0;
    return user->school_sign_in || !*value || strcmp(value, "no") == 0 ||
           deny_argument(call, "school_sign_in must be yes or no");
  }
  return deny_argument(call,
                       "'%s' is no setting of a user; there are late_days=N, extra_days=N, "
                       "time_factor=X, section=NAME and school_sign_in=yes",
                       phrase_clean_string(setting).text);
}

bool set_user_keys(Call *call) {
  User user;
  if (!find_user(call, call_argument(call, "user"), &user)) return false;
  for (Piece setting = {0}; bundle_next(&call->arguments, "setting", &setting);)
    if (!set_user_key(call, setting.value.start, &user)) return false;
  save_user(call, &user);
  return true;
}
