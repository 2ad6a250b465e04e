/* MQSC's words beyond those that commands declare, and help with misspelt ones. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each gives the word itself unless it is a short form. */
const char *mqsc_long_verb(const char *word);
const char *mqsc_long_object(const char *word);
const char *mqsc_long_keyword(const char *word);

/* Valid in IBM MQ or in Covey. With no object, whether the verb is. */
bool mqsc_is_command(const char *verb, const char *object);
/* Valid on some command of IBM MQ's, and on none of Covey's that does not declare it. */
bool mqsc_is_lacking_keyword(const char *keyword);

/* Finds the word that was most likely meant. Zero it, set `typed`, and offer it candidates. */
struct suggestion {
    const char *typed;
    size_t distance;
    char advice[64]; /* " Did you mean WORD?", or empty while nothing is near */
};

void suggest(struct suggestion *suggestion, const char *candidate);
/* Offers every verb, or with `verb` every object that it takes. */
void suggest_command_word(struct suggestion *suggestion, const char *verb);
