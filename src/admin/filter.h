/* WHERE, applied to one value. */
#pragma once

#include "admin/command.h"

bool comparison_suits(enum comparison comparison, const struct attribute *column);
bool filter_passes(const struct filter *filter, const struct cell *cell);
