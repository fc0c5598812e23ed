#include "expr/function.h"

#include "expr/operators.h"

#define KINDS_PRESENT (~(KIND(VALUE_ABSENT) | KIND(VALUE_NIL) | KIND(VALUE_NOT_APPLICABLE)))

enum { TURNS_OF_COSTLY_CALL = 40 }; // one for each of a million responses still fits

static const Parameter anything = {~(KindSet)0, "anything"};
static const Parameter present = {KINDS_PRESENT, "a value"};
static const Parameter list = {KIND(VALUE_LIST), "a list"};
static const Parameter object = {KINDS_OBJECT, "an object"};
static const Parameter text = {KINDS_TEXT, "a string"};
static const Parameter number = {KIND(VALUE_NUMBER), "a number"};
static const Parameter quantity = {KINDS_QUANTITY, "a number or a duration"};
static const Parameter numeral = {KINDS_TEXT | KIND(VALUE_NUMBER), "a string or a number"};
static const Parameter instant = {KIND(VALUE_TIME), "a time"};
static const Parameter date = {KINDS_TEXT | KIND(VALUE_TIME), "a string"};
static const Parameter optional_text = {KINDS_TEXT | KIND(VALUE_NIL) | KIND(VALUE_ABSENT),
                                        "a string"};
static const Parameter sized = {KINDS_TEXT | KINDS_OBJECT | KIND(VALUE_LIST),
                                "a string, a list or an object"};

const Function function_table[] = {
    {"len", "x", builtin_len, {&sized}, FUNCTION_COUNTS},
    {"has", "object, \"key\"", builtin_has, {&object, &text}, FUNCTION_MAY_BE_BOOLEAN},
    {"keys", "object", builtin_keys, {&object}, 0},
    {"values", "object", builtin_values, {&object}, FUNCTION_RESHAPES},
    {"flatten", "list", builtin_flatten, {&list}, 0},
    {"sum", "list", builtin_sum, {&list}, 0},
    {"min", "list", builtin_min, {&list}, 0},
    {"max", "list", builtin_max, {&list}, 0},
    {"sorted", "list", builtin_sorted, {&list}, 0},
    {"unique", "list", builtin_unique, {&list}, 0},
    {"percentile", "list, 95", builtin_percentile, {&list, &number}, 0},
    {"abs", "x", builtin_abs, {&quantity}, 0},
    {"round", "x, places", builtin_round, {&number, &number}, FUNCTION_LAST_OPTIONAL},
    {"number", "text", builtin_number, {&numeral}, 0},
    {"string", "x", builtin_string, {&present}, FUNCTION_RESHAPES},
    {"json", "text", builtin_json, {&text}, FUNCTION_MAY_BE_BOOLEAN},
    {"lower", "text", builtin_lower, {&text}, FUNCTION_RESHAPES},
    {"upper", "text", builtin_upper, {&text}, FUNCTION_RESHAPES},
    {"trim", "text", builtin_trim, {&text}, FUNCTION_RESHAPES},
    {"split", "text, separator", builtin_split, {&text, &text}, FUNCTION_RESHAPES},
    {"join", "list, separator", builtin_join, {&list, &text}, FUNCTION_RESHAPES},
    {"replace", "text, old, new", builtin_replace, {&text, &text, &text}, FUNCTION_RESHAPES},
    {"capture",
     "text, 'regex'",
     builtin_capture,
     {&text, &text},
     FUNCTION_RESHAPES | FUNCTION_CAPTURES},
    {"default", "x, fallback", builtin_default, {&anything, &anything}, FUNCTION_MAY_BE_BOOLEAN},
    {"if",
     "test, a, b",
     NULL,
     {&anything, &anything, &anything},
     FUNCTION_MAY_BE_BOOLEAN | FUNCTION_CHOOSES},
    {"path", "x", builtin_path, {&numeral}, FUNCTION_RESHAPES},
    {"raw", "x", builtin_raw, {&anything}, FUNCTION_MAY_BE_BOOLEAN | FUNCTION_RAW},
    {"headerValues", "\"name\"", builtin_header_values, {&text}, FUNCTION_READS_HEADERS},
    {"ndjson", "text", builtin_ndjson, {&text}, 0},
    {"sse", "text", builtin_sse, {&text}, 0},
    {"xpath",
     "text, 'path'",
     builtin_xpath,
     {&text, &text},
     FUNCTION_MAY_BE_BOOLEAN | FUNCTION_XPATH | FUNCTION_IS_COSTLY},
    {"xpathAll",
     "text, 'path'",
     builtin_xpath_all,
     {&text, &text},
     FUNCTION_XPATH | FUNCTION_IS_COSTLY},
    {"link", "header, \"next\"", builtin_link, {&optional_text, &text}, 0},
    {"file", "\"path\"", NULL, {&text}, 0},
    {"base64", "text", builtin_base64, {&text}, FUNCTION_RESHAPES},
    {"base64Decode", "text", builtin_base64_decode, {&text}, FUNCTION_RESHAPES},
    {"base64Url", "text", builtin_base64_url, {&text}, FUNCTION_RESHAPES},
    {"hex", "text", builtin_hex, {&text}, FUNCTION_RESHAPES},
    {"hexDecode", "text", builtin_hex_decode, {&text}, FUNCTION_RESHAPES},
    {"urlDecode", "text", builtin_url_decode, {&text}, FUNCTION_RESHAPES},
    {"urlEncode", "text", builtin_url_encode, {&text}, FUNCTION_RESHAPES},
    {"jsonEscape", "text", builtin_json_escape, {&text}, FUNCTION_RESHAPES},
    {"md5", "text", builtin_digest, {&text}, FUNCTION_IS_COSTLY},
    {"sha1", "text", builtin_digest, {&text}, FUNCTION_IS_COSTLY},
    {"sha256", "text", builtin_digest, {&text}, FUNCTION_IS_COSTLY},
    {"sha512", "text", builtin_digest, {&text}, FUNCTION_IS_COSTLY},
    {"hmacMd5", "key, text", builtin_hmac, {&text, &text}, FUNCTION_IS_COSTLY},
    {"hmacSha1", "key, text", builtin_hmac, {&text, &text}, FUNCTION_IS_COSTLY},
    {"hmacSha256", "key, text", builtin_hmac, {&text, &text}, FUNCTION_IS_COSTLY},
    {"hmacSha512", "key, text", builtin_hmac, {&text, &text}, FUNCTION_IS_COSTLY},
    {"jwt", "token", builtin_jwt, {&text}, 0},
    {"jwtSign",
     "claims, key, \"HS256\"",
     builtin_jwt_sign,
     {&object, &text, &text},
     FUNCTION_RESHAPES | FUNCTION_IS_COSTLY},
    {"jwtVerify",
     "token, key, \"HS256\"",
     builtin_jwt_verify,
     {&text, &text, &text},
     FUNCTION_MAY_BE_BOOLEAN | FUNCTION_VARIES | FUNCTION_IS_COSTLY},
    {"randomInt",
     "min, max",
     builtin_random_int,
     {&number, &number},
     FUNCTION_VARIES | FUNCTION_IS_COSTLY},
    {"uuid", "", builtin_uuid, {NULL}, FUNCTION_VARIES | FUNCTION_IS_COSTLY},
    {"now", "", builtin_now, {NULL}, FUNCTION_VARIES},
    {"time", "text, format", builtin_time, {&date, &text}, FUNCTION_LAST_OPTIONAL},
    {"formatTime", "time, format", builtin_format_time, {&instant, &text}, 0},
    {"fromUnix", "seconds", builtin_from_unix, {&number}, 0},
    {"unix", "time", builtin_unix, {&instant}, 0},
    {0},
};

