// A plan on its way from another tool's file to YAML. A source fills it with what the file says,
// credentials and all; import_run then repairs it, hides the credentials, finds the defaults and
// writes it. Everything lives in its arena, or is borrowed from the input.
//
// Each "text" is any bytes, which stay literal, with templates as the marks of import_text.h.
#pragma once

#include "base/fields.h"
#include "base/table.h"
#include "kinds/http/redirect.h"
#include "value/value.h"

// A list that grows in the plan's arena. A zeroed one is empty.
#define IMPORT_LIST(Type)                                                                          \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

#define IMPORT_PUSH(plan, list, ...)                                                               \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items =                                                                        \
                import_plan_grow((plan), (list)->items, &(list)->capacity, sizeof *(list)->items); \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

typedef IMPORT_LIST(Slice) ImportNames;
typedef IMPORT_LIST(Field) ImportFields; // the values are texts, and a name may repeat

typedef enum {
    NOTE_COMMENT,
    NOTE_TODO,
    NOTE_LOSS, // of a step only: an entry of its `todo`, so that it cannot pass
} ImportNoteKind;

typedef struct {
    Slice text; // of any number of lines
    ImportNoteKind kind;
} ImportNote;

typedef IMPORT_LIST(ImportNote) ImportNotes; // comments, written above their owner

typedef enum {
    IMPORT_AUTH_UNSET,
    IMPORT_AUTH_NONE, // switches off that of the defaults
    IMPORT_AUTH_BEARER,
    IMPORT_AUTH_BASIC,
    IMPORT_AUTH_AWS,
} ImportAuthKind;

typedef struct {
    ImportAuthKind kind;
    Slice user;                   // or the access key
    Slice secret;                 // the token, the password or the secret key
    Slice region, service, token; // of AWS; the session token may be empty
    bool is_digest; // a Basic user and password that answer a Digest challenge instead
} ImportAuth;

typedef enum {
    IMPORT_BODY_NONE,
    IMPORT_BODY_TEXT,
    IMPORT_BODY_JSON,
    IMPORT_BODY_FORM,
    IMPORT_BODY_FILE,
    IMPORT_BODY_MULTIPART,
} ImportBodyKind;

typedef struct {
    Slice field, path;
    Slice filename, content_type; // empty for the defaults
} ImportUpload;

typedef struct {
    // A TEXT becomes JSON or a form by its Content-Type header, where that sends the same bytes.
    ImportBodyKind kind;
    Slice text;          // or the file's path
    Value json;          // whose strings are texts
    ImportFields fields; // of a form or multipart
    IMPORT_LIST(ImportUpload) uploads;
} ImportBody;

// An assertion or a result. One with no expression is left out.
typedef struct {
    Slice name; // of a result
    Slice expression;
    bool is_secret; // of a result
} ImportCheck;

typedef IMPORT_LIST(ImportCheck) ImportChecks;

typedef struct {
    ImportNotes notes;
    Slice name;
    Slice method;         // empty for GET
    Slice url;            // whole, or a path under the plan's base_url
    ImportFields headers; // a value with NULL data removes a default
    ImportFields query;
    ImportAuth auth;
    ImportBody body;
    RedirectMode redirects;
    Value extras;                     // an object of further keys of `http`, or absent
    Nanos timeout;                    // 0 for none
    ImportChecks assertions, results; // with no assertion, the step gets `status < 400`
} ImportStep;

typedef struct {
    ImportNotes notes;
    Slice name;
    ImportNames needs; // names of tasks
    ImportNames tags;  // any words
    bool has_cookies;
    Slice cookies_from;              // the task whose jar it takes over, if any
    IMPORT_LIST(ImportStep *) steps; // at least one
} ImportTask;

typedef struct {
    ImportNotes notes;
    Slice name;
    Slice text;       // the template that reads it
    Value value;      // whose strings are texts
    Slice secret_ref; // if not empty, it is written in place of the value
    Slice secret;     // the value that was taken out for that, if any
    Slice missing;    // if not empty, the source has no value, and this says what to give
} ImportVariable;

typedef struct {
    Arena arena;
    ImportNotes notes;
    Slice destination; // as in the input
    bool is_env_file;  // so it has only `env`, and is written as --env-file reads it
    Slice name;
    Slice openapi;  // the contract's path
    Slice base_url; // if it is left empty, the commonest origin
    ImportFields headers;
    ImportAuth auth;
    IMPORT_LIST(ImportVariable *) env;
    IMPORT_LIST(ImportTask *) tasks;
    ImportNames remarks; // lines for standard error
    ImportFields issued; // headers and, with no name, bodies that may have handed out credentials

    Table task_names, env_names, secret_refs, variables, externals, marks;
    ImportNames expressions;
    Slice mark_prefix;
} ImportPlan;

// Its name is made of the words of `title`, and is unique: "get-orders", "get-orders-2".
ImportTask *import_plan_add_task(ImportPlan *plan, Slice title);
ImportStep *import_plan_add_step(ImportPlan *plan, ImportTask *task);

__attribute__((format(printf, 3, 4))) void import_plan_todo(ImportPlan *plan, ImportNotes *notes,
                                                            const char *format, ...);
// The step lacks a check, a capture or a part of its request that the source has.
__attribute__((format(printf, 3, 4))) void import_plan_loss(ImportPlan *plan, ImportStep *step,
                                                            const char *format, ...);
void import_plan_comment(ImportPlan *plan, ImportNotes *notes, Slice text);
void import_plan_assert(ImportPlan *plan, ImportStep *step, Slice expression);

// The first value of a header, in any case; NULL data if there is none.
Slice import_plan_header(const ImportFields *headers, const char *name);
void import_plan_remove_header(ImportFields *headers, Slice name);

// Of "user:password".
ImportAuth import_auth_basic(Slice pair);

void *import_plan_grow(ImportPlan *plan, const void *items, size_t *capacity, size_t item_size);
void import_plan_free(ImportPlan *plan);

typedef struct {
    Slice path;        // empty for a pipe, which cannot be read again
    Slice bytes;       // as UTF-8 where the file was UTF-16, and without a byte order mark
    Value document;    // where the source reads JSON or YAML
    Slice destination; // the file that the plan goes to, where that is known
} ImportInput;

// Fills the plan. An error lives in the plan's arena.
typedef bool ImportReader(ImportPlan *plan, const ImportInput *input, Error *error);

typedef enum {
    NAME_KEBAB, // list-orders, in any script
    NAME_CAMEL, // listOrders, which an expression can read
    NAME_UPPER, // LIST_ORDERS
} NameStyle;

// The first words of `title`, or `otherwise` where it has none that the style can use.
Slice import_name_make(ImportPlan *plan, Slice title, NameStyle style, const char *otherwise);
// Adds the name to `taken`, after a separator and a number if it is there already.
Slice import_name_claim(ImportPlan *plan, Table *taken, Slice name, const char *separator);

// Adds a task of one step, which is named and ordered only once the credentials are out of its URL.
ImportTask *import_sequence_add(ImportPlan *plan, const ImportStep *step);

// A request that may change something waits for all before it, and all after it wait for it.
// Reads between two such run at once.
void import_sequence_finish(ImportPlan *plan);

// A file that exists, as the plan must name it from where it is written.
Slice import_path_from_plan(ImportPlan *plan, Slice file);
