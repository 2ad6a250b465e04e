#include "mq/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool mq_name_valid(const char *name, size_t longest)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                 "0123456789./_%");
    return length >= 1 && length <= longest && name[length] == '\0';
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " ");
}

bool mq_conn_name_next(const char **rest, struct mq_address *address)
{
    const char *next = skip_blanks(*rest);
    *rest = next;
    size_t length = strcspn(next, " (),");
    if (length == 0 || length >= sizeof address->host)
        return false;
    memcpy(address->host, next, length);
    address->host[length] = '\0';
    address->port = MQ_DEFAULT_PORT;

    next = skip_blanks(next + length);
    if (*next == '(') {
        char *end = NULL;
        next = skip_blanks(next + 1);
        long port = isdigit((unsigned char)*next) ? strtol(next, &end, 10) : 0;
        if (port < 1 || port > 65535 || *skip_blanks(end) != ')')
            return false;
        address->port = (int)port;
        next = skip_blanks(skip_blanks(end) + 1);
    }
    if (*next != ',' && *next != '\0')
        return false;
    *rest = next + (*next == ',');
    return true;
}
