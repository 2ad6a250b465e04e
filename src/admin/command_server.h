/* Serves SYSTEM.ADMIN.COMMAND.QUEUE. A command runs as the identity kept beside its message. */
#pragma once

#include "cluster/cluster.h"

struct command_server;

struct command_server *command_server_new(struct qmgr *qm, struct cluster *cluster);
/* At any moment. */
void command_server_free(struct command_server *server);
