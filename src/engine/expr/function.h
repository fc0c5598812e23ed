// The table of functions, and calling one.
#pragma once

#include "expr/evaluator.h"

typedef uint32_t KindSet;

#define KIND(kind) ((KindSet)1 << (kind))
#define KINDS_TEXT (KIND(VALUE_STRING) | KIND(VALUE_BYTES))
#define KINDS_OBJECT (KIND(VALUE_OBJECT) | KIND(VALUE_LAZY))
#define KINDS_QUANTITY (KIND(VALUE_NUMBER) | KIND(VALUE_DURATION))

enum { FUNCTION_MAX_ARGUMENTS = 3 };

typedef enum {
    FUNCTION_MAY_BE_BOOLEAN = 1 << 0,
    FUNCTION_COUNTS = 1 << 1,        // it reads only the length of a list
    FUNCTION_RESHAPES = 1 << 2,      // its result is `reshaped`, as in a Node
    FUNCTION_CAPTURES = 1 << 3,      // its second argument is a regular expression with a group
    FUNCTION_READS_HEADERS = 1 << 4, // those of the scope's response
    FUNCTION_LAST_OPTIONAL = 1 << 5, // an argument that is left out is absent
    FUNCTION_RAW = 1 << 6,           // a URL takes its result as it is
    FUNCTION_VARIES = 1 << 7,        // its arguments do not settle its result
    FUNCTION_XPATH = 1 << 8,         // its second argument is an XPath
    FUNCTION_IS_COSTLY = 1 << 9,     // on any input, so it counts as many turns of a loop
    FUNCTION_CHOOSES = 1 << 10,      // it evaluates one of its other arguments, as the first says
} FunctionTrait;

// The arguments are of the kinds that the table gives.
typedef Value FunctionBody(Evaluator *evaluator, const Node *call, const Value *arguments);

typedef struct {
    KindSet kinds;
    const char *words; // "a list"
} Parameter;

struct Function {
    const char *name;
    const char *usage;  // its parameters, as a person reads them
    FunctionBody *body; // NULL for if(), and for file(), which the parser turns into a literal
    const Parameter *parameters[FUNCTION_MAX_ARGUMENTS];
    unsigned traits; // of FunctionTrait
};

// Ends with an entry that has no name.
extern const Function function_table[];

extern const char function_needs_group[];

// NULL if there is none of that name.
const Function *function_find(Slice name);
bool function_takes(const Function *function, size_t argument_count);

// The cursor is at the first argument, if there is one.
Value function_call(Evaluator *evaluator, const Node *call, Cursor *cursor);

#define UNUSED __attribute__((unused))

enum { BUILTIN_MAX_ELEMENTS = 10000000 };

// builtin_collection.c
FunctionBody builtin_len, builtin_has, builtin_keys, builtin_values, builtin_flatten,
    builtin_unique, builtin_default, builtin_raw, builtin_header_values, builtin_sum, builtin_min,
    builtin_max, builtin_sorted, builtin_percentile, builtin_abs, builtin_round, builtin_number;

// What len() and keys() give.
size_t builtin_length_of(Value value, Arena *arena);
Value builtin_keys_of(Value object, Arena *arena);
Value builtin_first_keys_of(Value object, uint32_t most, Arena *arena);

// builtin_text.c
FunctionBody builtin_string, builtin_json, builtin_lower, builtin_upper, builtin_trim,
    builtin_split, builtin_join, builtin_replace, builtin_capture;

// What string() gives: text as it is, a duration as a plan writes it, a time by RFC 3339, and
// the rest as JSON.
Slice builtin_text_of(Value value, Arena *arena);
// The buffer as a string, or the error for one that has passed its ceiling. It frees the buffer.
Value builtin_finish_text(Evaluator *evaluator, const Node *call, Buffer *text);

// builtin_encoding.c
FunctionBody builtin_base64, builtin_base64_url, builtin_base64_decode, builtin_hex,
    builtin_hex_decode, builtin_digest, builtin_hmac, builtin_url_encode, builtin_url_decode,
    builtin_path, builtin_json_escape, builtin_uuid, builtin_random_int;

// The URL's alphabet, without padding.
void builtin_write_base64_url(Buffer *out, Slice bytes);
// Either alphabet. It may be broken into lines, as in MIME and PEM.
bool builtin_read_base64(Slice text, Arena *arena, Slice *bytes);

// builtin_jwt.c
FunctionBody builtin_jwt, builtin_jwt_sign, builtin_jwt_verify;

// builtin_time.c
FunctionBody builtin_now, builtin_time, builtin_format_time, builtin_unix, builtin_from_unix;

// builtin_formats.c
FunctionBody builtin_ndjson, builtin_sse, builtin_link, builtin_xpath, builtin_xpath_all;
