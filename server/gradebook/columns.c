#include "server/gradebook/columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "server/course/messages.h"
#include "server/gradebook/headings.h"

#define DIGITS "0123456789"

/* In lower case, and with nothing but letters and digits. */
static const char *const HEADINGS[COLUMN_ROLE_COUNT] = {
    [COLUMN_LOGIN] = " sisloginid login loginid loginname username netid logins usernames netids ",
    [COLUMN_EMAIL] = " email emailaddress mail emails ",
    [COLUMN_NAME] = " name fullname studentname ",
    [COLUMN_SORTABLE_NAME] = " student ",
    [COLUMN_FIRST_NAME] = " firstname givenname ",
    [COLUMN_LAST_NAME] = " lastname surname familyname ",
    [COLUMN_SIS_ID] = " sisuserid ",
    [COLUMN_SECTION] = " section sections ",
    [COLUMN_COURSE_ROLE] = " role roles role1 courserole rolle rollen rol rôle ",
};
static const char GROUP_HEADINGS[] = " group groups ";

enum { LONGEST_LIST = 300 };

static Phrase folded(const char *heading) {
  Phrase word = {" "};
  size_t length = 1;
  for (; *heading && length + 2 < sizeof word.text; ++heading)
    if (isalnum((unsigned char)*heading) || *heading & 0x80)
      word.text[length++] = (char)tolower((unsigned char)*heading);
  word.text[length] = ' ';
  return word;
}

static int width_of(const Sheet *sheet, size_t row) { return (int)sheet->rows[row].count; }

static int find_heading(const Sheet *sheet, size_t row, const char *headings, int start) {
  for (int column = start; column < width_of(sheet, row); ++column)
    if (strstr(headings, folded(sheet_value(sheet, row, column)).text)) return column;
  return -1;
}

bool columns_is_known_heading(const char *heading) {
  for (ColumnRole role = 0; role < COLUMN_ROLE_COUNT; ++role)
    if (strstr(HEADINGS[role], folded(heading).text)) return true;
  return strstr(" user users id ids studentid students names roster ", folded(heading).text);
}

/* Sakai's "Student ID" is the login, and its names have the surname first. */
static void read_as_sakai(const Sheet *sheet, Columns *columns) {
  bool has_grades = false;
  for (int column = 1; column < width_of(sheet, columns->header); ++column)
    has_grades |= heading_is_sakai(sheet_value(sheet, columns->header, column));
  if (!has_grades || columns->of[COLUMN_LOGIN] >= 0 ||
      find_heading(sheet, columns->header, " studentid ", 0) != 0)
    return;
  columns->of[COLUMN_LOGIN] = 0;
  columns->of[COLUMN_SORTABLE_NAME] = columns->of[COLUMN_NAME];
  columns->of[COLUMN_NAME] = -1;
}

static Columns by_headings(const Sheet *sheet, size_t row) {
  Columns columns = {.header = row, .rival = -1};
  for (ColumnRole role = 0; role < COLUMN_ROLE_COUNT; ++role)
    columns.of[role] = find_heading(sheet, row, HEADINGS[role], 0);
  if (columns.of[COLUMN_SECTION] < 0)
    columns.of[COLUMN_SECTION] = find_heading(sheet, row, GROUP_HEADINGS, 0);
  columns.is_canvas = find_heading(sheet, row, " sisloginid ", 0) >= 0;
  columns.worksheet_maximum = find_heading(sheet, row, " maximumgrade bestwertung ", 0);
  columns.worksheet_grade =
      columns.worksheet_maximum >= 0 ? find_heading(sheet, row, " grade bewertung ", 0) : -1;
  read_as_sakai(sheet, &columns);
  return columns;
}

static void find_rival(const Sheet *sheet, ColumnRole role, Columns *columns) {
  for (int column = columns->of[role]; column >= 0;) {
    column = find_heading(sheet, columns->header, HEADINGS[role], column + 1);
    if (column < 0) return;
    columns->rival = column;
    columns->rival_role = role;
  }
}

static bool is_number(const char *text) { return *text && !text[strspn(text, DIGITS)]; }

