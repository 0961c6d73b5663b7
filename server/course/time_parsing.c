/* Times and lengths of time as people type them. strptime reads the pieces. */
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "server/course/times.h"

enum { HOUR_SECONDS = 3600 };

typedef struct {
  Phrase shown;  /* for messages */
  int64_t clock; /* as if it were UTC */
  Phrase zone;   /* what follows the time */
} Reading;

static Phrase replaced(Phrase text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
  g_autofree char *result = g_regex_replace(regex, text.text, -1, 0, replacement, 0, NULL);
  return phrase("%s", result ? g_strstrip(result) : "");
}

/* Leaves fewer forms for strptime. Word processors put a narrow space before PM. */
static Phrase tidied(Phrase text) {
  if (!text.text[strspn(text.text, "0123456789-:TZ ")]) return text;
  text =
      replaced(text, "(?<=\\d)(st|nd|rd|th)\\b|\\b(at|of)\\b|,(?!\\d)|[\\x{A0}\\x{202F}()]", " ");
  text = replaced(text, "([ap])\\.m\\.?", "\\1m");
  text = replaced(text, "\\b(sep)t\\b\\.?|\\b([a-z]{3})\\.", "\\1\\2");
  text = replaced(text, "^(tue|thu)r?s?\\b\\.?", "\\1");
  text = replaced(text, "\\b(utc|gmt) +(?=[-+])", "\\1");
  text = replaced(text, "(?<=\\d{4}) +12(:00)? +noon\\b|\\bnoon\\b", " 12:00");
  return replaced(text, "^(\\d\\d?(?::\\d\\d)? *[ap]m|\\d\\d?:\\d\\d) +(?:on +)?(.*\\d)$",
                  "\\2 \\1");
}

/* What follows, for the first of these formats that fits; or NULL. strptime stops within a number.
 */
static const char *take_first(const char *text, const char *const *formats, struct tm *fields) {
  for (; *formats; ++formats) {
    struct tm tried = *fields;
    const char *rest = strptime(text, *formats, &tried);
    if (!rest || g_ascii_isdigit(*rest) || *rest == ':' || tried.tm_year <= 70) continue;
    *fields = tried;
    return rest;
  }
  return NULL;
}

static bool refuse_form(const Reading *reading, Error *error) {
  return fail(error,
              "'%s' is not a time with its year, such as 2027-01-25 23:59, Jan 25 2027 5pm or "
              "2027-01-25T23:59:59-05:00",
              reading->shown.text);
}

static bool take_day(const char **at, Reading *reading, Error *error) {
  static const char *const PLAIN[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%b %d %Y",
                                      "%b %d,%Y", "%d %b %Y", "%d. %b %Y", "%d-%b-%Y",
                                      "%Y-%b-%d", "%Y %b %d", "%d.%m.%Y",  NULL};
  static const char *const DAY_FIRST[] = {"%d/%m/%Y", "%d-%m-%Y", NULL}, *const MONTH_FIRST[] = {
                                                                             "%m/%d/%Y", "%m-%d-%Y",
                                                                             NULL};
  struct tm named = {.tm_wday = -1}, day = {0}, other = {0};
  const char *start = strptime(*at, "%a ", &named);
  if (!start) start = *at;
  const char *second = take_first(start, MONTH_FIRST, &other);
  *at = take_first(start, PLAIN, &day);
  if (!*at) *at = take_first(start, DAY_FIRST, &day);
  if (*at && second && day.tm_mon != other.tm_mon)
    return fail(
        error,
        "'%s' could have the day or the month first; write the year first, or the month's name",
        reading->shown.text);
  if (!*at) {
    *at = second;
    day = other;
  }
  const int month = day.tm_mon;
  reading->clock = timegm(&day);
  if (!*at) return refuse_form(reading, error);
  if (day.tm_mon != month)
    return fail(error, "'%s' is not a time, since that month has no such day", reading->shown.text);
  return named.tm_wday < 0 || named.tm_wday == day.tm_wday ||
         fail(error, "the date in '%s' is on another day of the week", reading->shown.text);
}

