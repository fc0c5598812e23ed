// What a repeat lists of each response. A code above 0 stands for itself, and these for the rest.
#pragma once

#include "base/buffer.h"

// Logs hold these numbers.
enum {
    LISTED_NO_RESPONSE = 0,
    LISTED_ZERO = 1000, // the code 0, of a command or of gRPC
    LISTED_OK,          // of a kind that has no codes
    LISTED_ERROR,       // likewise, as where a database refuses the statement
    LISTED_END,
};

// -1 where it has none.
static inline int listed_status_code(unsigned status) {
    if (status == LISTED_ZERO)
        return 0;
    return status == LISTED_NO_RESPONSE || status > LISTED_ZERO ? -1 : (int)status;
}

// "200", "0", "ok", "error" or "---"
static inline void listed_status_write(Buffer *out, unsigned status) {
    const int code = listed_status_code(status);
    if (code >= 0)
        buffer_append_unsigned(out, (uint64_t)code);
    else
        buffer_append_text(out, status == LISTED_OK      ? "ok"
                                : status == LISTED_ERROR ? "error"
                                                         : "---");
}
