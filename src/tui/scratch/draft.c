#include "tui/scratch/draft.h"

#include "import/core/import_repair.h"
#include "import/core/import_text.h"
#include "import/core/plan_writer.h"
#include "import/curl/curl_import.h"
#include "value/json.h"

enum { LONGEST_ONE_LINE_JSON = 60, INDENT = 2 };

Draft draft_copy(const Draft *draft, Arena *arena) {
    Draft copy = *draft;
    for (DraftPart part = 0; part < DRAFT_PART_COUNT; part++)
        copy.parts[part] = arena_copy(arena, draft->parts[part]);
    return copy;
}

bool draft_equal(const Draft *a, const Draft *b) {
    for (DraftPart part = 0; part < DRAFT_PART_COUNT; part++)
        if (!slice_equal(a->parts[part], b->parts[part]))
            return false;
    return true;
}

static Slice text_of(const YamlNode *node) {
    return node && node->kind == NODE_SCALAR ? yaml_node_text(node) : SLICE("");
}

static Slice json_of(Value value, Arena *arena) {
    Buffer json = {0};
    json_write(&json, value);
    return buffer_finish(&json, arena);
}

Value draft_value(const YamlNode *node, bool as_typed, Arena *arena) {
    if (node->kind == NODE_LIST) {
        Value *items = ARENA_ARRAY(arena, Value, node->len);
        for (uint32_t i = 0; i < node->len; i++)
            items[i] = draft_value(&node->items[i], as_typed, arena);
        return value_list(items, node->len);
    }
    if (node->kind == NODE_MAP) {
        Member *members = ARENA_ARRAY(arena, Member, node->len);
        for (uint32_t i = 0; i < node->len; i++)
            members[i] = (Member){text_of(&node->pairs[i].key),
                                  draft_value(&node->pairs[i].value, as_typed, arena)};
        return value_object(arena, members, node->len);
    }
    Value value;
    bool is_read =
        yaml_node_value(node, arena, &value, &(Error){0}) &&
        (!as_typed || value.kind == VALUE_NIL || slice_equal(json_of(value, arena), text_of(node)));
    return is_read ? value : value_string(text_of(node));
}

// A part that is short stays on one line.
static void write_json(Buffer *out, Value value, size_t indent) {
    size_t start = out->len, count = value_child_count(value);
    json_write(out, value);
    if (!count || out->len - start <= LONGEST_ONE_LINE_JSON)
        return;
    out->len = start + 1;
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i ? ",\n" : "\n");
        buffer_append_repeated(out, ' ', indent + INDENT);
        if (value.kind == VALUE_OBJECT) {
            json_write_string(out, value_child_key(value, i));
            buffer_append_text(out, ": ");
        }
        write_json(out, value_child(value, i), indent + INDENT);
    }
    buffer_append_byte(out, '\n');
    buffer_append_repeated(out, ' ', indent);
    buffer_append_byte(out, value.kind == VALUE_LIST ? ']' : '}');
}

// As curl has it, "Name:" removes a header and "Name;" sends it empty.
static void write_header(Buffer *out, Slice name, const YamlNode *value) {
    for (uint32_t i = 0; value->kind == NODE_LIST && i < value->len; i++)
        write_header(out, name, &value->items[i]);
    if (value->kind != NODE_SCALAR)
        return;
    if (yaml_node_type(value) == VALUE_NIL)
        buffer_format(out, "%.*s:\n", SLICE_ARG(name));
    else
        buffer_format(out, "%.*s%s%.*s\n", SLICE_ARG(name), value->len ? ": " : ";",
                      SLICE_ARG(text_of(value)));
}

static void write_key(Buffer *headers, Buffer *body, const YamlPair *pair, Arena *arena) {
    Slice key = text_of(&pair->key);
    const YamlNode *value = &pair->value, *bearer = yaml_node_find(value, SLICE("bearer"));
    if (slice_is(key, "headers")) {
        for (uint32_t i = 0; value->kind == NODE_MAP && i < value->len; i++)
            write_header(headers, text_of(&value->pairs[i].key), &value->pairs[i].value);
    } else if (slice_is(key, "auth") && bearer) {
        buffer_format(headers, "Authorization: Bearer %.*s\n", SLICE_ARG(text_of(bearer)));
    } else if (slice_is(key, "body") && value->len) {
        buffer_append(body, text_of(value));
    } else if (slice_is(key, "json") && value->kind != NODE_SCALAR) {
        write_json(body, draft_value(value, false, arena), 0);
    } else if (!slice_is_among(key, "method url")) {
        buffer_format(headers, DRAFT_OPTION "%.*s: %s\n", SLICE_ARG(key),
                      json_of(draft_value(value, !slice_is(key, "json"), arena), arena).data);
    }
}

