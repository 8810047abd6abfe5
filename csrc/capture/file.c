#include "capture/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char suffix[] = ".XXXXXX";

const char *ks_file_open(ks_file *file, ks_text path) {
    if (path.size == 0 || ks_is(path, "-")) return "give the name of a file";
    if (memchr(path.data, '\0', path.size)) return "a path cannot hold a NUL";
    if (path.size + sizeof suffix > sizeof file->draft) return strerror(ENAMETOOLONG);
    memcpy(file->path, path.data, path.size);
    /* Renaming would put a file in the place of a device or a link. */
    struct stat about;
    if (lstat(file->path, &about) == 0 && !S_ISREG(about.st_mode))
        return S_ISDIR(about.st_mode) ? "it is a folder" : "it is a link, a pipe or a device";
    memcpy(file->draft, path.data, path.size);
    memcpy(file->draft + path.size, suffix, sizeof suffix);
    int descriptor = mkostemp(file->draft, O_CLOEXEC);
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (file->stream) return NULL;
    const char *reason = strerror(errno);
    if (descriptor >= 0) close(descriptor), unlink(file->draft);
    return reason;
}

const char *ks_file_write(ks_file *file, ks_text bytes) {
    return fwrite(bytes.data, 1, bytes.size, file->stream) == bytes.size ? NULL : strerror(errno);
}

const char *ks_file_commit(ks_file *file) {
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0 ||
        rename(file->draft, file->path) != 0)
        return strerror(errno);
    (void)fclose(file->stream);
    file->stream = NULL;
    return NULL;
}

void ks_file_close(ks_file *file) {
    if (!file->stream) return;
    (void)fclose(file->stream);
    file->stream = NULL;
    unlink(file->draft);
}
