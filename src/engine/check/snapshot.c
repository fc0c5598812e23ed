// Compares a step's status and body with its snapshot.
#include "base/encoding.h"
#include "base/text.h"
#include "check/check.h"
#include "check/snapshot_text.h"
#include "expr/absence.h"
#include "plan/load/snapshots.h"
#include "value/json.h"

typedef struct {
    const SnapshotRule *rule;
    Slice run_id;
    Arena *arena;
    Trace trace;
    size_t differences;
    VECTOR(Slice) cures; // patterns that would each cover some difference
    bool shows_ignored;  // the file has a value that is ignored by now
} Comparison;

static bool is_ignored(const Comparison *comparison, const Path *path) {
    for (size_t i = 0; i < comparison->rule->ignored_count; i++)
        if (path_pattern_matches(&comparison->rule->ignored[i], path))
            return true;
    return false;
}

// Either value may be absent. `place` is NULL outside a JSON body.
static void note(Comparison *comparison, Slice label, const Place *place, Value stored, Value now) {
    Trace *trace = &comparison->trace;
    trace_words(trace, "%.*s %s", SLICE_ARG(label),
                is_absent(stored) ? "is new: "
                : is_absent(now)  ? "is gone; it was "
                                  : "changed from ");
    trace_value(trace, is_absent(stored) ? now : stored, place);
    if (!is_absent(stored) && !is_absent(now)) {
        trace_words(trace, " to ");
        trace_value(trace, now, place);
    }
}

static void differ(Comparison *comparison, const char *label, Value stored, Value now) {
    comparison->differences++;
    note(comparison, slice_of(label), NULL, stored, now);
    trace_end_line(&comparison->trace, NULL);
}

static void offer_cure(Comparison *comparison, const Path *path) {
    Buffer pattern = {0};
    path_pattern_write(&pattern, path);
    bool is_new = comparison->cures.count < TRACE_MAX_NAMED;
    for (size_t i = 0; is_new && i < comparison->cures.count; i++)
        is_new = !slice_equal(comparison->cures.items[i], buffer_slice(&pattern));
    if (is_new)
        VECTOR_PUSH(&comparison->cures, arena_copy(comparison->arena, buffer_slice(&pattern)));
    buffer_free(&pattern);
}

static void differ_at(Comparison *comparison, const Path *path, Value stored, Value now) {
    const bool is_changed = !is_absent(stored) && !is_absent(now);
    if (path && is_changed && snapshot_text_kind(stored) == now.kind)
        offer_cure(comparison, path);
    if (comparison->differences++ >= TRACE_MAX_NAMED)
        return;
    Arena *arena = comparison->arena;
    const Place *body = place_of_name(names_first(names_with(FIELD_IS_JSON)), arena);
    Buffer label = {0};
    buffer_append_text(&label, "body");
    path_write(&label, path);
    note(comparison, buffer_finish(&label, arena), place_below(body, path, arena), stored, now);
    if (is_changed && is_ignored(comparison, path))
        trace_words(&comparison->trace, "; an ignored value must keep its type");
    trace_end_line(&comparison->trace,
                   place_below(body, path && is_absent(now) ? path->parent : path, arena));
}

static void compare(Comparison *comparison, const Path *path, Value stored, Value now);

static const Member *find_member(const Comparison *comparison, Slice stored, Value object,
                                 const bool *is_taken) {
    Slice key;
    if (snapshot_text_expand(stored, comparison->run_id, comparison->arena, &key))
        return object_find(object, key);
    for (size_t i = 0; i < object.len; i++)
        if (!is_taken[i] && snapshot_text_matches(stored, object.members[i].key, comparison->run_id,
                                                  comparison->arena))
            return &object.members[i];
    return NULL;
}

