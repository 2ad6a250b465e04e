#include "cli/route_rows.h"

#include <ctype.h>
#include <stdlib.h>

#include "admin/route_commands.h"
#include "base/text.h"

static const struct attribute *column_at(const struct command_type *type, const char *item)
{
    for (const struct attribute *const *column = type->columns; *column; column++) {
        const char *keyword = (*column)->keyword;
        if (text_starts_with(item, keyword) && item[strlen(keyword)] == '(')
            return *column;
    }
    return NULL;
}

static json_t *value_of(const struct attribute *column, const char *text)
{
    if (column->kind == VALUE_INTEGER)
        return isdigit((unsigned char)*text) ? json_integer(strtoll(text, NULL, 10)) : json_null();
    if (column->kind == VALUE_CHOICE && attribute_choice(column, "YES") && !column->choices[2].word)
        return json_boolean(text_equal(text, "YES"));
    struct writer printable = {0};
    write_printable(&printable, slice_of_text(text_equal(text, " ") ? "" : text));
    json_t *value = json_string(writer_text(&printable));
    writer_free(&printable);
    return value;
}

/* A sentence has a line to itself, and no other value holds a bracket. */
static void read_items(const struct command_type *type, char *line, json_t *row)
{
    for (const struct attribute *column; (column = column_at(type, line += strspn(line, " ")));) {
        char *value = line + strlen(column->keyword) + 1;
        bool sentence = column->kind == VALUE_TEXT && column->max == INT32_MAX;
        char *end = sentence ? strrchr(value, ')') : strchr(value, ')');
        if (!end)
            return;
        *end = value[-1] = '\0';
        for (char *letter = line; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        json_object_set_new(row, line, value_of(column, value));
        line = end + 1;
    }
}

json_t *route_rows(const char *report)
{
    json_t *rows = json_array();
    json_t *row = NULL;
    char *copy = memory_copy_text(report);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        if (*line == ' ' && row)
            read_items(DISPLAY_ROUTE, line, row);
        else if (*line)
            json_array_append_new(rows, row = json_object());
    }
    free(copy);
    return rows;
}
