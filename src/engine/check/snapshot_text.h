// The text of a snapshot's file: indented JSON with sorted keys. A string in it has «run.id» and
// «secret» where those stood, and doubles any other «. So what differs between runs is not in it.
#pragma once

#include "record/step_result.h"
#include "secrets/scrubber.h"

// What stands for an ignored value of that kind: "«any number»".
Slice snapshot_text_placeholder(ValueKind kind);
// The kind of value that a part of a file stands for.
ValueKind snapshot_text_kind(Value stored);

// Whether a file's string stands for this text. Any text but none may be in a secret's place.
bool snapshot_text_matches(Slice stored, Slice text, Slice run_id, Arena *scratch);
// The one text that a file's string stands for. False if it has a secret's place.
bool snapshot_text_expand(Slice stored, Slice run_id, Arena *arena, Slice *text);

// The verdict on the step's snapshot, whose source is the file's location, if the result has new
// contents for that file and all its other checks held. Else NULL.
const Verdict *snapshot_text_offered(const StepResult *result);

// Writes a result's `snapshot`: an object with `status`, and one of `body`, `text` and `bytes`
// unless the body is empty. Bytes within it are placeholders. NULL, or why it cannot be written.
const char *snapshot_text_write(Buffer *out, Value snapshot, Slice run_id, Scrubber *scrubber);
