/* An export from Canvas, Moodle, Brightspace, Blackboard or Sakai, any CSV file with a column of
 * logins or of emails, or a bare list of either. */
#ifndef SERVER_GRADEBOOK_GRADEBOOK_H
#define SERVER_GRADEBOOK_GRADEBOOK_H

#include <glib.h>

#include "base/encoding.h"
#include "base/names.h"
#include "server/gradebook/columns.h"

typedef struct {
  char login[MOST_NAME_BYTES + 1], name[256],
      email[256];        /* the login and the email in lower case */
  bool login_is_guessed; /* from the email */
  char section[256];
  size_t row;
} Person;

typedef struct {
  bool keeps_unknown; /* set before reading: a row with no login or email gets an empty login */
  const char *given_encoding; /* set before reading, or NULL to detect it */
  ColumnChoices choices;      /* set before reading */
  Text mark;                  /* the byte-order mark, if any */
  Encoding encoding;
  Text text;          /* in UTF-8, with its own line ends */
  bool converts_back; /* from that text to the very bytes of the file */
  Sheet sheet;
  Columns columns;
  bool is_bare_list;      /* then `text` has got a header */
  size_t staff_count;     /* of rows that were left out for their role */
  size_t points_possible; /* Canvas's row of that name, or 0 */
  Person *people;         /* someone who stands in two rows is here twice */
  size_t people_count, people_capacity;
  GHashTable *by_login, *by_name, *by_email; /* in lower case, to the first such person's index */
} Gradebook;

enum { MOST_GRADEBOOK_BYTES = 16 << 20 };

#define AUTO_GRADEBOOK __attribute__((cleanup(gradebook_free)))

/* The first finds the encoding, the cells and the columns. The second also reads the people. */
bool gradebook_parse_sheet(Bytes bytes, Gradebook *book, Error *error);
bool gradebook_parse(Bytes bytes, Gradebook *book, Error *error);

/* Who a row is about, without Brightspace's '#'. `role` is COLUMN_LOGIN or COLUMN_EMAIL. */
const char *gradebook_identifier(const Gradebook *book, size_t row, ColumnRole role);
bool gradebook_repeats_header(const Gradebook *book, size_t row);
/* That it has nothing past the first `width` columns, and does not name two people. */
bool gradebook_check_row(const Gradebook *book, size_t row, int width, Error *error);

/* Such as "Total", which a spreadsheet's last row may have where the logins are. */
bool is_summary_word(const char *text);

void gradebook_free(Gradebook *book);

/* True if the file was not Unicode. The note names the encoding, and shows a name as it was read.
 */
bool gradebook_note_encoding(const Gradebook *book, Phrase *note);

/* Whether the column holds logins, emails, names, ids or sections. */
bool gradebook_identifies_by(const Gradebook *book, int column);

/* Empty for column -1. */
const char *gradebook_heading(const Gradebook *book, int column);

/* The first with this login, or NULL. */
const Person *gradebook_find(const Gradebook *book, const char *login);

/* The first with this name or this email, or NULL. An empty one matches nobody. */
const Person *gradebook_find_alike(const Gradebook *book, const char *name, const char *email);

/* Must follow a change to anyone's login. */
void gradebook_index_logins(Gradebook *book);

#endif
