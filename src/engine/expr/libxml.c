#include "expr/libxml.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <pthread.h>

#define LIBXML_FILE (LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2")

static Libxml libxml;
static bool is_open;

static xmlParserInputPtr load_nothing(const char *url, const char *id, xmlParserCtxtPtr parser) {
    (void)url;
    (void)id;
    (void)parser;
    return NULL;
}

static void print_nothing(void *context, const char *format, ...) {
    (void)context;
    (void)format;
}

static void open_library(void) {
    void *library = dlopen(LIBXML_FILE, RTLD_LAZY);
    if (!library)
        return;
#define LIBXML_FIND(name) *(void **)&libxml.name = dlsym(library, #name);
    LIBXML_FUNCTIONS(LIBXML_FIND)
    libxml.xmlMemSetup(free, memory_alloc, memory_resize, memory_copy_text);
    libxml.xmlInitParser();
    libxml.xmlSetExternalEntityLoader(load_nothing);
    is_open = true;
}

const Libxml *libxml_open(Arena *arena, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    if (!is_open) {
        error_set(error, arena, "cannot open %s; install libxml2", LIBXML_FILE);
        return NULL;
    }
    libxml.xmlSetGenericErrorFunc(NULL, print_nothing);
    return &libxml;
}
