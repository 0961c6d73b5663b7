#include "grader/job/source.h"

#include <string.h>
#include <strings.h>

#include "base/encoding.h"

static bool is_only_a_name(const char *text) {
  const size_t length = strcspn(text, "\n");
  const bool one_line = !text[length + strspn(text + length, " \n")];
  return one_line && length < 256 && !strpbrk(text, "{};#") && !strstr(text, "/*") &&
         strncmp(text, "//", 2) != 0 && strpbrk(text, ".@");
}

static SourceProblem check_text(const Text *decoded, Error *error) {
  const char *text = text_string(decoded) + strspn(text_string(decoded), " \t\n");
  if (memchr(text_string(decoded), '\0', decoded->length)) {
    error_set(
        error,
        "this is a binary file, not source code; send the .c or .hpp file itself, saved as UTF-8");
    return SOURCE_NOT_TEXT;
  }
  if (!*text) {
    error_set(error, "the source is empty; check that the file is saved");
    return SOURCE_EMPTY;
  }
  if (!is_only_a_name(text)) return SOURCE_FINE;
  error_set(error, "this is only the name '%s', not the file's contents",
            phrase_clean(text, strcspn(text, "\n")).text);
  return SOURCE_ONLY_A_NAME;
}

SourceProblem source_check(Bytes bytes, Error *error) {
  const char *kind = binary_kind(bytes);
  if (kind) {
    error_set(error, "this is %s, not source code; send the .c or .hpp file itself", kind);
    return SOURCE_NOT_TEXT;
  }
  AUTO_TEXT Text decoded = {0};
  if (!source_decode(bytes, &decoded, error)) {
    error_set(error, "cannot read the source: %s", error->text);
    return SOURCE_NOT_TEXT;
  }
  return check_text(&decoded, error);
}

Language source_language(const char *file_name, Bytes bytes) {
  static const char *const CXX_SUFFIXES[] = {".hpp", ".cpp", ".cc", ".cxx", ".hh", ".hxx", ".c++"};
  const char *suffix = strrchr(file_name, '.');
  if (suffix && strcmp(suffix, ".c") == 0) return LANGUAGE_C;
  for (size_t i = 0; suffix && i < COUNT_OF(CXX_SUFFIXES); ++i)
    if (strcasecmp(suffix, CXX_SUFFIXES[i]) == 0) return LANGUAGE_CXX;
  AUTO_TEXT Text decoded = {0};
  Error ignored;
  const char *text = source_decode(bytes, &decoded, &ignored) ? text_string(&decoded) : "";
  const bool c = strstr(text, "simulator.h\"") || strstr(text, "simulator.h>");
  return !c && (strstr(text, "sjtu") || strstr(text, "simulator.hpp")) ? LANGUAGE_CXX : LANGUAGE_C;
}

/* The name goes into an #include and stands beside our own files in the scratch folder. */
static bool is_harmless(const char *name) {
  return *name && *name != '.' && *name != ' ' && strlen(name) < sizeof(FileName) &&
         strchr(name, '.') && !strpbrk(name, "\"?:\t") && !strstr(name, ".gch") &&
         strncmp(name, "simulator.h", 11) != 0 && strcmp(name, "prelude.hpp") != 0 &&
         strcmp(name, "tiles.h") != 0 && strcmp(phrase_clean_string(name).text, name) == 0;
}

FileName source_file_name(const char *given, Language language) {
  const char *name = file_base_name(given);
  if (!is_harmless(name)) name = language == LANGUAGE_C ? "solution.c" : "src.hpp";
  FileName chosen;
  FORMAT(chosen.text, "%s", name);
  return chosen;
}