// Keys that hold a secret come last, and take what the others have left.
static void compare_objects(Comparison *comparison, const Path *path, Value stored, Value now) {
    bool *is_taken = ARENA_ARRAY(comparison->arena, bool, now.len);
    for (size_t turn = 0, left = stored.len; left; turn++) {
        const Member *old = &stored.members[turn % stored.len];
        if (snapshot_text_expand(old->key, comparison->run_id, comparison->arena, &(Slice){0}) !=
            (turn < stored.len))
            continue;
        left--;
        const Member *found = find_member(comparison, old->key, now, is_taken);
        if (found)
            is_taken[found - now.members] = true;
        compare(comparison, &(Path){path, .key = found ? found->key : old->key}, old->value,
                found ? found->value : (Value){0});
    }
    for (size_t i = 0; i < now.len; i++)
        if (!is_taken[i])
            differ_at(comparison, &(Path){path, .key = now.members[i].key}, (Value){0},
                      now.members[i].value);
}

static Value item_at(Value list, size_t index) {
    return index < list.len ? list.items[index] : (Value){0};
}

static bool matches_scalar(const Comparison *comparison, Value stored, Value now) {
    if (stored.kind != VALUE_STRING)
        return value_equal(stored, now);
    if (snapshot_text_kind(stored) != now.kind ||
        slice_equal(value_text(stored), snapshot_text_placeholder((ValueKind)now.kind)))
        return false;
    // What is left for a number is a secret's place.
    return now.kind == VALUE_NUMBER || snapshot_text_matches(value_text(stored), value_text(now),
                                                             comparison->run_id, comparison->arena);
}

static void compare(Comparison *comparison, const Path *path, Value stored, Value now) {
    const bool has_kind = !is_absent(now) && snapshot_text_kind(stored) == now.kind;
    if (has_kind && is_ignored(comparison, path)) {
        comparison->shows_ignored |=
            !value_equal(stored, value_string(snapshot_text_placeholder((ValueKind)now.kind))) &&
            now.kind != VALUE_NIL;
    } else if (has_kind && stored.kind == VALUE_OBJECT) {
        compare_objects(comparison, path, stored, now);
    } else if (has_kind && stored.kind == VALUE_LIST) {
        for (size_t i = 0; i < stored.len || i < now.len; i++)
            compare(comparison, &(Path){path, .index = i}, item_at(stored, i), item_at(now, i));
    } else if (!has_kind || !matches_scalar(comparison, stored, now)) {
        differ_at(comparison, path, stored, now);
    }
}

static Value rest_from(Slice text, Slice line) {
    return line.data ? value_string(slice_skip(text, (size_t)(line.data - text.data))) : (Value){0};
}

// Only the first line that differs is named, since one that is added moves all after it. The text
// is shown from there on, so that the scrubber sees the whole of a secret that spans lines; but not
// after a secret's place, where it might start inside one.
static void compare_text(Comparison *comparison, Value lines, Slice text) {
    Buffer joined = {0};
    for (size_t i = 0; i < value_child_count(lines); i++) {
        buffer_append_text(&joined, i ? "\n" : "");
        buffer_append(&joined, value_text_or_empty(value_child(lines, i)));
    }
    const Slice stored = buffer_finish(&joined, comparison->arena);
    if (snapshot_text_matches(stored, text, comparison->run_id, comparison->arena))
        return;
    Slice old = stored, now = text, old_line, new_line;
    size_t number = 0;
    do {
        old_line = old.data ? slice_split(&old, '\n') : old;
        new_line = now.data ? slice_split(&now, '\n') : now;
        number++;
    } while (old_line.data && new_line.data &&
             snapshot_text_matches(old_line, new_line, comparison->run_id, comparison->arena));
    comparison->differences++;
    Trace *trace = &comparison->trace;
    trace_words(trace, "text from line %zu on was ", number);
    trace_value(trace, rest_from(stored, old_line), NULL);
    const Slice before =
        slice_take(stored, old_line.data ? (size_t)(old_line.data - stored.data) : stored.len);
    if (snapshot_text_expand(before, comparison->run_id, comparison->arena, &(Slice){0})) {
        trace_words(trace, ", and is now ");
        trace_value(trace, rest_from(text, new_line), NULL);
    }
    trace_end_line(trace, NULL);
}

static const char *form_of(Value snapshot) {
    return !is_absent(value_at(snapshot, "body"))    ? "JSON"
           : !is_absent(value_at(snapshot, "text"))  ? "text"
           : !is_absent(value_at(snapshot, "bytes")) ? "binary"
                                                     : "empty";
}

