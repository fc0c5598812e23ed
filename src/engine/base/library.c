#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool load(Library *library, Arena *arena, Error *error) {
    void *handle = dlopen(library->file, RTLD_LAZY);
    if (!handle)
        return error_set(error, arena, "cannot open %s; install %s", library->file,
                         library->package);
    for (const LibraryFunction *function = library->functions; function->name; function++) {
        void *address = dlsym(handle, function->name);
        if (!address) {
            dlclose(handle);
            return error_set(error, arena, "%s has no %s; install a later %s", library->file,
                             function->name, library->package);
        }
        memcpy((char *)library->table + function->offset, (const void *)&address, sizeof address);
    }
    if (library->prepare)
        library->prepare();
    library->is_open = true;
    return true;
}

bool library_open(Library *library, Arena *arena, Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (library->is_open)
        return true;
    pthread_mutex_lock(&lock);
    const bool is_open = library->is_open || load(library, arena, error);
    pthread_mutex_unlock(&lock);
    return is_open;
}