bool draft_of_step(const YamlNode *step, Arena *arena, Draft *draft) {
    const YamlNode *poll = yaml_node_find(step, SLICE("waitFor"));
    const YamlNode *http = yaml_node_find(poll ? poll : step, SLICE("http"));
    if (!http || http->kind != NODE_MAP)
        return false;
    Buffer headers = {0}, body = {0};
    for (uint32_t i = 0; i < http->len; i++)
        write_key(&headers, &body, &http->pairs[i], arena);
    Slice timeout = text_of(yaml_node_find(step, SLICE("timeout")));
    if (timeout.len)
        buffer_format(&headers, DRAFT_OPTION "timeout: %.*s\n", SLICE_ARG(timeout));
    Slice method = text_of(yaml_node_find(http, SLICE("method")));
    method = method.len ? method : SLICE("GET");
    *draft = (Draft){{arena_format(arena, "%.*s %.*s", SLICE_ARG(method),
                                   SLICE_ARG(text_of(yaml_node_find(http, SLICE("url"))))),
                      slice_trim(buffer_finish(&headers, arena)), buffer_finish(&body, arena)},
                     .is_verbatim = yaml_node_find(http, SLICE("body")) != NULL};
    return true;
}

// What is piped into it comes first.
bool draft_is_curl(Slice text) {
    text = slice_trim(text);
    text = slice_skip(text, slice_starts_with(text, SLICE("$ ")) ? 2 : 0);
    return slice_starts_with(text, SLICE("curl ")) || slice_starts_with(text, SLICE("curl.exe ")) ||
           slice_contains(text, SLICE("| curl "));
}

// The command's variables are not yet in any plan's `env`.
static void name_shell_variables(ImportPlan *plan) {
    for (size_t i = 0; i < plan->expressions.count; i++) {
        Slice *expression = &plan->expressions.items[i], rest = *expression;
        Buffer out = {0};
        for (Slice from = rest;; from = rest) {
            const ImportVariable *variable = import_env_next_read(plan, &rest);
            if (!variable || !variable->secret_ref.len) {
                buffer_append(&out, from);
                break;
            }
            buffer_append(&out, slice_take(from, from.len - rest.len - strlen("env.")));
            buffer_format(&out, "$%.*s", SLICE_ARG(variable->secret_ref));
            rest = slice_skip(rest, variable->name.len);
        }
        *expression = buffer_finish(&out, &plan->arena);
    }
}

static bool check_curl(const ImportPlan *plan, Arena *arena, Error *error) {
    if (plan->tasks.count != 1)
        return error_set(error, arena,
                         "this makes %zu requests; paste one, or use vero import curl",
                         plan->tasks.count);
    for (size_t i = 0; i < plan->env.count; i++)
        if (plan->env.items[i]->missing.len)
            return error_set(error, arena, "%.*s", SLICE_ARG(plan->env.items[i]->missing));
    return true;
}

static bool read_curl(ImportPlan *plan, Slice command, Arena *arena, Draft *draft, Slice *remark,
                      Error *error) {
    if (!import_curl_read(plan, &(ImportInput){.bytes = command}, error))
        return error_set(error, arena, "%.*s", SLICE_ARG(error->message));
    import_repair(plan);
    if (!check_curl(plan, arena, error))
        return false;
    for (size_t i = 0; i < plan->env.count; i++)
        if (!plan->env.items[i]->secret_ref.len)
            return error_set(error, arena, "it sets a variable; paste the curl command alone");
    name_shell_variables(plan);
    ImportTask *task = plan->tasks.items[0];
    const ImportNotes *notes[] = {&task->notes, &task->steps.items[0]->notes};
    for (size_t list = 0; list < COUNT_OF(notes); list++)
        for (size_t i = 0; i < notes[list]->count; i++)
            if (notes[list]->items[i].kind != NOTE_COMMENT)
                *remark = arena_copy(arena, notes[list]->items[i].text);
    Buffer yaml = {0};
    plan_writer_write_task(&yaml, plan, task);
    YamlDocument document = {0};
    bool is_parsed = yaml_node_parse(buffer_finish(&yaml, arena), arena, &document, error);
    VECTOR_FREE(&document.faults);
    return is_parsed &&
           draft_of_step(yaml_node_find(document.root.items, SLICE("steps"))->items, arena, draft);
}

bool draft_of_curl(Slice command, Slice plan, Arena *arena, Draft *draft, Slice *remark,
                   Error *error) {
    ImportPlan imported = {.destination = plan};
    bool is_read = read_curl(&imported, command, arena, draft, remark, error);
    import_plan_free(&imported);
    return is_read;
}

void draft_write(Buffer *out, const Draft *draft) {
    Slice headers = slice_trim(draft->parts[DRAFT_HEADERS]);
    buffer_format(out, "%.*s\n", SLICE_ARG(draft->parts[DRAFT_LINE]));
    for (Slice rest = headers; rest.len;) {
        Slice line = slice_trim(slice_split(&rest, '\n'));
        buffer_format(out, "%.*s%s", SLICE_ARG(line), line.len ? "\n" : "");
    }
    buffer_append_byte(out, '\n');
    buffer_append(out, draft->parts[DRAFT_BODY]);
    buffer_append_byte(out, '\n');
}

// An editor ends a file with a line end, which is no part of the body.
void draft_read(Slice text, Draft *draft) {
    draft->parts[DRAFT_LINE] = slice_trim(slice_split(&text, '\n'));
    Slice headers = slice_take(text, 0);
    for (Slice line; text.len && slice_trim(line = slice_split(&text, '\n')).len;)
        headers.len = (size_t)(line.data - headers.data) + line.len;
    draft->parts[DRAFT_HEADERS] = headers;
    draft->parts[DRAFT_BODY] = slice_take(text, text.len - slice_ends_with(text, SLICE("\n")));
}
