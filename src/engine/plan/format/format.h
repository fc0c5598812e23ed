// The plan format: every key, declared once. Reading, "did you mean", "belongs in" and the editors'
// schema derive from these tables. Each enum indexes the keys of its section.
#pragma once

#include "base/slice.h"

typedef enum {
    SHAPE_ANY,
    SHAPE_TEXT, // a literal
    SHAPE_TEMPLATE,
    SHAPE_EXPRESSION,
    SHAPE_BOOLEAN,
    SHAPE_COUNT,
    SHAPE_DURATION,
    SHAPE_RATE, // in requests a minute
    SHAPE_SIZE, // whole MiB, in bytes
    SHAPE_CHOICE,
    SHAPE_BOOLEAN_OR_CHOICE, // false is 0, true is 1, and the choices follow
    SHAPE_CHOICES,           // a list of them and of statuses, or one
    SHAPE_NAMES,             // a list of literals, or one
    SHAPE_NOTES,             // a list of texts in which braces mean nothing, or one
    SHAPE_TEMPLATES,         // a list of them, or one
    SHAPE_ASSERTIONS,        // a list of expressions, which may nest, or one
    SHAPE_FIELDS,            // a map from names to a template or a list of them
    SHAPE_SECTION,
    SHAPE_SECTION_OR_NULL,
    SHAPE_TEXT_OR_SECTION,
    SHAPE_BOOLEAN_OR_SECTION, // a section counts as true
    SHAPE_LIST_OR_SECTION,    // a list of any values
    SHAPE_SECTION_LIST,
    SHAPE_SECTION_MAP, // from the author's own names to a section, or to a value in its place
} Shape;

// What --watch must do again when a key's value changes. The fingerprint goes by this.
typedef enum { AFFECTS_CALLS, AFFECTS_CHECKS, AFFECTS_NOTHING } Affects;

typedef struct Section Section;

typedef struct FormatKey {
    const char *name;
    const char *description;
    Shape shape;
    Shape in_place; // what may stand for a section of SHAPE_SECTION_MAP
    Affects affects;
    bool required;
    bool may_be_zero;           // a duration
    const Section *section;     // for the shapes that hold sections
    const char *const *choices; // ends with NULL
    const char *if_none;        // the fault of a list that is missing or empty
    const char *elsewhere;      // what other tools call it, separated by spaces
} FormatKey;

enum { SECTION_MAX_KEYS = 32 };

struct Section {
    const char *title; // as it reads after "in"
    const FormatKey *keys;
    size_t key_count;
    const char *ignored_prefix; // keys that start with it are the author's own
    size_t first_listed;        // messages list the keys from this one on, and then those before it
};

#define KEY(word, form, words) .name = (word), .shape = (form), .description = (words)
// Defines format_NAME from NAME_keys.
#define SECTION(name, ...)                                                                         \
    _Static_assert(COUNT_OF(name##_keys) <= SECTION_MAX_KEYS, "raise SECTION_MAX_KEYS");           \
    const Section format_##name = {                                                                \
        .keys = name##_keys, .key_count = COUNT_OF(name##_keys), __VA_ARGS__}

enum { PLAN_NAME, PLAN_INCLUDE, PLAN_ENV, PLAN_DEFAULTS, PLAN_OPENAPI, PLAN_FLOWS, PLAN_TASKS };
enum { FLOW_PARAMS, FLOW_STEPS };
enum { PARAMETER_SECRET };
enum { EACH_FILE };
enum { SECRET_REF_NAME };
enum { SECRET_FILE_PATH };
enum { DEFAULTS_TIMEOUT, DEFAULTS_MAX_BODY, DEFAULTS_KINDS };
enum {
    TASK_NAME,
    TASK_STEPS,
    TASK_NEEDS,
    TASK_HOLDS,
    TASK_COOKIES,
    TASK_TAGS,
    TASK_WHEN,
    TASK_ALWAYS,
    TASK_EACH,
};
enum { COOKIES_FROM };
enum {

    STEP_WAIT_FOR,
    STEP_TIMEOUT,
    STEP_ASSERT,
    STEP_RESULTS,
    STEP_RETRY,
    STEP_REPEAT,
    STEP_OPENAPI,
    STEP_TODO,
    STEP_SNAPSHOT,
    STEP_WHEN,
    STEP_UNDO,
    STEP_CALL,
    STEP_WITH,
    STEP_VALID_FOR,
    STEP_MAX_BODY,
    STEP_OPEN,
    STEP_NAME,
    STEP_KINDS,
};
enum { WAIT_UNTIL, WAIT_FAIL_IF, WAIT_INTERVAL, WAIT_KINDS };
enum { RESULT_SECRET };
enum { RETRY_ON, RETRY_ATTEMPTS, RETRY_DELAY };
enum { RETRY_ON_CONNECT, RETRY_ON_5XX };
enum {
    REPEAT_COUNT,
    REPEAT_OVER,
    REPEAT_WHILE,
    REPEAT_MAX,
    REPEAT_MODE,
    REPEAT_FOR,
    REPEAT_RATE,
    REPEAT_CONCURRENCY
};
enum { REPEAT_MODE_SERIAL, REPEAT_MODE_PARALLEL };

extern const Section format_plan, format_secret_ref, format_secret_file, format_task, format_each,
    format_result, format_retry, format_repeat, format_cookies, format_flow, format_parameter;

// Before main starts, these get the keys of step_kinds, from their index ..._KINDS on.
extern Section format_defaults, format_step, format_wait;
// Every section, ending with NULL.
extern const Section *format_sections[];

// NULL if the section has no key of that name.
const FormatKey *format_find_key(const Section *section, Slice name);
