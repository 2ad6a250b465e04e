/* Who shares the next flush. Clients that commit again as soon as they are answered fall into two
 * groups, each of which waits out the other's flush and then its own. So a flush waits for those
 * that have just been answered, for about as long as a flush takes. A connection that keeps the
 * others waiting in vain is not waited for during its next commits. */
#pragma once

#include "qmgr/qmgr.h"

/* A connection's. Zeroed at first. */
struct attendance {
    struct list_node node; /* while it is expected */
    uint16_t distrust;     /* how many commits it is passed over for, after a miss */
    uint16_t passes_left;
};

void gathering_note_answer(struct qmgr *qm, struct attendance *attendance);
void gathering_note_return(struct attendance *attendance);
/* Whether the open batch should stay open for now. */
bool gathering_goes_on(struct qmgr *qm);
