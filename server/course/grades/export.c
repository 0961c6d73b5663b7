/* Grades as a CSV file of our own, or filled into a gradebook. */
#include <math.h>
#include <strings.h>

#include "server/course/grades/grades.h"
#include "server/gradebook/filling.h"
#include "server/gradebook/given.h"
#include "server/gradebook/headings.h"
#include "server/store/jobs.h"

static void note_activity(Call *call, Enrolment who, const char *login, Activity activity) {
  if (!activity.latest && has_practised(call->store, who))
    call_note(call, "only practised: %s sent practice runs and nothing else", login);
  if (activity.pending)
    call_note(call, "pending: %s has %lld not graded yet; export again later", login,
              (long long)activity.pending);
  if (activity.server_errors)
    call_note(call,
              "server error: %s has %lld that we failed to grade; see " OPERATION("rejudge")
                  FOR_TERMINAL(" with " ARGUMENT("user")),
              login, (long long)activity.server_errors);
}

static void note_timing(Call *call, const char *login, const Grade *grade) {
  const int64_t end = schedule_end(&grade->schedule);
  if (grade->is_extended && call->now <= end)
    call_note(call, "extended: %s may still submit until %s", login,
              phrase_time_in_zone(grade->schedule.timezone, end).text);
  const Candidate *counted = &grade->counted.submission;
  if (counted->id && counted->arrived < grade->schedule.opens)
    call_note(call, "early: %s's submission %lld counts, but arrived before the assignment opened",
              login, (long long)counted->id);
  if (grade->activity.after_closing)
    call_note(call, "too late: %s has %lld from after the closing time, which earn nothing", login,
              (long long)grade->activity.after_closing);
}

static void note_outdated_marks(Call *call, Enrolment who, const char *login, const Grade *grade) {
  AUTO_QUERY Query marks = marks_of(call->store, who, true);
  for (Mark mark; marks_next(&marks, &mark);)
    if (mark_is_outdated(mark, grade))
      call_note(call,
                "outdated: %s's mark for '%s' was given for submission %lld, but %lld counts now",
                login, phrase_clean_string(mark.reason).text, (long long)mark.submission_id,
                (long long)grade->counted.submission.id);
}

static void note_if_open(Call *call, const Assignment *assignment) {
  const Schedule *schedule = &assignment->schedule;
  if (schedule_is_closed(schedule, call->now)) return;
  if (schedule->closes)
    call_note(call, "still open: '%s' takes work until %s", assignment->name,
              phrase_time_in_zone(schedule->timezone, schedule->closes).text);
  else
    call_note(call, "still open: '%s' has no closing time", assignment->name);
}

void note_doubts(Call *call, const Assignment *assignment, const ClassGrades *class) {
  Rejudge open;
  for (size_t i = 0; i < class->count; ++i) {
    const User *student = &class->students[i];
    if (!call_covers(call, student)) continue;
    if (class->grades[i].is_excused) {
      call_note(call, "excused: %s has no grade, which must not count as 0", student->name);
      continue;
    }
    const Enrolment who = {assignment->id, student->id};
    note_activity(call, who, student->name, class->grades[i].activity);
    note_timing(call, student->name, &class->grades[i]);
    note_outdated_marks(call, who, student->name, &class->grades[i]);
  }
  if (assignment->next_revision || rejudges_find_open(call->store, assignment->id, &open))
    call_note(call,
              "pending: a rejudge has not been applied, so these are the grades from before it");
  Phrase mixed;
  if (has_mixed_rules(call->store, assignment, &mixed)) call_note(call, "mixed: %s", mixed.text);
  note_if_open(call, assignment);
}

/* Its name, or else its members' logins. */
static void write_team(Store *store, Enrolment who, Text *out) {
  const Team team = teams_find(store, who);
  AUTO_TEXT Text logins = {0};
  for (User member = {0}; team_next_member(store, &team, &member);)
    text_printf(&logins, "%s%s", logins.length ? " + " : "", member.name);
  csv_add_cell(out, *team.name.text ? team.name.text : text_string(&logins));
  out->failed |= logins.failed;
}

static void write_items(Store *store, Enrolment who, bool shows_marks, Text *out) {
  double points;
  for (RubricItem item = {0}; rubric_next(store, who.assignment_id, &item);) {
    text_add_string(out, ",");
    if (shows_marks && marks_find(store, who, item.name, &points)) text_printf(out, "%.2f", points);
  }
}

