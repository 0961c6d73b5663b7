#include "server/gradebook/gradebook.h"

#include <ctype.h>
#include <strings.h>

#include "base/array.h"
#include "server/course/messages.h"

/* The one that gives the best header. */
static bool find_separator(const Gradebook *book, char *best, Error *error) {
  size_t best_fit = 0;
  for (const char *separator = ",;\t|:"; *separator; ++separator) {
    AUTO_SHEET Sheet sheet = {0};
    /* The rows before any other fault are enough to find the header in. */
    if (!sheet_parse(text_bytes(&book->text), *separator, MOST_TITLE_ROWS, &sheet, error) &&
        sheet.is_too_large)
      return false;
    size_t header;
    const size_t fit = columns_find_header(&sheet, &book->choices, &header);
    if (fit > best_fit) {
      best_fit = fit;
      *best = *separator;
    }
  }
  return true;
}

static const Person *look_up(const Gradebook *book, GHashTable *table, const char *key) {
  g_autofree char *lower = g_ascii_strdown(key, -1);
  const size_t *index = table ? g_hash_table_lookup(table, lower) : NULL;
  return index ? &book->people[*index] : NULL;
}

static void remember(const Gradebook *book, GHashTable **table, const char *key, size_t index) {
  if (!*key || look_up(book, *table, key)) return;
  if (!*table) *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_hash_table_insert(*table, g_ascii_strdown(key, -1), g_memdup2(&index, sizeof index));
}

static void forget(GHashTable **table) {
  if (*table) g_hash_table_destroy(*table);
  *table = NULL;
}

static void copy_lower(char *out, size_t size, const char *text, size_t length) {
  format_into(out, size, "%.*s", (int)length, text);
  for (; *out; ++out) *out = (char)tolower((unsigned char)*out);
}

static Phrase name_in(const Sheet *sheet, size_t row, const Columns *columns) {
  const char *first = sheet_value(sheet, row, columns->of[COLUMN_FIRST_NAME]),
             *last = sheet_value(sheet, row, columns->of[COLUMN_LAST_NAME]);
  const char *whole = sheet_value(sheet, row, columns->of[COLUMN_NAME]),
             *sortable = sheet_value(sheet, row, columns->of[COLUMN_SORTABLE_NAME]);
  const char *comma = strstr(sortable, ", ");
  if (*whole && !(*first && *last)) return phrase("%s", whole);
  if (*first || *last) return phrase("%s%s%s", first, *first && *last ? " " : "", last);
  if (comma) return phrase("%s %.*s", comma + 2, (int)(comma - sortable), sortable);
  return phrase("%s", sortable);
}

/* As 5.21031E+11. */
static bool is_rounded_number(const char *login) {
  const size_t digits = strspn(login, "0123456789.,");
  return digits > 0 && strncmp(login + digits, "e+", 2) == 0 &&
         isdigit((unsigned char)login[digits + 2]);
}

static bool check_rival(const Sheet *sheet, size_t row, const Columns *columns, Error *error) {
  const int first = columns->of[columns->rival_role], rival = columns->rival;
  if (rival < 0 || strcasecmp(sheet_value(sheet, row, rival), sheet_value(sheet, row, first)) == 0)
    return true;
  AUTO_TEXT Text list = {0};
  columns_list(sheet, columns->header, first, &list);
  columns_list(sheet, columns->header, rival, &list);
  return fail(
      error, "columns %d and %d disagree, and either could be meant; name one with %s: %s",
      first + 1, rival + 1,
      columns->rival_role == COLUMN_LOGIN ? ARGUMENT("login-column") : ARGUMENT("email-column"),
      text_string(&list));
}

bool gradebook_check_row(const Gradebook *book, size_t row, int width, Error *error) {
  const Sheet *sheet = &book->sheet;
  for (int column = width; column < (int)sheet->rows[row].count; ++column)
    if (*sheet_value(sheet, row, column))
      return fail(error,
                  "it has more cells than the header; put a value with a '%c' in quotation marks",
                  sheet->separator);
  return check_rival(sheet, row, &book->columns, error);
}

