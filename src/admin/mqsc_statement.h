/* Joins a script's lines into one command, and remembers where each part of it stood. */
#pragma once

#include "base/writer.h"

/* Empty when zeroed. */
struct statement {
    struct writer text;
    bool continued; /* it waits for another line */
    bool too_long;  /* and so some of it was dropped */

    bool keeps_indentation; /* after a minus sign */
    struct writer lines;    /* as they were written, one after another */
    struct statement_line *index;
    size_t line_count;
};

/* Whether the line, which has no line end, is blank or a comment. */
bool statement_ignores(const struct statement *statement, struct slice line);
void statement_add_line(struct statement *statement, struct slice line, size_t number);
/* Leaves it empty. */
void statement_free(struct statement *statement);

/* Writes "Line L, column C" for an offset into the text. */
void statement_place(const struct statement *statement, size_t offset, char *out, size_t size);
/* Writes the lines as runmqsc echoes them, without secrets. */
void statement_echo(const struct statement *statement, size_t command_number, struct writer *out);
/* The same for a line between commands. */
void statement_echo_comment(struct slice line, struct writer *out);
