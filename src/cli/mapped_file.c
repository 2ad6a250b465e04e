#include "cli/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "server/folder.h"

bool mapped_file_open(struct mapped_file *file, const char *path, int access, struct error *error)
{
    *file = (struct mapped_file){.fd = open(path, access | O_CLOEXEC | O_NONBLOCK)};
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return fail(error, "it cannot be opened: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "it is not an ordinary file");
    if (status.st_size == 0)
        return fail(error, "it is empty");
    if (flock(file->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another covey load or unload is using it. Wait for that to end");
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file->fd, 0);
    if (bytes == MAP_FAILED)
        return fail(error, "it cannot be read: %s", strerror(errno));
    file->bytes = slice_of(bytes, (size_t)status.st_size);
    return message_file_open(&file->reader, file->bytes, error);
}

void mapped_file_close(struct mapped_file *file)
{
    if (file->bytes.length > 0)
        munmap((void *)file->bytes.bytes, file->bytes.length);
    close_descriptor(&file->fd);
}
