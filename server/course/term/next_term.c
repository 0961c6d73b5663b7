/* The start of another term, from this one. */
#include "server/course/people/people.h"
#include "server/course/term/term.h"
#include "server/store/term.h"

static void copy_assignment(Store *from, const Assignment *current, Store *to, Bundle *notes) {
  AUTO_ASSIGNMENT_FILE AssignmentFile file = {0};
  assignment_current_file(from, current, &file);
  Assignment *copy = &file.assignment;
  if (copy->has_fixed_data)
    bundle_add_string(notes, "note",
                      phrase("'%s' had fixed data, and now has generated data; " OPERATION(
                                 "assignment dataset") " gives it fixed data again",
                             copy->name)
                          .text);
  if (copy->next_revision)
    bundle_add_string(notes, "note",
                      phrase("'%s' has the rules that waited for a rejudge", copy->name).text);
  copy->next_revision = 0;
  Schedule *times = &copy->schedule;
  const bool is_always_open = times->published && !times->opens && !schedule_deadline(times);
  times->opens = times->due = times->closes = times->freeze = 0;
  times->published = is_always_open ? time_now() : 0;
  if (!is_always_open)
    bundle_add_string(notes, "note",
                      phrase("'%s' is a draft until you give it an opening time, or run " OPERATION(
                                 "assignment open %s"),
                             copy->name, copy->name)
                          .text);
  AUTO_TEXT Text problem = {0};
  assignment_problem(from, &copy->rules, &problem);
  if (problem.length) datasets_add(to, text_bytes(&problem));
  assignment_draw_secret(to, copy);
  assignments_add(to, copy);
  assignment_store_texts(to, &file);
  for (RubricItem item = {0}; rubric_next(from, current->id, &item);)
    rubric_set(to, copy->id, &item);
}

static bool fill(Store *from, Store *to, Bundle *notes, Error *error) {
  store_begin_reading(from);
  store_begin(to);
  tables_copy_staff_and_settings(from, to);
  for (Assignment each = {0}; assignments_next(from, &each);)
    copy_assignment(from, &each, to, notes);
  store_end_reading(from);
  return store_check(from, error) && course_commit(to, error) &&
         (!notes->packed.failed || fail_memory(error));
}

bool next_term_create(Store *store, const char *folder, Bundle *notes, Error *error) {
  Store *draft = store_open_draft(folder, error);
  const bool made =
      draft && fill(store, draft, notes, error) && store_publish_draft(draft, folder, store, error);
  store_close(draft);
  return made;
}

bool note_next_term(Call *call) {
  call_sum_up(call, "the next term is in %s", call_argument(call, "folder"));
  return true;
}
