#include "server/course/times.h"

#include <ctype.h>
#include <glib.h>

/* The library would also take a path, or make a zone up from a name such as ABC5. */
bool timezone_check(const char *zone, Error *error) {
  AUTO_TEXT Text file = {0};
  if (strcmp(zone, "UTC") == 0) return true;
  return (isalpha((unsigned char)*zone) && !strchr(zone, '.') &&
          file_read(path_join("/usr/share/zoneinfo", zone).text, 1 << 20, &file, error) &&
          strncmp(text_string(&file), "TZif", 4) == 0) ||
         fail(error,
              "there is no time zone '%s'; use a name such as America/New_York, and have tzdata "
              "installed",
              phrase_clean_string(zone).text);
}

/* GLib works out a thousand years of rules for a zone unless someone still holds it, which takes
 * far longer than a grade. So each thread holds the last one that it used. */
static GTimeZone *rules_of(const char *zone) {
  static GPrivate held = G_PRIVATE_INIT((GDestroyNotify)g_time_zone_unref);
  GTimeZone *rules = g_time_zone_new_identifier(zone);
  if (rules) g_private_replace(&held, rules);
  return rules;
}

int64_t timezone_offset(const char *zone, int64_t moment) {
  GTimeZone *rules = *zone ? rules_of(zone) : NULL;
  if (!rules) return 0;
  return g_time_zone_get_offset(rules,
                                g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, moment));
}

int64_t days_after(const char *zone, int64_t moment, int64_t days) {
  const int64_t later = moment + days * DAY_SECONDS;
  const int64_t set_back = timezone_offset(zone, moment) - timezone_offset(zone, later);
  return set_back > 0 ? later + set_back : later;
}

Phrase phrase_local_time(const char *zone, int64_t moment) {
  const Phrase clock = phrase_time(moment + timezone_offset(zone, moment));
  return phrase("%.10s %.8s", clock.text, clock.text + 11);
}

Phrase phrase_time_in_zone(const char *zone, int64_t moment) {
  if (!*zone || strcmp(zone, "UTC") == 0) return phrase_time(moment);
  return phrase("%s (%s in %s)", phrase_time(moment).text, phrase_local_time(zone, moment).text,
                zone);
}

Phrase timezone_abbreviation(const char *zone, int64_t moment) {
  GTimeZone *rules = *zone ? rules_of(zone) : NULL;
  if (!rules) return (Phrase){""};
  return phrase("%s", g_time_zone_get_abbreviation(
                          rules, g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, moment)));
}
