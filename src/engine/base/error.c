#include "base/error.h"

bool error_set(Error *error, Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = (Error){.message = arena_vformat(arena, format, arguments)};
    va_end(arguments);
    return false;
}

void error_locate(Error *error, Slice before) {
    error->line = error->column = 1;
    for (size_t i = 0; i < before.len; i++) {
        if (before.data[i] == '\n') {
            error->line++;
            error->column = 1;
        } else if ((before.data[i] & 0xc0) != 0x80) {
            error->column++;
        }
    }
}
