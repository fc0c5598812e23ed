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

// Follows JSON's strings from one mask to the next.
typedef struct {
    size_t at;
    bool in_string;
} JsonCursor;

static bool is_in_number(JsonCursor *cursor, Slice json, Mask mask) {
    for (; cursor->at < mask.start; cursor->at++) {
        cursor->in_string ^= json.data[cursor->at] == '"';
        cursor->at += json.data[cursor->at] == '\\';
    }
    bool has_digit = false;
    for (size_t at = mask.start; !cursor->in_string && at < mask.end; at++) {
        if (!ascii_is_one_of(json.data[at], MASK_NUMBER_BYTES))
            return false;
        has_digit |= ascii_is_digit(json.data[at]);
    }
    return has_digit;
}

// Writes the text from `written` up to the end of the number that the next mask lies in.
static size_t write_number(const Masks *masks, size_t *next, Buffer *out, Slice json,
                           size_t written) {
    size_t start = masks->items[*next].start;
    while (start > written && ascii_is_one_of(json.data[start - 1], MASK_NUMBER_BYTES))
        start--;
    buffer_append(out, slice_skip(slice_take(json, start), written));
    buffer_append_byte(out, '"');
    do {
        written = write_overlapping(masks, next, out);
        while (ascii_is_one_of(slice_at(json, written), MASK_NUMBER_BYTES))
            written++;
    } while (*next < masks->count && masks->items[*next].start < written);
    buffer_append_byte(out, '"');
    return written;
}

size_t masks_write(Masks *masks, Buffer *out, Slice text, size_t limit) {
    masks_sort(masks);
    bool is_json = masks->count && ascii_is_one_of(slice_at(slice_trim(text), 0), "{[");
    JsonCursor cursor = {0};
    size_t written = 0;
    for (size_t next = 0; next < masks->count && masks->items[next].start < limit;) {
        if (is_json && is_in_number(&cursor, text, masks->items[next])) {
            written = write_number(masks, &next, out, text, written);
            continue;
        }
        buffer_append(out, slice_skip(slice_take(text, masks->items[next].start), written));
        written = write_overlapping(masks, &next, out);
    }
    buffer_append(out, slice_skip(slice_take(text, limit), written));
    return written > limit ? written : limit;
}
