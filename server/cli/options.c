/* A command's line and its help, both from its signature. getopt_long is not used, since it takes
 * the start of a name too, which would make --as of one command the --assignment of another. */
#include "server/cli/command.h"

static const Parameter DRY_RUN = FLAG("dry-run", "say what would change, and store nothing");
static const Parameter YES = FLAG("yes", "do not ask before lowering a grade or resetting a key");
static const Parameter REVISION = REVISION_PARAMETER;
static const Parameter KEY = {"idempotency-key", "KEY",
                              "a second command with the same key acts once"};
static const Parameter DATA = {
    "data", "DIR", "the data folder; by default $ATTNJUDGE_DATA, the package's, or ./data"};
static const Parameter HELP = FLAG("help", "print this");

typedef struct {
  const Parameter *parameters[MOST_PARAMETERS + 6];
  size_t count;
} Options;

static void add_option(Options *options, const Parameter *parameter) {
  options->parameters[options->count++] = parameter;
}

static Options options_of(const Command *command) {
  Options options = {0};
  for (const Parameter *each = command->signature.parameters; each->name; ++each)
    if (each->position != AS_OPERAND) add_option(&options, each);
  if (command->writes) {
    add_option(&options, &DRY_RUN);
    add_option(&options, &YES);
    add_option(&options, &REVISION);
    add_option(&options, &KEY);
  }
  if (command->takes_data) add_option(&options, &DATA);
  add_option(&options, &HELP);
  return options;
}

static Phrase operands_of(const Signature *signature) {
  Phrase all = {""};
  for (const Parameter *each = signature->parameters; each->name; ++each)
    if (each->position == AS_OPERAND)
      all = phrase(each->may_be_left_out ? "%s [%s%s]" : "%s %s%s", all.text, each->placeholder,
                   each->repeats ? "..." : "");
  return all;
}

Phrase synopsis(const Signature *signature) {
  return phrase("%s%s", signature->name, operands_of(signature).text);
}

static Phrase form_of(const Parameter *option) {
  return option->placeholder ? phrase("--%s %s", option->name, option->placeholder)
                             : phrase("--%s", option->name);
}

void options_write_help(const Command *command, Text *out) {
  const Options options = options_of(command);
  text_printf(out, "usage: attnjudge %s [OPTION...]\n\n%s.\n\n", synopsis(&command->signature).text,
              command->signature.summary);
  for (size_t i = 0; i < options.count; ++i)
    text_printf(out, "  %-25s%s\n", form_of(options.parameters[i]).text,
                options.parameters[i]->help);
}

/* The first that lacks a word, or with `optional_too` the first that can take one; or NULL. */
static const Parameter *open_operand(const Invocation *invocation, bool optional_too) {
  for (const Parameter *each = invocation->command.signature.parameters; each->name; ++each) {
    const bool is_empty = !argument(invocation, each->name);
    if (each->position == AS_OPERAND &&
        (optional_too ? is_empty || each->repeats : is_empty && !each->may_be_left_out))
      return each;
  }
  return NULL;
}

static bool take_operand(Invocation *invocation, const char *word) {
  const Parameter *operand = open_operand(invocation, true);
  if (!operand) return fail(&invocation->error, "'%s' is one word too many", word);
  bundle_add_string(&invocation->arguments, operand->name, word);
  return true;
}

static const Parameter *find_option(const Command *command, const char *word) {
  if (strcmp(word, "-h") == 0) return &HELP;
  const Options options = options_of(command);
  const Phrase name = phrase("%.*s", (int)strcspn(word, "="), word);
  for (size_t i = 0; i < options.count; ++i)
    if (strcmp(name.text, phrase("--%s", options.parameters[i]->name).text) == 0)
      return options.parameters[i];
  return NULL;
}

static void add_to_line(Invocation *invocation, const char *word) {
  text_printf(&invocation->line, strchr(word, ' ') ? " '%s'" : " %s", word);
}

/* Returns how many words it took, or 0 for a mistake. */
static int take_option(Invocation *invocation, char **words) {
  Error *error = &invocation->error;
  const Parameter *option = find_option(&invocation->command, words[0]);
  if (!option) return fail(error, "there is no option %s", words[0]);
  const char *equals = strchr(words[0], '=');
  const char *value = equals ? equals + 1 : words[1];
  if (option->placeholder && (!value || !*value))
    return fail(error, "a value is missing: %s", form_of(option).text);
  if (!option->placeholder && equals) return fail(error, "--%s takes no value", option->name);
  if (argument(invocation, option->name)) return fail(error, "--%s is given twice", option->name);
  bundle_add_string(&invocation->arguments, option->name, option->placeholder ? value : "");
  const int count = option->placeholder && !equals ? 2 : 1;
  if (option == &KEY)
    return count; /* it opens the stored reply, so it stays out of the audit log */
  for (int i = 0; i < count; ++i) add_to_line(invocation, words[i]);
  return count;
}

static bool take_words(Invocation *invocation, char **words) {
  bool takes_options = true; /* until a -- */
  while (*words && !argument(invocation, "help")) {
    const char *word = *words;
    const bool is_separator = takes_options && strcmp(word, "--") == 0;
    if (takes_options && !is_separator && word[0] == '-' && word[1]) {
      const int count = take_option(invocation, words);
      if (count == 0) return false;
      words += count;
      continue;
    }
    if (is_separator)
      takes_options = false;
    else if (!take_operand(invocation, word))
      return false;
    add_to_line(invocation, word);
    ++words;
  }
  return true;
}

bool options_parse(Invocation *invocation, char **words) {
  const Signature *signature = &invocation->command.signature;
  text_add_string(&invocation->line, signature->name);
  if (!take_words(invocation, words)) return false;
  if (invocation->arguments.packed.failed) return fail_memory(&invocation->error);
  if (argument(invocation, "help")) return true;
  if (open_operand(invocation, false))
    return fail(&invocation->error, "something is missing: it needs%s",
                operands_of(signature).text);
  Refusal refusal;
  const char *revision = argument(invocation, REVISION.name);
  return ((!revision || parameter_check_integer(&REVISION, revision, &refusal)) &&
          signature_check(signature, &invocation->arguments, &refusal)) ||
         fail(&invocation->error, "%s", refusal.message.text);
}
