#include "server/gradebook/given.h"

#include <math.h>
#include <stdlib.h>

#include "base/key.h"

static void settle_login(Call *call, const Gradebook *book, Person *person) {
  User user;
  if (users_find_by_email(call->store, person->email, &user)) {
    FORMAT(person->login, "%s", user.name);
  } else if (users_find(call->store, person->login, &user) && *user.email) {
    call_note(call,
              "check: row %zu, %s, is taken for %s, whose email was %s; if they are two people, "
              "add a 'login' column",
              book->sheet.rows[person->row].line, person->email, user.name, user.email);
  }
}

static void note_guesses(Call *call, const Gradebook *book) {
  static const char *const ROLES[COLUMN_ROLE_COUNT] = {[COLUMN_LOGIN] = "login",
                                                       [COLUMN_EMAIL] = "email",
                                                       [COLUMN_NAME] = "name",
                                                       [COLUMN_FIRST_NAME] = "first name",
                                                       [COLUMN_LAST_NAME] = "last name"};
  AUTO_TEXT Text list = {0};
  for (ColumnRole role = 0; role < COLUMN_ROLE_COUNT; ++role)
    if (ROLES[role] && book->columns.of[role] >= 0)
      text_printf(&list, "%s'%s' as the %s", list.length ? ", " : "",
                  phrase_clean_string(gradebook_heading(book, book->columns.of[role])).text,
                  ROLES[role]);
  call_note(call, "columns: read %s", text_string(&list));
}

static void note_shared_emails(Call *call, const Gradebook *book) {
  for (const Person *each = book->people; each < book->people + book->people_count; ++each) {
    const Person *first = gradebook_find_alike(book, "", each->email);
    if (first && strcmp(first->login, each->login) != 0)
      call_note(call,
                "check: the logins %s and %s share the email %s; they are taken for two people",
                first->login, each->login, each->email);
  }
}

/* Whether the email is just one other user's, and not this one's. */
static bool is_anothers_email(Call *call, const User *user, const char *email, User *other) {
  return *email && strcasecmp(user->email, email) != 0 &&
         users_find_by_email(call->store, email, other);
}

#define TWO_PEOPLE "the login is %s's, but the email %s is %s's; correct one of them"

/* The file may give the other one a new email, or say that they share it. */
static bool check_is_one_person(Call *call, const Gradebook *book, const Person *person,
                                Error *error) {
  User user, other;
  if (!users_find(call->store, person->login, &user) ||
      !is_anothers_email(call, &user, person->email, &other))
    return true;
  const Person *theirs = gradebook_find(book, other.name);
  return (theirs && *theirs->email && !book->keeps_unknown) ||
         fail(error, "row %zu: " TWO_PEOPLE, book->sheet.rows[person->row].line, user.name,
              other.email, other.name);
}

typedef bool Parser(Bytes bytes, Gradebook *book, Error *error);

static bool read_file(Call *call, const char *argument, Parser *parse, Gradebook *book,
                      Error *error) {
  Phrase note;
  book->given_encoding = call_argument(call, "encoding");
  book->choices =
      (ColumnChoices){call_argument(call, "login-column"), call_argument(call, "email-column"),
                      call_argument(call, "name-column"), call_argument(call, "section-column")};
  if (!parse(call_file(call, argument), book, error)) return false;
  if (gradebook_note_encoding(book, &note))
    call_note(call, "encoding: %s; if that is wrong, name another with " ARGUMENT("encoding"),
              note.text);
  if (book->columns.is_guessed) note_guesses(call, book);
  if (book->is_bare_list)
    call_note(call, "columns: there is no header, so the first line, '%s', is a student too",
              phrase_clean_string(sheet_value(&book->sheet, 1, 0)).text);
  if (book->staff_count)
    call_note(
        call,
        "staff: left out %s whose role is not a student's; add them with " OPERATION("user add"),
        phrase_count((int64_t)book->staff_count, "row").text);
  return true;
}

bool read_gradebook(Call *call, const char *argument, Gradebook *book) {
  Error error;
  if (!read_file(call, argument, gradebook_parse, book, &error))
    return deny(call, 400, "bad_gradebook", "%s: %s", call_argument(call, argument), error.text);
  for (Person *person = book->people; person < book->people + book->people_count; ++person)
    if (person->login_is_guessed) settle_login(call, book, person);
  gradebook_index_logins(book);
  for (const Person *person = book->people; person < book->people + book->people_count; ++person)
    if (!check_is_one_person(call, book, person, &error))
      return deny(call, 400, "bad_gradebook", "%s: %s", call_argument(call, argument), error.text);
  note_shared_emails(call, book);
  return true;
}

char *text_as_key(const char *text) {
  char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
  return g_strstrip(composed ? composed : g_strdup(text));
}

/* `prepared` has a string for each, and then the next row. */
enum { CELL_LINE, CELL_USER, CELL_VALUE, CELL_REASON, CELL_COUNT };

typedef struct {
  int value, reason;
} ValueColumns;

static bool check_row_is_one_person(Call *call, const Gradebook *book, size_t row, Error *error) {
  User user, other;
  return !users_find(call->store, gradebook_identifier(book, row, COLUMN_LOGIN), &user) ||
         !is_anothers_email(call, &user, gradebook_identifier(book, row, COLUMN_EMAIL), &other) ||
         fail(error, TWO_PEOPLE, user.name, other.email, other.name);
}

static double number_in(const char *cell) { return strtod(number_with_point(cell).text, NULL); }

