#include "fakes/lean_disk.h"

#include "base/check.h"
#include "base/text.h"
#include "qmgr/default_objects.h"
#include "qmgr/object.h"

static bool is_needed(const char *name)
{
    static const char *const needed[] = {
        COMMAND_QUEUE,
        CLUSTER_TRANSMIT_QUEUE,
        MQSC_REPLY_MODEL,
        "SYSTEM.DEFAULT.AUTHINFO.IDPWOS",
        "SYSTEM.DEFAULT.LOCAL.QUEUE",
        "SYSTEM.DEFAULT.MODEL.QUEUE",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(needed); i++) {
        if (text_equal(name, needed[i]))
            return true;
    }
    return !text_starts_with(name, "SYSTEM.");
}

struct sim_disk *lean_disk_from(struct machine *machine)
{
    struct qmgr *qm = machine_enter(machine);
    for (size_t i = 0; i < ARRAY_LENGTH(qm->objects); i++) {
        MAP_EACH (object, &qm->objects[i], struct object) {
            if (!is_needed(object->name))
                REQUIRE(object_delete(qm, object, false) == MQRC_NONE);
        }
    }
    machine_stop(machine, STOP_IMMEDIATE);
    world_settle(machine->world);
    REQUIRE(!machine->node);
    return sim_disk_clone(machine->disk, 1);
}
