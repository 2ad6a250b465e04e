/* The objects that every queue manager has from its creation. */
#pragma once

#include "qmgr/object.h"

/* Defines the queue manager object, under the queue manager's name, and the SYSTEM objects. */
void default_objects_define(struct qmgr *qm);
