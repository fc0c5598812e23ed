#include "tui/scratch/draft_step.h"

#include "base/text.h"
#include "import/core/import_body.h"
#include "import/core/import_text.h"
#include "value/json.h"

typedef struct {
    ImportPlan *plan;
    const DraftOrigin *origin;
    Scrubber *scrubber;
    ImportTask *task;
    ImportStep *step;
    VECTOR(Member) extras;
    Error *error;
} Reading;

static Slice take_word(Slice *rest) {
    size_t len = 0;
    while (ascii_is_alnum(slice_at(*rest, len)) || slice_at(*rest, len) == '_' ||
           (len && slice_at(*rest, len) == '-' && ascii_is_letter(slice_at(*rest, len + 1))))
        len++;
    Slice word = slice_take(*rest, len);
    *rest = slice_skip(*rest, len);
    return word;
}

// With its quotes; all the rest, where it does not end.
static Slice take_string(Slice *rest) {
    size_t len = 1;
    while (len < rest->len && rest->data[len] != rest->data[0])
        len += rest->data[len] == '\\' ? 2 : 1;
    Slice string = slice_take(*rest, len + 1);
    *rest = slice_skip(*rest, len + 1);
    return string;
}

// The part of `value` that the path at the front of `rest` reads.
static void write_in_place(const Reading *reading, Buffer *out, Value value, Slice *rest) {
    ImportPlan *plan = reading->plan;
    Slice key = SLICE("");
    while (slice_at(*rest, 0) == '.' && value.kind == VALUE_OBJECT) {
        Slice after = slice_skip(*rest, 1), name = take_word(&after);
        Value child = value_field(value, name, &plan->arena);
        if (child.kind == VALUE_ABSENT)
            break;
        value = child;
        key = name;
        *rest = after;
    }
    if (value.kind != VALUE_STRING ||
        !scrubber_find_known(reading->scrubber, value_text(value))->count) {
        json_write(out, value);
        return;
    }
    ImportVariable *variable = import_env_add(plan, key, value);
    import_env_hide(plan, variable);
    buffer_append(out, import_text_sole_expression(plan, variable->text));
}

// As a task of its own must spell it.
static Slice respell(const Reading *reading, Slice rest) {
    const DraftOrigin *origin = reading->origin;
    ImportPlan *plan = reading->plan;
    Buffer out = {0};
    for (char before = ' '; rest.len; before = out.data[out.len - 1]) {
        bool is_variable = rest.data[0] == '$';
        rest = slice_skip(rest, is_variable);
        Slice word = take_word(&rest);
        Value own = before == '.'               ? (Value){0}
                    : slice_is(word, "row")     ? origin->row
                    : slice_is(word, "results") ? origin->results
                                                : (Value){0};
        if (is_variable && word.len) {
            buffer_append(&out,
                          import_text_sole_expression(plan, import_env_external(plan, word)->text));
        } else if (is_variable) {
            buffer_append_byte(&out, '$');
        } else if (own.kind != VALUE_ABSENT) {
            write_in_place(reading, &out, own, &rest);
        } else if (before != '.' && slice_is(word, "results") && origin->task.len) {
            buffer_format(&out, "tasks.%.*s.results", SLICE_ARG(origin->task));
        } else if (word.len) {
            buffer_append(&out, word);
        } else if (ascii_is_one_of(rest.data[0], "\"'")) {
            buffer_append(&out, take_string(&rest));
        } else {
            buffer_append_byte(&out, rest.data[0]);
            rest = slice_skip(rest, 1);
        }
    }
    return buffer_finish(&out, &plan->arena);
}

// `rest` starts with a template. False if that does not end.
static bool take_template(Slice *rest, Slice *expression) {
    Slice inner = slice_skip(*rest, 2), after = inner;
    for (int depth = 0; after.len;) {
        if (depth == 0 && slice_starts_with(after, SLICE("}}"))) {
            *expression = slice_trim(slice_take(inner, inner.len - after.len));
            *rest = slice_skip(after, 2);
            return expression->len > 0;
        }
        depth += (after.data[0] == '{') - (after.data[0] == '}' && depth > 0);
        if (ascii_is_one_of(after.data[0], "\"'"))
            take_string(&after);
        else
            after = slice_skip(after, 1);
    }
    return false;
}

