/* The report of DISPLAY ROUTE, read back as data. */
#pragma once

#include <jansson.h>

/* An array with an object for each row. Keys are the keywords in lower case. A number is a number,
 * or null where MQSC has a word for it, and NO or YES is a boolean. */
json_t *route_rows(const char *report);
