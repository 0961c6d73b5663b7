/* Help with finding copied work. */
#include "base/tar.h"
#include "server/course/layout.h"
#include "server/course/local_grader.h"
#include "server/course/submissions/matches.h"
#include "server/course/submissions/submissions.h"
#include "server/course/submissions/text_hash.h"
#include "server/store/people.h"

/* Teammates share a folder, so that they are not compared with each other. */
static Phrase team_folder_name(Store *store, const Team *team) {
  enum { LONG_NAME_BYTES = 120 };
  Phrase name = {""};
  for (User member = {0}; team_next_member(store, team, &member);) {
    const Phrase longer =
        phrase("%s%s%s", name.text, *name.text ? "+" : "", name_as_file(member.name).text);
    if (*name.text && strlen(longer.text) > LONG_NAME_BYTES) return phrase("%s+", name.text);
    name = longer;
  }
  return name;
}

static void add_source(Call *call, int64_t id, Bundle *files) {
  AUTO_TEXT Text source = {0};
  Submission submission;
  if (!submissions_find(call->store, id, &submission)) return;
  submission_source_text(call->store, id, &source);
  const Team team =
      teams_find(call->store, (Enrolment){submission.assignment_id, submission.user_id});
  const Phrase folder =
      team.id ? team_folder_name(call->store, &team) : name_as_file(submission.login);
  const Phrase path = phrase("%s/%lld.%s", folder.text, (long long)id,
                             submission.language == LANGUAGE_C ? "c" : "cpp");
  if (!team.id || !bundle_string(files, path.text))
    bundle_add(files, path.text, text_bytes(&source));
}

static void answer_with_tar(Call *call, const Assignment *assignment, const Bundle *files) {
  Text *out = call_body(call, BODY_TAR);
  const Phrase folder = phrase("%s-sources", name_as_file(assignment->name).text);
  for (Piece file = {0}; bundle_next(files, NULL, &file);)
    tar_add(out, path_join(folder.text, file.name).text, file.value);
  tar_end(out);
  out->failed |= files->packed.failed;
}

bool export_sources(Call *call) {
  const char *folder = call_argument(call, "folder");
  if (folder && !*call->actor.account)
    return deny_argument(call, "the sources come as a tar file, so leave out " ARGUMENT("folder"));
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment) || !check_section(call)) return false;
  AUTO_CLASS_GRADES ClassGrades class = class_grades(call->store, &assignment, 0);
  AUTO_BUNDLE Bundle files = {0};
  int count = 0;
  for (const Grade *grade = class.grades; grade < class.grades + class.count; ++grade) {
    if (!grade->activity.latest || !call_covers(call, &class.students[grade - class.grades]))
      continue;
    const int64_t counted = grade->counted.submission.id;
    add_source(call, counted ? counted : grade->activity.latest, &files);
    ++count;
  }
  if (folder) {
    *call_body(call, BODY_FILES) = files.packed;
    files = (Bundle){0};
  } else {
    answer_with_tar(call, &assignment, &files);
  }
  call_sum_up(call, "wrote the sources of %d students to %s", count,
              folder ? folder : "a tar file");
  return true;
}

static void add_outside_files(const cJSON *files, Matches *matches) {
  const cJSON *file;
  cJSON_ArrayForEach(file, files) {
    matches_add(matches,
                &(Fingerprinted){.fingerprint = json_string(file, "fingerprint"),
                                 .dataflow = json_string(file, "dataflow"),
                                 .login = json_string(file, "path"),
                                 .error_rate = json_real(file, "error_rate"),
                                 .score = json_real(file, "score")},
                json_string(file, "text"));
  }
}

/* Only the sources in a group are read, which are few of a class's. */
static void hash_texts(Store *store, const Group *group) {
  for (Member *member = group->members; member < group->members + group->count; ++member) {
    if (!member->submission_id) continue;
    AUTO_TEXT Text source = {0};
    submissions_source(store, member->submission_id, &source);
    member->text = text_hash(text_bytes(&source));
  }
}

static cJSON *add_row(const Member *member, size_t group, cJSON *rows) {
  cJSON *row = json_add_object(rows, NULL);
  json_add_integer(row, "group", (int64_t)group);
  json_add_string(row, "who", member->who);
  json_add_id(row, "submission", member->submission_id);
  json_add_time(row, "submitted_at", member->arrived);
  json_add_real(row, "error_rate", member->error_rate);
  json_add_real(row, "score", member->score);
  json_add_string(row, "kind", member->kind == MATCH_DATAFLOW ? "dataflow" : "instructions");
  return row;
}

static void add_rows(Store *store, const Matches *matches, int64_t graded_students, cJSON *rows) {
  for (size_t number = 1; number <= matches->group_count; ++number) {
    const Group *group = &matches->groups[number - 1];
    const size_t students = group_count_students(group);
    hash_texts(store, group);
    for (const Member *member = group->members; member < group->members + group->count; ++member) {
      const Member *twin = group_find_same_text(group, member);
      cJSON *row = add_row(member, number, rows);
      json_add_integer(row, "students", (int64_t)students);
      json_add_integer(row, "of_students", graded_students);
      json_add_text(row, "same_text_as", twin ? twin->who : "");
    }
  }
}

