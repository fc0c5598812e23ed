#include "cli/output_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { MAX_LINKS = 40, NEW_FILE_MODE = 0666 };

static int standard_output = STDOUT_FILENO;

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(int descriptor, const struct stat *status) {
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && is_same(&opened, status);
}

// realpath() would refuse a link to a file that is not there yet.
static Slice follow_links(Slice path, Arena *arena) {
    char target[PATH_MAX];
    for (int i = 0; i < MAX_LINKS; i++) {
        ssize_t len = readlink(path.data, target, sizeof target);
        if (len < 0)
            break;
        path = file_join(arena, file_directory(path), (Slice){target, (size_t)len});
    }
    return path;
}

static Slice folder_prefix(Slice path) {
    return slice_take(path, path.len - file_name(path).len);
}

// Its name has a length of its own, since the file's may be the longest allowed.
static int create_temporary(Slice path, char **name) {
    uint64_t random;
    random_fill(&random, sizeof random);
    if (asprintf(name, "%.*s.vero-%016llx", SLICE_ARG(folder_prefix(path)),
                 (unsigned long long)random) < 0)
        memory_exhausted();
    return open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
}

static bool can_create_beside(Slice path) {
    char *name;
    int descriptor = create_temporary(path, &name);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(name);
    }
    free(name);
    return descriptor >= 0;
}

static bool find_in_folder(OutputFile *file, Arena *arena, Error *error) {
    file->path = follow_links(file->path, arena);
    const char *folder = arena_format(arena, "%.*s.", SLICE_ARG(folder_prefix(file->path))).data;
    if (file->kind == OUTPUT_NEW_FILE && stat(folder, &file->status) != 0)
        return error_set(error, arena, "its folder does not exist");
    return can_create_beside(file->path) ||
           error_set(error, arena, "no file can be made in its folder: %s", strerror(errno));
}

static OutputKind kind_of(const struct stat *status) {
    // A terminal or /dev/null may be shared with the text output.
    if (S_ISCHR(status->st_mode))
        return OUTPUT_STREAM;
    if (is_open_as(standard_output, status))
        return OUTPUT_STDOUT;
    if (is_open_as(STDERR_FILENO, status))
        return OUTPUT_STDERR;
    return S_ISREG(status->st_mode) ? OUTPUT_OLD_FILE : OUTPUT_STREAM;
}

bool output_file_find(const char *path, OutputFile *file, Arena *arena, Error *error) {
    *file = (OutputFile){.path = slice_of(strcmp(path, "-") == 0 ? "/dev/stdout" : path)};
    if (file->path.len == 0)
        return error_set(error, arena, "the path is empty");
    if (stat(file->path.data, &file->status) != 0)
        return errno == ENOENT ? find_in_folder(file, arena, error)
                               : error_set(error, arena, "%s", strerror(errno));
    if (S_ISDIR(file->status.st_mode))
        return error_set(error, arena, "it is a directory");
    file->kind = kind_of(&file->status);
    if (file->kind == OUTPUT_STDOUT || file->kind == OUTPUT_STDERR)
        return true;
    if (S_ISSOCK(file->status.st_mode))
        return error_set(error, arena, "it is a socket");
    if (access(file->path.data, W_OK) != 0)
        return error_set(error, arena, "%s", strerror(errno));
    return file->kind == OUTPUT_STREAM || find_in_folder(file, arena, error);
}

bool output_file_collides(const OutputFile *a, const OutputFile *b) {
    if (!is_same(&a->status, &b->status) || S_ISCHR(a->status.st_mode))
        return false;
    return a->kind != OUTPUT_NEW_FILE || slice_equal(file_name(a->path), file_name(b->path));
}

bool output_file_overwrites(const OutputFile *file, const char *path) {
    struct stat status;
    return S_ISREG(file->status.st_mode) && stat(path, &status) == 0 &&
           is_same(&status, &file->status);
}

static int duplicate(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

void output_file_reserve_stdout(void) {
    standard_output = duplicate(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

void output_file_remove_old(const OutputFile *file) {
    if (file->kind == OUTPUT_OLD_FILE)
        unlink(file->path.data);
}

int output_file_open(const OutputFile *file) {
    if (file->kind == OUTPUT_STDOUT || file->kind == OUTPUT_STDERR)
        return duplicate(file->kind == OUTPUT_STDOUT ? standard_output : STDERR_FILENO);
    int flags = file->kind == OUTPUT_STREAM ? O_NOCTTY : O_CREAT | O_TRUNC;
    return open(file->path.data, O_WRONLY | O_CLOEXEC | flags, NEW_FILE_MODE);
}

bool output_file_begin(const OutputFile *file, OutputDraft *draft) {
    *draft = (OutputDraft){0};
    bool replaces = file->kind == OUTPUT_NEW_FILE || file->kind == OUTPUT_OLD_FILE;
    int descriptor =
        replaces ? create_temporary(file->path, &draft->temporary) : output_file_open(file);
    if (descriptor < 0) {
        free(draft->temporary);
        return false;
    }
    if (file->kind == OUTPUT_OLD_FILE)
        fchmod(descriptor, file->status.st_mode & ACCESSPERMS);
    draft->stream = fdopen(descriptor, "w");
    if (!draft->stream)
        memory_exhausted();
    return true;
}

bool output_file_finish(const OutputFile *file, OutputDraft *draft, bool whole) {
    whole = whole && !ferror(draft->stream);
    int cause = errno;
    bool closed = fclose(draft->stream) == 0;
    if (whole) {
        whole = closed && (!draft->temporary || rename(draft->temporary, file->path.data) == 0);
        cause = errno;
    }
    if (!whole && draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    errno = cause;
    return whole;
}

bool output_file_replace(const OutputFile *file, Slice bytes) {
    OutputDraft draft;
    return output_file_begin(file, &draft) &&
           output_file_finish(file, &draft,
                              fwrite(bytes.data, 1, bytes.len, draft.stream) == bytes.len);
}
