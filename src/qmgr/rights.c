#include "qmgr/rights.h"

#include "base/memory.h"
#include "base/text.h"

enum {
    RIGHTS_MQI = 0x3fff,
    RIGHTS_ADMINISTRATION = 0x7e0000,
    RIGHTS_OBJECT = RIGHT_CHANGE | RIGHT_DELETE | RIGHT_DISPLAY,
    RIGHTS_SET_CONTEXT = RIGHT_SET_IDENTITY | RIGHT_SET_ALL,
    RIGHTS_CONTEXT = RIGHT_PASS_IDENTITY | RIGHT_PASS_ALL | RIGHTS_SET_CONTEXT,
};

/* `all` is what ALL means there. It never includes CRT. */
static const struct {
    const char *name;
    uint32_t all;
} types[PROFILE_TYPE_END] = {
    [PROFILE_QMGR] = {"QMGR", RIGHTS_OBJECT | RIGHTS_SET_CONTEXT | RIGHT_ALTERNATE_USER |
                                  RIGHT_CONNECT | RIGHT_INQUIRE | RIGHT_SET | RIGHT_CONTROL |
                                  RIGHT_SYSTEM},
    [PROFILE_QUEUE] = {"QUEUE", RIGHTS_OBJECT | RIGHTS_CONTEXT | RIGHT_BROWSE | RIGHT_GET |
                                    RIGHT_PUT | RIGHT_INQUIRE | RIGHT_SET | RIGHT_CLEAR},
    [PROFILE_RQMNAME] = {"RQMNAME", RIGHTS_CONTEXT | RIGHT_PUT},
    [PROFILE_NAMELIST] = {"NAMELIST", RIGHTS_OBJECT | RIGHT_INQUIRE},
    [PROFILE_AUTHINFO] = {"AUTHINFO", RIGHTS_OBJECT | RIGHT_INQUIRE},
    [PROFILE_CHANNEL] = {"CHANNEL", RIGHTS_OBJECT | RIGHT_CONTROL | RIGHT_CONTROL_EXTENDED},
    [PROFILE_CLNTCONN] = {"CLNTCONN", RIGHTS_OBJECT},
    [PROFILE_COMMINFO] = {"COMMINFO", RIGHTS_OBJECT},
    [PROFILE_LISTENER] = {"LISTENER", RIGHTS_OBJECT | RIGHT_CONTROL},
    [PROFILE_PROCESS] = {"PROCESS", RIGHTS_OBJECT | RIGHT_INQUIRE | RIGHT_SET},
    [PROFILE_SERVICE] = {"SERVICE", RIGHTS_OBJECT | RIGHT_CONTROL},
    [PROFILE_TOPIC] = {"TOPIC", RIGHTS_OBJECT | RIGHTS_CONTEXT | RIGHT_PUBLISH | RIGHT_SUBSCRIBE |
                                    RIGHT_RESUME | RIGHT_CLEAR | RIGHT_CONTROL},
};

struct word {
    const char *text;
    uint32_t rights;
};

/* In the order in which they are shown. */
static const struct word single_rights[] = {
    {"ALTUSR", RIGHT_ALTERNATE_USER},
    {"BROWSE", RIGHT_BROWSE},
    {"CHG", RIGHT_CHANGE},
    {"CLR", RIGHT_CLEAR},
    {"CONNECT", RIGHT_CONNECT},
    {"CRT", RIGHT_CREATE},
    {"DLT", RIGHT_DELETE},
    {"DSP", RIGHT_DISPLAY},
    {"GET", RIGHT_GET},
    {"INQ", RIGHT_INQUIRE},
    {"PUT", RIGHT_PUT},
    {"PASSALL", RIGHT_PASS_ALL},
    {"PASSID", RIGHT_PASS_IDENTITY},
    {"SET", RIGHT_SET},
    {"SETALL", RIGHT_SET_ALL},
    {"SETID", RIGHT_SET_IDENTITY},
    {"PUB", RIGHT_PUBLISH},
    {"SUB", RIGHT_SUBSCRIBE},
    {"RESUME", RIGHT_RESUME},
    {"CTRL", RIGHT_CONTROL},
    {"CTRLX", RIGHT_CONTROL_EXTENDED},
    {"SYSTEM", RIGHT_SYSTEM},
};

static const struct word sets_of_rights[] = {
    {"NONE", 0},
    {"ALL", UINT32_MAX},
    {"ALLADM", RIGHTS_ADMINISTRATION},
    {"ALLMQI", RIGHTS_MQI},
};

const char *profile_type_name(enum profile_type type)
{
    return types[type].name;
}

static const struct word *find_word(const struct word *words, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(words[i].text, text))
            return &words[i];
    return NULL;
}

bool rights_parse(const char *word, enum profile_type type, uint32_t *rights)
{
    const struct word *single = find_word(single_rights, ARRAY_LENGTH(single_rights), word);
    const struct word *set = find_word(sets_of_rights, ARRAY_LENGTH(sets_of_rights), word);
    if (single)
        *rights = single->rights;
    else if (set)
        *rights = set->rights & types[type].all;
    return single || set;
}

void rights_write(struct writer *out, uint32_t rights)
{
    const char *separator = "";
    for (size_t i = 0; i < ARRAY_LENGTH(single_rights); i++) {
        if (rights & single_rights[i].rights) {
            write_format(out, "%s%s", separator, single_rights[i].text);
            separator = ",";
        }
    }
    if (!*separator)
        write_format(out, "NONE");
}
