#include "server/course/messages.h"

#include <glib.h>
#include <string.h>

void refusal_set(Refusal *refusal, unsigned status, const char *code, const char *format, ...) {
  Error message; /* an argument may be the old one */
  va_list arguments;
  va_start(arguments, format);
  vformat_into(message.text, sizeof message.text, format, arguments);
  va_end(arguments);
  refusal->status = status;
  refusal->message = message;
  FORMAT(refusal->code, "%s", code);
}

static Phrase spell_mark(char kind, Phrase name, Spelling spelling) {
  if (kind == *OPERATION("")) return spelling.operation(name.text);
  char *equals = strchr(name.text, '=');
  if (equals) *equals = '\0';
  return spelling.argument(name.text, equals ? equals + 1 : NULL);
}

/* Drops the words that are for the other kind of reader. */
static void choose_words(const char *message, bool is_for_page, Text *out) {
  for (;;) {
    const char *mark = strpbrk(message, "\x04\x05"), *end = mark ? strchr(mark, '\x06') : NULL;
    if (!end) break;
    text_add(out, message, (size_t)(mark - message));
    if ((*mark == *FOR_PAGE("")) == is_for_page) text_add(out, mark + 1, (size_t)(end - mark - 1));
    message = end + 1;
  }
  text_add_string(out, message);
}

static void spell_marks(const char *message, Spelling spelling, Text *out) {
  for (;;) {
    const char *mark = strpbrk(message, "\x01\x02"), *end = mark ? strchr(mark, '\x03') : NULL;
    if (!end) break;
    text_add_clean_line(out, message, (size_t)(mark - message));
    const Phrase name = phrase_clean(mark + 1, (size_t)(end - mark - 1));
    text_add_string(out, spell_mark(*mark, name, spelling).text);
    message = end + 1;
  }
  text_add_clean_line(out, message, strlen(message));
}

void wording_spell(const char *message, Spelling spelling, Text *out) {
  AUTO_TEXT Text chosen = {0};
  choose_words(message, spelling.is_for_page, &chosen);
  out->failed |= chosen.failed;
  spell_marks(text_string(&chosen), spelling, out);
}

static Phrase quote_operation(const char *name) { return phrase("`%s`", name); }

static Phrase quote_argument(const char *name, const char *value) {
  return value ? phrase("%s=%s", name, value) : phrase("`%s`", name);
}

/* What the pages call an operation or an argument, where that is not its own name. */
static Phrase label_of(const char *name) {
  static const char *const LABELS[][2] = {{"assignment list", "Assignments"},
                                          {"assignment history", "History"},
                                          {"assignment open", "Open"},
                                          {"assignment update", "Edit"},
                                          {"assignments", "Assignment"},
                                          {"submissions", "Submissions"},
                                          {"lab list", "Add an assignment"},
                                          {"submission list", "Gradesheet"},
                                          {"comment list", "Marking"},
                                          {"marks list", "Marking"},
                                          {"rubric list", "Marking"},
                                          {"marks release", "Release marks"},
                                          {"lti show", "Platform"},
                                          {"lti connect", "Connect"},
                                          {"lti remove", "Remove the platform"},
                                          {"lti roster", "Get the roster"},
                                          {"lti link", "Link to the platform"},
                                          {"link", "Link students whose login or email matches"},
                                          {"overwrite", "Replace what was set on the platform"},
                                          {"team remove", "Take out"},
                                          {"user list", "Users"},
                                          {"user add", "Add a user"},
                                          {"user token", "New token"},
                                          {"user set", "Allow school sign-in"},
                                          {"user rename", "Rename"},
                                          {"user enable", "Enable"},
                                          {"user disable", "Disable"},
                                          {"login-column", "Logins"},
                                          {"email-column", "Emails"},
                                          {"by", "Later by"},
                                          {"team", "Their teammates too"},
                                          {"fresh-data", "On new hidden data"},
                                          {"large", "The points are meant"},
                                          {"unreleased", "Also count marks that are not released"}};
  Phrase label = phrase("%s", name);
  for (size_t i = 0; i < COUNT_OF(LABELS); ++i)
    if (g_str_has_prefix(name, LABELS[i][0]) && strchr(" ", name[strlen(LABELS[i][0])]))
      return phrase("“%s”", LABELS[i][1]);
  *label.text = g_ascii_toupper(*label.text);
  return phrase("“%s”", g_strdelimit(label.text, "-", ' '));
}

static Phrase label_of_argument(const char *name, const char *value) {
  (void)value;
  return label_of(name);
}

const Spelling PLAIN_SPELLING = {false, quote_operation, quote_argument};
const Spelling PAGE_SPELLING = {true, label_of, label_of_argument};
