/* A piece is its name and a NUL, the value's size in 64 bits, and the value and a NUL. */
#include "base/bundle.h"

#include "base/encoding.h"

void bundle_free(Bundle *bundle) { text_free(&bundle->packed); }

void bundle_add(Bundle *bundle, const char *name, Bytes value) {
  const uint64_t size = bytes_size(value);
  text_add(&bundle->packed, name, strlen(name) + 1);
  text_add(&bundle->packed, &size, sizeof size);
  text_add_bytes(&bundle->packed, value);
  text_add(&bundle->packed, "", 1);
}

void bundle_add_string(Bundle *bundle, const char *name, const char *value) {
  bundle_add(bundle, name, string_bytes(value));
}

static bool read_piece(const char *at, const char *end, Piece *piece) {
  const char *name_end = memchr(at, '\0', (size_t)(end - at));
  uint64_t size;
  if (!name_end || (size_t)(end - name_end) <= sizeof size) return false;
  memcpy(&size, name_end + 1, sizeof size);
  const char *value = name_end + 1 + sizeof size;
  if (size >= (uint64_t)(end - value) || value[size] != '\0') return false;
  *piece = (Piece){at, {value, value + size}};
  return true;
}

bool bundle_next(const Bundle *bundle, const char *name, Piece *piece) {
  const Bytes all = text_bytes(&bundle->packed);
  while (read_piece(piece->name ? piece->value.end + 1 : all.start, all.end, piece))
    if (!name || strcmp(piece->name, name) == 0) return true;
  return false;
}

Bytes bundle_get(const Bundle *bundle, const char *name) {
  Piece piece = {0};
  return bundle_next(bundle, name, &piece) ? piece.value : (Bytes){0};
}

bool bundle_add_file(Bundle *files, const char *path, size_t most, Error *error) {
  AUTO_TEXT Text bytes = {0};
  if (!file_read(path, most, &bytes, error)) return false;
  bundle_add(files, path, text_bytes(&bytes));
  return !files->packed.failed || fail_memory(error);
}

bool bundle_get_text(const Bundle *files, const char *path, Text *out, Error *error) {
  const Bytes bytes = bundle_get(files, path);
  if (!bytes.start) return fail(error, "%s was not sent", path);
  const char *kind = binary_kind(bytes);
  if (!kind && !text_decode(bytes, out, error))
    return fail(error, "cannot read %s: %s", path, error->text);
  if (!kind && strlen(text_string(out)) != out->length) kind = "a binary file";
  return !kind || fail(error, "%s is %s, not text; save it as plain text in UTF-8", path, kind);
}

void bundle_add_integer(Bundle *bundle, const char *name, int64_t number) {
  bundle_add_string(bundle, name, phrase("%lld", (long long)number).text);
}
