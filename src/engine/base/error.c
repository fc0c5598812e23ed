#include "base/error.h"

bool error_set(Error *error, Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = (Error){.message = arena_vformat(arena, format, arguments)};
    va_end(arguments);
    return false;
}
