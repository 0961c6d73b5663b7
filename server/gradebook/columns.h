/* Which columns of a gradebook say who the students are. Headings come in any language, so where
 * none is known, the cells and the layout decide. */
#ifndef SERVER_GRADEBOOK_COLUMNS_H
#define SERVER_GRADEBOOK_COLUMNS_H

#include "server/gradebook/sheet.h"

typedef enum {
  COLUMN_LOGIN,
  COLUMN_EMAIL,
  COLUMN_NAME,
  COLUMN_SORTABLE_NAME,
  COLUMN_FIRST_NAME,
  COLUMN_LAST_NAME,
  COLUMN_SIS_ID,
  COLUMN_SECTION,
  COLUMN_COURSE_ROLE,
  COLUMN_ROLE_COUNT
} ColumnRole;

/* Each is a heading, a number from 1, or NULL. The name may be two of them, as "First+Last". */
typedef struct {
  const char *login, *email, *name, *section;
} ColumnChoices;

typedef struct {
  size_t header;             /* the row that names them */
  int of[COLUMN_ROLE_COUNT]; /* -1 for none */
  int rival;                 /* a second column of logins or emails, or -1 */
  ColumnRole rival_role;
  bool is_guessed; /* some were found by their cells */
  bool is_canvas, is_moodle;
  int worksheet_grade, worksheet_maximum; /* in Moodle's grading worksheet, or -1 */
  bool has_markers;                       /* Brightspace's '#' before each identifier */
} Columns;

enum { MOST_TITLE_ROWS = 20, MOST_SAMPLED_ROWS = 500 };

/* Finds the header, and returns how well it fits: the more the better, and 0 for not at all. */
size_t columns_find_header(const Sheet *sheet, const ColumnChoices *choices, size_t *header);

bool columns_find(const Sheet *sheet, const ColumnChoices *choices, Columns *columns, Error *error);

/* The one column that is `chosen`, by its heading or number, or for NULL that has one of these
 * headings; -1 if none has. They are in lower case, with nothing but letters and digits, and each
 * between spaces. */
bool columns_find_one(const Sheet *sheet, size_t header, const char *headings, const char *chosen,
                      int *column, Error *error);

/* Whether it is a heading of some column that says who people are. */
bool columns_is_known_heading(const char *heading);

/* Adds the column's heading to a list for a message, which stays short. */
void columns_list(const Sheet *sheet, size_t header, int column, Text *list);

bool is_one_email(const char *text);

#endif
