/* Finds the subcommand, opens what it needs, runs it and prints what it has to say. */
#include <fcntl.h>
#include <signal.h>
#include <sodium.h>
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/queue/frames.h"
#include "server/store/folder.h"

static const Command *const GROUPS[] = {
    GRADE_COMMANDS,
    SERVICE_COMMANDS,
    DOCTOR_COMMANDS,
    ASSIGNMENT_COMMANDS,
    CHECK_COMMANDS,
    ROSTER_COMMANDS,
    USER_COMMANDS,
    SUBMISSION_COMMANDS,
    JUDGEMENT_COMMANDS,
    REJUDGE_COMMANDS,
    GRADES_COMMANDS,
    COPYING_COMMANDS,
    NULL,
};

/* How many words the command's name takes, or 0 if they do not spell it. */
static int spelled(const Command *command, char **words) {
  const size_t first = strcspn(command->name, " ");
  if (strlen(words[0]) != first || strncmp(words[0], command->name, first) != 0) return 0;
  if (!command->name[first]) return 1;
  return words[1] && strcmp(words[1], command->name + first + 1) == 0 ? 2 : 0;
}

static const Command *find_command(char **words, int *length) {
  const Command *found = NULL;
  *length = 0;
  for (size_t group = 0; GROUPS[group]; ++group) {
    for (const Command *command = GROUPS[group]; command->name; ++command) {
      if (spelled(command, words) <= *length) continue;
      *length = spelled(command, words);
      found = command;
    }
  }
  return found;
}

static Phrase synopsis(const Command *command) {
  return phrase("%s %s", command->name, command->operands);
}

static int widest_synopsis(void) {
  size_t widest = 0;
  for (size_t group = 0; GROUPS[group]; ++group)
    for (const Command *command = GROUPS[group]; command->name; ++command)
      if (strlen(synopsis(command).text) > widest) widest = strlen(synopsis(command).text);
  return (int)widest;
}

/* Lists the commands whose names start with `prefix`, and returns whether there are any. */
static bool list_commands(const char *prefix, Text *out) {
  const size_t before = out->length;
  const int width = widest_synopsis();
  for (size_t group = 0; GROUPS[group]; ++group)
    for (const Command *command = GROUPS[group]; command->name; ++command)
      if (strncmp(command->name, prefix, strlen(prefix)) == 0)
        text_printf(out, "  %-*s  %s\n", width, synopsis(command).text, command->summary);
  return out->length > before;
}

static bool asks_for_help(const char *word) {
  return word &&
         (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0);
}

static Exit explain_commands(Call *call, char **words) {
  AUTO_TEXT Text help = {0};
  text_add_string(&help, "usage: attnjudge COMMAND [OPTION...]\n\n");
  const bool is_group = words[0] && list_commands(phrase("%s ", words[0]).text, &help);
  if (!is_group) list_commands("", &help);
  text_add_string(&help, "\nEach command has --help.\n");
  const char *next = words[is_group];
  if (asks_for_help(next)) {
    text_add_bytes(&call->out, text_bytes(&help));
    return EXIT_DONE;
  }
  write_fully(STDERR_FILENO, help.bytes, help.length); /* the exit status says it too */
  return next ? misused(call, "there is no command '%s'", next) : misused(call, "name a command");
}

static bool print_output(Call *call) {
  const bool printed = call->out.failed
                           ? fail_memory(&call->error)
                           : write_fully(STDOUT_FILENO, call->out.bytes, call->out.length) ||
                                 fail_errno(&call->error, "cannot write the output");
  text_free(&call->out);
  return printed;
}

/* Tokens exist only in the output, so it is printed before they are committed; unless a slow reader
 * could then keep the database locked. */
static bool commit_with_output(Call *call) {
  enum { PIPE_BYTES = 64 * 1024 };
  call_audit(call);
  const bool cannot_block =
      call->out.length <= PIPE_BYTES || lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
  const bool prints =
      call->command->access == WRITES && cannot_block && !store_has_failed(call->store);
  if ((prints || call->out.failed) && !print_output(call)) {
    store_rollback(call->store);
    return fail(&call->error, "%s; nothing was stored", call->error.text);
  }
  return store_commit(call->store, &call->error) ||
         fail(&call->error, "%s; nothing was stored, whatever was printed", call->error.text);
}

static Exit run_command(Call *call) {
  const Exit status = call->command->run(call);
  return status == EXIT_REFUSED && call->is_broken ? EXIT_BROKEN : status;
}

static Exit run_with_store(Call *call) {
  const Access access = call->command->access;
  if (access == WRITES) store_begin_on_use(call->store);
  if (access == READS || access == EXPORTS) store_begin_reading(call->store);
  const Exit status = run_command(call);
  const bool keeps =
      (access == WRITES || access == EXPORTS) && status == EXIT_DONE && !call->is_dry_run;
  if (keeps && access == EXPORTS) {
    store_end_reading(call->store);
    store_begin(call->store);
  }
  if (!keeps) store_rollback(call->store);
  if (keeps ? commit_with_output(call) : store_check(call->store, &call->error)) return status;
  text_free(&call->out);
  return EXIT_BROKEN;
}

static Exit run(Call *call, char **words) {
  int length;
  if (words[0] && strcmp(words[0], "--version") == 0) {
    text_add_string(&call->out, "attnjudge " VERSION "\n");
    return EXIT_DONE;
  }
  if (!words[0] || !(call->command = find_command(words, &length)))
    return explain_commands(call, words);
  if (!call_parse(call, words + length))
    return misused(call, "%s; see `attnjudge %s --help`", call->error.text, call->command->name);
  if (call->wants_help) {
    command_write_help(call->command, &call->out);
    return EXIT_DONE;
  }
  call->folder = data_folder_choose(call->folder);
  if (call->command->access <= OWN_DATA) return run_command(call);
  call->store = store_open(call->folder, STORE_MUST_EXIST, &call->error);
  return call->store ? run_with_store(call) : EXIT_BROKEN;
}

/* A broken pipe or a file past its limit is an error to report, and a closed standard descriptor
 * must not become the database's. */
static bool prepare_process(void) {
  for (int fd = 0; fd <= STDERR_FILENO; ++fd)
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) return false;
  return signal(SIGPIPE, SIG_IGN) != SIG_ERR && signal(SIGXFSZ, SIG_IGN) != SIG_ERR &&
         signal(SIGCHLD, SIG_DFL) != SIG_ERR && sodium_init() >= 0;
}

int main(int argc, char **argv) {
  if (argc < 1 || !prepare_process()) return EXIT_BROKEN;
  if (argc == 2 && strcmp(argv[1], LOCAL_WORKER_COMMAND) == 0) return local_worker_main();
  Call call = {0};
  Exit status = run(&call, argv + 1);
  store_close(call.store);
  if (!print_output(&call)) status = EXIT_BROKEN;
  if (status != EXIT_DONE && *call.error.text) remark("attnjudge: %s", call.error.text);
  if (status == EXIT_DONE && *call.outcome.text) remark("%s", call.outcome.text);
  text_free(&call.line);
  return status;
}