/* It is about no user, and either says that it sums up the others or has their sum and no name. */
static bool is_summary_row(Call *call, const Gradebook *book, size_t row, ValueColumns columns) {
  enum { MOST_SUMMARIES = 4 };
  const Sheet *sheet = &book->sheet;
  const char *login = gradebook_identifier(book, row, COLUMN_LOGIN);
  User user;
  if (row + MOST_SUMMARIES < sheet->row_count || users_find(call->store, login, &user) ||
      is_one_email(gradebook_identifier(book, row, COLUMN_EMAIL)))
    return false;
  size_t filled = 0;
  for (int column = 0; column < (int)sheet->rows[row].count; ++column) {
    const char *cell = sheet_value(sheet, row, column);
    if (column != columns.reason && is_summary_word(cell) && (!*login || strcmp(cell, login) == 0))
      return true;
    filled += *cell != '\0';
  }
  double sum = 0;
  for (size_t above = book->columns.header + 1; above < row; ++above)
    sum += number_in(sheet_value(sheet, above, columns.value));
  return filled == 1 && row > book->columns.header + 2 && sum != 0 &&
         fabs(sum - number_in(sheet_value(sheet, row, columns.value))) < 0.005;
}

static bool prepare_row(const Gradebook *book, size_t row, ValueColumns columns, Text *out,
                        Error *error) {
  const char *login = gradebook_identifier(book, row, COLUMN_LOGIN);
  const char *user = *login ? login : gradebook_identifier(book, row, COLUMN_EMAIL);
  int width = (int)book->sheet.rows[book->columns.header].count;
  while (width > 0 && !*gradebook_heading(book, width - 1)) --width;
  if (!gradebook_check_row(book, row, width, error)) return false;
  if (!*user) return fail(error, "it has no login and no email");
  g_autofree char *value = text_as_key(sheet_value(&book->sheet, row, columns.value));
  g_autofree char *reason = text_as_key(sheet_value(&book->sheet, row, columns.reason));
  const Phrase line = phrase("%zu", book->sheet.rows[row].line);
  const char *cells[CELL_COUNT] = {line.text, user, value, reason};
  for (size_t i = 0; i < CELL_COUNT; ++i) text_add(out, cells[i], strlen(cells[i]) + 1);
  return true;
}

static bool prepare_rows(Call *call, const Gradebook *book, ValueColumns columns,
                         bool (*means_none)(const char *), Error *error) {
  const Sheet *sheet = &book->sheet;
  const Phrase heading = phrase_clean_string(gradebook_heading(book, columns.value));
  size_t left_out = 0, first_left_out = 0;
  for (size_t row = book->columns.header + 1; row < sheet->row_count; ++row) {
    const char *value = sheet_value(sheet, row, columns.value);
    if (gradebook_repeats_header(book, row)) continue;
    if (!*value || (means_none && means_none(value))) {
      if (!left_out) first_left_out = sheet->rows[row].line;
      ++left_out;
    } else if (is_summary_row(call, book, row, columns)) {
      call_note(call, "left out row %zu, which sums up the others", sheet->rows[row].line);
    } else if (!check_row_is_one_person(call, book, row, error) ||
               !prepare_row(book, row, columns, &call->prepared, error)) {
      return fail(error, "row %zu: %s", sheet->rows[row].line, error->text);
    }
  }
  if (left_out)
    call_note(call, "left out %zu row%s with nothing under '%s', from row %zu on", left_out,
              left_out == 1 ? "" : "s", heading.text, first_left_out);
  return call->prepared.length || fail(error, "no row has anything under '%s'", heading.text);
}

static bool find_values(const Gradebook *book, const char *headings, const char *chosen,
                        ValueColumns *columns, Error *error) {
  const size_t header = book->columns.header;
  if (!columns_find_one(&book->sheet, header, headings, chosen, &columns->value, error))
    return false;
  if (columns->value < 0)
    return fail(error, "it has no column '%.*s'; name another with " ARGUMENT("column"),
                (int)strcspn(headings + 1, " "), headings + 1);
  return columns_find_one(&book->sheet, header, " reason ", NULL, &columns->reason, error);
}

bool user_rows_read(Call *call, const char *headings, bool (*means_none)(const char *value)) {
  AUTO_GRADEBOOK Gradebook book = {0};
  ValueColumns columns;
  Error error;
  if (read_file(call, "file", gradebook_parse_sheet, &book, &error) &&
      find_values(&book, headings, call_argument(call, "column"), &columns, &error) &&
      prepare_rows(call, &book, columns, means_none, &error))
    return true;
  return deny(call, 400, "bad_sheet", "%s: %s", call_argument(call, "file"), error.text);
}

bool user_rows_visit(Call *call, bool (*take)(Call *, const UserRow *, void *), void *context) {
  const Bytes rows = text_bytes(&call->prepared);
  Error *why = &call->result.refusal.message;
  for (const char *at = rows.start; at < rows.end;) {
    const char *cells[CELL_COUNT];
    for (size_t i = 0; i < CELL_COUNT; ++i, at += strlen(at) + 1) cells[i] = at;
    UserRow row = {.value = cells[CELL_VALUE], .reason = cells[CELL_REASON]};
    if (!find_user(call, cells[CELL_USER], &row.user) || !take(call, &row, context))
      return fail(why, "%s: row %s: %s", call_argument(call, "file"), cells[CELL_LINE], why->text);
  }
  return true;
}
