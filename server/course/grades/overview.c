/* How the class is doing in one assignment, as a whole and student by student. */
#include <math.h>
#include <stdlib.h>

#include "server/course/grades/grades.h"
#include "server/course/layout.h"

enum { MOST_FAULTS = 10, BAND_COUNT = 10 };

typedef struct {
  int64_t students, progress[PROGRESS_COUNT];
  double *points; /* of those who are not excused */
  size_t point_count;
  cJSON *not_started, *only_practised, *stuck;
} Overview;

static cJSON *add_student(const User *student, cJSON *rows) {
  cJSON *row = json_add_object(rows, NULL);
  json_add_string(row, "login", student->name);
  json_add_string(row, "name", student->full_name);
  json_add_string(row, "section", student->section);
  return row;
}

static void add_stuck(Store *store, const User *student, Tries tries, cJSON *rows) {
  Submission last;
  if (!submissions_find(store, tries.latest_failed, &last)) return;
  cJSON *row = add_student(student, rows);
  json_add_integer(row, "failed_tries", tries.failed);
  json_add_integer(row, "submission", last.id);
  json_add_time(row, "submitted_at", last.arrived);
  json_add_string(row, "status", STATUS_NAMES[last.verdict.status]);
  json_add_text(row, "code", last.code);
  json_add_string(row, "message", last.message);
}

static void count_student(Store *store, const Assignment *assignment, const User *student,
                          const Grade *grade, Overview *overview) {
  const GradeProgress progress = grade_progress(grade);
  overview->students++;
  overview->progress[progress]++;
  if (!grade->is_excused) overview->points[overview->point_count++] = grade->points;
  const bool has_only_failed = progress == PROGRESS_ONLY_FAULTS || progress == PROGRESS_TOO_WRONG;
  if (!has_only_failed && progress != PROGRESS_NEVER_TRIED) return;
  const Tries tries = tries_of(store, (Enrolment){assignment->id, student->id});
  if (tries.sent == 0)
    add_student(student, overview->not_started);
  else if (tries.latest_failed > tries.latest_passed)
    add_stuck(store, student, tries, overview->stuck);
  else
    add_student(student, overview->only_practised);
}

static int by_size(const void *first, const void *second) {
  const double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share) {
  const double place = share * (double)(count - 1), below = floor(place);
  const double low = sorted[(size_t)below], high = sorted[(size_t)ceil(place)];
  return low + (high - low) * (place - below);
}

static void add_statistics(const double *sorted, size_t count, cJSON *object) {
  static const char *const QUARTILES[] = {"least", "lower_quartile", "median", "upper_quartile",
                                          "most"};
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += sorted[i];
  json_add_real(object, "mean", round_to_cents(sum / (double)count));
  for (size_t i = 0; i < COUNT_OF(QUARTILES); ++i)
    json_add_real(object, QUARTILES[i], round_to_cents(quantile(sorted, count, (double)i / 4)));
}

/* A band has its lower end and not its upper one, but the last has all that is left. */
static void add_bands(const double *sorted, size_t count, double full_marks, cJSON *rows) {
  size_t next = 0;
  for (int band = 0; band < BAND_COUNT; ++band) {
    const double upper = round_to_cents(full_marks * (band + 1) / BAND_COUNT);
    const size_t first = next;
    while (next < count && (sorted[next] < upper || band == BAND_COUNT - 1)) ++next;
    cJSON *row = json_add_object(rows, NULL);
    json_add_real(row, "from", round_to_cents(full_marks * band / BAND_COUNT));
    json_add_real(row, "to", upper);
    json_add_integer(row, "students", (int64_t)(next - first));
  }
}

static void add_totals(Overview *overview, double full_marks, cJSON *json) {
  json_add_integer(json, "students", overview->students);
  cJSON *progress = json_add_object(json, "progress"), *points = json_add_object(json, "points");
  for (int i = 0; i < PROGRESS_COUNT; ++i)
    json_add_integer(progress, PROGRESS_NAMES[i], overview->progress[i]);
  qsort(overview->points, overview->point_count, sizeof(double), by_size);
  if (overview->point_count > 0) add_statistics(overview->points, overview->point_count, points);
  add_bands(overview->points, overview->point_count, full_marks, json_add_array(json, "spread"));
}

