// A scratch request as it is typed, and the ways to one from a plan, from curl and from an editor.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "value/yaml_node.h"

typedef enum { DRAFT_LINE, DRAFT_HEADERS, DRAFT_BODY, DRAFT_PART_COUNT } DraftPart;

// Among the headers, a line that starts with this holds another key of the step.
#define DRAFT_OPTION "@"
#define DRAFT_ASSERT DRAFT_OPTION "assert: "
#define DRAFT_RESULT DRAFT_OPTION "result: "

typedef struct {
    Slice parts[DRAFT_PART_COUNT];
    bool is_verbatim; // the body is text, even if it reads as JSON
} Draft;

Draft draft_copy(const Draft *draft, Arena *arena);
bool draft_equal(const Draft *a, const Draft *b);

// False for a step that sends no HTTP request.
bool draft_of_step(const YamlNode *step, Arena *arena, Draft *draft);

bool draft_is_curl(Slice text);
// `plan` is the file from which paths count. A shell variable becomes {{ $NAME }}. `remark` says
// what of the command was left out, if anything.
bool draft_of_curl(Slice command, Slice plan, Arena *arena, Draft *draft, Slice *remark,
                   Error *error);

// As one text: the line, the headers, an empty line and the body.
void draft_write(Buffer *out, const Draft *draft);
// Replaces the parts, which borrow from the text.
void draft_read(Slice text, Draft *draft);

// With `as_typed`, a scalar that JSON would spell otherwise, such as 007, stays a string.
Value draft_value(const YamlNode *node, bool as_typed, Arena *arena);
