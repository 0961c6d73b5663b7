/* Assignments: their rules and files, who sees them, and by when work is due. */
#ifndef SERVER_COURSE_ASSIGNMENTS_ASSIGNMENTS_H
#define SERVER_COURSE_ASSIGNMENTS_ASSIGNMENTS_H

#include "server/course/assignments/file.h"
#include "server/course/call.h"
#include "server/course/local_grader.h"

Step read_new_assignment, read_assignment_file, read_assignment_keys, add_assignment,
    update_assignment, set_assignment_keys, read_dataset, set_dataset, open_assignment,
    remove_assignment;
Step export_assignment, list_assignment_history;
Step list_assignments, show_assignment, give_rules, describe_assignments, give_assignment_file;
Step read_new_keys, check_reference, preview_statement;
Step read_labs, add_labs, describe_labs;
Step extend_deadlines, excuse_students;

/* For a reading step. If the edit changes the problem of `current`, which may be NULL, the
 * reference runs now, when it holds nobody up, and the edit gets the ProblemFile. */
bool edit_prepare(Call *call, Bundle *edit, const Assignment *current);
/* For a writing step, with a prepared edit. */
bool edit_add_assignment(Call *call, const Bundle *edit, bool is_draft);

/* The labs that are built in. Their solutions are only ever compared with, and never handed out. */
enum { LAB_INI, LAB_REFERENCE, LAB_STATEMENT, LAB_STARTER, LAB_PLAIN, LAB_BEST, LAB_FILES };

typedef struct {
  const char *name, *lesson;
  Bytes (*files[LAB_FILES])(void);
} Lab;

extern const char *const LAB_FILE_NAMES[LAB_FILES];
extern const Lab LABS[]; /* in the course's order, up to one with no name */

/* Adds each one's name and lesson to an array. */
void labs_to_json(cJSON *rows);

/* With the student's accommodation and extension. */
Schedule schedule_for(Store *store, const Assignment *assignment, const User *user);

bool assignment_is_visible(const Assignment *assignment, const User *user, int64_t now);
/* The one that the argument "assignment" names, if the actor may see it; or else the only open one.
 */
bool find_visible_assignment(Call *call, Assignment *assignment);

/* How many ranked submissions a student has left in the last 24 hours. */
typedef struct {
  int64_t limit; /* 0 if there is none, and then the rest means nothing */
  int64_t left;
  int64_t next_free; /* when `left` next goes up; 0 if none is used */
} Quota;

Quota quota_for(Store *store, const Assignment *assignment, int64_t user_id, int64_t now);

/* Null if there is no limit. */
void quota_to_json(const Quota *quota, cJSON *parent);

/* Changes to an assignment's rules or hidden data. One leaderboard never mixes two sets of them. */

/* The assignment with the rules and the data that it will have once nothing waits any more. */
Assignment assignment_as_intended(Store *store, const Assignment *assignment);

/* Gives it a new secret, from which each ranked submission gets its own data. */
void assignment_draw_secret(Store *store, Assignment *assignment);

/* Stores `wanted`, a changed copy of `current`. Its terms hold at once. Rules or data that could
 * change a stored result become its `next_revision`, and wait for a rejudge to be applied. */
void assignment_revise(Store *store, const Assignment *current, Assignment *wanted);

/* Runs the reference of a file that the edit gave, as local_grader_set_reference does. */
bool edit_run_reference(const Bundle *edit, AssignmentFile *file, LocalGrader *local, Error *error);

/* These add the ProblemFile that the rules name, and the source in it; nothing if there is none. */
void assignment_problem(Store *store, const Rules *rules, Text *out);
void assignment_reference(Store *store, const Rules *rules, Text *out);

/* Its file as it stands, with any rules that wait, and with its texts. */
void assignment_current_file(Store *store, const Assignment *assignment, AssignmentFile *file);

void assignment_store_texts(Store *store, const AssignmentFile *file);

/* Names the texts after the assignment, so that two files differ only where their contents do. */
void assignment_name_texts(AssignmentFile *file);

/* Keeps what the file was before a change, unless it is still the same. */
void assignment_keep_file(Store *store, const AssignmentFile *before, int64_t now);

/* Adds the assignment's own statement to an array, or else the built-in one, as markdown.h says. */
void statement_render(Store *store, const Assignment *assignment, cJSON *nodes);

/* The files that an assignment hands out, one by one and as a kit for laptops. */
void assignment_header(const Assignment *assignment, Language language, Text *out);
void assignment_starter(Store *store, const Assignment *assignment, Text *out);

/* Adds a ustar archive, whose bytes follow from the build, the assignment and `server` alone. That
 * is the address that `make submit` uses, and may be empty. */
void kit_write(Store *store, const Assignment *assignment, const char *server, Text *out);

#endif
