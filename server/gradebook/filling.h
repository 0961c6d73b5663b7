/* Gives a gradebook back with one column filled in. */
#ifndef SERVER_GRADEBOOK_FILLING_H
#define SERVER_GRADEBOOK_FILLING_H

#include "server/gradebook/gradebook.h"

typedef struct {
  const Gradebook *book;
  int column;
  bool is_guessed; /* its heading is in a language that is not known */
  bool decimal_comma;
  Text text;     /* the new file so far, in UTF-8 */
  size_t copied; /* how much of the old one that covers */
} Filling;

/* Finds the column whose heading is `title`, or else `other_title`, as it is or as one of the
 * systems writes it.  */
bool filling_start(Filling *filling, const Gradebook *book, const char *title,
                   const char *other_title, Error *error);

/* The number in the column, if the row has one. */
bool filling_number(const Filling *filling, size_t row, double *number);

/* The most points that the gradebook expects in the column, if it says. */
bool filling_maximum(const Filling *filling, double *points);
/* Canvas has "(read only)", in its language, in place of such a column's points. */
bool filling_is_read_only(const Filling *filling);

/* Rows must come in order. */
void filling_set(Filling *filling, size_t row, double points);
void filling_set_text(Filling *filling, size_t row, const char *text);

/* Adds the file in its own encoding, and frees the filling. */
bool filling_finish(Filling *filling, Text *out);

#endif
