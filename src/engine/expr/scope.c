#include "expr/scope.h"

#include <limits.h>
#include <stdlib.h>

static const char *texts[NAME_COUNT + 1] = {
    [NAME_RESPONSE] = "response", [NAME_RESPONSES] = "responses",
    [NAME_ENV] = "env",           [NAME_RUN] = "run",
    [NAME_TASKS] = "tasks",       [NAME_RESULTS] = "results",
    [NAME_ROW] = "row",           [NAME_REPEAT] = "repeat",
    [NAME_PREVIOUS] = "previous", [NAME_PARAMS] = "params",
    [NAME_FLOW] = "flow"};
static Name field_count;
static NameSet by_initial[UCHAR_MAX + 1];

NameSet names_by_trait[__builtin_ctz(FIELD_LAST_TRAIT) + 1];

// Nothing changes them once a thread can read them.
__attribute__((constructor)) static void declare_fields(void) {
    for (Name name = NAME_RESPONSE; name < NAME_COUNT; name++)
        by_initial[(unsigned char)texts[name][0]] |= NAME_BIT(name);
    kinds_declare_names();
}

Name name_declare(const char *text, unsigned traits) {
    Name name = name_find(slice_of(text));
    if (name == NAME_COUNT)
        name = field_count++;
    if (name >= NAME_RESPONSE)
        abort(); // there are too many, or it is one of the language's own
    texts[name] = text;
    by_initial[(unsigned char)text[0]] |= NAME_BIT(name);
    for (; traits; traits &= traits - 1)
        names_by_trait[__builtin_ctz(traits)] |= NAME_BIT(name);
    return name;
}

const char *name_text(Name name) {
    return texts[name];
}

Name name_find(Slice text) {
    for (NameSet rest = by_initial[(unsigned char)slice_at(text, 0)]; rest; rest &= rest - 1)
        if (slice_is(text, texts[names_first(rest)]))
            return names_first(rest);
    return NAME_COUNT;
}