static void write_row(Store *store, const Assignment *assignment, const User *student,
                      const Grade *grade, Text *out) {
  const Candidate *counted = &grade->counted.submission;
  const Phrase points = phrase("%.2f", grade->points),
               score = phrase("%.2f", counted->verdict.figures.score);
  const Phrase id = phrase("%lld", (long long)counted->id), arrived = phrase_time(counted->arrived);
  const Phrase days = phrase("%lld", (long long)grade->counted.days_late),
               penalty = phrase("%.2f", grade->counted.penalty);
  const char *cells[] = {student->name,
                         student->full_name,
                         student->email,
                         grade->is_excused ? "" : points.text,
                         counted->id ? score.text : "",
                         counted->id ? id.text : "",
                         counted->id ? arrived.text : "",
                         days.text,
                         penalty.text,
                         grade->override.reason,
                         student->section};
  for (size_t i = 0; i < COUNT_OF(cells); ++i) {
    csv_add_cell(out, cells[i]);
    text_add_string(out, ",");
  }
  /* Not as a cell of text, where a minus sign would be disarmed. */
  text_printf(out, "%.2f,%lld,", grade->marks, (long long)grade->counted.late_days_spent);
  write_team(store, (Enrolment){assignment->id, student->id}, out);
  text_printf(out, ",%s", PROGRESS_NAMES[grade_progress(grade)]);
}

static void write_own_format(Call *call, const Assignment *assignment, const ClassGrades *class) {
  Text *out = call_body(call, BODY_CSV);
  text_add_string(
      out,
      "login,name,email,points,score,submission,submitted_at,days_late,penalty,override,"
      "section,marks,late_days_spent,team,status");
  for (RubricItem item = {0}; rubric_next(call->store, assignment->id, &item);) {
    text_add_string(out, ",");
    csv_add_cell(out, phrase("rubric: %s", item.name).text);
  }
  text_add_string(out, "\n");
  const bool shows_marks =
      call_argument(call, "unreleased") || marks_are_released(call->store, assignment->id);
  for (size_t i = 0; i < class->count; ++i) {
    const User *student = &class->students[i];
    if (!call_covers(call, student)) continue;
    write_row(call->store, assignment, student, &class->grades[i], out);
    write_items(call->store, (Enrolment){assignment->id, student->id}, shows_marks, out);
    text_add_string(out, "\n");
  }
}

static bool is_no_grade(const char *cell) { return !*cell || strcmp(cell, "-") == 0; }

/* Excused, or not assigned. */
static bool is_exemption(const char *cell) {
  return strcasecmp(cell, "EX") == 0 || strcasecmp(cell, "N/A") == 0;
}

/* Only Canvas takes an excusal from a file. */
static void fill_excused(Call *call, const Person *person, const char *old, Filling *filling) {
  const bool is_canvas = filling->book->columns.is_canvas ||
                         heading_is_canvas(gradebook_heading(filling->book, filling->column));
  if (is_canvas || !is_no_grade(old)) filling_set_text(filling, person->row, is_canvas ? "EX" : "");
  if (!is_no_grade(old))
    call_note(call, "overwrote: %s had %s, and is now excused", person->login, old);
}

static void fill_points(Call *call, const Person *person, const char *old, double points,
                        double most, Filling *filling) {
  double number;
  const bool is_same =
      filling_number(filling, person->row, &number) && fabs(number - points) < 0.005;
  if (!is_no_grade(old) && !is_same)
    call_note(call, "overwrote: %s had %s, and now has %.2f", person->login, old, points);
  filling_set(filling, person->row, points);
  if (filling->book->columns.is_moodle && points > most)
    call_note(call,
              "above: %s has %.2f points, which Moodle cuts to the column's maximum without a word",
              person->login, points);
}

static void fill_row(Call *call, const ClassGrades *class, const Person *person, double most,
                     Filling *filling) {
  const Sheet *sheet = &filling->book->sheet;
  const Grade *grade = class_grades_find(class, person->login);
  if (!grade) {
    call_note(call, "unmatched: %s (%s), in row %zu, is no student here; the row is unchanged",
              *person->login ? person->login : "no login", person->name,
              sheet->rows[person->row].line);
    return;
  }
  const char *old = sheet_value(sheet, person->row, filling->column);
  if (!call_covers(call, &class->students[grade - class->grades])) return;
  if (is_exemption(old)) {
    if (!grade->is_excused)
      call_note(call, "kept: %s has %s in the gradebook, and %.2f points here", person->login, old,
                grade->points);
  } else if (grade->is_excused) {
    fill_excused(call, person, old, filling);
  } else {
    fill_points(call, person, old, grade->points, most, filling);
  }
}

