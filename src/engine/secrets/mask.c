#include "secrets/mask.h"

void masks_add(Masks *masks, Mask mask) {
    if (mask.start < mask.end)
        VECTOR_PUSH(masks, mask);
}

static int compare_masks(const void *left, const void *right) {
    const Mask *a = left;
    const Mask *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return strcmp(a->name, b->name);
}

void masks_sort(Masks *masks) {
    if (masks->count > 1)
        qsort(masks->items, masks->count, sizeof *masks->items, compare_masks);
}

static void write_marker(Buffer *out, const char *name) {
    buffer_append(out, *name ? SLICE("«secret ") : SLICE("«secret"));
    buffer_append_text(out, name);
    buffer_append(out, SLICE("»"));
}

// Writes the masks that overlap one another from `*next` on, and returns where they end. Each
// name that covers something new is shown, and a mask with no name only where none has one.
static size_t write_overlapping(const Masks *masks, size_t *next, Buffer *out) {
    size_t end = masks->items[*next].end;
    size_t named_end = 0;
    const char *shown = NULL;
    for (; *next < masks->count && masks->items[*next].start < end; ++*next) {
        Mask mask = masks->items[*next];
        end = mask.end > end ? mask.end : end;
        if (!*mask.name || mask.end <= named_end)
            continue;
        if (mask.name != shown)
            write_marker(out, mask.name);
        shown = mask.name;
        named_end = mask.end;
    }
    if (!shown)
        write_marker(out, "");
    return end;
}

size_t masks_write(Masks *masks, Buffer *out, Slice text, size_t limit) {
    masks_sort(masks);
    size_t written = 0;
    for (size_t next = 0; next < masks->count && masks->items[next].start < limit;) {
        buffer_append(out, slice_skip(slice_take(text, masks->items[next].start), written));
        written = write_overlapping(masks, &next, out);
    }
    buffer_append(out, slice_skip(slice_take(text, limit), written));
    return written > limit ? written : limit;
}
