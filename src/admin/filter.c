#include "admin/filter.h"

#include "base/text.h"

bool comparison_suits(enum comparison comparison, const struct attribute *column)
{
    if (attribute_is_list(column))
        return comparison >= COMPARE_CONTAINS;
    if (column->kind == VALUE_CHOICE || column->kind == VALUE_FLAG)
        return comparison == COMPARE_EQ || comparison == COMPARE_NE;
    return comparison <= (column->kind == VALUE_INTEGER ? COMPARE_GE : COMPARE_NOT_LIKE);
}

static bool list_contains(const char *list, const char *wanted, bool generic)
{
    bool prefix = generic && name_is_generic(wanted);
    size_t wanted_length = strlen(wanted) - prefix;
    while (*list) {
        size_t length = strcspn(list, ",");
        if ((prefix ? length >= wanted_length : length == wanted_length) &&
            strncmp(list, wanted, wanted_length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

static bool order_passes(enum comparison comparison, int order)
{
    switch (comparison) {
    case COMPARE_LT:
        return order < 0;
    case COMPARE_GT:
        return order > 0;
    case COMPARE_EQ:
        return order == 0;
    case COMPARE_LE:
        return order <= 0;
    case COMPARE_GE:
        return order >= 0;
    default:
        return order != 0;
    }
}

bool filter_passes(const struct filter *filter, const struct cell *cell)
{
    const char *operand = filter->operand.text;
    if (!operand || !cell->text)
        return !operand && !cell->text &&
               order_passes(filter->comparison, COMPARE(cell->number, filter->operand.number));
    switch (filter->comparison) {
    case COMPARE_LIKE:
        return generic_name_matches(operand, cell->text);
    case COMPARE_NOT_LIKE:
        return !generic_name_matches(operand, cell->text);
    case COMPARE_CONTAINS:
        return list_contains(cell->text, operand, false);
    case COMPARE_EXCLUDES:
        return !list_contains(cell->text, operand, false);
    case COMPARE_CONTAINS_LIKE:
        return list_contains(cell->text, operand, true);
    case COMPARE_EXCLUDES_LIKE:
        return !list_contains(cell->text, operand, true);
    default:
        return order_passes(filter->comparison, strcmp(cell->text, operand));
    }
}
