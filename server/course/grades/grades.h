/* Grades as they follow from what is stored, and the marks that staff add to them. */
#ifndef SERVER_COURSE_GRADES_GRADES_H
#define SERVER_COURSE_GRADES_GRADES_H

#include "server/course/assignments/assignments.h"
#include "server/course/grades/grade.h"

Step adjust_points, read_marks, import_marks, list_marks, release_marks, hide_marks,
    override_points;
Step set_rubric_item, remove_rubric_item, list_rubric, mark_work;
Step show_leaderboard, list_doubts, show_class, show_gradesheet, list_sections, export_grades;

/* The student's whole pool. */
int64_t late_days_for(Store *store, const User *user);

/* Their own, or the latest in their team. */
Schedule schedule_for_rank(Store *store, const Assignment *assignment, const User *user);

Grade grade_for(Store *store, const Assignment *assignment, const User *user);
/* As it would be once that rejudge, of any assignment, is applied. */
Grade grade_in_rejudge(Store *store, const Assignment *assignment, const User *user,
                       int64_t rejudge_id);

/* Every student by login, each with a grade that has its rank. */
typedef struct {
  User *students;
  Grade *grades;
  size_t count;
} ClassGrades;

#define AUTO_CLASS_GRADES __attribute__((cleanup(class_grades_free)))

/* As they are, or with the id of a rejudge, as they would be once it is applied. */
ClassGrades class_grades(Store *store, const Assignment *assignment, int64_t rejudge_id);
/* NULL if no student has that login. */
const Grade *class_grades_find(const ClassGrades *class, const char *login);
void class_grades_free(ClassGrades *class);

/* Works out again each grade whose facts have changed in this transaction, with its entries on the
 * leaderboard. Unless `audit_id` is 0, it records for that entry how they differ. Returns whether
 * any has fallen. */
bool grades_refresh(Store *store, int64_t audit_id);

/* As team_next_member, but only those who may be ranked. */
bool next_ranked_member(Store *store, int64_t assignment_id, const Team *team, User *member);

/* Why this grade: the steps from a score to points, as sentences that are added to a JSON array. */

/* What one submission earns. */
void reasons_for_assessment(const Grading *grading, const Schedule *schedule,
                            const Assessment *worth, cJSON *why);

/* That, and whether it is the one that counts. */
void reasons_for_submission(const Grading *grading, const Grade *grade, const Assessment *worth,
                            cJSON *why);

/* The submission that counts, any that looks better and does not, and any override. */
void reasons_for_grade(const Grading *grading, const Grade *grade, cJSON *why);

/* Each mark and what they come to, if the reader may see them. */
void reasons_for_marks(Store *store, Enrolment who, const Grade *grade, bool for_staff, cJSON *why);

/* Whether it was given for another submission than the one that counts. */
bool mark_is_outdated(Mark mark, const Grade *grade);

/* Takes points as people and spreadsheets write them. */
bool read_points(Call *call, const char *text, double *points);
/* These two record the change. A mark with a rubric item's name must have its points. */
bool give_mark(Call *call, const Assignment *assignment, const User *user, Mark mark);
bool take_mark_back(Call *call, const Assignment *assignment, const User *user, const char *reason);

/* Whether results from two versions of the program's rules count side by side. */
bool has_mixed_rules(Store *store, const Assignment *assignment, Phrase *words);

/* A gradebook would show the students unreleased marks. `advice` ends the note that says so. */
void leave_out_unreleased(Call *call, const Assignment *assignment, ClassGrades *class,
                          const char *advice);
/* Notes what could make a grade that leaves us wrong or surprising. */
void note_doubts(Call *call, const Assignment *assignment, const ClassGrades *class);

/* Ends the summary with whether students see what was done. */
void sum_up_release(Call *call, int64_t assignment_id);

#endif
