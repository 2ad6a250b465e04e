/* A file of messages, mapped for reading, and locked against other unloads and loads. */
#pragma once

#include "admin/message_file.h"

struct mapped_file {
    int fd;
    struct slice bytes;
    struct message_file_reader reader;
};

/* `access` is O_RDONLY or O_RDWR. The error is a clause. The caller closes it in either case. */
bool mapped_file_open(struct mapped_file *file, const char *path, int access, struct error *error);
void mapped_file_close(struct mapped_file *file);