static void compare_snapshots(Comparison *comparison, Value stored, Value now) {
    if (!value_equal(value_at(stored, "status"), value_at(now, "status")))
        differ(comparison, "status", value_at(stored, "status"), value_at(now, "status"));
    if (strcmp(form_of(stored), form_of(now)) != 0) {
        comparison->differences++;
        trace_words(&comparison->trace, "the body was %s, and is now %s", form_of(stored),
                    form_of(now));
        trace_end_line(&comparison->trace, NULL);
    } else if (!is_absent(value_at(now, "body"))) {
        compare(comparison, NULL, value_at(stored, "body"), value_at(now, "body"));
    } else if (!is_absent(value_at(now, "text"))) {
        compare_text(comparison, value_at(stored, "text"), value_text(value_at(now, "text")));
    } else if (now.len > 1 && !value_equal(value_at(stored, "bytes"), value_at(now, "bytes"))) {
        differ(comparison, "bytes", value_at(stored, "bytes"), value_at(now, "bytes"));
    }
    if (comparison->differences > TRACE_MAX_NAMED)
        trace_count_rest(&comparison->trace, comparison->differences - TRACE_MAX_NAMED,
                         "difference", "differences");
}

static void suggest_ignoring(Comparison *comparison) {
    const size_t kept = comparison->rule->ignored_count;
    Buffer list = {0};
    for (size_t i = 0; i < kept + comparison->cures.count; i++) {
        buffer_append_text(&list, i ? ", " : "");
        json_write_string(&list, i < kept ? comparison->rule->ignored[i].source
                                          : comparison->cures.items[i - kept]);
    }
    trace_words(&comparison->trace, "for values that vary, write snapshot: { ignore: [%.*s] }",
                SLICE_ARG(buffer_slice(&list)));
    trace_end_line(&comparison->trace, NULL);
    buffer_free(&list);
}

static void compare_file(Comparison *comparison, const SnapshotFile *file, Value now) {
    Slice text;
    Value stored = {0};
    Error error = {0};
    Trace *trace = &comparison->trace;
    if (file->is_missing) {
        trace_words(trace, "the file does not exist");
    } else if (file->fault) {
        trace_words(trace, "the file cannot be read: %s", file->fault);
    } else if (!saved_text_decode(file->bytes, comparison->arena, &text, &error) ||
               !json_parse(text, comparison->arena, &stored, &error)) {
        trace_words(trace, "the file is not valid JSON, at line %u: %.*s", error.line,
                    SLICE_ARG(error.message));
    } else if (stored.kind != VALUE_OBJECT || is_absent(value_at(stored, "status")) ||
               stored.len != (strcmp(form_of(stored), "empty") == 0 ? 1 : 2)) {
        trace_words(trace, "the file must hold status, and at most one of body, text and bytes");
    } else {
        compare_snapshots(comparison, stored, now);
        return;
    }
    comparison->differences++;
    trace_end_line(trace, NULL);
}

static Value field_of(const Check *check, Name name) {
    return check->scope->scope.lookup(&check->scope->scope, name, check->evaluation.arena);
}

// A decoder puts U+FFFD for bytes that are no text, and two bodies that differ would be alike.
static bool is_text(Value text) {
    return text.kind == VALUE_STRING && text_is_utf8(value_text(text)) &&
           !slice_contains(value_text(text), SLICE("\0")) &&
           !slice_contains(value_text(text), SLICE("\uFFFD"));
}

// A file holds only JSON, and rows may also hold times and bytes.
static Value as_json(Value value, Arena *arena) {
    if (value.kind == VALUE_LIST || value.kind == VALUE_OBJECT)
        json_parse(json_plain_text(value, arena), arena, &value, &(Error){0});
    return value;
}

