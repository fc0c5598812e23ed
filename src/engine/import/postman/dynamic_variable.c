#include "import/postman/dynamic_variable.h"

#define SOME_HEX "uuid()[0:8]"

static const struct {
    const char *names;
    TermType type;
    const char *expression;
} dynamic[] = {
    {"$guid $randomUUID", TERM_STRING, "uuid()"},
    {"$timestamp", TERM_NUMBER, "unix(now())"},
    {"$isoTimestamp", TERM_STRING, "string(now())"},
    {"$randomInt", TERM_NUMBER, "(number(\"1\" + capture(sha256(uuid()), '(\\d{3})')) - 1000)"},
    {"$randomBoolean", TERM_BOOLEAN, "(uuid() < \"8\")"},
    {"$randomAlphaNumeric", TERM_STRING, "uuid()[0:1]"},
    {"$randomUserName", TERM_STRING, "(\"user\" + " SOME_HEX ")"},
    {"$randomEmail $randomExampleEmail", TERM_STRING, "(" SOME_HEX " + \"@example.com\")"},
};

JsTerm dynamic_variable(Slice name) {
    for (size_t i = 0; i < COUNT_OF(dynamic); i++)
        if (slice_is_among(name, dynamic[i].names))
            return js_term_name(dynamic[i].type, READS_CHANCE, dynamic[i].expression);
    return UNTRANSLATED;
}
