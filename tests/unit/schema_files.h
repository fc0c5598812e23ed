// For tests of schemas: a fresh working directory to write them in, and results as text.
#pragma once

#include "testing.h"

#include "schema/schema.h"
#include "value/json.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Arena arena;

static inline int enter_directory(void **state) {
    static char path[] = "/tmp/vero-schema-XXXXXX";
    *state = mkdtemp(path);
    return *state ? chdir(path) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *position) {
    (void)status, (void)type, (void)position;
    return remove(path);
}

static inline int leave_directory(void **state) {
    arena_free(&arena);
    return nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

// Tests write JSON with ' for ".
static inline Slice requoted(const char *text) {
    size_t len = strlen(text);
    char *copy = arena_duplicate(&arena, text, len + 1);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return (Slice){copy, len};
}

static inline void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(requoted(text).data, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static inline const Schema *load(const char *reference) {
    Error error = {0};
    const Schema *schema =
        schema_load(schema_library_new(&arena), SLICE(""), slice_of(reference), &error);
    if (!schema)
        fail_msg("%s: %.*s", reference, SLICE_ARG(error.message));
    return schema;
}

static inline const Schema *compile(const char *text) {
    write_file("schema.json", text);
    return load("schema.json");
}

static inline Value json(const char *text) {
    Value value = {0};
    Error error = {0};
    if (!json_parse(requoted(text), &arena, &value, &error))
        fail_msg("%s: %.*s", text, SLICE_ARG(error.message));
    return value;
}

// A line for each violation; "" for a valid instance.
static inline Slice violations_of(const Schema *schema, const char *instance) {
    Value value = json(instance);
    Violations violations;
    SchemaResult result = schema_validate(schema, value, &arena, &violations);
    assert_int_equal(schema_validate(schema, value, &arena, NULL), result);
    assert_int_equal(result == SCHEMA_VALID, violations.count == 0);
    Buffer text = {0};
    for (size_t i = 0; i < violations.count; i++) {
        const Violation *violation = &violations.items[i];
        buffer_append_text(&text, i ? "\n$" : "$");
        path_write(&text, violation->path);
        buffer_format(&text, " %.*s (%s)", SLICE_ARG(violation->message), violation->keyword);
    }
    return buffer_finish(&text, &arena);
}

#define assert_violations(schema, instance, expected)                                              \
    assert_slice_equal(violations_of((schema), (instance)), requoted(expected).data)
#define assert_valid(schema, instance) assert_violations((schema), (instance), "")