static int count_headings(const Sheet *sheet, size_t row, const char *name, int *last) {
  int count = 0;
  for (int column = 0; name && *name && column < width_of(sheet, row); ++column) {
    if (strcasecmp(sheet_value(sheet, row, column), name) != 0) continue;
    *last = column;
    ++count;
  }
  return count;
}

/* The column with this heading, or else with this number; -1 for none, or for several. */
static int columns_named(const Sheet *sheet, size_t header, const char *name) {
  int column = -1;
  const int count = count_headings(sheet, header, name, &column);
  if (count > 0) return count == 1 ? column : -1;
  const long number = is_number(name) ? strtol(name, NULL, 10) : 0;
  return number <= width_of(sheet, header) ? (int)number - 1 : -1;
}

static bool names_a_key(const Sheet *sheet, size_t row, const ColumnChoices *choices) {
  int column;
  const char *chosen = choices->login ? choices->login : choices->email;
  return find_heading(sheet, row, HEADINGS[COLUMN_LOGIN], 0) >= 0 ||
         find_heading(sheet, row, HEADINGS[COLUMN_EMAIL], 0) >= 0 ||
         (chosen && !is_number(chosen) && count_headings(sheet, row, chosen, &column));
}

static size_t count_filled(const Sheet *sheet, size_t row) {
  size_t count = 0;
  for (int column = 0; column < width_of(sheet, row); ++column)
    count += *sheet_value(sheet, row, column) != '\0';
  return count;
}

/* A known heading beats any number of others. A title row may happen to be "Email", so the widest
 * wins. */
size_t columns_find_header(const Sheet *sheet, const ColumnChoices *choices, size_t *header) {
  size_t best = 0;
  for (size_t row = 0; row < sheet->row_count && row < MOST_TITLE_ROWS; ++row) {
    const size_t fit = names_a_key(sheet, row, choices)
                           ? MOST_SHEET_COLUMNS + sheet->rows[row].count
                           : count_filled(sheet, row);
    if (fit <= best) continue;
    best = fit;
    *header = row;
  }
  return best;
}

void columns_list(const Sheet *sheet, size_t header, int column, Text *list) {
  static const char MORE[] = ", ...";
  if (list->length < LONGEST_LIST)
    text_printf(list, "%s'%s'", list->length ? ", " : "",
                phrase_clean_string(sheet_value(sheet, header, column)).text);
  else if (strcmp(list->bytes + list->length - strlen(MORE), MORE) != 0)
    text_add_string(list, MORE);
}

bool is_one_email(const char *text) {
  const char *at = strchr(text, '@');
  return at && at > text && at[1] && !strchr(at + 1, '@') && !strpbrk(text, " ,;<>");
}

static bool is_marked(const char *text) { return *text == '#'; }
static bool is_marked_word(const char *text) {
  return *text == '#' && text[1 + strspn(text + 1, DIGITS)];
}

/* From 2017 to 2039, which leaves out most ids and telephone numbers. */
static bool is_unix_time(const char *text) {
  return is_number(text) && strlen(text) == 10 && strcmp(text, "15") > 0 && strcmp(text, "22") < 0;
}

static bool is_name(const char *text) {
  return !strpbrk(text, DIGITS "@#") && strcmp(text, "-") != 0;
}

/* Whether most of the column's cells that are not empty are of a kind. */
static bool holds(const Sheet *sheet, size_t header, int column, bool (*is_of_kind)(const char *)) {
  int lead = 0;
  for (size_t row = header + 1; row < sheet->row_count && row <= header + MOST_SAMPLED_ROWS;
       ++row) {
    const char *value = sheet_value(sheet, row, column);
    if (*value) lead += is_of_kind(value) ? 1 : -1;
  }
  return lead > 0;
}

/* Returns how many columns hold that kind, and lists them. */
static int find_by_cells(const Sheet *sheet, size_t header, bool (*is_of_kind)(const char *),
                         int *last, Text *list) {
  int count = 0;
  for (int column = 0; column < width_of(sheet, header); ++column) {
    if (!holds(sheet, header, column, is_of_kind)) continue;
    columns_list(sheet, header, column, list);
    *last = column;
    ++count;
  }
  return count;
}

