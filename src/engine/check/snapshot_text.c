#include "check/snapshot_text.h"

#include "base/text.h"
#include "value/json.h"

#define OPENING "«"
#define RUN_ID "«run.id»"
#define RUN_ID_UPPER "«RUN.ID»"
#define SECRET "«secret»"
#define SECRET_NUMBER "«secret number»"

static const char *const placeholders[] = {
    [VALUE_NIL] = "«any null»",      [VALUE_BOOLEAN] = "«any boolean»",
    [VALUE_NUMBER] = "«any number»", [VALUE_STRING] = "«any string»",
    [VALUE_LIST] = "«any list»",     [VALUE_OBJECT] = "«any object»",
};

Slice snapshot_text_placeholder(ValueKind kind) {
    return slice_of(placeholders[kind]);
}

ValueKind snapshot_text_kind(Value stored) {
    if (stored.kind != VALUE_STRING || !slice_starts_with(value_text(stored), SLICE(OPENING)))
        return (ValueKind)stored.kind;
    for (ValueKind kind = VALUE_NIL; kind <= VALUE_OBJECT; kind++)
        if (slice_is(value_text(stored), placeholders[kind]))
            return kind;
    return slice_is(value_text(stored), SECRET_NUMBER) ? VALUE_NUMBER : VALUE_STRING;
}

// Takes the text up to the next secret's place, and that place. False where there is none.
static bool take_literal(Slice *stored, Slice run_id, Arena *arena, Slice *literal) {
    Buffer text = {0};
    bool has_secret = false;
    while (stored->len && !has_secret) {
        const Slice plain = slice_take(*stored, slice_find(*stored, SLICE(OPENING)));
        buffer_append(&text, plain);
        *stored = slice_skip(*stored, plain.len);
        if (slice_consume(stored, SLICE(RUN_ID)))
            buffer_append(&text, run_id);
        else if (slice_consume(stored, SLICE(RUN_ID_UPPER)))
            buffer_append(&text, text_upper(run_id, arena));
        else if (slice_consume(stored, SLICE(SECRET)))
            has_secret = true;
        else if (slice_consume(stored, SLICE(OPENING OPENING)) ||
                 slice_consume(stored, SLICE(OPENING)))
            buffer_append_text(&text, OPENING);
    }
    *literal = buffer_finish(&text, arena);
    return has_secret;
}

bool snapshot_text_expand(Slice stored, Slice run_id, Arena *arena, Slice *text) {
    *text = stored;
    return !slice_contains(stored, SLICE(OPENING)) || !take_literal(&stored, run_id, arena, text);
}

bool snapshot_text_matches(Slice stored, Slice text, Slice run_id, Arena *scratch) {
    Slice literal;
    if (snapshot_text_expand(stored, run_id, scratch, &literal))
        return slice_equal(literal, text);
    take_literal(&stored, run_id, scratch, &literal);
    if (!slice_consume(&text, literal))
        return false;
    while (take_literal(&stored, run_id, scratch, &literal)) {
        const size_t at = literal.len ? slice_find(slice_skip(text, 1), literal) : 0;
        if (!text.len || at == SLICE_NOT_FOUND)
            return false;
        text = slice_skip(text, 1 + at + literal.len);
    }
    return text.len > literal.len && slice_ends_with(text, literal);
}

const Verdict *snapshot_text_offered(const StepResult *result) {
    if (!result->snapshot || result->error.len || result->lost_secret)
        return NULL;
    const Verdict *offered = NULL;
    for (size_t i = 0; i < result->verdict_count; i++) {
        if (result->verdicts[i].kind == CHECK_SNAPSHOT)
            offered = &result->verdicts[i];
        else if (result->verdicts[i].explanation.outcome != OUTCOME_HELD)
            return NULL;
    }
    return offered;
}

typedef struct {
    Buffer *out;
    Scrubber *scrubber;
    Slice run_id, run_id_upper;
    Arena arena;
    const char *fault;
} Writer;

static void write_public(const Writer *writer, Buffer *out, Slice text) {
    while (text.len) {
        if (writer->run_id.len && slice_consume(&text, writer->run_id)) {
            buffer_append_text(out, RUN_ID);
        } else if (writer->run_id.len && slice_consume(&text, writer->run_id_upper)) {
            buffer_append_text(out, RUN_ID_UPPER);
        } else if (slice_consume(&text, SLICE(OPENING))) {
            buffer_append_text(out, OPENING OPENING);
        } else {
            buffer_append_byte(out, text.data[0]);
            text = slice_skip(text, 1);
        }
    }
}

static const Masks *find_secrets(const Writer *writer, Slice text) {
    return scrubber_find_in_body(writer->scrubber, (TypedBody){.bytes = text}, text.len);
}