// The text with a mark for each template.
static Slice mark(Reading *reading, Slice text) {
    Buffer out = {0};
    for (size_t at; (at = slice_find(text, SLICE("{{"))) != SLICE_NOT_FOUND;) {
        buffer_append(&out, slice_take(text, at));
        text = slice_skip(text, at);
        Slice expression;
        if (!take_template(&text, &expression)) {
            error_set(reading->error, &reading->plan->arena, "a {{ needs an expression and a }}");
            break;
        }
        buffer_append(&out, import_text_template(reading->plan, respell(reading, expression)));
    }
    buffer_append(&out, text);
    return buffer_finish(&out, &reading->plan->arena);
}

static Value mark_value(Reading *reading, Value value) {
    Arena *arena = &reading->plan->arena;
    if (value.kind == VALUE_STRING)
        return value_string(mark(reading, value_text(value)));
    size_t count = value_child_count(value);
    Member *members = ARENA_ARRAY(arena, Member, count);
    Value *items = ARENA_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = mark_value(reading, value_child(value, i));
        members[i] = (Member){value_child_key(value, i), items[i]};
    }
    return !count                     ? value
           : value.kind == VALUE_LIST ? value_list(items, count)
                                      : value_object(arena, members, count);
}

static bool read_line(Reading *reading, Slice line) {
    Slice rest = slice_trim(line), method = slice_split(&rest, ' ');
    bool is_method = true;
    for (size_t i = 0; i < method.len; i++)
        is_method &= ascii_is_letter(method.data[i]) || method.data[i] == '-';
    Slice url = slice_trim(is_method ? rest : line);
    if (!url.len)
        return error_set(reading->error, &reading->plan->arena,
                         "type a URL after the method, as in GET http://localhost:8080/orders");
    reading->step->method = is_method ? text_upper(method, &reading->plan->arena) : SLICE("GET");
    reading->step->url = mark(reading, url);
    return true;
}

static bool read_auth(ImportAuth *auth, Value value) {
    Value bearer = value_at(value, "bearer"), basic = value_at(value, "basic"),
          aws = value_at(value, "awsSigV4");
    Value parts = basic.kind == VALUE_OBJECT ? basic : aws;
    bool is_basic = basic.kind == VALUE_OBJECT;
    if (value_child_count(value) != 1 || (!value_has_text(bearer) && parts.kind != VALUE_OBJECT))
        return false;
    if (value_has_text(bearer))
        *auth = (ImportAuth){IMPORT_AUTH_BEARER, .secret = value_text(bearer)};
    else
        *auth =
            (ImportAuth){is_basic ? IMPORT_AUTH_BASIC : IMPORT_AUTH_AWS,
                         value_text_or_empty(value_at(parts, is_basic ? "user" : "accessKey")),
                         value_text_or_empty(value_at(parts, is_basic ? "password" : "secretKey")),
                         value_text_or_empty(value_at(parts, "region")),
                         value_text_or_empty(value_at(parts, "service")),
                         .token = value_text_or_empty(value_at(parts, "sessionToken"))};
    return true;
}

// The loader judges it. The kinds of `auth` whose credentials no name gives away are read here.
static bool read_http_key(Reading *reading, Slice key, Slice text) {
    Arena *arena = &reading->plan->arena;
    YamlDocument document = {0};
    bool is_parsed = yaml_node_parse(text, arena, &document, reading->error);
    VECTOR_FREE(&document.faults);
    if (!is_parsed)
        return error_set(reading->error, arena, DRAFT_OPTION "%.*s: %.*s", SLICE_ARG(key),
                         SLICE_ARG(reading->error->message));
    Value value = mark_value(reading, draft_value(&document.root, !slice_is(key, "json"), arena));
    if (!slice_is(key, "auth") || !read_auth(&reading->step->auth, value))
        VECTOR_PUSH(&reading->extras, (Member){key, value});
    return true;
}

static bool read_option(Reading *reading, Slice key, Slice text) {
    ImportPlan *plan = reading->plan;
    ImportStep *step = reading->step;
    if (slice_is(key, "name")) {
        reading->task->name = text;
    } else if (slice_is(key, "assert")) {
        import_plan_assert(plan, step, respell(reading, text));
    } else if (slice_is(key, "result")) {
        Slice name = slice_trim(slice_split(&text, '='));
        if (!name.len || !slice_trim(text).len)
            return error_set(reading->error, &plan->arena, "write " DRAFT_RESULT "id = body.id");
        IMPORT_PUSH(plan, &step->results,
                    (ImportCheck){name, .expression = respell(reading, slice_trim(text))});
    } else if (slice_is(key, "timeout")) {
        return (clock_parse_duration(text, &step->timeout) && step->timeout > 0) ||
               error_set(reading->error, &plan->arena,
                         DRAFT_OPTION "timeout takes a duration, such as 5s");
    } else {
        return read_http_key(reading, key, text);
    }
    return true;
}

