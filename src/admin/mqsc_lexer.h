/* Splits one command into clauses: a keyword, and perhaps values in parentheses. */
#pragma once

#include "admin/mqsc_mistake.h"
#include "base/writer.h"

enum {
    /* So that a command and its PCF wrapping fit on the command queue. */
    MQSC_COMMAND_MAX = 32000
};

struct word {
    char *text; /* in upper case unless it was quoted; without quotes or trailing blanks */
    struct span where;
};

struct clause {
    struct word keyword;
    bool has_parentheses;
    struct word *values;
    size_t value_count;
    struct span where;
};

struct clauses {
    struct clause *items;
    size_t count;
};

/* The caller frees the clauses, after a mistake too. */
bool mqsc_lex(struct slice text, struct clauses *clauses, struct mistake *mistake);
void clauses_free(struct clauses *clauses);

/* Overwrites the values of PASSWORD and its like with asterisks, however wrong the rest is. */
void mqsc_mask_secrets(struct writer *text);
