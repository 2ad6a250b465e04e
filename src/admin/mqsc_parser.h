/* From the text of one MQSC command, with its lines already joined, to a command. */
#pragma once

#include "admin/command.h"
#include "admin/mqsc_mistake.h"

/* Needs no queue manager. The caller frees the command, after a mistake too. */
bool mqsc_parse(struct slice text, struct command *command, struct mistake *mistake);