static const char *heading(const Matches *matches) {
  for (size_t i = 0; i < matches->group_count; ++i)
    if (matches->groups[i].members->kind == MATCH_DATAFLOW)
      return "Those in one group issued the same instructions or, where the kind is dataflow, "
             "computed their answers by the same steps.";
  return "Those in one group issued the same instructions.";
}

#define CAVEAT                                                                                 \
  "A match is a lead, not proof: simple solutions coincide honestly, and so do copies of the " \
  "starter."

/* On the sample data, and in any language. NULL if it cannot be graded. */
static Report *grade_own(LocalGrader *local, Assignment assignment, Bytes source, Error *error) {
  Job job;
  assignment.languages = assignment_default().languages;
  assignment.rules.hints = HINTS_NONE;
  return intake_make_job(&assignment, "starter", source, &job, error)
             ? local_grader_report(local, job, error)
             : NULL;
}

/* Without the starter's hashes the list is only longer, so a failure is a note. */
static Report *grade_starter(Call *call, LocalGrader *local, const Assignment *assignment) {
  AUTO_TEXT Text source = {0};
  Error error = {"out of memory"};
  assignment_starter(call->store, assignment, &source);
  Report *report =
      source.failed ? NULL : grade_own(local, *assignment, text_bytes(&source), &error);
  if (!report || report->status == STATUS_COMPILE_ERROR)
    call_note(call, "copies of the starter are not left out, since it cannot be graded: %s",
              report ? report->message : error.text);
  return report;
}

/* They are public in the source. A lab may have been renamed or varied, so each is tried. */
static void add_model_answers(Call *call, LocalGrader *local, const Assignment *assignment,
                              Matches *matches) {
  for (const Lab *lab = LABS; has_tiles(&assignment->rules) && lab->name; ++lab) {
    for (int file = LAB_PLAIN; file < LAB_FILES; ++file) {
      Error error;
      AUTO_FREE Report *report = grade_own(local, *assignment, lab->files[file](), &error);
      if (!report) {
        call_note(call, "the model answers are not compared, since they cannot be graded: %s",
                  error.text);
        return;
      }
      if (report_find(report, "unknown_name")) break;
      if (report->status != STATUS_GRADED) continue;
      const Phrase who = phrase("model answer %s/%s", lab->name, LAB_FILE_NAMES[file]);
      matches_add(matches,
                  &(Fingerprinted){.fingerprint = report->fingerprint,
                                   .dataflow = report->dataflow,
                                   .login = who.text,
                                   .error_rate = report->figures.error_rate,
                                   .score = report->figures.score},
                  text_hash(lab->files[file]()).text);
    }
  }
}

bool find_similar(Call *call) {
  Assignment assignment;
  if (!find_chosen_assignment(call, &assignment)) return false;
  const char *given = call_argument(call, "outside");
  AUTO_JSON cJSON *outside = given ? json_parse(string_bytes(given)) : NULL,
                  *json = cJSON_CreateObject();
  if (given && !outside) return deny_argument(call, "the other solutions are not given as JSON");
  AUTO_LOCAL_GRADER LocalGrader local = {0};
  assignment_problem(call->store, &assignment.rules, &local.data);
  AUTO_FREE Report *starter = grade_starter(call, &local, &assignment);
  AUTO_MATCHES Matches matches = {
      .starter = {starter ? starter->fingerprint : "", starter ? starter->dataflow : ""}};
  AUTO_QUERY Query solutions = fingerprints_of_class(call->store, assignment.id);
  for (Fingerprinted each; fingerprints_next(&solutions, &each);) matches_add(&matches, &each, "");
  add_outside_files(json_get(outside, "files"), &matches);
  add_model_answers(call, &local, &assignment, &matches);
  if (!matches_group(&matches)) return deny(call, 503, UNAVAILABLE, "out of memory");
  if (matches.without_dataflow)
    call_note(
        call,
        "%zu result%s no dataflow, and can match only by instructions; " OPERATION("rejudge")
            FOR_TERMINAL(" with " ARGUMENT("assignment=%s")) ", once applied, adds the dataflow",
        matches.without_dataflow, matches.without_dataflow == 1 ? " has" : "s have",
        assignment.name);
  json_add_string(json, "note", CAVEAT);
  add_rows(call->store, &matches, count_graded_students(call->store, assignment.id),
           json_add_array(json, "matches"));
  json_add_integer(json, "without_dataflow", (int64_t)matches.without_dataflow);
  if (!call->wants_text) return call_answer(call, json);
  Text *out = call_body(call, BODY_TEXT);
  text_printf(out, "%s\n%s\n\n", heading(&matches), CAVEAT);
  table_write(json_get(json, "matches"), out);
  if (matches.group_count > 0)
    text_add_string(out,
                    "\nA group has so many students, of those with a graded solution. Texts are "
                    "the same\nif only their comments, white space and names differ.\n");
  return true;
}
