#include "cluster/transmission.h"

#include "base/text.h"
#include "qmgr/queue.h"

#define CHANNEL_QUEUE_PREFIX "SYSTEM.CLUSTER.TRANSMIT."
#define CHANNEL_QUEUE_MODEL CHANNEL_QUEUE_PREFIX "MODEL.QUEUE"

static struct object *find_xmitq(const struct qmgr *qm, const char *name)
{
    struct object *object = object_find_type(qm, OBJECT_QLOCAL, name);
    return object && queue_transmits(object->queue) ? object : NULL;
}

void transmission_queue_changed(struct cluster *cluster, const char *name)
{
    const struct object *xmitq = find_xmitq(cluster->qm, name);
    if (xmitq && *attr_text(xmitq->attributes, ATTR_CLCHNAME))
        set_add(&cluster->claiming_xmitqs, name);
    else
        set_remove(&cluster->claiming_xmitqs, name);
}

/* An asterisk may stand anywhere, any number of times. */
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

/* More fixed characters win, and then fewer asterisks. */
static int specificity(const char *pattern)
{
    int score = 0;
    for (; *pattern; pattern++)
        score += *pattern == '*' ? -1 : MQ_CHANNEL_NAME_LENGTH + 1;
    return score;
}

static struct object *claimed(const struct cluster *cluster, const char *channel)
{
    struct object *best = NULL;
    int best_score = INT32_MIN;
    MAP_EACH (name, &cluster->claiming_xmitqs, const char) {
        struct object *xmitq = find_xmitq(cluster->qm, name);
        const char *pattern = xmitq ? attr_text(xmitq->attributes, ATTR_CLCHNAME) : "";
        if (matches(pattern, channel) && specificity(pattern) > best_score) {
            best = xmitq;
            best_score = specificity(pattern);
        }
    }
    return best;
}

static struct object *own_queue(struct qmgr *qm, const char *channel)
{
    mq_name name;
    text_format(name, sizeof name, CHANNEL_QUEUE_PREFIX "%s", channel);
    const struct object *model = object_find_type(qm, OBJECT_QMODEL, CHANNEL_QUEUE_MODEL);
    if (model && !object_find(qm, CLASS_QUEUE, name)) {
        struct attributes *attributes = attributes_convert(model->attributes, OBJECT_QLOCAL);
        attr_set_int(attributes, ATTR_DEFTYPE, MQQDT_PERMANENT_DYNAMIC);
        attr_set_int(attributes, ATTR_USAGE, MQUS_TRANSMISSION);
        object_define(qm, name, attributes, false);
    }
    return find_xmitq(qm, name);
}

struct queue *transmission_queue_for(struct cluster *cluster, const char *channel)
{
    struct object *xmitq = claimed(cluster, channel);
    if (!xmitq && qmgr_int(cluster->qm, ATTR_DEFCLXQ) == MQCLXQ_CHANNEL)
        xmitq = own_queue(cluster->qm, channel);
    if (!xmitq)
        xmitq = find_xmitq(cluster->qm, CLUSTER_TRANSMIT_QUEUE);
    return xmitq ? xmitq->queue : NULL;
}

void cluster_name_transmission_queue(const struct cluster *cluster, const char *channel,
                                     mq_name name)
{
    const struct object *xmitq = claimed(cluster, channel);
    if (!xmitq && qmgr_int(cluster->qm, ATTR_DEFCLXQ) == MQCLXQ_CHANNEL)
        text_format(name, sizeof(mq_name), CHANNEL_QUEUE_PREFIX "%s", channel);
    else
        text_copy(name, sizeof(mq_name), xmitq ? xmitq->name : CLUSTER_TRANSMIT_QUEUE);
}