// Secrets come first, since one may hold the run's id.
static Slice stored_text(Writer *writer, Slice text) {
    const Masks *found = find_secrets(writer, text);
    Masks masks = {0};
    for (size_t i = 0; i < found->count; i++)
        masks_add(&masks, found->items[i]);
    masks_sort(&masks);
    Buffer out = {0};
    size_t end = 0;
    for (size_t i = 0; i < masks.count; i++) {
        const Mask mask = masks.items[i];
        if (i == 0 || mask.start > end) {
            write_public(writer, &out, slice_skip(slice_take(text, mask.start), end));
            buffer_append_text(&out, SECRET);
        }
        end = mask.end > end ? mask.end : end;
    }
    write_public(writer, &out, slice_skip(text, end));
    VECTOR_FREE(&masks);
    return buffer_finish(&out, &writer->arena);
}

static void write_scalar(Writer *writer, Slice name, Value value) {
    const bool has_text = value_has_text(value) && value.len;
    const bool is_named = has_text && secret_value_under(name, value, &writer->arena).secrecy;
    if (value.kind == VALUE_BYTES)
        json_write_string(writer->out, value_text(value));
    else if (value.kind == VALUE_STRING)
        json_write_string(writer->out,
                          is_named ? SLICE(SECRET) : stored_text(writer, value_text(value)));
    else if (has_text && (is_named || find_secrets(writer, value_text(value))->count))
        json_write_string(writer->out, SLICE(SECRET_NUMBER));
    else
        json_write(writer->out, value);
}

static void begin_line(const Writer *writer, bool is_first, size_t depth) {
    buffer_append_text(writer->out, is_first ? "\n" : ",\n");
    buffer_append_repeated(writer->out, ' ', 2 * depth);
}

typedef struct {
    Slice stored_key;
    Member member;
} Sorted;

static int compare_keys(const void *a, const void *b) {
    return slice_compare(((const Sorted *)a)->stored_key, ((const Sorted *)b)->stored_key);
}

static void write_value(Writer *writer, Slice name, Value value, size_t depth);

static void write_members(Writer *writer, Slice name, Value object, size_t depth) {
    Sorted *sorted = ARENA_ARRAY(&writer->arena, Sorted, object.len);
    for (size_t i = 0; i < object.len; i++)
        sorted[i] = (Sorted){stored_text(writer, object.members[i].key), object.members[i]};
    qsort(sorted, object.len, sizeof *sorted, compare_keys);
    for (size_t i = 0; i < object.len; i++) {
        if (i && slice_equal(sorted[i].stored_key, sorted[i - 1].stored_key))
            writer->fault = "two keys of one object differ only in a secret; ignore that object";
        begin_line(writer, i == 0, depth);
        json_write_string(writer->out, sorted[i].stored_key);
        buffer_append_text(writer->out, ": ");
        write_value(writer, secret_name_below(name, sorted[i].member.key), sorted[i].member.value,
                    depth);
    }
}

static void write_value(Writer *writer, Slice name, Value value, size_t depth) {
    if (value_child_count(value) == 0) {
        const Arena mark = writer->arena;
        write_scalar(writer, name, value);
        arena_rewind(&writer->arena, mark);
        return;
    }
    const bool is_list = value.kind == VALUE_LIST;
    buffer_append_byte(writer->out, is_list ? '[' : '{');
    if (!is_list)
        write_members(writer, name, value, depth + 1);
    for (size_t i = 0; is_list && i < value.len; i++) {
        const Value item = value.items[i];
        const bool is_remark =
            item.kind == VALUE_STRING && !secret_name_fits_element(value_text(item));
        begin_line(writer, i == 0, depth + 1);
        write_value(writer, is_remark ? SLICE("") : name, item, depth + 1);
    }
    begin_line(writer, true, depth);
    buffer_append_byte(writer->out, is_list ? ']' : '}');
}

// The whole text is searched first, since a secret may span lines.
static void write_lines(Writer *writer, Slice text) {
    Slice rest = stored_text(writer, text);
    buffer_append_byte(writer->out, '[');
    for (bool is_first = true; rest.data; is_first = false) {
        begin_line(writer, is_first, 2);
        json_write_string(writer->out, slice_split(&rest, '\n'));
    }
    buffer_append_text(writer->out, "\n  ]");
}

const char *snapshot_text_write(Buffer *out, Value snapshot, Slice run_id, Scrubber *scrubber) {
    Writer writer = {out, scrubber, .run_id = run_id};
    writer.run_id_upper = text_upper(run_id, &writer.arena);
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < snapshot.len; i++) {
        const Member member = snapshot.members[i];
        begin_line(&writer, i == 0, 1);
        buffer_format(out, "\"%.*s\": ", SLICE_ARG(member.key));
        if (slice_is(member.key, "body"))
            write_value(&writer, SLICE(""), member.value, 1);
        else if (slice_is(member.key, "text"))
            write_lines(&writer, value_text(member.value));
        else
            json_write(out, member.value);
    }
    buffer_append_text(out, "\n}\n");
    arena_free(&writer.arena);
    return out->overflowed ? "it would be over 1 GiB" : writer.fault;
}