const char *gradebook_identifier(const Gradebook *book, size_t row, ColumnRole role) {
  const char *value = sheet_value(&book->sheet, row, book->columns.of[role]);
  return value + (book->columns.has_markers && *value == '#');
}

static int key_column(const Columns *columns) {
  return columns->of[columns->of[COLUMN_LOGIN] >= 0 ? COLUMN_LOGIN : COLUMN_EMAIL];
}

bool gradebook_repeats_header(const Gradebook *book, size_t row) {
  const int key = key_column(&book->columns);
  return strcasecmp(sheet_value(&book->sheet, row, key), gradebook_heading(book, key)) == 0;
}

static bool read_person(const Gradebook *book, size_t row, Person *person, Error *error) {
  const char *login = gradebook_identifier(book, row, COLUMN_LOGIN);
  const char *email = gradebook_identifier(book, row, COLUMN_EMAIL);
  if (!*email && strchr(login, '@')) email = login;
  const char *at = strchr(email, '@');
  if (*email && (!is_one_email(email) || strlen(email) >= sizeof person->email))
    return fail(error, "'%s' is not one email address", phrase_clean_string(email).text);
  if (!*login && !at) return fail(error, "'%s' has neither a login nor an email", person->name);
  const size_t length = *login ? strlen(login) : (size_t)(at - email);
  if (length > MOST_NAME_BYTES)
    return fail(error, "the login is longer than %d bytes", MOST_NAME_BYTES);
  person->login_is_guessed = !*login;
  copy_lower(person->login, sizeof person->login, *login ? login : email, length);
  copy_lower(person->email, sizeof person->email, email, strlen(email));
  /* Elsewhere than in Canvas, it is more likely a name or a remark. */
  if (strchr(person->login, ' ') && !book->columns.is_canvas && !book->choices.login)
    return fail(
        error,
        "the login '%s' has a space in it; if that is right, name the column with " ARGUMENT(
            "login-column"),
        phrase_clean_string(person->login).text);
  if (is_rounded_number(person->login))
    return fail(error, "a spreadsheet has rounded the login to %s; use the export as it came",
                phrase_clean_string(login).text);
  return name_check(person->login, error);
}

/* Canvas gives it no SIS id, and a long hexadecimal login. */
static bool is_test_student(const Sheet *sheet, size_t row, const Columns *columns,
                            const char *name) {
  if (strcasecmp(name, "Test Student") != 0) return false;
  if (columns->of[COLUMN_SIS_ID] >= 0) return !*sheet_value(sheet, row, columns->of[COLUMN_SIS_ID]);
  return strspn(sheet_value(sheet, row, columns->of[COLUMN_LOGIN]), "0123456789abcdef") >= 12;
}

/* Such as the fence or the rule of a table that was pasted from Markdown. */
static bool is_decoration(const Sheet *sheet, size_t row) {
  if (strncmp(sheet_value(sheet, row, 0), "```", 3) == 0) return true;
  for (int column = 0; column < (int)sheet->rows[row].count; ++column) {
    const char *value = sheet_value(sheet, row, column);
    if (value[strspn(value, "`~-=_*+:|. ")]) return false;
  }
  return true;
}

/* In any language, Canvas indents it by four spaces. */
static bool is_points_possible(const Gradebook *book, size_t row, const char *name) {
  const char *start = book->text.bytes + book->sheet.cells[book->sheet.rows[row].first].start;
  return strcasecmp(name, "Points Possible") == 0 ||
         (book->people_count == 0 && strspn(start + (*start == '"'), " ") == 4 &&
          *sheet_value(&book->sheet, row, 0) && !*sheet_value(&book->sheet, row, 1));
}

static bool is_student_row(Gradebook *book, size_t row, const Columns *columns, const char *name) {
  const Sheet *sheet = &book->sheet;
  const int key = key_column(columns);
  if (!*sheet_value(sheet, row, key) && is_points_possible(book, row, name))
    book->points_possible = row;
  const bool is_nobody = !*sheet_value(sheet, row, key) &&
                         !*sheet_value(sheet, row, columns->of[COLUMN_EMAIL]) &&
                         (!*name || is_summary_word(name));
  return row != book->points_possible && !is_nobody && !gradebook_repeats_header(book, row) &&
         !is_decoration(sheet, row) && !is_test_student(sheet, row, columns, name);
}

