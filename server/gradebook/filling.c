#include "server/gradebook/filling.h"

#include <stdlib.h>
#include <strings.h>
#include "server/course/messages.h"
#include "server/gradebook/headings.h"

#define DIGITS "0123456789"

/* Moodle can give one assignment as points, percentages, letters and feedback. */
static bool may_hold_points(const Gradebook *book, int column) {
  for (size_t i = 0; i < book->people_count && i < MOST_SAMPLED_ROWS; ++i) {
    const char *value = sheet_value(&book->sheet, book->people[i].row, column);
    if (value[strspn(value, DIGITS "-.,")]) return false;
  }
  return true;
}

static int count_columns(const Gradebook *book) {
  return (int)book->sheet.rows[book->columns.header].count;
}

/* Returns how many columns have the title, and lists them. */
static int find_column(Filling *filling, const char *title, Text *list) {
  const Gradebook *book = filling->book;
  int matches = 0;
  for (int column = 0; column < count_columns(book); ++column) {
    const char *heading = gradebook_heading(book, column);
    if (filling->is_guessed
            ? !heading_may_have_title(heading, title) || !may_hold_points(book, column)
            : !heading_has_title(heading, title))
      continue;
    columns_list(&book->sheet, book->columns.header, column, list);
    filling->column = column;
    ++matches;
  }
  return matches;
}

/* Those that look like grades, or if none does, all that say nothing of who the students are. */
static void list_candidates(const Gradebook *book, Text *list) {
  for (int column = 0; column < count_columns(book); ++column)
    if (heading_is_for_grades(gradebook_heading(book, column)))
      columns_list(&book->sheet, book->columns.header, column, list);
  if (list->length) return;
  for (int column = 0; column < count_columns(book); ++column)
    if (!gradebook_identifies_by(book, column))
      columns_list(&book->sheet, book->columns.header, column, list);
}

static bool choose_column(Filling *filling, const char *title, const char *other_title,
                          Error *error) {
  AUTO_TEXT Text list = {0};
  filling->column = filling->book->columns.worksheet_grade;
  if (filling->column >= 0) return true;
  int matches = 0;
  for (int attempt = 0; attempt < 4 && matches == 0; ++attempt) {
    filling->is_guessed = attempt >= 2;
    matches = find_column(filling, attempt % 2 ? other_title : title, &list);
  }
  if (matches == 0) list_candidates(filling->book, &list);
  return matches == 1 ||
         fail(error, "the gradebook has %s called '%s'; name one with " ARGUMENT("column") "%s%s",
              matches ? "several columns" : "no column", title, list.length ? ", such as " : "",
              text_string(&list));
}

/* The file's own numbers decide. Without any, semicolons stand for a locale with decimal commas. */
static bool has_decimal_commas(const Sheet *sheet) {
  for (size_t i = 0; i < sheet->cell_count; ++i) {
    const char *value = sheet->values.bytes + sheet->cells[i].value,
               *mark = value + strspn(value, DIGITS);
    if (mark > value && (*mark == ',' || *mark == '.') && strlen(mark) == 3 &&
        strspn(mark + 1, DIGITS) == 2)
      return *mark == ',';
  }
  return sheet->separator == ';';
}

bool filling_start(Filling *filling, const Gradebook *book, const char *title,
                   const char *other_title, Error *error) {
  /* Moodle takes a point in every language. */
  *filling = (Filling){
      .book = book, .decimal_comma = !book->columns.is_moodle && has_decimal_commas(&book->sheet)};
  if (!book->converts_back)
    return fail(error, "the gradebook cannot be written back unchanged in %s; export it as UTF-8",
                book->encoding.name);
  if (!choose_column(filling, title, other_title, error)) return false;
  if (gradebook_identifies_by(book, filling->column))
    return fail(error, "the column '%s' says who the students are, so it cannot take points",
                gradebook_heading(book, filling->column));
  return true;
}

static bool read_number(const Filling *filling, size_t row, int column, double *number) {
  Phrase digits = phrase("%s", sheet_value(&filling->book->sheet, row, column));
  char *comma = strchr(digits.text, ','), *end;
  if (comma && (filling->decimal_comma || filling->book->columns.is_moodle)) *comma = '.';
  *number = strtod(digits.text, &end);
  return end != digits.text && !*end;
}

bool filling_number(const Filling *filling, size_t row, double *number) {
  return read_number(filling, row, filling->column, number);
}

bool filling_maximum(const Filling *filling, double *points) {
  const Gradebook *book = filling->book;
  if (book->columns.worksheet_grade >= 0)
    return read_number(filling, book->people->row, book->columns.worksheet_maximum, points);
  return book->points_possible ? filling_number(filling, book->points_possible, points)
                               : heading_maximum(gradebook_heading(book, filling->column), points);
}

bool filling_is_read_only(const Filling *filling) {
  const Gradebook *book = filling->book;
  return book->points_possible &&
         *sheet_value(&book->sheet, book->points_possible, filling->column) == '(';
}

static void copy_up_to(Filling *filling, size_t end) {
  text_add(&filling->text, filling->book->text.bytes + filling->copied, end - filling->copied);
  filling->copied = end;
}

static void add_cell(Filling *filling, const char *text, bool was_quoted) {
  if (was_quoted || strchr(text, filling->book->sheet.separator))
    text_printf(&filling->text, "\"%s\"", text);
  else
    text_add_string(&filling->text, text);
}

void filling_set(Filling *filling, size_t row, double points) {
  Phrase digits = phrase("%.2f", points);
  if (filling->decimal_comma) digits.text[strlen(digits.text) - 3] = ',';
  filling_set_text(filling, row, digits.text);
}

void filling_set_text(Filling *filling, size_t row, const char *text) {
  const Sheet *sheet = &filling->book->sheet;
  const SheetCell *cells = &sheet->cells[sheet->rows[row].first];
  const size_t column = (size_t)filling->column, count = sheet->rows[row].count;
  if (column < count) {
    copy_up_to(filling, cells[column].start);
    add_cell(filling, text, filling->book->text.bytes[cells[column].start] == '"');
    filling->copied = cells[column].end;
  } else {
    copy_up_to(filling, cells[count - 1].end);
    for (size_t missing = count; missing <= column; ++missing)
      text_add(&filling->text, &sheet->separator, 1);
    add_cell(filling, text, false);
  }
}

bool filling_finish(Filling *filling, Text *out) {
  const Gradebook *book = filling->book;
  copy_up_to(filling, book->text.length);
  text_add_bytes(out, text_bytes(&book->mark));
  const bool written = !filling->text.failed && encoding_convert("UTF-8", book->encoding.name,
                                                                 text_bytes(&filling->text), out);
  text_free(&filling->text);
  return written;
}
