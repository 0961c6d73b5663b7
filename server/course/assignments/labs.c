/* The labs that are built in, and adding them to a course. */
#include "base/embed.h"
#include "server/course/assignments/assignments.h"

// clang-format off
#define EACH_LAB(X) \
  X(matmul,   "matmul",             "reuse in tiles, all cores, loads ahead of use") \
  X(softmax,  "softmax",            "fusion, and a running maximum") \
  X(norm,     "layer-norm",         "one pass, and few launches") \
  X(flash,    "flash-attention",    "never storing the scores") \
  X(causal,   "causal-attention",   "skipping masked tiles, and balancing the cores") \
  X(decoding, "grouped-decoding",   "loading each key once, and splitting the keys among cores") \
  X(window,   "sliding-window",     "work that grows with the window, not the length") \
  X(backward, "attention-backward", "recomputing, and gradients with no race")

#define EMBED_LAB(id, name, lesson) \
  EMBED(id##_ini,       "examples/labs/" name "/" name ".ini") \
  EMBED(id##_reference, "examples/labs/" name "/reference.c") \
  EMBED(id##_statement, "examples/labs/" name "/statement.md") \
  EMBED(id##_starter,   "examples/labs/" name "/starter.c") \
  EMBED(id##_plain,     "examples/labs/" name "/plain.c") \
  EMBED(id##_best,      "examples/labs/" name "/best.c")
#define LAB_ROW(id, name, lesson) \
  {name, lesson, {id##_ini, id##_reference, id##_statement, id##_starter, id##_plain, id##_best}},

EACH_LAB(EMBED_LAB)
const Lab LABS[] = {EACH_LAB(LAB_ROW) {0}};
// clang-format on

const char *const LAB_FILE_NAMES[LAB_FILES] = {"lab.ini",   "reference.c", "statement.md",
                                               "starter.c", "plain.c",     "best.c"};

void labs_to_json(cJSON *rows) {
  for (const Lab *lab = LABS; lab->name; ++lab) {
    cJSON *row = json_add_object(rows, NULL);
    json_add_string(row, "name", lab->name);
    json_add_string(row, "lesson", lab->lesson);
  }
}

bool describe_labs(Call *call) {
  AUTO_JSON cJSON *rows = cJSON_CreateArray();
  labs_to_json(rows);
  return call_answer(call, rows);
}

enum { WEEK_DAYS = 7 };

typedef struct {
  Phrase zone;
  int64_t first_day; /* its start, as the zone's clocks show it; 0 for no dates */
  int count;         /* of the labs so far */
} Calendar;

static bool read_calendar(Call *call, Calendar *calendar) {
  enum { FIRST_MONDAY = 4 }; /* in days since 1970 */
  const char *zone = call_argument(call, "timezone"), *start = call_argument(call, "start");
  Error error;
  *calendar = (Calendar){zone ? phrase("%s", zone) : course_timezone(call->store)};
  if (!zone && !*calendar->zone.text) calendar->zone = phrase("UTC");
  if (!timezone_check(calendar->zone.text, &error)) return deny_argument(call, "%s", error.text);
  if (call_argument(call, "open"))
    return !start ||
           deny_argument(call, ARGUMENT("open") " gives no dates, so leave out " ARGUMENT("start"));
  const int64_t today = (call->now + timezone_offset(calendar->zone.text, call->now)) / DAY_SECONDS;
  calendar->first_day = (today + WEEK_DAYS - (today - FIRST_MONDAY) % WEEK_DAYS) * DAY_SECONDS;
  return !start ||
         time_parse(phrase("%s 00:00", start).text, "UTC", AS_MOMENT, &calendar->first_day,
                    &error) ||
         deny_argument(call,
                       ARGUMENT("start") " must be one day, such as 2027-01-11 or Jan 11 2027");
}

static bool set_schedule_key(Bundle *edit, const char *name, const char *value, Error *error) {
  Setting setting;
  return setting_find("schedule", name, &setting, error) &&
         edit_add_setting(edit, setting, value, error);
}

/* No zone's clocks change at these two times of day. */
static bool add_dates(Bundle *edit, const Calendar *calendar, Error *error) {
  const int64_t first = calendar->first_day + (int64_t)calendar->count * WEEK_DAYS * DAY_SECONDS;
  const Phrase opens = phrase("%.10s 08:00", phrase_time(first).text);
  const Phrase due =
      phrase("%.10s 22:00", phrase_time(first + (int64_t)(WEEK_DAYS - 1) * DAY_SECONDS).text);
  return set_schedule_key(edit, "timezone", calendar->zone.text, error) &&
         (!calendar->first_day || (set_schedule_key(edit, "opens", opens.text, error) &&
                                   set_schedule_key(edit, "due", due.text, error)));
}

static bool prepare_lab(Call *call, const Lab *lab, Calendar *calendar, Bundle *edits) {
  AUTO_BUNDLE Bundle files = {0}, edit = {0};
  Error error;
  for (int i = 0; i < LAB_PLAIN; ++i) bundle_add(&files, LAB_FILE_NAMES[i], lab->files[i]());
  if (!edit_add_file(&edit, &files, LAB_FILE_NAMES[LAB_INI], &error) ||
      !edit_add_texts(&edit, &files, &error) || !add_dates(&edit, calendar, &error))
    return deny(call, 400, "bad_assignment", "%s", error.text);
  if (!edit_prepare(call, &edit, NULL)) return false;
  bundle_add(edits, lab->name, text_bytes(&edit.packed));
  calendar->count++;
  return true;
}

static bool prepare_named(Call *call, const char *name, Calendar *calendar, Bundle *edits) {
  const bool is_all = strcmp(name, "all") == 0;
  bool is_known = is_all;
  Assignment taken;
  for (const Lab *lab = LABS; lab->name; ++lab) {
    if (!is_all && strcmp(lab->name, name) != 0) continue;
    is_known = true;
    if (bundle_get(edits, lab->name).start) continue;
    if (is_all && assignments_find(call->store, lab->name, &taken))
      call_note(call, "'%s' is in the course already, and stays as it is", lab->name);
    else if (!prepare_lab(call, lab, calendar, edits))
      return false;
  }
  return is_known ||
         deny(call, 404, "no_assignment", "there is no lab '%s'; see " OPERATION("lab list"),
              phrase_clean_string(name).text);
}

/* Prepares an edit for each lab. */
bool read_labs(Call *call) {
  Bundle edits = {0};
  Calendar calendar;
  bool is_read = read_calendar(call, &calendar);
  for (Piece name = {0}; is_read && bundle_next(&call->arguments, "lab", &name);)
    is_read = prepare_named(call, name.value.start, &calendar, &edits);
  call->prepared = edits.packed;
  return is_read && (calendar.count || deny_conflict(call, "the course has every lab already"));
}

bool add_labs(Call *call) {
  const bool is_draft = !call_argument(call, "open");
  for (Piece each = {0}; bundle_next(&(Bundle){call->prepared}, NULL, &each);) {
    AUTO_BUNDLE Bundle edit = {0};
    text_add_bytes(&edit.packed, each.value);
    if (edit.packed.failed) return deny(call, 503, UNAVAILABLE, "out of memory");
    if (is_draft && !call->is_from_page) call_note(call, "%s:", each.name);
    if (!edit_add_assignment(call, &edit, is_draft)) return false;
  }
  if (is_draft)
    call_note(call, "only staff see a draft, until " OPERATION(
                        "assignment open") " and its opening time");
  return true;
}