/* Someone with a row for each of their sections gets them all, as Canvas would write it. */
static void add_section(Person *person, const char *section) {
  const Phrase before = phrase("%s", person->section);
  if (*section && strcmp(before.text, section) != 0)
    FORMAT(person->section, "%s%s%s", before.text, *before.text ? " and " : "", section);
}

bool is_summary_word(const char *text) {
  return g_regex_match_simple(
      "^((grand|class) )?(totals?|sum|summe|gesamt|average|avg|mean|median|count)"
      "( (points|marks|score))?:?$",
      text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_summary(const Gradebook *book, const Person *person) {
  return person->row + 1 == book->sheet.row_count && book->people_count > 0 && !*person->name &&
         !*person->email && is_summary_word(person->login);
}

static bool has_any_of(const char *text, const char *const *words) {
  for (; *words; ++words)
    if (strcasestr(text, *words)) return true;
  return false;
}

/* Nobody becomes staff by a file, and no teacher a student. */
static bool read_is_staff(const Gradebook *book, size_t row, bool *is_staff, Error *error) {
  static const char *const STAFF[] = {
      "teach",   "instruct", "assistant", "tutor",   "grader",  "designer",   "observer",
      "manager", "admin",    "builder",   "staff",   "faculty", "profes",     "lecturer",
      "taenrol", "trainer",  "dozent",    "enseign", "guest",   "hilfskraft", NULL};
  static const char *const STUDENTS[] = {"stud", "learner", "teilnehm", "tudiant", "alumn", NULL};
  const char *role = sheet_value(&book->sheet, row, book->columns.of[COLUMN_COURSE_ROLE]);
  *is_staff = has_any_of(role, STAFF) ||
              (strcasestr(role, "TA") &&
               g_regex_match_simple("\\b[GU]?TA\\b", role, G_REGEX_CASELESS | G_REGEX_RAW, 0));
  return *is_staff || !*role || has_any_of(role, STUDENTS) ||
         fail(error,
              "the role '%s' is not known; write student or teacher, or remove the column '%s'",
              phrase_clean_string(role).text,
              gradebook_heading(book, book->columns.of[COLUMN_COURSE_ROLE]));
}

static bool add_person(Gradebook *book, size_t row, const Columns *columns, Error *error) {
  const Sheet *sheet = &book->sheet;
  Person person = {.row = row};
  FORMAT(person.name, "%s", phrase_clean_string(name_in(sheet, row, columns).text).text);
  if (!is_student_row(book, row, columns, person.name)) return true;
  if (!gradebook_check_row(book, row, (int)sheet->rows[columns->header].count, error)) return false;
  bool is_staff = false;
  if (!book->keeps_unknown && !read_is_staff(book, row, &is_staff, error)) return false;
  book->staff_count += is_staff;
  if (is_staff) return true;
  const bool is_unknown = book->keeps_unknown &&
                          !*sheet_value(sheet, row, columns->of[COLUMN_LOGIN]) &&
                          !*sheet_value(sheet, row, columns->of[COLUMN_EMAIL]);
  if (!is_unknown && !read_person(book, row, &person, error)) return false;
  if (!book->keeps_unknown && !book->choices.login && is_summary(book, &person))
    return fail(error,
                "'%s' seems to be no student; remove the row, or name the column with " ARGUMENT(
                    "login-column"),
                person.login);
  const Person *twin = is_unknown ? NULL : gradebook_find(book, person.login);
  if (twin && (strcasecmp(twin->name, person.name) != 0 || strcmp(twin->email, person.email) != 0))
    return fail(
        error,
        "the login '%s' is someone else's in row %zu; add a 'login' column that tells them apart",
        person.login, sheet->rows[twin->row].line);
  add_section(&person,
              phrase_clean_string(sheet_value(sheet, row, columns->of[COLUMN_SECTION])).text);
  if (twin) add_section(&book->people[twin - book->people], person.section);
  Person *people =
      array_make_room(book->people, book->people_count, &book->people_capacity, sizeof *people);
  if (!people) return fail_memory(error);
  book->people = people;
  const size_t index = book->people_count++;
  people[index] = person;
  remember(book, &book->by_login, person.login, index);
  remember(book, &book->by_name, person.name, index);
  remember(book, &book->by_email, person.email, index);
  return true;
}

/* Some encodings have two spellings of a character, and converting keeps only one. */
static bool converts_back(const Gradebook *book, Bytes original) {
  AUTO_TEXT Text again = {0};
  return encoding_convert("UTF-8", book->encoding.name, text_bytes(&book->text), &again) &&
         again.length == bytes_size(original) &&
         memcmp(text_string(&again), original.start, again.length) == 0;
}

/* UTF-16 without a mark passes for another encoding, but for its NULs. */
static bool decode(Bytes bytes, Gradebook *book, Error *error) {
  book->encoding = encoding_of(bytes, book->given_encoding);
  text_add(&book->mark, bytes.start, book->encoding.mark_size);
  bytes.start += book->encoding.mark_size;
  const bool is_valid = encoding_convert(book->encoding.name, "UTF-8", bytes, &book->text);
  if (book->mark.failed || book->text.failed) return fail_memory(error);
  if (!is_valid || strlen(text_string(&book->text)) < book->text.length)
    return fail(
        error,
        "%s; save it as UTF-8, or give its " ARGUMENT(
            "encoding") ", such as windows-1252, GBK or UTF-16LE",
        book->given_encoding
            ? phrase("it is not '%s' text", phrase_clean_string(book->encoding.name).text).text
            : "its encoding cannot be told");
  book->converts_back = converts_back(book, bytes);
  return true;
}

/* One word a line, and the first is no heading that we know or were given. */
static bool is_list_of_words(const Gradebook *book) {
  const Sheet *sheet = &book->sheet;
  for (size_t row = 0; row < sheet->row_count; ++row) {
    const char *word = sheet_value(sheet, row, 0);
    for (size_t column = 1; column < sheet->rows[row].count; ++column)
      if (*sheet_value(sheet, row, (int)column)) return false;
    if (strchr(word, ' ') || !*word) return false;
  }
  if (sheet->row_count == 0) return false;
  const char *first = sheet_value(sheet, 0, 0), *last = sheet_value(sheet, sheet->row_count - 1, 0);
  const char *chosen = book->choices.login ? book->choices.login : book->choices.email;
  const bool heads_emails =
      !is_one_email(first) && is_one_email(last) &&
      (strcasestr(first, "mail") || !g_unichar_islower(g_utf8_get_char(first)));
  return !columns_is_known_heading(first) && !heads_emails &&
         !(chosen && strcasecmp(chosen, first) == 0);
}

/* A first word that stands out may be a heading after all, and so may one whose column was chosen.
 */
static bool check_first_word(const Gradebook *book, Error *error) {
  const Sheet *sheet = &book->sheet;
  size_t capitals = 0;
  for (size_t row = 0; row < sheet->row_count; ++row) {
    const gunichar initial = g_utf8_get_char(sheet_value(sheet, row, 0));
    capitals += g_unichar_isalpha(initial) && !g_unichar_islower(initial);
  }
  const char *first = sheet_value(sheet, 0, 0), *last = sheet_value(sheet, sheet->row_count - 1, 0);
  const bool stands_out = (capitals == 1 && !g_unichar_islower(g_utf8_get_char(first))) ||
                          is_one_email(last) || !last[strspn(last, "0123456789")];
  return sheet->row_count == 1 || strpbrk(first, "0123456789@") ||
         !(stands_out || book->choices.login || book->choices.email) ||
         fail(error, "'%s' could be a heading or a student; make the first line 'login' or 'email'",
              phrase_clean_string(first).text);
}

/* Rows keep their numbers. */
static bool add_header(Gradebook *book, Error *error) {
  const char separator = book->sheet.separator;
  Text text = {0};
  text_printf(&text, "%s\n%s", is_one_email(sheet_value(&book->sheet, 0, 0)) ? "email" : "login",
              text_string(&book->text));
  text_free(&book->text);
  sheet_free(&book->sheet);
  book->text = text;
  book->is_bare_list = true;
  if (text.failed) return fail_memory(error);
  if (!sheet_parse(text_bytes(&text), separator, SIZE_MAX, &book->sheet, error)) return false;
  for (size_t row = 1; row < book->sheet.row_count; ++row) book->sheet.rows[row].line--;
  return true;
}

bool gradebook_parse_sheet(Bytes bytes, Gradebook *book, Error *error) {
  char separator = ',';
  if (binary_kind(bytes))
    return fail(error, "this is %s; in your spreadsheet, export it as CSV", binary_kind(bytes));
  return decode(bytes, book, error) && find_separator(book, &separator, error) &&
         sheet_parse(text_bytes(&book->text), separator, SIZE_MAX, &book->sheet, error) &&
         (!is_list_of_words(book) || (check_first_word(book, error) && add_header(book, error))) &&
         columns_find(&book->sheet, &book->choices, &book->columns, error);
}

bool gradebook_parse(Bytes bytes, Gradebook *book, Error *error) {
  if (!gradebook_parse_sheet(bytes, book, error)) return false;
  for (size_t row = book->columns.header + 1; row < book->sheet.row_count; ++row)
    if (!add_person(book, row, &book->columns, error))
      return fail(error, "row %zu: %s", book->sheet.rows[row].line, error->text);
  return book->people_count > 0 || fail(error, "it has no students");
}

void gradebook_free(Gradebook *book) {
  text_free(&book->mark);
  text_free(&book->text);
  sheet_free(&book->sheet);
  free(book->people);
  forget(&book->by_login);
  forget(&book->by_name);
  forget(&book->by_email);
}

static bool is_ascii(const char *text) {
  for (; *text; ++text)
    if (!isascii((unsigned char)*text)) return false;
  return true;
}

/* Text that a wrong encoding would garble: a name if there is one, or else any cell. */
static const char *non_ascii_sample(const Gradebook *book) {
  for (size_t i = 0; i < book->people_count; ++i)
    if (!is_ascii(book->people[i].name)) return book->people[i].name;
  for (size_t i = 0; i < book->sheet.cell_count; ++i) {
    const char *value = book->sheet.values.bytes + book->sheet.cells[i].value;
    if (!is_ascii(value)) return value;
  }
  return NULL;
}

bool gradebook_note_encoding(const Gradebook *book, Phrase *note) {
  if (strncasecmp(book->encoding.name, "UTF", 3) == 0) return false;
  const char *sample = non_ascii_sample(book);
  if (sample)
    *note = phrase("the file is not Unicode and was read as %s; check that '%s' is spelled right",
                   book->encoding.name, phrase_clean_string(sample).text);
  else
    *note = phrase("the file was read as %s", book->encoding.name);
  return true;
}

bool gradebook_identifies_by(const Gradebook *book, int column) {
  for (ColumnRole role = 0; role < COLUMN_ROLE_COUNT; ++role)
    if (book->columns.of[role] == column) return true;
  return false;
}

const char *gradebook_heading(const Gradebook *book, int column) {
  return sheet_value(&book->sheet, book->columns.header, column);
}

const Person *gradebook_find(const Gradebook *book, const char *login) {
  return look_up(book, book->by_login, login);
}

const Person *gradebook_find_alike(const Gradebook *book, const char *name, const char *email) {
  const Person *named = look_up(book, book->by_name, name),
               *mailed = look_up(book, book->by_email, email);
  return !named || (mailed && mailed < named) ? mailed : named;
}

void gradebook_index_logins(Gradebook *book) {
  forget(&book->by_login);
  for (size_t i = 0; i < book->people_count; ++i)
    remember(book, &book->by_login, book->people[i].login, i);
}
