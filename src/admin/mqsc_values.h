/* Turns MQSC's words into the values that an attribute allows. */
#pragma once

#include "admin/command.h"
#include "admin/mqsc_lexer.h"

/* Each reads for argument->parameter. The caller frees argument->text, after a mistake too. */
bool mqsc_read_argument(const struct clause *clause, struct argument *argument,
                        struct mistake *mistake);
/* What WHERE compares with, which need not be a value that the attribute could have. */
bool mqsc_read_operand(const struct word *word, struct argument *argument, struct mistake *mistake);
/* The name in parentheses after a command's object. */
bool mqsc_read_name(const struct clause *clause, struct command *command, struct mistake *mistake);
