#include "cluster/session.h"

#include "base/text.h"
#include "cluster/exchange.h"

struct introduction session_introduction(const struct qmgr *qm)
{
    struct introduction introduction = {.run_id = qm->run_id};
    TEXT_COPY(introduction.qmgr, qm->name);
    TEXT_COPY(introduction.qmid, qm->qmid);
    return introduction;
}

void session_hang_up(struct session *session, const struct goodbye *goodbye)
{
    exchange_end(session);
    if (!session->line)
        return;
    if (goodbye)
        session_send(session, &(struct frame){.type = FRAME_GOODBYE, .goodbye = *goodbye});
    session->line->close(session->line);
    session->line = NULL;
}
