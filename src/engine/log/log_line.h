// Writes the JSON of a log's lines. Each function takes the key of a member, or NULL for an item.
#pragma once

#include "log/log_names.h"
#include "report/printer.h"

typedef struct {
    Buffer out;
    Scrubber *scrubber;
    Buffer scratch;
} LogLine;

void log_line_free(LogLine *line);

void log_line_begin(LogLine *line, const char *type);
void log_line_end(LogLine *line);

// The bracket is that of an object or a list.
void log_line_open(LogLine *line, const char *key, char bracket);
void log_line_close(LogLine *line, char bracket);

void log_line_number(LogLine *line, const char *key, uint64_t number);
// These two leave out a member that is 0 or false.
void log_line_count(LogLine *line, const char *key, uint64_t count);
void log_line_flag(LogLine *line, const char *key, bool flag);
void log_line_name(LogLine *line, const char *key, LogNames *names, unsigned value);
void log_line_fingerprint(LogLine *line, const char *key, uint64_t fingerprint);

// A string, or {"base64":…} where the bytes are not UTF-8. It hides nothing.
void log_line_bytes(LogLine *line, const char *key, Slice bytes);
// The same for text that may hold a secret. It leaves out a member that is empty.
void log_line_text(LogLine *line, const char *key, Slice text);

// The scratch buffer, emptied, to be scrubbed into and then written with log_line_scrubbed.
Buffer *log_line_scratch(LogLine *line);
void log_line_scrubbed(LogLine *line, const char *key);