// The response, in the form of StepResult's `snapshot`.
static Value take_snapshot(const Check *check) {
    Arena *arena = check->evaluation.arena;
    const NameSet names = check->scope->answer->type->names;
    const Value body = field_of(check, names_first(names & names_with(FIELD_IS_JSON)));
    const NameSet code = names & names_with(FIELD_IS_CODE);
    Member members[] = {
        {SLICE("status"), code ? field_of(check, names_first(code)) : value_of_kind(VALUE_NIL)},
        {SLICE("body"), code ? body : as_json(body, arena)}};
    if (!is_absent(body) && body.kind != VALUE_NIL && !(body.flags & VALUE_NOT_JSON))
        return value_object(arena, members, 2);
    const Slice bytes = value_text(field_of(check, name_find(SLICE("bytes"))));
    const Value text = is_absent(body) ? field_of(check, name_find(SLICE("text"))) : body;
    if (bytes.len && is_text(text)) {
        members[1] = (Member){SLICE("text"), text};
    } else if (bytes.len && body.kind != VALUE_NIL) {
        const Slice digest = arena_format(arena, "%zu bytes with SHA-256 %s", bytes.len,
                                          encoding_sha256(bytes, arena).data);
        members[1] = (Member){SLICE("bytes"), value_string(digest)};
    }
    return value_object(arena, members, bytes.len ? 2 : 1);
}

static Value blank_ignored(const Comparison *comparison, const Path *path, Value value) {
    if (value.kind != VALUE_NIL && is_ignored(comparison, path))
        return value_of_text(VALUE_BYTES, snapshot_text_placeholder((ValueKind)value.kind));
    if (value.kind == VALUE_LIST) {
        Value *items = ARENA_ARRAY(comparison->arena, Value, value.len);
        for (size_t i = 0; i < value.len; i++)
            items[i] = blank_ignored(comparison, &(Path){path, .index = i}, value.items[i]);
        return value_list(items, value.len);
    }
    if (value.kind != VALUE_OBJECT)
        return value;
    Member *members = ARENA_COPY_ARRAY(comparison->arena, value.members, value.len);
    for (size_t i = 0; i < value.len; i++)
        members[i].value =
            blank_ignored(comparison, &(Path){path, .key = members[i].key}, members[i].value);
    return value_object(comparison->arena, members, value.len);
}

static void offer(const Check *check, const Comparison *comparison, Value now) {
    Member *members = ARENA_COPY_ARRAY(comparison->arena, now.members, now.len);
    if (now.len > 1 && comparison->rule->ignored_count)
        members[1].value = blank_ignored(comparison, NULL, members[1].value);
    check->result->snapshot =
        shared_value_new(value_object(comparison->arena, members, now.len), &check->result->arena);
}

// A file that --update-snapshots is about to write fails nothing.
static Outcome judge(const Check *check, Comparison *comparison, const SnapshotFile *file) {
    Trace *trace = &comparison->trace;
    if (answer_is_cut(check->scope->answer)) {
        trace_words(trace,
                    "the body was cut at the cap, and a snapshot needs all of it; raise maxBody");
        trace_end_line(trace, NULL);
        return OUTCOME_ERRORED;
    }
    const Value now = take_snapshot(check);
    const bool others_held = check->result->state == STATE_PASSED;
    const bool updates = others_held && check->scope->plan->updates_snapshots;
    compare_file(comparison, file, now);
    if (others_held && (comparison->differences || (updates && comparison->shows_ignored)))
        offer(check, comparison, now);
    if (!comparison->differences || updates)
        return OUTCOME_HELD;
    if (comparison->cures.count)
        suggest_ignoring(comparison);
    trace_words(
        trace,
        others_held
            ? "to accept this response, run with --update-snapshots, or press U in the explorer"
            : "it can be updated once the step's other checks hold");
    trace_end_line(trace, NULL);
    return OUTCOME_FAILED;
}

void snapshot_check(const Check *check) {
    if (!check->step->details->snapshot)
        return;
    const Plan *plan = check->scope->plan;
    const SnapshotFile *file =
        &plan->tasks[check->scope->task].details->snapshots[check->checker->index];
    Arena *keep = &check->result->arena, *scratch = check->evaluation.arena;
    Comparison comparison = {check->step->details->snapshot, plan->run_id, scratch,
                             .trace = {.keep = keep, .scratch = scratch}};
    const Outcome outcome = judge(check, &comparison, file);
    check_reserve(check, 1);
    check_add(check, (Verdict){.kind = CHECK_SNAPSHOT,
                               .number = 1,
                               .line = comparison.rule->line,
                               .source = arena_copy(keep, file->location),
                               .explanation = trace_finish(&comparison.trace, outcome)});
    VECTOR_FREE(&comparison.cures);
}
