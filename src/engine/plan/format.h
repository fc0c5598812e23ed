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
    SHAPE_CHOICE,
    SHAPE_BOOLEAN_OR_CHOICE, // false is 0, true is 1, and the choices follow
    SHAPE_CHOICES,           // a list of them, or one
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

typedef struct Section Section;

typedef struct {
    const char *name;
    const char *description;
    Shape shape;
    Shape in_place; // what may stand for a section of SHAPE_SECTION_MAP
    bool required;
    bool may_be_zero;           // a duration
    const Section *section;     // for the shapes that hold sections
    const char *const *choices; // ends with NULL
    const char *if_none;        // the fault of a list that is missing or empty
    const char *elsewhere;      // what other tools call it, separated by spaces
} Key;

enum { SECTION_MAX_KEYS = 12 };

struct Section {
    const char *title; // as it reads after "in"
    const Key *keys;
    size_t key_count;
    const char *ignored_prefix; // keys that start with it are the author's own
};

enum { PLAN_NAME, PLAN_INCLUDE, PLAN_ENV, PLAN_DEFAULTS, PLAN_OPENAPI, PLAN_TASKS };
enum { EACH_FILE };
enum { SECRET_REF_NAME };
enum { SECRET_FILE_PATH };
enum { DEFAULTS_TIMEOUT, DEFAULTS_HEADERS, DEFAULTS_AUTH, DEFAULTS_BASE_URL, DEFAULTS_ORIGINS };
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
    STEP_NAME,
    STEP_HTTP,
    STEP_WAIT_FOR,
    STEP_TIMEOUT,
    STEP_ASSERT,
    STEP_RESULTS,
    STEP_RETRY,
    STEP_REPEAT,
    STEP_OPENAPI,
    STEP_TODO,
};
// The bodies stand together, from HTTP_FORM to HTTP_MULTIPART.
enum {
    HTTP_METHOD,
    HTTP_URL,
    HTTP_HEADERS,
    HTTP_QUERY,
    HTTP_FORM,
    HTTP_JSON,
    HTTP_BODY,
    HTTP_BODY_FILE,
    HTTP_MULTIPART,
    HTTP_AUTH,
    HTTP_FOLLOW_REDIRECTS,
};
// The keys of basic and awsSigV4 are indexed as the parts of an Auth.
enum { SCHEME_BEARER, SCHEME_BASIC, SCHEME_AWS_SIGV4 };
enum { MULTIPART_FIELDS, MULTIPART_FILES };
enum { UPLOAD_PATH, UPLOAD_FILENAME, UPLOAD_CONTENT_TYPE };
enum { WAIT_HTTP, WAIT_UNTIL, WAIT_INTERVAL };
enum { RESULT_SECRET };
enum { RETRY_ON, RETRY_ATTEMPTS, RETRY_DELAY };
enum { RETRY_ON_CONNECT, RETRY_ON_5XX };
enum { REPEAT_COUNT, REPEAT_OVER, REPEAT_WHILE, REPEAT_MAX, REPEAT_MODE };
enum { REPEAT_MODE_SERIAL, REPEAT_MODE_PARALLEL };

extern const Section format_plan, format_secret_ref, format_secret_file, format_defaults,
    format_task, format_each, format_step, format_http, format_auth, format_basic, format_aws_sigv4,
    format_multipart, format_upload, format_wait, format_result, format_retry, format_repeat,
    format_cookies;

// Every section, ending with NULL.
extern const Section *const format_sections[];

// NULL if the section has no key of that name.
const Key *format_find_key(const Section *section, Slice name);
