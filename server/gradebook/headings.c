#include "server/gradebook/headings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define BRIGHTSPACE_WORDS " Points Grade"

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

static Phrase words_between(const char *start, const char *end) {
  return phrase("%.*s", (int)(end - start) - (end > start && end[-1] == ' '), start);
}

/* Where the brackets at the end open, or NULL. Some languages have wide ones. */
static const char *last_brackets(const char *heading) {
  if (ends_with(heading, ")")) return strrchr(heading, '(');
  if (!ends_with(heading, "）")) return NULL;
  const char *last = NULL;
  for (const char *at = heading; (at = strstr(at, "（")); ++at) last = at;
  return last;
}

bool heading_is_canvas(const char *heading) {
  const char *open = strrchr(heading, '(');
  return open && open > heading && open[1] != ')' &&
         strcmp(open + 1 + strspn(open + 1, DIGITS), ")") == 0;
}

bool heading_is_blackboard(const char *heading) {
  const char *bar = strrchr(heading, '|');
  return bar && bar[1] && !bar[1 + strspn(bar + 1, DIGITS)] && strchr(heading, '[');
}

bool heading_is_sakai(const char *heading) {
  const char *open = strrchr(heading, '[');
  return open && open > heading && open[1] != ']' &&
         strcmp(open + 1 + strspn(open + 1, DIGITS ".,"), "]") == 0;
}

/* Where the details of the column start, or NULL. */
static const char *details_of(const char *heading) {
  if (heading_is_blackboard(heading) || heading_is_sakai(heading)) return strrchr(heading, '[');
  return ends_with(heading, ">") ? strrchr(heading, '<') : NULL;
}

bool heading_is_for_grades(const char *heading) {
  return last_brackets(heading) || details_of(heading) || ends_with(heading, BRIGHTSPACE_WORDS);
}

static Phrase bare_title(const char *heading) {
  const char *open = strrchr(heading, '('), *colon = strstr(heading, ": "),
             *details = details_of(heading);
  if (heading_is_canvas(heading)) return words_between(heading, open);
  if (ends_with(heading, "(Real)"))
    return words_between(colon && colon + 2 < open ? colon + 2 : heading, open);
  if (heading_is_blackboard(heading) || heading_is_sakai(heading))
    return words_between(heading, details);
  Phrase title = details ? words_between(heading, details) : phrase("%s", heading);
  if (!ends_with(title.text, BRIGHTSPACE_WORDS)) return phrase("%s", heading);
  title.text[strlen(title.text) - strlen(BRIGHTSPACE_WORDS)] = '\0';
  return title;
}

bool heading_has_title(const char *heading, const char *title) {
  return strcasecmp(heading, title) == 0 || strcasecmp(bare_title(heading).text, title) == 0;
}

/* "Aufgabe: Title (Punkte)", or without the first word for an item that was added by hand. */
static bool may_be_moodles(const char *heading, const char *title) {
  static const char *const ENGLISH[] = {"(Real)", "(Percentage)", "(Letter)", "(Feedback)"};
  const char *open = last_brackets(heading);
  for (size_t i = 0; i < COUNT_OF(ENGLISH); ++i)
    if (ends_with(heading, ENGLISH[i])) return false;
  if (!open || heading_is_canvas(heading)) return false;
  const Phrase words = words_between(heading, open);
  const char *colon = strchr(words.text, ':'), *wide = strstr(words.text, "：");
  const char *rest = wide ? wide + strlen("：") : colon ? colon + 1 : words.text;
  return strcasecmp(words.text, title) == 0 || strcasecmp(rest + (*rest == ' '), title) == 0;
}

/* A digit among the words after the title would make it another assignment's. */
static bool may_be_brightspaces(const char *heading, const char *title) {
  const char *details = details_of(heading);
  if (!details || *details != '<') return false;
  const Phrase words = words_between(heading, details);
  const size_t length = strlen(title);
  return !ends_with(words.text, " Grade") && strncasecmp(words.text, title, length) == 0 &&
         words.text[length] == ' ' && !strpbrk(words.text + length, DIGITS);
}

bool heading_may_have_title(const char *heading, const char *title) {
  return may_be_moodles(heading, title) || may_be_brightspaces(heading, title);
}

bool heading_maximum(const char *heading, double *points) {
  const char *details = details_of(heading),
             *digits = details ? strpbrk(details, DIGITS "]>") : NULL;
  if (!digits || !strchr(DIGITS, *digits)) return false;
  Phrase number = phrase("%.*s", (int)strspn(digits, DIGITS ".,"), digits);
  char *comma = strchr(number.text, ',');
  if (comma && strspn(comma + 1, DIGITS) == 3) /* between thousands */
    memmove(comma, comma + 1, strlen(comma));
  else if (comma)
    *comma = '.';
  *points = strtod(number.text, NULL);
  return true;
}
