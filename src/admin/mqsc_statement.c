#include "admin/mqsc_statement.h"

#include <stdlib.h>

#include "admin/mqsc_lexer.h"
#include "admin/mqsc_report.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    LINES_MAX = 4096,
    LINES_BYTES_MAX = 1024 * 1024,
};

struct statement_line {
    size_t number;
    struct span written; /* in `lines` */
    struct span joined;  /* in `text`; empty for a comment */
    size_t skipped;      /* bytes at its start that were not joined */
};

static size_t indentation(struct slice line)
{
    size_t count = 0;
    while (count < line.length && (line.bytes[count] == ' ' || line.bytes[count] == '\t'))
        count++;
    return count;
}

static size_t trimmed_length(struct slice line)
{
    while (line.length > 0 &&
           (line.bytes[line.length - 1] == ' ' || line.bytes[line.length - 1] == '\t'))
        line.length--;
    return line.length;
}

static bool is_inside_value(struct slice text)
{
    bool quoted = false;
    int depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        quoted ^= text.bytes[i] == '\'';
        depth += quoted ? 0 : (text.bytes[i] == '(') - (text.bytes[i] == ')');
    }
    return quoted || depth > 0;
}

bool statement_ignores(const struct statement *statement, struct slice line)
{
    size_t first = indentation(line);
    if (first == line.length)
        return true;
    /* Further in than the first column, an asterisk may be the rest of a value. */
    return line.bytes[first] == '*' &&
           (first == 0 || !is_inside_value(writer_slice(&statement->text)));
}

/* Other languages' comments are mistakes, but a rule of dashes must not swallow the next line. */
static bool is_foreign_comment(const struct statement *statement, struct slice line)
{
    uint8_t first = line.bytes[indentation(line)];
    return statement->line_count == 0 && (first == '#' || first == '-' || first == '/');
}

void statement_add_line(struct statement *statement, struct slice line, size_t number)
{
    struct statement_line entry = {.number = number};
    size_t end = 0;
    if (!statement_ignores(statement, line)) {
        entry.skipped = statement->keeps_indentation ? 0 : indentation(line);
        end = trimmed_length(line);
        uint8_t sign = is_foreign_comment(statement, line) ? 0 : line.bytes[end - 1];
        statement->continued = sign == '+' || sign == '-';
        statement->keeps_indentation = sign == '-';
        end -= statement->continued;
    }
    statement->too_long |= statement->line_count == LINES_MAX ||
                           statement->lines.length > LINES_BYTES_MAX ||
                           line.length > MQSC_COMMAND_MAX;
    if (statement->too_long && statement->line_count > 0)
        return;

    entry.written = (struct span){statement->lines.length, statement->lines.length + line.length};
    write_slice(&statement->lines, line);
    entry.joined =
        (struct span){statement->text.length, statement->text.length + end - entry.skipped};
    write_bytes(&statement->text, line.bytes + entry.skipped, end - entry.skipped);
    statement->too_long |= statement->text.length > MQSC_COMMAND_MAX;
    if (statement->line_count % 64 == 0)
        statement->index =
            memory_resize(statement->index, (statement->line_count + 64) * sizeof entry);
    statement->index[statement->line_count++] = entry;
}

void statement_free(struct statement *statement)
{
    writer_free(&statement->text);
    writer_free(&statement->lines);
    free(statement->index);
    *statement = (struct statement){0};
}

void statement_place(const struct statement *statement, size_t offset, char *out, size_t size)
{
    const struct statement_line *line = &statement->index[0];
    for (size_t i = 1; i < statement->line_count; i++) {
        struct span joined = statement->index[i].joined;
        if (joined.start <= offset && joined.start < joined.end)
            line = &statement->index[i];
    }
    struct slice before = slice_of(statement->lines.bytes + line->written.start,
                                   line->skipped + offset - line->joined.start);
    text_format(out, size, "Line %zu, column %zu", line->number, report_width(before) + 1);
}

static void write_masked(struct writer *out, struct slice text)
{
    write_slice(out, text);
    mqsc_mask_secrets(out);
}

static void echo_line(struct writer *out, size_t command_number, struct slice line)
{
    if (command_number > 0)
        write_format(out, "%6zu : ", command_number);
    else
        write_format(out, "%6s : ", "");
    report_text(out, line);
    write_u8(out, '\n');
}

void statement_echo_comment(struct slice line, struct writer *out)
{
    struct writer masked = {0};
    write_masked(&masked, line);
    echo_line(out, 0, writer_slice(&masked));
    writer_free(&masked);
}

void statement_echo(const struct statement *statement, size_t command_number, struct writer *out)
{
    struct writer masked = {0};
    write_masked(&masked, writer_slice(&statement->text));
    for (size_t i = 0; i < statement->line_count; i++) {
        const struct statement_line *line = &statement->index[i];
        struct slice written = slice_of(statement->lines.bytes + line->written.start,
                                        line->written.end - line->written.start);
        size_t joined_length = line->joined.end - line->joined.start;
        if (i > 0 && joined_length == 0) {
            statement_echo_comment(written, out);
            continue;
        }
        struct writer shown = {0};
        write_slice(&shown, written);
        memcpy(shown.bytes + line->skipped, writer_slice(&masked).bytes + line->joined.start,
               joined_length);
        echo_line(out, i == 0 ? command_number : 0, writer_slice(&shown));
        writer_free(&shown);
    }
    writer_free(&masked);
}
