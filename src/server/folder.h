/* Folders, reached through descriptors. Failures leave their cause in errno. */
#pragma once

#include <stdbool.h>

/* Opens a path of any length, or returns -1. With `make`, missing folders are made, durable and
 * private to their owner. */
int folder_open(int base_fd, const char *path, bool make);
/* Calls `visit` for each entry until it returns false. */
bool folder_each(int fd, bool (*visit)(int fd, const char *entry, void *context), void *context);
/* Removes an entry and all beneath it, following no link. An absent one counts as removed. */
bool folder_remove(int fd, const char *entry);
/* Closes *fd if it is open and sets it to -1, leaving errno alone. */
void close_descriptor(int *fd);
