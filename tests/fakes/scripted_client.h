/* A client of a simulated machine that sends exactly the segments that a test chooses. Sending does
 * not run the world, so that a test can make several things happen in one turn. */
#pragma once

#include "fakes/machine.h"
#include "wire/fap_connecting.h"
#include "wire/fap_consuming.h"
#include "wire/fap_structures.h"

struct scripted_client {
    struct endpoint *endpoint;
    struct fap_initial_data terms; /* to offer, and then as agreed */
    bool big_endian;
    uint32_t conversation; /* the one that it speaks on */
    struct mq_id connection_id;
    struct writer body;    /* of the next segment or call */
    struct writer arrived; /* the body of the last one that was read */
    struct fap_header header;
};

/* QM1, with the queues Q and R. Channel APP admits any address as the user "app". */
struct machine *scripted_machine(struct world *world);
/* The command must succeed. */
void scripted_mqsc(struct machine *machine, const char *command);

/* Opens a socket, ready to offer what IBM's client does. NULL is the queue manager's own. */
struct scripted_client *scripted_dial(struct machine *machine, const char *address);
void scripted_free(struct scripted_client *client);
/* Dials from loopback and connects. */
struct scripted_client *scripted_connected(struct machine *machine);

/* These send client->body and empty it. A call goes in as many segments as it needs. */
void scripted_segment(struct scripted_client *client, uint8_t type, uint8_t flags);
void scripted_call(struct scripted_client *client, uint8_t type, int32_t handle);
/* Runs the world, and reads the next segment, or the whole of a reply or a delivery. Returns its
 * type, or 0 if nothing comes. */
uint8_t scripted_read(struct scripted_client *client);
struct reader scripted_arrived(const struct scripted_client *client);
/* Reads what must be the reply to that call. */
struct fap_api scripted_reply(struct scripted_client *client, uint8_t type);

/* Each of these waits for its answer. Negotiation gives 0, or the status that refused it. */
int32_t scripted_negotiate(struct scripted_client *client);
int32_t scripted_connect(struct scripted_client *client);
void scripted_start_conversation(struct scripted_client *client, uint32_t id);
int32_t scripted_open(struct scripted_client *client, const char *queue);

/* These only send. The messages are persistent. */
void scripted_put(struct scripted_client *client, int32_t handle, int32_t options,
                  struct slice data);
void scripted_get(struct scripted_client *client, int32_t handle, int32_t options);
void scripted_request(struct scripted_client *client, int32_t handle, int32_t options,
                      uint32_t flags, uint32_t global_index);
void scripted_notify(struct scripted_client *client, struct fap_notification notification,
                     uint8_t flags);
void scripted_spi(struct scripted_client *client, int32_t verb, struct slice input);