/* A disabled student with points may be one whose login has changed. */
static void note_missing_rows(Call *call, const ClassGrades *class, const Gradebook *book) {
  for (size_t i = 0; i < class->count; ++i) {
    const User *student = &class->students[i];
    const double points = class->grades[i].points;
    if (!call_covers(call, student) || gradebook_find(book, student->name) ||
        (student->disabled && points == 0))
      continue;
    call_note(call, "unmatched: %s, with %.2f points, is %snot in the gradebook", student->name,
              points, student->disabled ? "disabled and " : "");
  }
}

static void note_column(Call *call, const Assignment *assignment, const Filling *filling) {
  double most;
  if (filling->is_guessed)
    call_note(call, "columns: filled '%s'; if that is wrong, name another with " ARGUMENT("column"),
              phrase_clean_string(gradebook_heading(filling->book, filling->column)).text);
  if (filling_is_read_only(filling))
    call_note(call,
              "read-only: Canvas works out '%s' by itself, and ignores it in an upload; name an "
              "assignment's column with " ARGUMENT("column"),
              phrase_clean_string(gradebook_heading(filling->book, filling->column)).text);
  if (filling_maximum(filling, &most) && most != assignment->grading.points)
    call_note(call, "%s is %g in the gradebook, but %g here; the points are not scaled",
              filling->book->points_possible ? "Points Possible" : "the column's maximum", most,
              assignment->grading.points);
}

static bool write_into_gradebook(Call *call, const Assignment *assignment,
                                 const ClassGrades *class) {
  const char *column = call_argument(call, "column");
  AUTO_GRADEBOOK Gradebook book = {.keeps_unknown = true};
  Filling filling;
  Error error;
  if (!read_gradebook(call, "into", &book)) return false;
  if (!filling_start(&filling, &book, column ? column : assignment->title,
                     column ? column : assignment->name, &error))
    return deny(call, 400, "bad_gradebook", "%s", error.text);
  note_column(call, assignment, &filling);
  double most;
  if (!filling_maximum(&filling, &most)) most = assignment->grading.points;
  for (size_t i = 0; i < book.people_count; ++i)
    fill_row(call, class, &book.people[i], most, &filling);
  note_missing_rows(call, class, &book);
  return filling_finish(&filling, call_body(call, BODY_CSV)) || deny_memory(call);
}

void leave_out_unreleased(Call *call, const Assignment *assignment, ClassGrades *class,
                          const char *advice) {
  if (marks_are_released(call->store, assignment->id)) return;
  size_t marked = 0;
  for (size_t i = 0; i < class->count; ++i) {
    Grade *grade = &class->grades[i];
    marked += grade->marks != 0 && call_covers(call, &class->students[i]);
    grade->points = grade->points_released;
    grade->marks = 0;
  }
  if (marked)
    call_note(call,
              "unreleased: the marks of %zu student%s are left out until " OPERATION(
                  "marks release") "%s",
              marked, marked == 1 ? "" : "s", advice);
}

bool export_grades(Call *call) {
  const bool has_gradebook = call_argument(call, "into");
  Assignment assignment;
  if (!has_gradebook && (call_argument(call, "column") || call_argument(call, "encoding")))
    return deny_argument(
        call, ARGUMENT("column") " and " ARGUMENT("encoding") " go with " ARGUMENT("into"));
  if (!has_gradebook &&
      (call_argument(call, "login-column") || call_argument(call, "email-column")))
    return deny_argument(call, ARGUMENT("login-column") " and " ARGUMENT(
                                   "email-column") " go with " ARGUMENT("into"));
  if (!find_chosen_assignment(call, &assignment) || !check_section(call)) return false;
  AUTO_CLASS_GRADES ClassGrades class = class_grades(call->store, &assignment, 0);
  if (!call_argument(call, "unreleased"))
    leave_out_unreleased(call, &assignment, &class, "; " ARGUMENT("unreleased") " counts them now");
  if (!has_gradebook)
    write_own_format(call, &assignment, &class);
  else if (!write_into_gradebook(call, &assignment, &class))
    return false;
  note_doubts(call, &assignment, &class);
  return true;
}
