/* The subcommands, by the file that defines them. Each list ends with one that has no name. */
#ifndef SERVER_CLI_COMMANDS_H
#define SERVER_CLI_COMMANDS_H

#include "server/cli/command.h"

extern const Command GRADE_COMMANDS[], SERVICE_COMMANDS[], DOCTOR_COMMANDS[], USER_COMMANDS[],
    ASSIGNMENT_COMMANDS[], CHECK_COMMANDS[], ROSTER_COMMANDS[], SUBMISSION_COMMANDS[],
    JUDGEMENT_COMMANDS[], REJUDGE_COMMANDS[], GRADES_COMMANDS[], COPYING_COMMANDS[];

#endif
