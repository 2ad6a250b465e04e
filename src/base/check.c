#include "base/check.h"

#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "covey: internal error at %s:%d: %s does not hold\n", file, line, condition);
    abort();
}
