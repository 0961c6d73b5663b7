/* More time for single students, and excusals. */
#include <stdlib.h>

#include "server/course/assignments/assignments.h"

Schedule schedule_for(Store *store, const Assignment *assignment, const User *user) {
  if (!schedule_deadline(&assignment->schedule)) return assignment->schedule;
  return schedule_of_student(&assignment->schedule, user->accommodation,
                             extensions_find(store, (Enrolment){assignment->id, user->id}));
}

/* What `extend` was asked for: a time, or so much more than each student has. */
typedef struct {
  Assignment assignment;
  Grant grant;
  Length length;
  bool only_gives;
} ExtensionRequest;

/* An extension to the usual deadline is none. */
static bool read_until(Call *call, const char *text, ExtensionRequest *asked) {
  const Schedule *schedule = &asked->assignment.schedule;
  const int64_t usual = schedule_deadline(schedule);
  int64_t until;
  if (!read_time(call, text, &asked->assignment, AS_DEADLINE, &until)) return false;
  if (until < usual)
    return deny_conflict(call, "%s is before the usual deadline, %s",
                         phrase_time_in_zone(schedule->timezone, until).text,
                         phrase_time_in_zone(schedule->timezone, usual).text);
  if (until > usual) asked->grant = schedule_grant(schedule, until);
  return true;
}

static bool read_length(Call *call, const char *text, ExtensionRequest *asked) {
  Length *length = &asked->length;
  return (length_parse(text, length) && 24 * length->days + length->hours <= 24 * MOST_LATE_DAYS) ||
         deny_argument(call, ARGUMENT("by") " needs weeks, days or whole hours, such as 2d or 12 hours, up to "
                       "a year; not '%s'", phrase_clean_string(text).text);
}

static bool read_request(Call *call, ExtensionRequest *asked) {
  const char *until = call_argument(call, "until"), *by = call_argument(call, "by");
  const int given = !!until + !!by + !!call_argument(call, "undo");
  if (given != 1)
    return deny_argument(call,
                         "give " ARGUMENT("until") ", " ARGUMENT("by") " or " ARGUMENT("undo") "%s",
                         given ? ", and only one" : "");
  if ((call_argument(call, "reason") && !check_reason(call)) ||
      (by && !read_length(call, by, asked)) || !find_chosen_assignment(call, &asked->assignment) ||
      (until && !read_until(call, until, asked)))
    return false;
  return (!until && !by) || schedule_deadline(&asked->assignment.schedule) ||
         deny_conflict(call, "'%s' has no deadline to extend", asked->assignment.name);
}

/* Whoever extends a group means to give, and may not know of one member's longer extension. */
static Grant longer_grant(Call *call, const Assignment *assignment, const User *user, Grant grant) {
  const Grant own = extensions_find(call->store, (Enrolment){assignment->id, user->id});
  const char *zone = assignment->schedule.timezone;
  /* A length comes on top of an accommodation, and would go with the grant that has it. */
  const Accommodation beneath = own.days || own.hours ? user->accommodation : (Accommodation){0};
  const Schedule extended = schedule_of_student(&assignment->schedule, beneath, own);
  if (own.until && schedule_deadline(&extended) > grant.until) {
    call_note(call, "%s keeps their longer extension, until %s; to shorten it, name them alone",
              user->name, phrase_time_in_zone(zone, schedule_deadline(&extended)).text);
    return own;
  }
  if (!assignment->schedule.closes || own.closes <= grant.closes) return grant;
  call_note(call, "%s keeps their later closing time, %s; to shorten it, name them alone",
            user->name, phrase_time_in_zone(zone, own.closes).text);
  return (Grant){grant.until, own.closes};
}

static Grant grant_for(Call *call, const ExtensionRequest *asked, const User *user) {
  const Assignment *assignment = &asked->assignment;
  if (!asked->length.days && !asked->length.hours)
    return asked->only_gives ? longer_grant(call, assignment, user, asked->grant) : asked->grant;
  Grant grant = extensions_find(call->store, (Enrolment){assignment->id, user->id});
  if (!grant.until)
    grant = (Grant){schedule_deadline(&assignment->schedule), assignment->schedule.closes};
  grant.days += asked->length.days;
  grant.hours += asked->length.hours;
  return grant;
}

static Datum extension_of(Call *call, const Assignment *assignment, const User *user) {
  const Schedule own = schedule_for(call->store, assignment, user);
  const bool has_one = extensions_find(call->store, (Enrolment){assignment->id, user->id}).until;
  return datum_time(has_one ? schedule_deadline(&own) : 0);
}

static void extend(Call *call, const ExtensionRequest *asked, const User *user) {
  const Assignment *assignment = &asked->assignment;
  const Datum before = extension_of(call, assignment, user);
  extensions_set(call->store, (Enrolment){assignment->id, user->id}, grant_for(call, asked, user),
                 call_argument(call, "reason"));
  call_record(call, (Change){user->id, assignment->name, "extension", before,
                             extension_of(call, assignment, user)});
}