const char function_needs_group[] =
    "the regular expression has no group; put the part to capture in parentheses";

const Function *function_find(Slice name) {
    for (const Function *function = function_table; function->name; function++) {
        if (slice_is(name, function->name))
            return function;
    }
    return NULL;
}

bool function_takes(const Function *function, size_t argument_count) {
    size_t most = 0;
    while (most < FUNCTION_MAX_ARGUMENTS && function->parameters[most])
        most++;
    return argument_count == most ||
           (argument_count + 1 == most && function->traits & FUNCTION_LAST_OPTIONAL);
}

// The absence that an argument makes of the call, or true.
static Value admit(Evaluator *evaluator, const Node *call, size_t index, const Cursor *argument) {
    const Node *node = index ? call->operands[index - 1] : call->subject;
    const Parameter *parameter = call->function->parameters[index];
    Value value = argument->value;
    if (parameter->kinds & KIND(value.kind))
        return value_boolean(true);
    if (absence_follows_from(value))
        return absence_from(evaluator->trace, node, value);
    access_note_not_json(evaluator, argument);
    return absence_report(evaluator->trace, argument->place, ABSENT_ERROR,
                          "%s() needs %s, but %.*s is %s", call->function->name, parameter->words,
                          SLICE_ARG(node->text), absence_kind_words(value));
}

static Value choose(Evaluator *evaluator, const Node *call, Cursor *cursor) {
    Value test = absence_unless_boolean(evaluator->trace, call->subject, cursor->value);
    if (is_absent(test))
        return test;
    Cursor chosen = evaluator_follow(evaluator, call->operands[test.boolean ? 0 : 1]);
    cursor->place = chosen.place;
    return chosen.value;
}

Value function_call(Evaluator *evaluator, const Node *call, Cursor *cursor) {
    if (call->function->traits & FUNCTION_CHOOSES)
        return choose(evaluator, call, cursor);
    Value arguments[FUNCTION_MAX_ARGUMENTS] = {cursor->value};
    Value admitted = call->subject ? admit(evaluator, call, 0, cursor) : value_boolean(true);
    for (uint32_t i = 1; i <= call->operand_count; i++) {
        Cursor argument = evaluator_follow(evaluator, call->operands[i - 1]);
        arguments[i] = argument.value;
        admitted = absence_worse(admitted, admit(evaluator, call, i, &argument));
        // Where the first argument has no value, this one may become the result.
        if (argument.place && absence_follows_from(cursor->value))
            cursor->place = argument.place;
    }
    if (is_absent(admitted))
        return admitted;
    if (call->function->traits & FUNCTION_IS_COSTLY)
        evaluator->state->turns += TURNS_OF_COSTLY_CALL;
    Slice key = cursor->place ? cursor->place->key : (Slice){0};
    if (call->function->traits & FUNCTION_READS_HEADERS)
        key = value_text(arguments[0]);
    if (call->function->body == builtin_jwt) // its claims are not the token
        key = (Slice){0};
    if (evaluator->trace)
        cursor->place = place_of_result(cursor->place, key, evaluator->trace->scratch);
    return call->function->body(evaluator, call, arguments);
}
