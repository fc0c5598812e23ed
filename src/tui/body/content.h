// One body of an exchange: the form that it is shown in, and what must be said about it.
#pragma once

#include "tui/body/tree.h"
#include "tui/body_pane.h"

typedef struct {
    TypedBody body;
    size_t size;      // of the whole body
    size_t wire_size; // if it came as gzip, and else 0
    Slice note;       // why it is not shown, not whole or not a tree; not scrubbed
    Role note_role;
    Rows *rows; // NULL where there is nothing to show
    Tree *tree; // the same, for JSON
    const Lens *lens;
    uint64_t secrets_version; // that the tree is known to be safe for
    Arena arena;
} Content;

// It borrows the exchange, which may be NULL, and the lens.
void content_init(Content *content, const Transcript *transcript, Side side, const Lens *lens);
void content_free(Content *content);

// Turns a tree into text if a secret lies across its values, and returns whether it did.
bool content_follow_secrets(Content *content, Scrubber *scrubber);

// "application/json   212 B (gzip 131 B)"
void content_draw_summary(const Content *content, Scrubber *scrubber, Pen *pen);
