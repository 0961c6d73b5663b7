#include "grader/run/compiler_messages.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/tokens.h"
#include "grader/job/source.h"
#include "grader/run/source_hints.h"
#include "grader/run/suspicions.h"
#include "grader/run/toolchain.h"

enum { MOST_COMPILER_DIAGNOSTICS = 20 };

static const char *after(const char *text, const char *prefix) {
  return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* gcc names a header's includers one to a line, from the inside out. */
static const char *includer(const char *line) {
  const char *file = line ? after(line + strspn(line, " "), "from ") : NULL;
  return file ? file : after(line, "In file included from ");
}

static bool is_our_include(const char *line) {
  const char *file = includer(line);
  return after(file, MAIN_FILE ":") || after(file, GATE_FILE ":") || after(file, PRELUDE_FILE ":");
}

/* gcc places an error at the end of the input, such as a missing brace, in our main file. */
static Phrase at_last_line(const Attempt *attempt, const char *rest) {
  long long lines = 1;
  for (const char *at = attempt->source.start; at + 1 < attempt->source.end; ++at)
    lines += *at == '\n';
  const char *name = attempt->job->file_name.text;
  const size_t place = strspn(rest, ":0123456789");
  return place > 1 ? phrase("%s:%lld:%s", name, lines, rest + place) : phrase("%s%s", name, rest);
}

/* Reads "FILE:LINE:...", and gives 0 unless the file is the student's. */
static int64_t own_line(const Attempt *attempt, const char *line) {
  const char *digits =
      after(after(after(line, "./") ? line + 2 : line, attempt->job->file_name.text), ":");
  const long number = digits ? strtol(digits, NULL, 10) : 0;
  return number > 0 && number <= INT32_MAX ? number : 0;
}

/* For a message about a header, gcc names the student's line separately: before the message if it
 * is about a template, and after it if it is about a macro. */
typedef struct {
  Attempt *attempt;
  int64_t instantiated_at;
  Diagnostic *unplaced; /* the last one, if it has no line */
} Reader;

static void hint_first_argument(const char *quoted_macro, Diagnostic *error) {
  const char *first = after(quoted_macro, "gpu_")     ? "gpu"
                      : after(quoted_macro, "rater_") ? "rater"
                                                      : NULL;
  const bool lacks_argument =
      after(error->message, "expected expression") || after(error->message, "too few arguments");
  if (first && lacks_argument)
    FORMAT(error->help,
           "An argument is missing. The first argument of %.*s is %s; simulator.h lists the rest.",
           (int)strcspn(quoted_macro, "'"), quoted_macro, first);
}

static void note_context(Reader *reader, const char *line) {
  static const char EXPANSION[] = ": note: in expansion of macro '";
  const int64_t number = own_line(reader->attempt, line);
  const char *macro = after(strstr(line, EXPANSION), EXPANSION);
  if (strstr(line, ":   required from here")) reader->instantiated_at = number;
  if (!number || !macro || !reader->unplaced) return;
  reader->unplaced->line = number;
  hint_first_argument(macro, reader->unplaced);
  reader->unplaced = NULL;
}

/* simulator.h passes each call's first argument through a helper, such as gpu_at_line, which the
 * student never wrote. Nor did they write the _at that tiles.h adds to a call's name. */
static void set_message(Diagnostic *diagnostic, const char *message) {
  const char *name = after(message, "passing argument 1 of '");
  if (!name) name = after(message, "incompatible type for argument 1 of '");
  const char *rest = name ? after(strstr(name, "_at_line'"), "_at_line'") : NULL;
  const char *call = strstr(message, "'tile_"), *suffix = call ? strstr(call, "_at'") : NULL;
  if (rest)
    FORMAT(diagnostic->message, "%.*sthis call%s", (int)(name - 1 - message), message, rest);
  else if (suffix)
    FORMAT(diagnostic->message, "%.*s%s", (int)(suffix - message), message, strchr(suffix, '\''));
  else
    FORMAT(diagnostic->message, "%s", message);
}

static void add_diagnostic(Reader *reader, const char *severity, int64_t line,
                           const char *message) {
  const bool is_error = *severity == 'e';
  Diagnostic *added = report_add(reader->attempt->report, severity, COMPILER_CODE,
                                 line ? line : reader->instantiated_at,
                                 MOST_COMPILER_DIAGNOSTICS + (is_error ? 10 : 0));
  if (added) set_message(added, message);
  reader->unplaced = added && !added->line ? added : NULL;
  reader->instantiated_at = 0;
}

/* Reads "FILE:LINE:COLUMN: error: TEXT". */
static void note_diagnostic(Reader *reader, const char *line) {
  static const char *const MARKS[][2] = {{": error: ", "error"},
                                         {": fatal error: ", "error"},
                                         {": Error: ", "error"},
                                         {": warning: ", "warning"}};
  if (*line == ' ') return; /* quoted source */
  for (size_t i = 0; i < COUNT_OF(MARKS); ++i) {
    const char *message = after(strstr(line, MARKS[i][0]), MARKS[i][0]);
    if (!message) continue;
    add_diagnostic(reader, MARKS[i][1], own_line(reader->attempt, line), message);
    return;
  }
  note_context(reader, line);
}

/* Outside the lines that quote the source or are about it, which may say anything. */
static bool tools_say(const char *output, const char *words) {
  for (const char *found = output; (found = strstr(found, words)); ++found) {
    const char *line = found;
    while (line > output && line[-1] != '\n') --line;
    const char *colon = strchr(line, ':');
    if (*line != ' ' && !(colon && colon < found && colon[1] >= '0' && colon[1] <= '9'))
      return true;
  }
  return false;
}

static Phrase limit_passed(const char *output, const Watched *watched, const Limits *limits) {
  const ProcessLimits *own = &limits->compiler;
  if (ran_out_of_cpu(&watched->ending, own->cpu_seconds) ||
      tools_say(output, "CPU time limit exceeded"))
    return phrase("%lld s of CPU time", (long long)own->cpu_seconds);
  if (watched->timed_out) return phrase("%lld s of wall time", (long long)own->wall_seconds);
  if (tools_say(output, "out of memory") || tools_say(output, "memory exhausted") ||
      tools_say(output, "Cannot allocate memory"))
    return phrase("%lld MiB of memory", (long long)own->memory_mib);
  if (watched->ending.signal == SIGXFSZ || tools_say(output, "File size limit exceeded"))
    return phrase("%lld MiB of files", (long long)limits->compiler_files_mib);
  return phrase("%s", "");
}

static bool is_one_line(Bytes source) {
  const char *newline = memchr(source.start, '\n', bytes_size(source));
  return bytes_size(source) > 0 && (!newline || newline + 1 == source.end);
}

void compiler_hint_one_line(Attempt *attempt) {
  if (!is_one_line(attempt->source)) return;
  Report *report = attempt->report;
  const Phrase before = phrase("%s", report->message);
  Diagnostic *hint = report_fail(
      report, STATUS_COMPILE_ERROR, "one_line", 0,
      "the source arrived as a single line, as happens when curl -d strips the newlines; %s",
      before.text);
  FORMAT(hint->help, "Send the file with -F source=@FILE or with --data-binary @FILE.");
}

static void hint_other_language(const Attempt *attempt, Diagnostic *error) {
  const Job *job = attempt->job;
  const bool as_c = job->language == LANGUAGE_C;
  const bool is_other = as_c ? strstr(error->message, ": No such file") &&
                                   source_language("", attempt->source) == LANGUAGE_CXX
                             : after(error->message, "simulator.h: No such file") != NULL;
  if (!is_other) return;
  const bool by_suffix = source_language(job->file_name.text, attempt->source) == job->language;
  FORMAT(error->help, "This looks like %s, but was compiled as %s. %s", as_c ? "C++" : "C",
         as_c ? "C" : "C++",
         by_suffix ? "The file's suffix chooses the language: .c for C, and .hpp or .cpp for C++."
                   : "The request's `language` chose that; leave it out.");
}

static void hint_includes(const Attempt *attempt, Diagnostic *error) {
  if (*error->help) return;
  if (strstr(error->message, ": No such file"))
    FORMAT(error->help,
           "A solution is one file, and only the simulator's header and the standard "
           "ones are here. If this one is yours, paste its text in place of this line.");
  const char *type = after(error->message, "unknown type name ");
  if (!after(type, "'Matrix'") && !after(type, "'Gpu'") && !after(type, "'Rater'") &&
      !after(type, "'Tile'"))
    return;
  const char *header = toolchain_header(&attempt->job->rules, attempt->job->language).name;
  AUTO_TOKENS Tokens tokens = tokens_of(attempt->source, WITH_DIRECTIVES);
  diagnostic_relate(error, tokens.count ? tokens.items[1].line : 1, "add #include \"%s\" here",
                    header);
  FORMAT(error->help, "%s declares the simulator's types, so it must be included first.", header);
}

/* Only its own machine's header is there, so such a solution ends at its #include. */
static bool name_other_machine(const Attempt *attempt, Diagnostic *error) {
  const bool wants_tiles = has_tiles(&attempt->job->rules);
  if (!after(error->message, wants_tiles ? "simulator.h" : "tiles.h") ||
      !strstr(error->message, ": No such file"))
    return false;
  FORMAT(error->code, "other_machine");
  FORMAT(error->message, "this solution is for %s, but the assignment is on %s",
         wants_tiles ? "the course's machine" : "the tile machine",
         wants_tiles ? "the tile machine, with tiles.h" : "the course's machine, with simulator.h");
  FORMAT(error->help, "Check that you chose the right assignment, and start from its starter.");
  return true;
}

static Diagnostic *first_error(Report *report) {
  for (size_t i = 0; i < report->diagnostic_count; ++i)
    if (strcmp(report->diagnostics[i].severity, "error") == 0) return &report->diagnostics[i];
  return NULL;
}

static void conclude(const char *output, const Watched *watched, Attempt *attempt) {
  Report *report = attempt->report;
  const Phrase limit = limit_passed(output, watched, &attempt->job->rules.limits);
  if (*limit.text) {
    FORMAT(report_fail(report, STATUS_COMPILE_ERROR, "compile_limit", 0,
                       "the compiler passed its limit of %s", limit.text)
               ->help,
           "Look for a macro or template that expands without end, or a huge initialised array.");
    attempt->starved = watched->starved;
    return;
  }
  report->status = STATUS_COMPILE_ERROR;
  FORMAT(report->message, "the source does not compile; the log has the compiler's words");
  Diagnostic *first = first_error(report);
  if (!first) return;
  const bool is_explained = name_other_machine(attempt, first);
  FORMAT(report->message, "%s%s",
         first->line ? phrase("line %lld: ", (long long)first->line).text : "", first->message);
  if (!is_explained) hint_other_language(attempt, first);
  hint_includes(attempt, first);
  if (first->line && !*first->help) hint_slip(attempt, *first);
}

static bool driver_says(const char *output, const char *words) {
  for (const char *line = output; line; line = after(strchr(line, '\n'), "\n")) {
    const char *rest = after(line, "gcc: ") ? after(line, "gcc: ") : after(line, "g++: ");
    if (after(after(rest, "fatal error: "), words)) return true;
  }
  return false;
}

/* The compiler removes what it could not finish, so a disk that was full has some room again. */
static bool is_nearly_full(const Path *scratch, const Limits *limits) {
  struct statvfs disk;
  return statvfs(scratch->text, &disk) != 0 || (disk.f_files > 0 && disk.f_favail < 16) ||
         disk.f_bavail * disk.f_frsize < (uint64_t)limits->compiler_files_mib << 21;
}

/* A full disk or a kill from outside is not the student's doing. The output quotes the source, so
 * words alone do not prove either. */
static bool is_our_fault(const char *output, const Watched *watched, const Path *scratch,
                         const Limits *limits) {
  if (*limit_passed(output, watched, limits).text) return false;
  return watched->ending.signal == SIGKILL || driver_says(output, "Killed signal terminated") ||
         driver_says(output, "cannot execute '") ||
         (strstr(output, "No space left on device") && is_nearly_full(scratch, limits));
}

static void take_line(Reader *reader, const char *line) {
  Attempt *attempt = reader->attempt;
  if (is_our_include(line)) return;
  const char *rest = after(line, MAIN_FILE);
  const Phrase moved = rest ? at_last_line(attempt, rest) : (Phrase){""};
  log_add_string(&attempt->log, rest ? moved.text : line);
  log_add_string(&attempt->log, "\n");
  note_diagnostic(reader, rest ? moved.text : line);
}

static void take_lines(Attempt *attempt, char *lines) {
  Reader reader = {.attempt = attempt};
  char *rest = NULL;
  for (char *line = strtok_r(lines, "\n", &rest), *next; line; line = next) {
    next = strtok_r(NULL, "\n", &rest);
    char *last = line + strlen(line) - 1;
    if (includer(line) && *last == ',' && is_our_include(next))
      *last = ':'; /* the list ends here */
    take_line(&reader, line);
  }
}

bool compiler_explain(const Log *output, const Watched *watched, const Path *scratch,
                      Attempt *attempt, Error *error) {
  AUTO_FREE char *text = malloc(2 * LOG_SIZE);
  if (!text) return fail_memory(error);
  log_finish(output, text);
  take_lines(attempt, memcpy(text + LOG_SIZE, text, strlen(text) + 1));
  if (!watched->ending.exit_code && !watched->ending.signal) return true;
  if (is_our_fault(text, watched, scratch, &attempt->job->rules.limits))
    return fail(error, "the compiler could not work: %s",
                *text ? phrase_clean_string(text).text : "it was killed");
  conclude(text, watched, attempt);
  return true;
}

/* gcc says "'x' may be used uninitialized", and later "note: 'x' was declared here". */
static int64_t line_of_declaration(const Attempt *attempt, const char *rest, const char *name) {
  const char *note = strstr(rest, phrase(": note: '%s' was declared here", name).text);
  if (!note) note = strstr(rest, phrase(": note: '%s' declared here", name).text);
  if (!note) return 0;
  while (note > rest && note[-1] != '\n') --note;
  return own_line(attempt, note);
}

void compiler_explain_review(const Log *output, Attempt *attempt) {
  enum { MOST_VARIABLES = 3 };
  static const char MARK[] = ": warning: '";
  const char *line = text_string(&output->head);
  for (int found = 0; line && found < MOST_VARIABLES; line = after(strchr(line, '\n'), "\n")) {
    const int64_t used = own_line(attempt, line);
    const Phrase words = phrase_clean(line, strcspn(line, "\n"));
    const char *quoted = after(strstr(words.text, MARK), MARK);
    if (!used || !quoted || !strstr(quoted, " used uninitialized")) continue;
    const Phrase name = phrase("%.*s", (int)strcspn(quoted, "'"), quoted);
    suspect_uninitialised(attempt->report, name.text, used,
                          line_of_declaration(attempt, line, name.text));
    ++found;
  }
}
