// The bodies of the functions in function_table.
#pragma once

#include "expr/function.h"

#define UNUSED __attribute__((unused))

// builtin_collection.c
FunctionBody builtin_len, builtin_has, builtin_keys, builtin_values, builtin_flatten,
    builtin_unique, builtin_default, builtin_raw, builtin_header_values;

// What len() and keys() give.
size_t builtin_length_of(Value value, Arena *arena);
Value builtin_keys_of(Value object, Arena *arena);

// builtin_quantity.c
FunctionBody builtin_sum, builtin_min, builtin_max, builtin_sorted, builtin_percentile, builtin_abs,
    builtin_round, builtin_number;

// builtin_text.c
FunctionBody builtin_string, builtin_json, builtin_lower, builtin_upper, builtin_trim,
    builtin_split, builtin_join, builtin_replace, builtin_capture;

// What string() gives: text as it is, a duration as a plan writes it, and the rest as JSON.
Slice builtin_text_of(Value value, Arena *arena);
