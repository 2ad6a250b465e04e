#include "server/peer_key.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "server/folder.h"

#define ID_LABEL "covey peer key id"
#define BLANKS " \t\r"

enum {
    FILE_BYTES_MAX = 8192,
    KEY_DIGITS = 2 * PEER_KEY_BYTES,
};

static bool write_new_key(int fd)
{
    uint8_t secret[PEER_KEY_BYTES];
    char line[KEY_DIGITS + 1];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(line, sizeof line, secret, sizeof secret);
    line[KEY_DIGITS] = '\n';
    errno = ENOSPC; /* the cause of a short write */
    bool written = write(fd, line, sizeof line) == sizeof line && fsync(fd) == 0;
    sodium_memzero(secret, sizeof secret);
    sodium_memzero(line, sizeof line);
    return written;
}

/* Several queue managers may try at once. A link never replaces a file, so the first one wins. */
static bool make_file(int home_fd)
{
    char draft[64];
    text_format(draft, sizeof draft, "." PEER_KEY_FILE "-%08x", randombytes_random());
    int fd = openat(home_fd, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return false;
    bool made = write_new_key(fd) &&
                (linkat(home_fd, draft, home_fd, PEER_KEY_FILE, 0) == 0 || errno == EEXIST);
    close_descriptor(&fd);
    int cause = errno;
    unlinkat(home_fd, draft, 0);
    errno = cause;
    return made && fsync(home_fd) == 0;
}

static bool absent(int folder_fd)
{
    struct stat file;
    return fstatat(folder_fd, PEER_KEY_FILE, &file, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT;
}

static bool read_file(int fd, const char *path, char text[FILE_BYTES_MAX + 1], struct error *error)
{
    struct stat file;
    ssize_t length = fd >= 0 && fstat(fd, &file) == 0 ? read(fd, text, FILE_BYTES_MAX + 1) : -1;
    if (length < 0)
        return fail(error, "Cannot read %s: %s. Check the file.", path, strerror(errno));
    if (file.st_mode & (S_IRWXG | S_IRWXO))
        return fail(error,
                    "%s is refused because other users have access to it. Run chmod 600 on it.",
                    path);
    if (length > FILE_BYTES_MAX)
        return fail(error, "%s is longer than %d bytes. Keep only keys in it.", path,
                    FILE_BYTES_MAX);
    text[length] = '\0';
    return true;
}

static bool parse_key(struct peer_key *key, const char *line)
{
    size_t digits = strcspn(line, BLANKS);
    if (digits != KEY_DIGITS || line[digits + strspn(line + digits, BLANKS)] != '\0' ||
        sodium_hex2bin(key->secret, sizeof key->secret, line, digits, NULL, NULL, NULL) != 0)
        return false;
    uint8_t digest[crypto_generichash_BYTES];
    crypto_generichash(digest, sizeof digest, (const uint8_t *)ID_LABEL, strlen(ID_LABEL),
                       key->secret, sizeof key->secret);
    sodium_bin2hex(key->id, sizeof key->id, digest, PEER_KEY_ID_LENGTH / 2);
    return true;
}

static bool parse_keys(struct peer_keys *keys, char *text, struct error *error)
{
    for (int number = 1; text; number++) {
        const char *line = strsep(&text, "\n");
        line += strspn(line, BLANKS);
        if (line[0] == '\0' || line[0] == '#')
            continue;
        if (keys->count == PEER_KEYS_MAX)
            return fail(error, "%s holds more than %d keys. Remove the old ones.", keys->path,
                        PEER_KEYS_MAX);
        if (!parse_key(&keys->keys[keys->count++], line))
            return fail(error, "Line %d of %s is not a key. Make it %d hexadecimal digits.", number,
                        keys->path, KEY_DIGITS);
    }
    return keys->count > 0 ||
           fail(error, "%s holds no key. Copy another member's file over it.", keys->path);
}

bool peer_keys_load(struct peer_keys *keys, const struct qm_directory *directory,
                    struct error *error)
{
    bool shared = absent(directory->fd);
    int folder_fd = shared ? directory->home.fd : directory->fd;
    keys->count = 0;
    text_format(keys->path, sizeof keys->path, "%s/" PEER_KEY_FILE,
                shared ? directory->home.path : directory->path);
    if (shared && absent(folder_fd) && !make_file(folder_fd))
        return fail(error, "Cannot create %s: %s. Check the directory.", keys->path,
                    strerror(errno));

    char text[FILE_BYTES_MAX + 1];
    int fd = openat(folder_fd, PEER_KEY_FILE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool loaded = read_file(fd, keys->path, text, error) && parse_keys(keys, text, error);
    close_descriptor(&fd);
    sodium_memzero(text, sizeof text);
    return loaded;
}

void peer_keys_wipe(struct peer_keys *keys)
{
    sodium_memzero(keys->keys, sizeof keys->keys);
}
