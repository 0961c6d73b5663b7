#include "server/cli/lookup.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/course/table.h"
#include "server/store/assignments.h"

bool lookup_assignment(Call *call, const char *name, Assignment *assignment) {
  return assignments_find(call->store, name, assignment) ||
         fail(&call->error, "there is no assignment '%s'; see `attnjudge assignment list`", name);
}

bool lookup_chosen_assignment(Call *call, Assignment *assignment) {
  const char *name = call_option(call, "--assignment");
  if (name) return lookup_assignment(call, name, assignment);
  *assignment = (Assignment){0};
  const bool has_one = assignments_next(call->store, assignment);
  Assignment second = *assignment;
  return (has_one && !assignments_next(call->store, &second)) ||
         fail(&call->error, "say which with --assignment; see `attnjudge assignment list`") ||
         call_break(call);
}

bool lookup_user(Call *call, const char *name, User *user) {
  return users_find(call->store, name, user) ||
         fail(&call->error, "there is no user '%s'; see `attnjudge user list`", name);
}

bool lookup_file(Call *call, const char *path) {
  return access(path, R_OK) == 0 || fail_errno(&call->error, "cannot read %s", path) ||
         call_break(call);
}

bool lookup_assignment_file(Call *call, const char *path, AssignmentFile *file) {
  struct stat facts;
  return lookup_file(call, path) &&
         (assignment_file_read(path, file, &call->error) ||
          (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode) && call_break(call)));
}

bool lookup_time(Call *call, const char *text, const Assignment *assignment, TimeKind kind,
                 int64_t *seconds) {
  if (!time_parse(text, "UTC", kind, seconds, &call->error)) return call_break(call);
  return time_parse(text, assignment->schedule.timezone, kind, seconds, &call->error);
}

bool lookup_gradebook(Call *call, const char *path, Gradebook *book) {
  if (!lookup_file(call, path) || !gradebook_read(path, book, &call->error)) return false;
  User user;
  for (Person *person = book->people; person < book->people + book->people_count; ++person) {
    if (!person->login_is_guessed) continue;
    if (users_find_by_email(call->store, person->email, &user)) {
      FORMAT(person->login, "%s", user.name);
    } else if (users_find(call->store, person->login, &user) && *user.email) {
      remark(
          "check: row %zu, %s, is taken for %s, whose email was %s; if they are two people, add a "
          "'login' column",
          book->sheet.rows[person->row].line, person->email, user.name, user.email);
    }
  }
  return true;
}

bool lookup_submission(Call *call, const char *id, Submission *submission) {
  char *end;
  const int64_t number = strtoll(id, &end, 10);
  return (!*end && submissions_find(call->store, number, submission)) ||
         fail(&call->error, "there is no submission '%s'; see `attnjudge submission list`", id);
}

const char *required_option(Call *call, const char *name) {
  const char *value = call_option(call, name);
  if (!value)
    error_set(&call->error, "%s is needed; see `attnjudge %s --help`", name, call->command->name);
  return value;
}

Exit print_result(Call *call, const cJSON *json) {
  AUTO_TEXT Text encoded = {0};
  call->out.failed |= !json_write(json, &encoded); /* which also finds a tree that is not whole */
  if (call_option(call, "--json")) {
    text_printf(&call->out, "%s\n", text_string(&encoded));
  } else {
    (cJSON_IsArray(json) ? table_write : outline_write)(json, &call->out);
  }
  return EXIT_DONE;
}
