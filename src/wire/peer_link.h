/* Carries a cluster session's frames over a link. */
#pragma once

#include "cluster/state.h"
#include "wire/link.h"

struct peer_dialer {
    struct dialer dialer;
    struct network *network;
};

struct peer_dialer peer_dialer_on(struct network *network);
void peer_link_accept(struct cluster *cluster, struct link *link);