static bool read_header(Reading *reading, Slice line, size_t number) {
    Slice value = line, name = slice_trim(slice_split(&value, ':'));
    bool is_empty = !value.data && slice_ends_with(name, SLICE(";"));
    if (!value.data && !is_empty)
        return error_set(reading->error, &reading->plan->arena,
                         "header line %zu has no colon; write Name: value", number);
    value = slice_trim(value);
    if (slice_starts_with(name, SLICE(DRAFT_OPTION)))
        return read_option(reading, slice_skip(name, 1), value);
    IMPORT_PUSH(reading->plan, &reading->step->headers,
                (Field){slice_take(name, name.len - is_empty), is_empty    ? SLICE("")
                                                               : value.len ? mark(reading, value)
                                                                           : (Slice){0}});
    return true;
}

// As valid JSON, where a template that stands bare is a string that takes its value's type, and one
// in a string may have quotes as they are.
static Slice quote_templates(Slice rest, Arena *arena) {
    Buffer out = {0};
    for (bool is_in_string = false; rest.len;) {
        Slice from = rest, expression;
        if (slice_starts_with(rest, SLICE("{{")) && take_template(&rest, &expression) &&
            !(is_in_string && slice_contains(expression, SLICE("\\\"")))) {
            Buffer quoted = {0};
            json_write_string(&quoted, slice_take(from, from.len - rest.len));
            buffer_append(&out, slice_take(slice_skip(buffer_slice(&quoted), is_in_string),
                                           quoted.len - (is_in_string ? 2 : 0)));
            buffer_free(&quoted);
            continue;
        }
        size_t len = is_in_string && from.data[0] == '\\' ? 2 : 1;
        is_in_string ^= from.data[0] == '"';
        buffer_append(&out, slice_take(from, len));
        rest = slice_skip(from, len);
    }
    return buffer_finish(&out, arena);
}

static bool read_body(Reading *reading, const Draft *draft) {
    Arena *arena = &reading->plan->arena;
    Slice text = draft->parts[DRAFT_BODY], start = slice_trim(text);
    bool has_type = import_body_media_type(reading->step).len > 0;
    bool may_be_json = !draft->is_verbatim && ascii_is_one_of(slice_at(start, 0), "{[") &&
                       !slice_starts_with(start, SLICE("{{"));
    Value json;
    Error error;
    if (may_be_json && json_parse(quote_templates(text, arena), arena, &json, &error))
        reading->step->body = (ImportBody){IMPORT_BODY_JSON, .json = mark_value(reading, json)};
    else if (may_be_json && !has_type)
        return error_set(reading->error, arena,
                         "line %u of the body is not JSON: %.*s; with a Content-Type header it is "
                         "sent as it is",
                         error.line, SLICE_ARG(error.message));
    else if (text.len)
        reading->step->body = (ImportBody){IMPORT_BODY_TEXT, .text = mark(reading, text)};
    return true;
}

ImportTask *draft_step_read(ImportPlan *plan, const Draft *draft, const DraftOrigin *origin,
                            Scrubber *scrubber, Error *error) {
    ImportTask *task = import_sequence_add(plan, &(ImportStep){0});
    task->cookies_from = origin->cookies_from;
    task->has_cookies = origin->has_cookies;
    for (size_t i = 0; i < value_child_count(origin->needs); i++)
        IMPORT_PUSH(plan, &task->needs, value_text_or_empty(value_child(origin->needs, i)));
    *error = (Error){0};
    Reading reading = {plan, origin, scrubber, task, task->steps.items[0], .error = error};
    bool is_read = read_line(&reading, draft->parts[DRAFT_LINE]);
    size_t number = 1;
    for (Slice rest = draft->parts[DRAFT_HEADERS]; is_read && rest.len; number++) {
        Slice line = slice_trim(slice_split(&rest, '\n'));
        is_read = !line.len || read_header(&reading, line, number);
    }
    is_read = is_read && read_body(&reading, draft);
    reading.step->extras = value_object(&plan->arena, reading.extras.items, reading.extras.count);
    VECTOR_FREE(&reading.extras);
    return is_read && !error->message.len ? task : NULL;
}
