/* What covey explain --json gives, in words. */
#pragma once

#include <jansson.h>

/* Empty, or 0, if the row lacks it. */
const char *field_text(const json_t *row, const char *key);
long long field_number(const json_t *row, const char *key);

void print_explanation(const json_t *whole, const char *qmgr);
