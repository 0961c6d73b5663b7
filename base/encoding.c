#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <uchardet/uchardet.h>

/* Converts until the input is used up. With none, it adds what the converter has held back. */
static bool run_converter(iconv_t converter, char **in, size_t *in_left, Text *out) {
  for (;;) {
    char piece[4096], *at = piece;
    size_t room = sizeof piece;
    const bool done = iconv(converter, in, in_left, &at, &room) != (size_t)-1;
    if (!done && errno != E2BIG) return false;
    text_add(out, piece, (size_t)(at - piece));
    if (done) return !out->failed;
  }
}

bool encoding_convert(const char *from, const char *to, Bytes bytes, Text *out) {
  /* To iconv, no name means the locale's encoding, and a slash starts options that lose text. */
  if (!*from || strchr(from, '/')) return false;
  iconv_t converter = iconv_open(to, from);
  if ((intptr_t)converter == -1) return false;
  char *in = (char *)bytes.start;
  size_t in_left = bytes_size(bytes);
  const bool converted =
      run_converter(converter, &in, &in_left, out) && run_converter(converter, NULL, NULL, out);
  iconv_close(converter);
  return converted;
}

static Encoding guess(Bytes bytes) {
  Encoding encoding = {""};
  uchardet_t detector = uchardet_new();
  if (uchardet_handle_data(detector, bytes.start, bytes_size(bytes)) == 0) {
    uchardet_data_end(detector);
    FORMAT(encoding.name, "%s", uchardet_get_charset(detector));
  }
  uchardet_delete(detector);
  return encoding;
}

Encoding encoding_of(Bytes bytes, const char *given) {
  static const struct {
    const char *bytes;
    Encoding encoding;
  } MARKS[] = {
      {"\xEF\xBB\xBF", {"UTF-8", 3}}, {"\xFF\xFE", {"UTF-16LE", 2}}, {"\xFE\xFF", {"UTF-16BE", 2}}};
  for (size_t i = 0; i < COUNT_OF(MARKS); ++i) {
    const size_t size = MARKS[i].encoding.mark_size;
    if (bytes_size(bytes) >= size && memcmp(bytes.start, MARKS[i].bytes, size) == 0)
      return MARKS[i].encoding;
  }
  if (!given && !utf8_is_valid(bytes.start, bytes_size(bytes))) return guess(bytes);
  Encoding encoding = {""};
  FORMAT(encoding.name, "%s", given ? given : "UTF-8");
  return encoding;
}

static void add_with_plain_line_ends(Bytes bytes, Text *out) {
  const char *at = bytes.start;
  for (const char *cr; (cr = memchr(at, '\r', (size_t)(bytes.end - at))); at = cr + 1) {
    text_add(out, at, (size_t)(cr - at));
    if (cr + 1 == bytes.end || cr[1] != '\n') text_add(out, "\n", 1);
  }
  text_add(out, at, (size_t)(bytes.end - at));
}

bool text_decode(Bytes bytes, Text *out, Error *error) {
  const Encoding encoding = encoding_of(bytes, NULL);
  AUTO_TEXT Text converted = {0};
  bytes.start += encoding.mark_size;
  if (strcmp(encoding.name, "UTF-8") != 0 &&
      encoding_convert(encoding.name, "UTF-8", bytes, &converted))
    bytes = text_bytes(&converted);
  add_with_plain_line_ends(bytes, out);
  out->failed |= converted.failed;
  return !out->failed || fail_memory(error);
}

size_t make_spaces_plain(char *text, size_t length) {
  if (!utf8_is_valid(text, length)) return length;
  size_t kept = 0;
  for (size_t i = 0; i < length; ++i) {
    const bool is_no_break = text[i] == '\xC2' && text[i + 1] == '\xA0';
    text[kept++] = (char)(is_no_break ? ' ' : text[i]);
    i += is_no_break;
  }
  if (kept < length) text[kept] = '\0';
  return kept;
}

bool source_decode(Bytes bytes, Text *out, Error *error) {
  if (!text_decode(bytes, out, error)) return false;
  out->length = make_spaces_plain(out->bytes, out->length);
  return true;
}

const char *binary_kind(Bytes bytes) {
  static const char *const SIGNATURES[][2] = {
      {"PK\3\4", "a zip archive or an office document"},
      {"\xD0\xCF\x11\xE0", "an older office document, such as .xls or .doc"},
      {"%PDF-", "a PDF"},
      {"\177ELF", "a compiled program"},
      {"MZ\x90", "a compiled program"},
      {"\xCF\xFA\xED\xFE", "a compiled program"},
      {"\x1F\x8B", "a gzip archive"},
      {"Rar!", "a RAR archive"},
      {"7z\xBC\xAF", "a 7z archive"},
      {"{\\rtf", "rich text"},
      {"\x89PNG", "a picture"},
      {"\xFF\xD8\xFF", "a picture"},
  };
  for (size_t i = 0; i < COUNT_OF(SIGNATURES); ++i) {
    const size_t size = strlen(SIGNATURES[i][0]);
    if (bytes_size(bytes) >= size && memcmp(bytes.start, SIGNATURES[i][0], size) == 0)
      return SIGNATURES[i][1];
  }
  return NULL;
}
