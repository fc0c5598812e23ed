// The file that lists where a server is known to depart from its contract.
//
// A deviation is named in one line: "GET /users/{id} 200: body.emails[*] (format)".
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/table.h"
#include "openapi/outline.h"

Slice deviation_name(Slice operation, int status, Slice path, const char *keyword, Arena *arena);
// "GET /users/{id} 200"
Slice deviation_response(Slice name);

// Adds the names in the file at `known->location` to the table, and lists them in `known`. A file
// that does not exist has none.
bool deviations_read(KnownDeviations *known, Table *names, Arena *arena, Error *error);
// Sorts the folders and the names, and writes them as the text of such a file.
void deviations_write(Buffer *out, Slice *folders, size_t folder_count, Slice *names, size_t count);
