// Puts text into a report: scrubbed, harmless to a terminal, in colour by role, and aligned.
#pragma once

#include "record/transcript.h"
#include "secrets/scrubber.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_PASSED,
    STYLE_FAILED,
    STYLE_ERRORED,
    STYLE_SKIPPED,
    STYLE_HEADING,
    STYLE_ASIDE, // places, times and marks, which the eye may pass over
    STYLE_COUNT,
} Style;

typedef struct {
    Buffer *out;
    Scrubber *scrubber; // NULL shows secrets
    bool color;
    Buffer scratch;
} Printer;

// Frees the scratch buffer. The printer may be used again.
void printer_free(Printer *printer);

// vero's own words, as they are.
static inline void printer_words(Printer *printer, const char *words) {
    buffer_append(printer->out, slice_of(words));
}

// "1 task", "3 tasks"
void printer_count(Printer *printer, uint64_t count, const char *one, const char *many);
// "1.500": so many of the unit, rounded down.
void printer_duration(Printer *printer, Nanos duration, Nanos unit);
// "2027-01-02T04:44:36.125Z"
void printer_date(Printer *printer, Nanos wall);

// Text from a plan or a server.
void printer_text(Printer *printer, Slice text);
void printer_url(Printer *printer, Slice url);
void printer_header_value(Printer *printer, Field header);

// The scratch buffer, emptied, for text that is scrubbed before it is cut or split.
Buffer *printer_scratch(Printer *printer);
// At most about `max` bytes of scrubbed text, ending neither in a character nor in a «marker».
Slice printer_cut(Slice scrubbed, size_t max);
// Appends scrubbed text without the secrets that were learnt since. Returns whether it held any.
bool printer_hide_late(Scrubber *late, Buffer *out, Slice scrubbed, bool is_cut);

// The style of what follows, until STYLE_PLAIN.
void printer_style(Printer *printer, Style style);
void printer_styled(Printer *printer, Style style, const char *words);

// Pads the line up to its right-hand column.
void printer_right_column(Printer *printer);
