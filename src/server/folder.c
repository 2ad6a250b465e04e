#include "server/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    READ_FOLDER = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
    PASS_FOLDER = O_PATH | O_DIRECTORY | O_CLOEXEC,
};

void close_descriptor(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

static bool make_folder(int parent_fd, const char *entry)
{
    if (mkdirat(parent_fd, entry, S_IRWXU) != 0 && errno != EEXIST)
        return false;
    int fd = openat(parent_fd, ".", READ_FOLDER);
    bool flushed = fd >= 0 && fsync(fd) == 0;
    close_descriptor(&fd);
    return flushed;
}

int folder_open(int base_fd, const char *path, bool make)
{
    int fd = openat(base_fd, path[0] == '/' ? "/" : ".", PASS_FOLDER);
    char *copy = memory_copy_text(path);
    char *rest = copy;
    for (const char *entry; fd >= 0 && (entry = strtok_r(rest, "/", &rest));) {
        int next = openat(fd, entry, PASS_FOLDER);
        if (next < 0 && errno == ENOENT && make && make_folder(fd, entry))
            next = openat(fd, entry, PASS_FOLDER);
        close_descriptor(&fd);
        fd = next;
    }
    free(copy);
    int readable = fd < 0 ? -1 : openat(fd, ".", READ_FOLDER);
    close_descriptor(&fd);
    return readable;
}

bool folder_each(int fd, bool (*visit)(int fd, const char *entry, void *context), void *context)
{
    struct dirent **entries = NULL;
    int count = scandirat(fd, ".", &entries, NULL, NULL);
    bool going = count >= 0;
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        if (going && !text_equal(entry, ".") && !text_equal(entry, ".."))
            going = visit(fd, entry, context);
        free(entries[i]);
    }
    free((void *)entries);
    return going;
}

static bool remove_entry(int fd, const char *entry, void *context)
{
    (void)context;
    return folder_remove(fd, entry);
}

bool folder_remove(int fd, const char *entry)
{
    if (unlinkat(fd, entry, 0) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return false;
    int inner = openat(fd, entry, READ_FOLDER | O_NOFOLLOW);
    bool emptied = inner >= 0 && folder_each(inner, remove_entry, NULL);
    close_descriptor(&inner);
    return emptied && unlinkat(fd, entry, AT_REMOVEDIR) == 0;
}