static void guess(Columns *columns, ColumnRole role, int column) {
  if (columns->of[role] >= 0) return;
  columns->of[role] = column;
  columns->is_guessed = true;
}

typedef enum { LAYOUT_OTHER, LAYOUT_MOODLE, LAYOUT_BRIGHTSPACE, LAYOUT_BLACKBOARD } Layout;

/* Moodle ends each row with the time of the download, and Brightspace with a '#'. */
static Layout layout_of(const Sheet *sheet, size_t header) {
  const int last = width_of(sheet, header) - 1;
  for (int column = 3; column <= last; ++column)
    if (heading_is_blackboard(sheet_value(sheet, header, column))) return LAYOUT_BLACKBOARD;
  if (last > 0 && holds(sheet, header, last, is_marked)) return LAYOUT_BRIGHTSPACE;
  return last > 3 && holds(sheet, header, last, is_unix_time) ? LAYOUT_MOODLE : LAYOUT_OTHER;
}

static void guess_login(const Sheet *sheet, Layout layout, Columns *columns) {
  AUTO_TEXT Text unused = {0};
  int column;
  if (layout == LAYOUT_BLACKBOARD) guess(columns, COLUMN_LOGIN, 2);
  if (layout == LAYOUT_BRIGHTSPACE &&
      find_by_cells(sheet, columns->header, is_marked_word, &column, &unused) == 1)
    guess(columns, COLUMN_LOGIN, column);
}

static bool guess_email(const Sheet *sheet, Columns *columns, Error *error) {
  AUTO_TEXT Text list = {0};
  int column;
  if (columns->of[COLUMN_EMAIL] >= 0) return true;
  const int count = find_by_cells(sheet, columns->header, is_one_email, &column, &list);
  if (count == 1) guess(columns, COLUMN_EMAIL, column);
  return count <= 1 || columns->of[COLUMN_LOGIN] >= 0 ||
         fail(error, "several columns hold emails; name one with " ARGUMENT("email-column") ": %s",
              text_string(&list));
}

/* The two halves of a name come first, after Brightspace's identifiers. */
static void guess_name(const Sheet *sheet, Layout layout, Columns *columns) {
  for (ColumnRole role = COLUMN_NAME; role <= COLUMN_LAST_NAME; ++role)
    if (columns->of[role] >= 0) return;
  int start = 0;
  while (holds(sheet, columns->header, start, is_marked)) ++start;
  for (int column = start; column < start + 2; ++column)
    if (column == columns->of[COLUMN_LOGIN] || column == columns->of[COLUMN_SECTION] ||
        !holds(sheet, columns->header, column, is_name))
      return;
  const bool is_surname_first = layout == LAYOUT_BRIGHTSPACE || layout == LAYOUT_BLACKBOARD;
  guess(columns, COLUMN_FIRST_NAME, start + is_surname_first);
  guess(columns, COLUMN_LAST_NAME, start + !is_surname_first);
}

static bool is_role(const char *text) {
  return strstr(
      " student learner teacher instructor ta teachingassistant noneditingteacher "
      "studentenrollment teacherenrollment taenrollment ",
      folded(text).text);
}

/* Its heading may be anything, such as "Type". */
static void guess_role(const Sheet *sheet, Columns *columns) {
  for (int column = 0; column < width_of(sheet, columns->header); ++column) {
    bool is_free = columns->of[COLUMN_COURSE_ROLE] < 0;
    for (ColumnRole role = 0; role < COLUMN_ROLE_COUNT; ++role)
      is_free &= columns->of[role] != column;
    if (is_free && holds(sheet, columns->header, column, is_role))
      columns->of[COLUMN_COURSE_ROLE] = column;
  }
}

static bool has_key(const Columns *columns) {
  return columns->of[COLUMN_LOGIN] >= 0 || columns->of[COLUMN_EMAIL] >= 0;
}

static bool fail_listing(const Sheet *sheet, size_t header, const char *words, Error *error) {
  AUTO_TEXT Text list = {0};
  for (int column = 0; column < width_of(sheet, header); ++column)
    columns_list(sheet, header, column, &list);
  return fail(error, "%s; the columns are %s", words, text_string(&list));
}