static void write_overview(const cJSON *json, Text *out) {
  static const char *const TABLES[][2] = {{"spread", "Spread of points"},
                                          {"faults", "Commonest faults"},
                                          {"stuck", "Stuck"},
                                          {"only_practised", "Only practised"},
                                          {"not_started", "Not started"}};
  text_printf(out, "Students in %s: %lld\n", json_string(json, "assignment"),
              (long long)json_integer(json, "students"));
  const cJSON *count;
  cJSON_ArrayForEach(count, json_get(json, "progress")) {
    if (count->valuedouble > 0) text_printf(out, "%s: %.0f\n", count->string, count->valuedouble);
  }
  text_add_string(out, "\nPoints\n");
  outline_write(json_get(json, "points"), out);
  for (size_t i = 0; i < COUNT_OF(TABLES); ++i) {
    text_printf(out, "\n%s\n", TABLES[i][1]);
    table_write(json_get(json, TABLES[i][0]), out);
  }
}

bool show_class(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment) || !check_section(call)) return false;
  AUTO_CLASS_GRADES ClassGrades class = class_grades(call->store, &assignment, 0);
  AUTO_FREE double *points = calloc(class.count + 1, sizeof *points);
  if (!points) return deny_memory(call);
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_string(json, "assignment", assignment.name);
  Overview overview = {.points = points};
  overview.not_started = json_add_array(json, "not_started");
  overview.only_practised = json_add_array(json, "only_practised");
  overview.stuck = json_add_array(json, "stuck");
  for (size_t i = 0; i < class.count; ++i)
    if (!class.students[i].disabled && call_covers(call, &class.students[i]))
      count_student(call->store, &assignment, &class.students[i], &class.grades[i], &overview);
  failures_list_commonest(call->store, assignment.id, call_argument(call, "section"), MOST_FAULTS,
                          json_add_array(json, "faults"));
  add_totals(&overview, assignment.grading.points, json);
  if (!call->wants_text) return call_answer(call, json);
  write_overview(json, call_text_body(call, json));
  return true;
}

static void add_row(Store *store, Enrolment who, const User *student, const Grade *grade,
                    cJSON *row) {
  const Candidate *counted = &grade->counted.submission;
  json_add_string(row, "login", student->name);
  json_add_string(row, "name", student->full_name);
  json_add_string(row, "section", student->section);
  json_add_bool(row, "disabled", student->disabled);
  json_add_string(row, "status", PROGRESS_NAMES[grade_progress(grade)]);
  json_add_real_if(row, "points", !grade->is_excused, grade->points);
  json_add_real(row, "marks", round_to_cents(grade->marks));
  json_add_real_if(row, "score", counted->id, counted->verdict.figures.score);
  json_add_id(row, "rank", grade->rank);
  json_add_integer(row, "days_late", grade->counted.days_late);
  json_add_bool(row, "extended", grade->is_extended);
  json_add_id(row, "submission", grade_work_to_mark(grade));
  json_add_id(row, "marked", marking_find(store, who));
}

bool show_gradesheet(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment) || !check_section(call)) return false;
  AUTO_CLASS_GRADES ClassGrades class = class_grades(call->store, &assignment, 0);
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  json_add_real(json, "points_possible", assignment.grading.points);
  json_add_bool(json, "marks_released", marks_are_released(call->store, assignment.id));
  cJSON *rows = json_add_array(json, "students");
  for (size_t i = 0; i < class.count; ++i)
    if (call_covers(call, &class.students[i]))
      add_row(call->store, (Enrolment){assignment.id, class.students[i].id}, &class.students[i],
              &class.grades[i], json_add_object(rows, NULL));
  return call_answer(call, json);
}

bool list_sections(Call *call) {
  AUTO_JSON cJSON *names = cJSON_CreateArray();
  sections_list(call->store, names);
  return call_answer(call, names);
}
