/* The platform's people as our users. Only the platform's id of a person says whose account is
 * theirs: people can often change their own name or email there. */
#include <glib.h>

#include "server/course/platform/platform.h"
#include "server/gradebook/columns.h"

#define MEMBERSHIP "http://purl.imsglobal.org/vocab/lis/v2/membership"

/* Only a role in the course counts, and none in the school or the system. */
static bool has_role(const cJSON *roles, const char *name, const char *full) {
  const cJSON *role;
  cJSON_ArrayForEach(role, roles) {
    const char *given = cJSON_IsString(role) ? role->valuestring : "";
    if (strcmp(given, name) == 0 || strcmp(given, full) == 0) return true;
  }
  return false;
}

/* An assistant is an Instructor too, and a student who also teaches must not see the others' work.
 */
static const char *role_of(const cJSON *roles) {
  if (has_role(roles, "Learner", MEMBERSHIP "#Learner")) return "student";
  if (has_role(roles, "TeachingAssistant", MEMBERSHIP "/Instructor#TeachingAssistant") ||
      has_role(roles, "Grader", MEMBERSHIP "/Instructor#Grader"))
    return "assistant";
  return has_role(roles, "Instructor", MEMBERSHIP "#Instructor") ? "instructor" : "";
}

/* The standard has no login, so each platform puts it somewhere else. A variable that a platform
 * does not know comes back with its dollar sign. */
static void read_login(const cJSON *json, Member *member) {
  const Phrase mailbox = phrase("%.*s", (int)strcspn(member->email, "@"), member->email);
  const char *const names[] = {json_string(json_get(json, CLAIM("ext")), "user_username"),
                               json_string(json, "ext_user_username"),
                               json_string(json_get(json, CLAIM("custom")), "login"), mailbox.text};
  Error ignored;
  FORMAT(member->login, "user-%.8s", hash_of(string_bytes(member->account.subject)).text);
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    if (*names[i] == '$' || !name_check(names[i], &ignored)) continue;
    g_autofree char *lower = g_ascii_strdown(names[i], -1);
    FORMAT(member->login, "%s", lower);
    return;
  }
}

bool member_read(const cJSON *json, const char *subject, const cJSON *roles, Member *member) {
  const char *email = json_string(json, "email");
  const Phrase halves =
      phrase("%s %s", json_string(json, "given_name"), json_string(json, "family_name"));
  *member = (Member){0};
  FORMAT(member->account.subject, "%s", phrase_clean_string(subject).text);
  FORMAT(member->account.role, "%s", role_of(roles));
  FORMAT(member->name, "%s",
         phrase_clean_string(*json_string(json, "name") ? json_string(json, "name") : halves.text)
             .text);
  g_strstrip(member->name);
  if (is_one_email(email) && strlen(email) < sizeof member->email)
    FORMAT(member->email, "%s", phrase_clean_string(email).text);
  read_login(json, member);
  return *subject && strcmp(subject, member->account.subject) == 0;
}

/* A launch is in the audit log only if it does more than let a student in. */
static void record(Call *call, const User *user, const char *field, const char *from,
                   const char *to) {
  call_record(call, (Change){user->id, .field = field, datum_text(from), datum_text(to)});
  call->is_noteworthy = true;
}

/* Their login is only the platform's word, so the school's sign-in does not go by it. */
static void add_member(Call *call, const Member *member, User *user) {
  *user = (User){.on_roster = true};
  FORMAT(user->name, "%s", member->login);
  for (int count = 2; users_name_is_taken(call->store, user->name, 0); ++count)
    FORMAT(user->name, "%s-%d",
           phrase_clean(member->login, MIN(strlen(member->login), MOST_NAME_BYTES / 2)).text,
           count);
  FORMAT(user->full_name, "%s", member->name);
  FORMAT(user->email, "%s", member->email);
  role_assign(user, member->account.role);
  nickname_generate(call->store, user);
  users_add(call->store, user, (Hash){""});
  PlatformAccount account = member->account;
  account.user_id = user->id;
  accounts_set(call->store, &account);
  if (user->is_ta || call_is_by_staff(call)) record(call, user, "role", NULL, role_name(user));
}

/* A role that was given here stays. Staff never become students by themselves, since their
 * solutions would rank: Moodle says Learner of a teacher who tries the student's view, and in its
 * roster of one who may not edit. */
static Admission follow_role(Call *call, PlatformAccount known, const char *role, User *user) {
  if (strcmp(known.role, role) == 0) return MEMBER_KNOWN;
  if (*known.role && user->is_ta && strcmp(role, "student") == 0) return MEMBER_DEMOTED;
  const bool follows = strcmp(known.role, role_name(user)) == 0;
  FORMAT(known.role, "%s", role);
  accounts_set(call->store, &known);
  if (!follows) return MEMBER_KNOWN;
  role_assign(user, role);
  save_user(call, user);
  tokens_remove_assistants(call->store, user->id);
  call->is_noteworthy = true;
  return MEMBER_KNOWN;
}

