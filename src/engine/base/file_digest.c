#include "base/file_digest.h"

static void mix_in(FileObserver *observer, Slice path, Slice bytes) {
    const FileDigest *digest = (const FileDigest *)observer;
    *digest->hash = slice_hash(bytes, *digest->hash);
    if (digest->outer)
        digest->outer->has_read(digest->outer, path, bytes);
}

void file_digest_start(FileDigest *digest, uint64_t *hash) {
    digest->observer.has_read = mix_in;
    digest->hash = hash;
    digest->outer = file_observe(&digest->observer);
}

void file_digest_stop(const FileDigest *digest) {
    file_observe(digest->outer);
}
