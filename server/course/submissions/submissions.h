/* Submissions: taking them in, showing them, grading them again and comparing them. */
#ifndef SERVER_COURSE_SUBMISSIONS_SUBMISSIONS_H
#define SERVER_COURSE_SUBMISSIONS_SUBMISSIONS_H

#include "server/course/grades/grades.h"

Step prepare_live_run, submit_own, repeat_own_submission, submit_for_student, disqualify_submission;
Step list_submissions, list_own_submissions, show_submission, give_source;
Step add_comment, list_comments, remove_comment;
Step start_rejudge, show_rejudge_progress, apply_rejudge, discard_rejudge;
Step export_sources, find_similar;

/* What a command reads at most. It is far above any limit, so that the refusal names the limit. */
enum { MOST_SOURCE_FILE_BYTES = 64 << 20 };

/* The code of the refusal to apply a rejudge too early. */
#define REJUDGE_UNFINISHED "rejudge_unfinished"

/* Checks the source, and fills in the language and the file name. `language` may be NULL, and
 * `file_name` empty. */
bool intake_examine(NewSubmission *submission, const char *language, const char *file_name,
                    Refusal *refusal);

bool answer_with_submission(Call *call, const Submission *submission);
/* For a call whose prepared job has got this report. */
void answer_with_live_run(Call *call, Report *report, const char *compiler);

/* A line with one JSON object: the members of `head`, and then those of an encoded report. */
void view_join(const cJSON *head, Bytes report, Text *out);
/* An encoded report, for a terminal. */
void view_report_text(Bytes report, const char *file_name, Bytes source, const char *shown_case,
                      Text *out);

/* A job on the sample data that points at `source`, as if that were the file at `path`. */
bool intake_make_job(const Assignment *assignment, const char *path, Bytes source, Job *job,
                     Error *error);

/* Adds a page of them to an array, without their reports. */
void view_submissions(Store *store, Selection selection, Page page, cJSON *rows);

/* The source as the compiler saw it. */
void submission_source_text(Store *store, int64_t id, Text *out);

/* A submission's comments, as far as a reader may see them: staff always, and students once the
 * assignment's marks are released. Adds "comments", and as "other_comments" those on the other
 * submissions of its sender's team. */
void view_comments_json(Store *store, const Submission *submission, bool for_staff, cJSON *object);
/* Adds those on all that the student's team has sent to an array. */
void view_all_comments(Store *store, Enrolment who, bool for_staff, cJSON *array);

#endif
