#include "server/store/assignments.h"

#include "server/cli/commands.h"

static Exit set_dataset(Call *call) {
  Assignment assignment;
  AUTO_TEXT Text data = {0};
  if (!assignments_find(call->store, call->operands[0], &assignment))
    return refused(call, "there is no assignment '%s'", call->operands[0]);
  if (!dataset_load(&assignment.rules, call->operands[1], &data, &call->error)) return EXIT_REFUSED;
  assignment.dataset = datasets_add(call->store, text_bytes(&data));
  assignments_revise(call->store, &assignment);
  return EXIT_DONE;
}

const Command ASSIGNMENT_COMMANDS[] = {
    {"assignment dataset",
     "NAME DIR",
     "Make the four files in DIR the hidden data",
     WRITES,
     set_dataset,
     {{0}}},
    {0},
};