static bool take_time_of_day(const char **at, TimeKind kind, Reading *reading, Error *error) {
  static const char *const TWELVE[] = {" %I:%M:%S %p", " %I:%M %p", " %I.%M %p", " %I %p", NULL};
  static const char *const PLAIN[] = {" %H:%M:%S", " %H:%M", NULL}, *const END[] = {" 24:00:00",
                                                                                    " 24:00", NULL};
  struct tm time = {.tm_year = 100, .tm_sec = -1};
  const char *start = *at + (g_ascii_toupper(**at) == 'T' && g_ascii_isdigit((*at)[1]));
  const char *twelve = take_first(start, TWELVE, &time), *end = take_first(start, END, &time);
  const char *rest = twelve ? twelve : end ? end : take_first(start, PLAIN, &time);
  const bool is_midnight = twelve && time.tm_hour == 0 && time.tm_min == 0;
  if (strcasestr(start, "midnight") || (is_midnight && kind == AS_DEADLINE))
    return fail(error, "'%s' could be the start or the end of that day; write 00:00 or 24:00",
                reading->shown.text);
  if (!rest) {
    reading->clock += kind == AS_OPENING ? 0 : DAY_SECONDS - 1;
    return true;
  }
  if (time.tm_sec > 59) return refuse_form(reading, error);
  const int second = time.tm_sec >= 0 ? time.tm_sec : kind == AS_DEADLINE ? 59 : 0;
  reading->clock += end ? DAY_SECONDS - (kind == AS_DEADLINE)
                        : time.tm_hour * HOUR_SECONDS + time.tm_min * 60 + second;
  *at = *rest == '.' && time.tm_sec >= 0 ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
  return true;
}

/* Z, UTC, -05:00, -0500 or GMT+8. */
static bool read_offset(const char *zone, int64_t *offset) {
  const bool is_named =
      !g_ascii_strncasecmp(zone, "UTC", 3) || !g_ascii_strncasecmp(zone, "GMT", 3);
  const char *digits = is_named ? zone + 3 : zone;
  *offset = 0;
  if (!g_ascii_strcasecmp(zone, "Z") || (is_named && !*digits)) return true;
  const bool has_one_digit = *digits && strspn(digits + 1, "0123456789") == 1;
  const Phrase padded = has_one_digit ? phrase("%c0%s", *digits, digits + 1) : phrase("%s", digits);
  struct tm fields = {0};
  const char *rest = strptime(padded.text, "%z", &fields);
  *offset = fields.tm_gmtoff;
  return rest && !*rest && labs(fields.tm_gmtoff) < DAY_SECONDS;
}

static bool read_clock(const char *text, TimeKind kind, Reading *reading, Error *error) {
  *reading = (Reading){phrase_clean_string(text)};
  const Phrase tidy = tidied(reading->shown);
  const char *at = tidy.text;
  int64_t offset;
  if (!take_day(&at, reading, error) || !take_time_of_day(&at, kind, reading, error)) return false;
  const bool is_apart = *at == ' ';
  reading->zone = phrase("%s", at + strspn(at, " "));
  const char *zone = reading->zone.text;
  /* In 2027-01-25-05, no offset is meant. */
  const bool is_offset = read_offset(zone, &offset) && (is_apart || strchr(tidy.text, ':'));
  const bool is_name = is_apart && g_ascii_isalpha(*zone) && !strchr(zone, ' ') &&
                       g_ascii_strcasecmp(zone, "am") && g_ascii_strcasecmp(zone, "pm");
  return !*zone || is_offset || is_name || refuse_form(reading, error);
}

bool time_is_well_formed(const char *text, Error *error) {
  Reading reading;
  return read_clock(text, AS_MOMENT, &reading, error);
}

/* Counts the moments at which the zone's clocks show `clock`, under that abbreviation if there is
 * one. */