static bool add_teammates(Call *call, const Assignment *assignment, Users *students) {
  for (size_t i = 0, count = students->count; i < count; ++i) {
    const Team team = teams_find(call->store, (Enrolment){assignment->id, students->items[i].id});
    for (User mate = {0}; team_next_member(call->store, &team, &mate);) {
      students->named = students->count;
      if (!add_user_once(call, students, &mate)) return false;
    }
  }
  return true;
}

static void note_teammates(Call *call, const Assignment *assignment, const User *user) {
  const Team team = teams_find(call->store, (Enrolment){assignment->id, user->id});
  const Schedule own = schedule_for(call->store, assignment, user);
  for (User mate = {0}; team_next_member(call->store, &team, &mate);) {
    const Schedule theirs = schedule_for(call->store, assignment, &mate);
    if (schedule_deadline(&theirs) < schedule_deadline(&own))
      call_note(
          call,
          "team: %s's teammate %s keeps the deadline %s, so what the team sends after that is "
          "late for %s, though it is ranked; " ARGUMENT("team") " extends them all",
          user->name, mate.name,
          phrase_time_in_zone(theirs.timezone, schedule_deadline(&theirs)).text, mate.name);
  }
}

/* An accommodation is no extension, and stays. */
static bool check_undo(Call *call, const Assignment *assignment, const Users *students) {
  bool has_any = false;
  for (const User *each = students->items; each < students->items + students->count; ++each) {
    has_any |= extensions_find(call->store, (Enrolment){assignment->id, each->id}).until != 0;
    const Schedule own =
        schedule_of_student(&assignment->schedule, each->accommodation, (Grant){0});
    if (schedule_deadline(&own) != schedule_deadline(&assignment->schedule))
      call_note(call, "%s keeps the deadline %s, by their extra days or time factor", each->name,
                phrase_time_in_zone(own.timezone, schedule_deadline(&own)).text);
  }
  return has_any ||
         deny(call, 409, "no_extension",
              "%s no extension in '%s' to take back; any extra days or time factor are settings of "
              "the user",
              students->count == 1 ? phrase("%s has", students->items->name).text : "they have",
              assignment->name);
}

static void sum_up_extension(Call *call, const ExtensionRequest *asked) {
  const char *zone = asked->assignment.schedule.timezone, *name = asked->assignment.name;
  if (asked->length.days || asked->length.hours) {
    call_sum_up(call, "'%s' is now due for them %s later than it was", name,
                call_argument(call, "by"));
  } else if (!asked->grant.until) {
    call_sum_up(call, "they now have no extension in '%s'", name);
  } else {
    call_sum_up(call, "'%s' is now due for them at %s", name,
                phrase_time_in_zone(zone, asked->grant.until).text);
  }
  if (asked->grant.closes)
    call_sum_up(call, ", and closes at %s", phrase_time_in_zone(zone, asked->grant.closes).text);
}

bool extend_deadlines(Call *call) {
  ExtensionRequest asked = {0};
  AUTO_USERS Users students = {0};
  if (!read_request(call, &asked) || !find_users(call, &students)) return false;
  if (call_argument(call, "team") && !add_teammates(call, &asked.assignment, &students))
    return false;
  if (call_argument(call, "undo") && !check_undo(call, &asked.assignment, &students)) return false;
  asked.only_gives =
      call_argument(call, "until") && (students.count > 1 || call_argument(call, "section"));
  for (size_t i = 0; i < students.count; ++i) extend(call, &asked, &students.items[i]);
  for (size_t i = 0; i < students.count; ++i)
    note_teammates(call, &asked.assignment, &students.items[i]);
  sum_up_extension(call, &asked);
  return true;
}

bool excuse_students(Call *call) {
  const bool undo = call_argument(call, "undo");
  const char *reason = call_argument(call, "reason");
  Assignment assignment;
  AUTO_USERS Users students = {0};
  if ((reason && !check_reason(call)) || !find_chosen_assignment(call, &assignment) ||
      !find_users(call, &students))
    return false;
  for (const User *each = students.items; each < students.items + students.count; ++each) {
    const Enrolment who = {assignment.id, each->id};
    if (!check_is_student(call, each)) return false;
    const bool was_excused = excusals_find(call->store, who, NULL);
    if (undo && !was_excused)
      return deny_conflict(call, "%s is not excused from '%s'", each->name, assignment.name);
    call_record(call, (Change){each->id, assignment.name, "excused", datum_truth(was_excused),
                               datum_truth(!undo)});
    excusals_set(call->store, who, undo ? NULL : bundle_text(&call->arguments, "reason"));
  }
  call_sum_up(call, "they are %s excused from '%s'", undo ? "no longer" : "now", assignment.name);
  return true;
}
