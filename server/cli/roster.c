#include <strings.h>

#include "server/cli/commands.h"
#include "server/cli/lookup.h"
#include "server/course/nicknames.h"

/* One of the same form is replaced, so that a mistyped domain can be corrected. */
static void make_up_email(const char *login, const char *domain, User *user) {
  const Phrase email = phrase("%s@%s", login, domain);
  if (*user->email && strncasecmp(user->email, email.text, strlen(login) + 1) != 0) return;
  if (*user->email && strcasecmp(user->email, email.text) != 0)
    remark("changed: %s is now %s", user->email, email.text);
  FORMAT(user->email, "%s", email.text);
}

static void take_details(Call *call, const Person *person, User *user) {
  const char *domain = call_option(call, "--email-domain");
  if (*person->name) FORMAT(user->full_name, "%s", person->name);
  if (*person->email) FORMAT(user->email, "%s", person->email);
  if (!*person->email && domain) make_up_email(person->login, domain + (*domain == '@'), user);
  if (!*user->nickname && !user->is_ta) nickname_generate(call->store, user);
  user->on_roster = true;
  users_update(call->store, user);
}

/* A student who took a newcomer's login as a nickname gets a generated one instead. */
static void free_name(Call *call, const char *login) {
  for (User each = {0};
       users_name_is_taken(call->store, login, 0) && users_next(call->store, &each);) {
    if (strcasecmp(each.nickname, login) != 0) continue;
    nickname_generate(call->store, &each);
    users_update(call->store, &each);
  }
}

/* Returns whether the person is new. */
static bool enrol(Call *call, const Person *person) {
  User user;
  const bool known = users_find(call->store, person->login, &user);
  Token token = {""};
  if (!known) {
    free_name(call, person->login);
    token = users_add(call->store, person->login, false);
    users_find(call->store, person->login, &user);
  }
  take_details(call, person, &user);
  if (user.disabled)
    remark("%s is on the roster but disabled; see `attnjudge user enable`", user.name);
  if (!known)
    csv_add_row(
        &call->out,
        (const char *[]){user.name, user.full_name, user.email, call->is_dry_run ? "" : token.text},
        4);
  return !known;
}

/* Someone in the file with the leaver's name or email, and so perhaps only a new login. */
static const Person *find_double(const Gradebook *book, const User *leaver) {
  for (const Person *each = book->people; each < book->people + book->people_count; ++each)
    if ((*each->name && strcasecmp(each->name, leaver->full_name) == 0) ||
        (*each->email && strcasecmp(each->email, leaver->email) == 0))
      return each;
  return NULL;
}

static size_t list_leavers(Call *call, const Gradebook *book) {
  size_t count = 0;
  for (User each = {0}; users_next(call->store, &each);) {
    if (!each.on_roster || each.disabled || each.is_ta || gradebook_find(book, each.name)) continue;
    const Person *same = find_double(book, &each);
    remark("left: %s (%s) is not in this file; %s", each.name, each.full_name,
           same ? phrase("if %s is the same person, keep their work with `attnjudge user rename`",
                         same->login)
                      .text
                : "see `attnjudge user disable`");
    ++count;
  }
  return count;
}

static bool is_domain(const char *domain) {
  domain += *domain == '@';
  return *domain && !strpbrk(domain, " @,;:/<>\"") && strlen(domain) < 128;
}

static Exit import(Call *call) {
  const char *domain = call_option(call, "--email-domain");
  AUTO_GRADEBOOK Gradebook book = {0};
  if (domain && !is_domain(domain))
    return misused(call, "--email-domain needs a name such as example.edu, not '%s'", domain);
  if (!lookup_gradebook(call, call->operands[0], &book)) return EXIT_REFUSED;
  call->is_dry_run = call_option(call, "--dry-run");
  csv_add_row(&call->out, (const char *[]){"login", "name", "email", "token"}, 4);
  size_t added = 0, without_email = 0;
  for (const Person *person = book.people; person < book.people + book.people_count; ++person) {
    const bool is_new = enrol(call, person);
    added += is_new;
    without_email += is_new && !*person->email && !domain;
  }
  const size_t left = list_leavers(call, &book);
  if (without_email)
    remark("%zu have no email address; --email-domain makes one from each login", without_email);
  call_tell(call, "%zu new, %zu known, %zu left%s", added, book.people_count - added, left,
            call->is_dry_run ? "; a dry run, so nothing was stored" : "");
  return EXIT_DONE;
}

const Command ROSTER_COMMANDS[] = {
    {"roster import",
     "FILE",
     "Add a gradebook's students, and print their tokens as CSV",
     WRITES,
     import,
     {{"--email-domain DOMAIN", "make LOGIN@DOMAIN the email of those who have none"},
      {"--dry-run", "show what would happen, and store nothing"}}},
    {0},
};