static int count_moments(int64_t clock, const char *zone, const char *abbreviation,
                         int64_t *moment) {
  const int64_t offsets[] = {timezone_offset(zone, clock - 2 * DAY_SECONDS),
                             timezone_offset(zone, clock + 2 * DAY_SECONDS)};
  int count = 0;
  for (int i = 0; i < (offsets[0] == offsets[1] ? 1 : 2); ++i) {
    const int64_t tried = clock - offsets[i];
    if (timezone_offset(zone, tried) != offsets[i] ||
        (*abbreviation &&
         g_ascii_strcasecmp(timezone_abbreviation(zone, tried).text, abbreviation)))
      continue;
    *moment = tried;
    ++count;
  }
  return count;
}

/* An abbreviation names several zones, and people write EST in summer too. So only the assignment's
 * own is taken, and only in its season. */
static bool place_abbreviated(const Reading *reading, const char *zone, int64_t *seconds,
                              Error *error) {
  return count_moments(reading->clock, zone, reading->zone.text, seconds) == 1 ||
         fail(error,
              "'%s' is not the abbreviation in force on that day%s%s; leave it out, or write a "
              "name such "
              "as America/New_York or an offset such as -05:00",
              reading->zone.text, *zone ? " in " : "", zone);
}

static bool place_local(const Reading *reading, const char *zone, int64_t *seconds, Error *error) {
  const char *shown = reading->shown.text;
  if (!*zone)
    return fail(error,
                "'%s' is a local time, but the assignment has no timezone; give it one, or end the "
                "time with Z or an offset",
                shown);
  const int count = count_moments(reading->clock, zone, "", seconds);
  if (count == 0)
    return fail(error, "%s does not exist in %s, since the clocks go forward then", shown, zone);
  return count == 1 || fail(error,
                            "%s is ambiguous in %s, since the clocks go back then; end it with an "
                            "offset such as -05:00",
                            shown, zone);
}

bool time_parse(const char *text, const char *zone, TimeKind kind, int64_t *seconds, Error *error) {
  Reading reading;
  int64_t offset;
  if (!read_clock(text, kind, &reading, error)) return false;
  const char *given = reading.zone.text;
  if (!*given) return place_local(&reading, zone, seconds, error);
  if (strchr(given, '/'))
    return timezone_check(given, error) && place_local(&reading, given, seconds, error);
  if (!read_offset(given, &offset)) return place_abbreviated(&reading, zone, seconds, error);
  *seconds = reading.clock - offset;
  return true;
}

/* 0 for none. */
static double take_count(const char **at) {
  static const char *const WORDS[] = {"one ",    "two ",    "three ",    "four ",    "five ",
                                      "six ",    "seven ",  "eight ",    "nine ",    "ten ",
                                      "eleven ", "twelve ", "thirteen ", "fourteen "};
  for (size_t i = 0; i < COUNT_OF(WORDS); ++i) {
    if (g_ascii_strncasecmp(*at, WORDS[i], strlen(WORDS[i]))) continue;
    *at += strlen(WORDS[i]);
    return (double)i + 1;
  }
  const Phrase digits = phrase("%.*s", (int)strspn(*at, "0123456789."), *at);
  char *end;
  const double count = strtod(digits.text, &end);
  *at += end - digits.text;
  return count;
}

bool length_parse(const char *text, Length *length) {
  Phrase plain = replaced(phrase_clean_string(text), "\\band\\b|,\\s|^\\+", " ");
  plain = replaced(plain, "\\ban?\\b", "1");
  plain = replaced(plain, "(?<![a-z])(?:(d)ays?|(h)(?:ou)?rs?|(w)(?:ee)?ks?)\\b", "\\1\\2\\3");
  *length = (Length){0};
  for (const char *at = plain.text; *at; at += 1 + strspn(at + 1, " ")) {
    const double count = take_count(&at);
    at += strspn(at, " ");
    const char unit = g_ascii_tolower(*at);
    const double hours = count * (unit == 'w' ? 7 * 24 : unit == 'd' ? 24 : unit == 'h');
    if (hours <= 0 || hours > 1e6 || hours != floor(hours)) return false;
    const int64_t days = unit == 'h' ? 0 : (int64_t)hours / 24;
    length->days += days;
    length->hours += (int64_t)hours - 24 * days;
  }
  return length->days || length->hours;
}