Admission member_admit(Call *call, const Member *member, User *user) {
  PlatformAccount known;
  if (accounts_find(call->store, member->account.subject, &known) &&
      users_find_by_id(call->store, known.user_id, user))
    return follow_role(call, known, member->account.role, user);
  if (accounts_find_unlinked(call->store, member->login, member->email, user))
    return MEMBER_RESEMBLES;
  add_member(call, member, user);
  return MEMBER_NEW;
}

bool member_link(Call *call, PlatformAccount account, const User *user) {
  PlatformAccount other;
  if (accounts_find_by_user(call->store, user->id, &other))
    return deny(call, 409, "linked_already", "%s is linked to a person on the platform already",
                user->name);
  if (accounts_find(call->store, account.subject, &other))
    return deny(call, 409, "linked_already",
                "that person on the platform has an account here already");
  account.user_id = user->id;
  accounts_set(call->store, &account);
  record(call, user, "platform_id", NULL, account.subject);
  return true;
}

bool link_account(Call *call) {
  const char *subject = call_argument(call, "id");
  PlatformAccount account = {0};
  Platform platform;
  User user;
  if (!subject == !call_argument(call, "undo"))
    return deny_argument(call, "give either their id on the platform or " ARGUMENT("undo"));
  if (!find_platform(call, &platform) || !find_user(call, call_argument(call, "user"), &user))
    return false;
  if (subject) {
    FORMAT(account.subject, "%s", subject);
    call_sum_up(call, "that person's launches sign in as %s", user.name);
    return member_link(call, account, &user);
  }
  if (!accounts_find_by_user(call->store, user.id, &account))
    return deny_conflict(call, "%s is linked to nobody on the platform", user.name);
  record(call, &user, "platform_id", account.subject, NULL);
  accounts_remove(call->store, user.id);
  call_sum_up(call, "no launch signs in as %s; their tokens for curl still work", user.name);
  return true;
}

/* Prepares each Member who takes part. */
bool fetch_members(Call *call) {
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  AUTO_TEXT Text token = {0};
  Platform platform;
  Error error;
  if (!find_connected_platform(call, &platform)) return false;
  if (!*platform.course.members_url)
    return deny_conflict(call,
                         "the platform offers no roster; turn on its Names and Roles service for "
                         "attnjudge, and launch it once more");
  if (!platform_access_token(call->store, &platform, MEMBERS_SCOPE, &token, &error) ||
      !client_fetch_list((Exchange){platform.course.members_url, token.bytes,
                                    "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"},
                         "members", rows, &error))
    return deny_platform(call, error);
  const cJSON *row;
  cJSON_ArrayForEach(row, rows) {
    const char *status = json_string(row, "status");
    Member member;
    if (member_read(row, json_string(row, "user_id"), json_get(row, "roles"), &member) &&
        *member.account.role && (!*status || strcmp(status, "Active") == 0))
      text_add(&call->prepared, &member, sizeof member);
  }
  return true;
}

static void take_details(Call *call, const Member *member, User *user) {
  if (*member->name) FORMAT(user->full_name, "%s", member->name);
  if (*member->email) FORMAT(user->email, "%s", member->email);
  save_user(call, user);
}

/* Staff's accounts are never linked by a likeness. */
static bool settle_likeness(Call *call, const Member *member, User *user) {
  const bool are_students = !user->is_ta && strcmp(member->account.role, "student") == 0;
  if (are_students && call_argument(call, "link")) {
    take_details(call, member, user);
    return member_link(call, member->account, user);
  }
  call_note(call,
            "check: %s (%s), whose id is %s, has the login or email of %s, and is left out; if "
            "they are one person, %s",
            member->name, member->email, member->account.subject, user->name,
            are_students ? "use " ARGUMENT("link") : "use " OPERATION("lti link"));
  return true;
}

static size_t note_leavers(Call *call, GHashTable *subjects) {
  PlatformAccount account;
  size_t count = 0;
  for (User each = {0}; users_next(call->store, &each);) {
    if (each.disabled || !accounts_find_by_user(call->store, each.id, &account) ||
        g_hash_table_contains(subjects, account.subject))
      continue;
    call_note(call, "left: %s (%s) is not in the platform's course; see " OPERATION("user disable"),
              each.name, each.full_name);
    ++count;
  }
  return count;
}

bool admit_members(Call *call) {
  g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
  Member *members = (Member *)call->prepared.bytes;
  size_t counts[MEMBER_RESEMBLES + 1] = {0};
  for (size_t i = 0; i < call->prepared.length / sizeof *members; ++i) {
    if (!g_hash_table_add(subjects, members[i].account.subject)) continue;
    User user;
    const Admission admission = member_admit(call, &members[i], &user);
    counts[admission]++;
    if (admission == MEMBER_RESEMBLES && !settle_likeness(call, &members[i], &user)) return false;
    if (admission == MEMBER_DEMOTED)
      call_note(call,
                "role: %s is staff here, and a student in the platform's roster; see " OPERATION(
                    "user role"),
                user.name);
    if (admission == MEMBER_KNOWN) take_details(call, &members[i], &user);
  }
  call_sum_up(call, "%zu new, %zu known, %zu like a user here, %zu left", counts[MEMBER_NEW],
              counts[MEMBER_KNOWN] + counts[MEMBER_DEMOTED], counts[MEMBER_RESEMBLES],
              note_leavers(call, subjects));
  return true;
}
