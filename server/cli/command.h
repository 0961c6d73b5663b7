/* What a subcommand is, and what it is called with. */
#ifndef SERVER_CLI_COMMAND_H
#define SERVER_CLI_COMMAND_H

#include "server/store/store.h"

typedef enum {
  EXIT_DONE,
  EXIT_REFUSED, /* the thing asked about failed */
  EXIT_BROKEN,  /* a wrong call, or a fault of ours */
} Exit;

typedef enum {
  NO_DATA,
  OWN_DATA, /* takes --data, and opens the folder by itself */
  READS,    /* sees one state of the database */
  EXPORTS,  /* the same, and is then noted in the audit log */
  WRITES,   /* runs in one transaction, which is committed and audited if it ends well */
  OPENED,   /* gets the store, and makes its own transactions */
} Access;

enum { MOST_OPTIONS = 10 };

typedef struct {
  const char *form; /* "--json" or "--dataset DIR" */
  const char *help;
} Option;

typedef struct Call Call;

typedef struct {
  const char *name;     /* one word or two */
  const char *operands; /* such as "NAME DIR"; "USER..." is one or more */
  const char *summary;
  Access access;
  Exit (*run)(Call *call);
  Option options[MOST_OPTIONS];
} Command;

struct Call {
  const Command *command;
  char **operands;
  int operand_count;
  const char *values[MOST_OPTIONS], *folder;
  bool wants_help, is_dry_run;
  bool is_broken; /* makes EXIT_REFUSED an EXIT_BROKEN */
  Text line;      /* the call as it was typed, for the audit log */
  Error outcome;  /* from call_tell */
  Store *store;
  Text out;    /* for stdout */
  Error error; /* printed unless it is empty */
};

/* An option's value, "" for one without a value, or NULL if it was not given. */
const char *call_option(const Call *call, const char *name);
/* Leaves the value as it is if the option was not given. */
bool call_integer(Call *call, const char *name, int64_t least, int64_t most, int64_t *value);

/* Reads the words after the command's name, and reorders them. */
bool call_parse(Call *call, char **words);
void command_write_help(const Command *command, Text *out);

#define refused(call, ...) (error_set(&(call)->error, __VA_ARGS__), EXIT_REFUSED)
#define misused(call, ...) (error_set(&(call)->error, __VA_ARGS__), EXIT_BROKEN)

/* For a step deep in a command, whose failure is a wrong call or a fault of ours. Is false. */
#define call_break(call) (!((call)->is_broken = true))

/* Sums up what the command did. It goes to the audit log, and to stderr once it is on disk. */
#define call_tell(call, ...) error_set(&(call)->outcome, __VA_ARGS__)

/* Adds the call to the audit log, within the caller's transaction. */
void call_audit(Call *call);

/* A line for the person, on stderr. */
PRINTF_LIKE(1) void remark(const char *format, ...);

// clang-format off
#define SANDBOX_OPTION {"--sandbox WALL", "auto (the default), bubblewrap or landlock"}
// clang-format on

#endif
