#include "qmgr/log.h"
#include "qmgr/router.h"

bool listener_start(struct qmgr *qm, struct object *listener, struct error *error)
{
    if (listener->listening)
        return true;
    const char *address = attr_text(listener->attributes, ATTR_IPADDR);
    int port = attr_int(listener->attributes, ATTR_PORT);
    if (port == 0)
        port = MQ_DEFAULT_PORT;
    listener->listening = qm->host->listen(qm->host, address, port,
                                           attr_int(listener->attributes, ATTR_BACKLOG), error);
    if (!listener->listening) {
        qmgr_log(qm, "CVY2021E", "Listener %s did not start: %s", listener->name, error->text);
        return false;
    }
    qmgr_log(qm, "CVY2020I", "Listener %s is listening on %s(%d).", listener->name,
             *address ? address : "*", port);
    if (qm->router)
        qm->router->object_changed(qm->router, CLASS_LISTENER, listener->name);
    return true;
}

void listener_stop(struct qmgr *qm, struct object *listener)
{
    if (listener->listening)
        qm->host->stop_listening(qm->host, listener->listening);
    listener->listening = NULL;
}

bool listeners_start(struct qmgr *qm, struct error *error)
{
    bool all_started = true;
    MAP_EACH (listener, &qm->objects[CLASS_LISTENER], struct object) {
        struct error cause;
        if (attr_int(listener->attributes, ATTR_CONTROL) != MQSVC_CONTROL_MANUAL &&
            !listener_start(qm, listener, &cause) && all_started)
            all_started = fail(error, "listener %s did not start: %s", listener->name, cause.text);
    }
    return all_started;
}

void listeners_stop(struct qmgr *qm)
{
    MAP_EACH (listener, &qm->objects[CLASS_LISTENER], struct object)
        listener_stop(qm, listener);
}
