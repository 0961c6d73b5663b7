/* Text as editors save it, turned into UTF-8. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/files.h"

typedef struct {
  char name[48];    /* as iconv knows it; empty if it cannot be told */
  size_t mark_size; /* of the byte-order mark at the start */
} Encoding;

/* That of the byte-order mark, or else the one that is `given`, or for NULL a guess. For a short
 * text that is not UTF-8 the guess is often wrong, so show it to the user. */
Encoding encoding_of(Bytes bytes, const char *given);

/* False if the bytes are not in the first encoding, or a character is missing from the second. */
bool encoding_convert(const char *from, const char *to, Bytes bytes, Text *out);

/* Such as "a PDF", if the bytes start as a kind of file that people mistake for text; else NULL. */
const char *binary_kind(Bytes bytes);

/* Makes each no-break space of UTF-8 a space, as in text from a web page. Gives the new length. */
size_t make_spaces_plain(char *text, size_t length);

/* Adds text as UTF-8 with no mark, and with "\n" for each kind of line end. Bytes that are
 * in no known encoding stay as they are, since a compiler takes any in a comment. */
bool text_decode(Bytes bytes, Text *out, Error *error);
/* The same for source code, whose spaces are made plain. `out` must be empty. */
bool source_decode(Bytes bytes, Text *out, Error *error);

#endif
