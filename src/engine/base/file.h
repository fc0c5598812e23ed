// Whole files, their paths, and their text as editors and shells save it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// The most that a plan, schema or data file may hold.
enum { FILE_MAX_SIZE = 64 << 20 };

// Reads a file or a pipe into `out`. The error, in the arena, gives the cause without the path:
// "no such file", "it is a directory", "it is over the limit of 8 MiB".
bool file_read(Slice path, size_t max_size, Buffer *out, Arena *arena, Error *error);
// The same for standard input, which may also be a socket.
bool file_read_input(size_t max_size, Buffer *out, Arena *arena, Error *error);

typedef struct FileObserver {
    // Also where the read has failed.
    void (*has_read)(struct FileObserver *observer, Slice path, Slice bytes);
} FileObserver;

// Tells the observer of each file_read on this thread, until it is replaced, and returns the one
// before it. Either may be NULL.
FileObserver *file_observe(FileObserver *observer);

// Writes every byte, through short writes and signals. False with errno set.
bool file_write_all(int descriptor, Slice bytes);

// What precedes the last slash: "" for a bare name.
Slice file_directory(Slice path);
// What follows the last slash.
Slice file_name(Slice path);
// In any case. The extension starts with its dot.
bool file_has_extension(Slice path, const char *extension);
bool file_is_yaml(Slice path);
// `path` as seen from `directory`; an absolute one stays as it is. NUL-terminated.
Slice file_join(Arena *arena, Slice directory, Slice path);

// Absolute, through every link, and NUL-terminated. Empty where the path leads nowhere.
Slice file_real_path(Arena *arena, Slice path);
// The way from the folder of one file to that of another: empty, or with a slash at its end.
Slice file_way_between(Arena *arena, Slice from, Slice to);

// A hash of the files that a piece of work reads on this thread.
typedef struct {
    FileObserver observer, *outer;
    uint64_t *hash;
} FileDigest;

// Until file_digest_stop, each file's bytes are mixed into `hash`. Any other observer still hears.
void file_digest_start(FileDigest *digest, uint64_t *hash);
void file_digest_stop(const FileDigest *digest);

// The text of a file as editors and shells save it: UTF-8, or UTF-16 after a byte order mark.

// iconv's name for the UTF-16 that the bytes start as, or NULL.
const char *saved_text_utf16(Slice bytes);

// The text is UTF-8 and has no byte order mark. It borrows from `bytes` and the arena. Bytes that
// have no mark and are not UTF-8 are read in the code page, or stay as they are if that is NULL.
bool saved_text_decode_or(Slice bytes, const char *code_page, Arena *arena, Slice *text,
                          Error *error);
bool saved_text_decode(Slice bytes, Arena *arena, Slice *text, Error *error);
// The way back, with the encoding and the byte order mark that `original` has.
bool saved_text_encode(Slice text, Slice original, Arena *arena, Slice *bytes);
