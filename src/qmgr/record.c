#include "qmgr/record.h"

#include <inttypes.h>
#include <stdlib.h>

#include "qmgr/qmgr.h"

struct record *record_restore(struct qmgr *qm, struct record *known, enum record_kind kind,
                              struct slice bytes)
{
    struct record *record = known;
    if (!record) {
        record = NEW(struct record);
        record->kind = (uint8_t)kind;
        list_append(&qm->records[kind], &record->node);
    }
    blob_release(record->bytes);
    record->bytes = blob_copy(bytes);
    return record;
}

void record_save(struct qmgr *qm, struct record **record, enum record_kind kind, struct slice bytes)
{
    if (*record && slice_equal(blob_slice((*record)->bytes), bytes))
        return;
    *record = record_restore(qm, *record, kind, bytes);
    if ((*record)->item.id == 0)
        (*record)->item.id = store_new_id(qm->store);
    store_save(qm->store, &(*record)->item);
}

void record_free(struct record *record)
{
    list_remove(&record->node);
    blob_release(record->bytes);
    free(record);
}

void record_erase(struct qmgr *qm, struct record **record)
{
    if (!*record)
        return;
    store_remove(qm->store, &(*record)->item);
    record_free(*record);
    *record = NULL;
}

bool records_adopt(struct qmgr *qm, enum record_kind kind, record_adopter *adopt, void *context,
                   struct error *error)
{
    LIST_EACH (record, &qm->records[kind], struct record, node) {
        uint64_t id = record->item.id;
        if (!adopt(context, record, blob_slice(record->bytes)))
            return fail(error,
                        "item %" PRIu64 " of the log, of kind %d, cannot be understood. Was it "
                        "written by a newer Covey?",
                        id, (int)kind);
    }
    return true;
}
