#include "cluster/suspension.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/publication.h"
#include "cluster/receiver.h"

struct suspension {
    enum suspend_mode mode;
    struct record *record;
};

bool suspended_in(const struct cluster *cluster, const char *name)
{
    return map_get(&cluster->suspensions, name) != NULL;
}

bool draining_in(const struct cluster *cluster, const char *name)
{
    const struct suspension *suspension = map_get(&cluster->suspensions, name);
    return suspension && suspension->mode == SUSPEND_DRAIN;
}

bool suspension_closes(const struct cluster *cluster, const struct object *channel)
{
    struct map names = {0};
    bool closed = false;
    clusters_of(cluster->qm, channel->attributes, &names);
    MAP_EACH (name, &names, const char) {
        const struct suspension *suspension = map_get(&cluster->suspensions, name);
        closed |= suspension && suspension->mode == SUSPEND_FORCE;
    }
    set_clear(&names);
    return closed;
}

static struct suspension *suspension_for(struct cluster *cluster, const char *name)
{
    struct suspension *suspension = map_get(&cluster->suspensions, name);
    if (!suspension) {
        suspension = NEW(struct suspension);
        map_add(&cluster->suspensions, name, suspension);
    }
    return suspension;
}

bool cluster_suspend(struct cluster *cluster, const char *name, enum suspend_mode mode)
{
    if (!set_has(&cluster->memberships, name))
        return false;
    struct suspension *suspension = suspension_for(cluster, name);
    suspension->mode = mode;
    struct writer out = {0};
    write_text(&out, name);
    write_u8(&out, (uint8_t)mode);
    record_save(cluster->qm, &suspension->record, RECORD_SUSPENSION, writer_slice(&out));
    writer_free(&out);
    publication_object_changed(&cluster->router, CLASS_QMGR, cluster->qm->name);
    receivers_review(cluster);
    return true;
}

bool cluster_resume(struct cluster *cluster, const char *name)
{
    struct suspension *suspension = map_remove(&cluster->suspensions, name);
    if (!suspension)
        return set_has(&cluster->memberships, name);
    record_erase(cluster->qm, &suspension->record);
    free(suspension);
    publication_object_changed(&cluster->router, CLASS_QMGR, cluster->qm->name);
    return true;
}

static bool adopt_suspension(void *context, struct record *record, struct slice bytes)
{
    struct reader in = reader_of(bytes);
    mq_name name;
    read_text(&in, name, sizeof name);
    struct suspension *suspension = suspension_for(context, name);
    suspension->mode = (enum suspend_mode)read_u8(&in);
    suspension->record = record;
    return reader_finished(&in);
}

bool suspensions_open(struct cluster *cluster, struct error *error)
{
    return records_adopt(cluster->qm, RECORD_SUSPENSION, adopt_suspension, cluster, error);
}

void suspensions_free(struct cluster *cluster)
{
    while (cluster->suspensions.count > 0)
        free(map_take_first(&cluster->suspensions));
}
