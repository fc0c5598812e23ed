#include "kinds/grpc/proto_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Compiled {
    Slice key;
    const ProtoSet *set; // NULL for one at fault
    struct Compiled *next;
} Compiled;

struct ProtoFiles {
    Compiled *compiled;
};

typedef struct {
    Slice *written, *real;
    size_t count;
} Folders;

ProtoFiles *proto_files_new(Source *source) {
    return ARENA_NEW(&source->arena, ProtoFiles);
}

static Slice real_path(const Site *site, Slice path) {
    Arena *arena = &site->source->arena;
    return file_real_path(
        arena, file_join(arena, site_file(site)->directory, path.len ? path : SLICE(".")));
}

static bool read_folders(const Entry *proto, const Entry *list, Folders *folders) {
    Arena *arena = &proto->site.source->arena;
    const size_t count = list->valid ? site_count(&list->site) : 1;
    *folders = (Folders){ARENA_ARRAY(arena, Slice, count), ARENA_ARRAY(arena, Slice, count), count};
    for (size_t i = 0; i < count; i++) {
        const Site site = list->valid ? site_at(&list->site, i) : proto->site;
        folders->written[i] = file_directory(proto->text);
        if (list->valid && !site_literal(&site, "a folder", &folders->written[i]))
            return false;
        folders->real[i] = real_path(&site, folders->written[i]);
        if (!folders->real[i].len)
            return site_error(&site, "there is no folder \"%.*s\"", SLICE_ARG(folders->written[i]));
    }
    return true;
}

static Slice take_output(int descriptor, Arena *arena) {
    const off_t size = lseek(descriptor, 0, SEEK_END);
    char *bytes = arena_alloc(arena, size > 0 ? (size_t)size : 1);
    const ssize_t got = size > 0 ? pread(descriptor, bytes, (size_t)size, 0) : 0;
    close(descriptor);
    return (Slice){bytes, got > 0 ? (size_t)got : 0};
}

// Returns an errno, or 0 with the status from waitpid.
static int run(const char **words, int out, int complaints, int *status) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    pid_t child = 0;
    char *const *arguments = NULL; // posix_spawnp changes none, though its type would let it
    memcpy(&arguments, &words, sizeof arguments);
    int fault = posix_spawnp(&child, words[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!fault && waitpid(child, status, 0) < 0)
        fault = errno == EINTR ? 0 : errno;
    return fault;
}

// Every path is absolute, so protoc can take none for an option.
static bool compile(const Entry *proto, Folders folders, Slice *descriptors) {
    Arena *arena = &proto->site.source->arena;
    const char **words = ARENA_ARRAY(arena, const char *, folders.count + 5);
    size_t count = 0;
    words[count++] = "protoc";
    words[count++] = "--include_imports";
    words[count++] = "--descriptor_set_out=/dev/stdout";
    for (size_t i = 0; i < folders.count; i++)
        words[count++] = arena_format(arena, "--proto_path=%s", folders.real[i].data).data;
    words[count] = file_join(arena, real_path(&proto->site, file_directory(proto->text)),
                             file_name(proto->text))
                       .data;
    const int out = memfd_create("descriptors", MFD_CLOEXEC);
    const int complaints = memfd_create("complaints", MFD_CLOEXEC);
    int status = 0;
    const int fault = out < 0 || complaints < 0 ? errno : run(words, out, complaints, &status);
    *descriptors = take_output(out, arena);
    Slice lines = take_output(complaints, arena);
    if (fault)
        return site_error(&proto->site,
                          "cannot run protoc: %s; install protobuf-compiler, or give proto a "
                          "descriptor set",
                          strerror(fault));
    if (status == 0)
        return true;
    Slice first = slice_split(&lines, '\n');
    while (lines.len && slice_contains(first, SLICE(" warning: ")))
        first = slice_split(&lines, '\n');
    const bool is_about_paths = slice_contains(first, SLICE("File not found")) ||
                                slice_contains(first, SLICE("does not reside"));
    return site_error(&proto->site, "protoc refuses it: %.*s%s", SLICE_ARG(first),
                      is_about_paths ? " List the folders where imports start in importPaths" : "");
}

static void free_set(void *set) {
    proto_set_free(set);
}

static const ProtoSet *read_set(const Site *site, Slice descriptors) {
    Arena *arena = site->source->load->arena;
    ProtoSet *set = ARENA_NEW(arena, ProtoSet);
    arena_on_release(arena, free_set, set);
    Error error;
    if (!proto_set_add_files(set, descriptors))
        site_error(site, "it is not a descriptor set, and its name does not end in .proto");
    else if (!proto_set_link(set, &site->source->arena, &error))
        site_error(site, "%.*s; make the descriptor set with protoc --include_imports",
                   SLICE_ARG(error.message));
    else
        return set;
    return NULL;
}

// So that --watch sees them change. Those that are in no folder came with protoc.
static void attach_imports(const Site *site, const ProtoSet *set, Folders folders) {
    for (size_t i = 0; i < set->imports.count; i++) {
        for (size_t k = 0; k < folders.count; k++) {
            const Slice path =
                file_join(&site->source->arena, folders.written[k], set->imports.items[i]);
            if (real_path(site, path).len) {
                source_attach(site, path, FILE_MAX_SIZE);
                break;
            }
        }
    }
}

const ProtoSet *proto_files_read(ProtoFiles *files, const Entry *proto, const Entry *import_paths) {
    const Site *site = &proto->site;
    Arena *arena = &site->source->arena;
    const Attachment file = source_attach(site, proto->text, FILE_MAX_SIZE);
    const bool is_source = file_has_extension(proto->text, ".proto");
    Folders folders = {0};
    if (!file.bytes || (is_source && !read_folders(proto, import_paths, &folders)))
        return NULL;
    Slice key = file.location;
    for (size_t i = 0; i < folders.count; i++)
        key = arena_format(arena, "%.*s\n%s", SLICE_ARG(key), folders.real[i].data);
    Compiled *compiled = files->compiled;
    while (compiled && !slice_equal(compiled->key, key))
        compiled = compiled->next;
    if (!compiled) {
        compiled = ARENA_NEW(arena, Compiled);
        *compiled = (Compiled){key, .next = files->compiled};
        files->compiled = compiled;
        Slice descriptors = blob_bytes(file.bytes);
        if (!is_source || compile(proto, folders, &descriptors))
            compiled->set = read_set(site, descriptors);
    }
    if (compiled->set)
        attach_imports(site, compiled->set, folders);
    else
        site_silent_error(site);
    return compiled->set;
}