static bool choose(const Sheet *sheet, size_t header, const char *choice, int *column,
                   Error *error) {
  if (!choice) return true;
  *column = columns_named(sheet, header, choice);
  if (*column >= 0) return true;
  const Phrase words = phrase("no single column has the heading or the number '%s'",
                              phrase_clean_string(choice).text);
  return fail_listing(sheet, header, words.text, error);
}

bool columns_find_one(const Sheet *sheet, size_t header, const char *headings, const char *chosen,
                      int *column, Error *error) {
  if (chosen) return choose(sheet, header, chosen, column, error);
  *column = find_heading(sheet, header, headings, 0);
  const int second = find_heading(sheet, header, headings, *column + 1);
  return second < 0 ||
         fail(error, "either of columns %d and %d could be meant; remove or rename one",
              *column + 1, second + 1);
}

static bool choose_name(const Sheet *sheet, const char *choice, Columns *columns, Error *error) {
  if (!choice) return true;
  for (ColumnRole role = COLUMN_NAME; role <= COLUMN_LAST_NAME; ++role) columns->of[role] = -1;
  const char *plus = strchr(choice, '+');
  if (!plus || columns_named(sheet, columns->header, choice) >= 0)
    return choose(sheet, columns->header, choice, &columns->of[COLUMN_NAME], error);
  const Phrase first = phrase("%.*s", (int)(plus - choice), choice);
  return choose(sheet, columns->header, first.text, &columns->of[COLUMN_FIRST_NAME], error) &&
         choose(sheet, columns->header, plus + 1, &columns->of[COLUMN_LAST_NAME], error);
}

static bool follow_choices(const Sheet *sheet, const ColumnChoices *choices, Columns *columns,
                           Error *error) {
  if (!choices->login) find_rival(sheet, COLUMN_LOGIN, columns);
  if (!choices->email) find_rival(sheet, COLUMN_EMAIL, columns);
  return choose(sheet, columns->header, choices->login, &columns->of[COLUMN_LOGIN], error) &&
         choose(sheet, columns->header, choices->email, &columns->of[COLUMN_EMAIL], error) &&
         choose(sheet, columns->header, choices->section, &columns->of[COLUMN_SECTION], error) &&
         choose_name(sheet, choices->name, columns, error);
}

/* Taking a student's row for the header would drop that student. */
static bool check_header(const Sheet *sheet, size_t header, Error *error) {
  for (int column = 0; column < width_of(sheet, header); ++column)
    if (is_one_email(sheet_value(sheet, header, column)))
      return fail(error,
                  "row %zu has an email, and no header stands above it; add one that names the "
                  "column 'email'",
                  sheet->rows[header].line);
  return true;
}

#define NO_KEY "no column of logins or emails was found"

bool columns_find(const Sheet *sheet, const ColumnChoices *choices, Columns *columns,
                  Error *error) {
  size_t header;
  if (!columns_find_header(sheet, choices, &header))
    return fail(error, NO_KEY "; the file is empty");
  *columns = by_headings(sheet, header);
  const bool is_foreign = !has_key(columns);
  const Layout layout = layout_of(sheet, header);
  columns->is_moodle = layout == LAYOUT_MOODLE || columns->worksheet_grade >= 0;
  if (is_foreign && !check_header(sheet, header, error)) return false;
  if (!follow_choices(sheet, choices, columns, error)) return false;
  if (is_foreign || layout != LAYOUT_OTHER) {
    guess_login(sheet, layout, columns);
    if (!guess_email(sheet, columns, error)) return false;
    guess_name(sheet, layout, columns);
  }
  /* Our own lists call a login so, but elsewhere it may be a name. */
  if (!has_key(columns)) columns->of[COLUMN_LOGIN] = find_heading(sheet, header, " user ", 0);
  guess_role(sheet, columns);
  columns->has_markers =
      layout == LAYOUT_BRIGHTSPACE || holds(sheet, header, columns->of[COLUMN_LOGIN], is_marked);
  return has_key(columns) ||
         fail_listing(sheet, header, NO_KEY "; name one with " ARGUMENT("login-column"), error);
}
