#include "cli/damage_list.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/reader.h"
#include "base/text.h"
#include "mq/message.h"
#include "mq/names.h"
#include "qmgr/entry.h"
#include "qmgr/record.h"

struct id_key {
    char text[24];
};

static struct id_key id_key(uint64_t id)
{
    struct id_key key;
    text_format(key.text, sizeof key.text, "%" PRIu64, id);
    return key;
}

static void note_name(void *context, const struct whole_item *item)
{
    struct damage_list *list = context;
    struct reader in = reader_of(item->description);
    mq_name name;
    if (read_u8(&in) != RECORD_OBJECT)
        return;
    read_text(&in, name, sizeof name);
    if (!in.failed && mq_name_valid(name, MQ_NAME_LENGTH))
        map_add(&list->queue_names, id_key(item->id).text, memory_copy_text(name));
}

static void note_message(struct damage_list *list, const char *damage,
                         const struct whole_item *item)
{
    struct reader in = reader_of(item->description);
    read_u8(&in); /* its kind */
    struct writer text = {0};
    struct message message;
    write_format(&text, "%s", damage);
    if (message_decode(item->body, &message)) {
        write_format(&text, ". Its MsgId reads ");
        write_hex(&text, slice_of(&message.md.message_id, sizeof message.md.message_id));
    }
    ARRAY_NEXT(list->messages) =
        (struct damaged_message){entry_stored_queue_id(&in), memory_copy_text(writer_text(&text))};
    writer_free(&text);
}

static void found(void *context, enum finding_kind kind, const char *text,
                  const struct whole_item *item)
{
    if (item)
        note_message(context, text, item);
    else
        printf("%s: %s.\n", kind == FINDING_LOST_RECORDS ? "Records lost" : "Damage", text);
}

void damage_list_start(struct damage_list *list)
{
    *list = (struct damage_list){.findings = {.context = list, .found = found, .whole = note_name}};
}

void damage_list_finish(struct damage_list *list)
{
    for (size_t i = 0; i < list->messages.count; i++) {
        const struct damaged_message *message = &list->messages.at[i];
        const char *queue = map_get(&list->queue_names, id_key(message->queue_id).text);
        printf("Message damaged on %s: %s.\n", queue ? queue : "an unknown queue", message->text);
        free(message->text);
    }
    ARRAY_FREE(list->messages);
    for (char *name; (name = map_take_first(&list->queue_names));)
        free(name);
}
