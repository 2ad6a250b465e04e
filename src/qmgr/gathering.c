#include "qmgr/gathering.h"

enum {
    DISTRUST_MAX = 1024
};

void gathering_note_answer(struct qmgr *qm, struct attendance *attendance)
{
    if (attendance->passes_left > 0)
        attendance->passes_left--;
    else if (!list_linked(&attendance->node))
        list_append(&qm->expected, &attendance->node);
}

void gathering_note_return(struct attendance *attendance)
{
    if (list_linked(&attendance->node))
        attendance->distrust -= (attendance->distrust + 3) / 4;
    list_remove(&attendance->node);
}

bool gathering_goes_on(struct qmgr *qm)
{
    if (!qm->host->linger || !store_is_awaited(qm->store))
        return false;
    if (qm->host->linger(qm->host, !list_empty(&qm->expected)))
        return true;
    LIST_EACH (late, &qm->expected, struct attendance, node) {
        list_remove(&late->node);
        late->passes_left = late->distrust;
        /* More than one return takes off, or being late every other time would never count. */
        late->distrust = MIN(2 * late->distrust + 2, DISTRUST_MAX);
    }
    return false;
}
