// The bodies of the functions in function_table.
#pragma once

#include "expr/function.h"

#define UNUSED __attribute__((unused))

enum { BUILTIN_MAX_ELEMENTS = 10000000 };

// builtin_collection.c
FunctionBody builtin_len, builtin_has, builtin_keys, builtin_values, builtin_flatten,
    builtin_unique, builtin_default, builtin_raw, builtin_header_values;

// What len() and keys() give.
size_t builtin_length_of(Value value, Arena *arena);
Value builtin_keys_of(Value object, Arena *arena);
Value builtin_first_keys_of(Value object, uint32_t most, Arena *arena);

// builtin_quantity.c
FunctionBody builtin_sum, builtin_min, builtin_max, builtin_sorted, builtin_percentile, builtin_abs,
    builtin_round, builtin_number;

// builtin_text.c
FunctionBody builtin_string, builtin_json, builtin_lower, builtin_upper, builtin_trim,
    builtin_split, builtin_join, builtin_replace, builtin_capture;

// What string() gives: text as it is, a duration as a plan writes it, a time by RFC 3339, and
// the rest as JSON.
Slice builtin_text_of(Value value, Arena *arena);
// The buffer as a string, or the error for one that has passed its ceiling. It frees the buffer.
Value builtin_finish_text(Evaluator *evaluator, const Node *call, Buffer *text);

// builtin_encoding.c
FunctionBody builtin_base64, builtin_base64_decode, builtin_sha256, builtin_hmac_sha256,
    builtin_url_encode, builtin_json_escape, builtin_jwt, builtin_uuid;

// builtin_time.c
FunctionBody builtin_now, builtin_time, builtin_unix;

// builtin_stream.c
FunctionBody builtin_ndjson, builtin_sse;

// builtin_link.c
FunctionBody builtin_link;

// builtin_xpath.c
FunctionBody builtin_xpath, builtin_xpath_all;
