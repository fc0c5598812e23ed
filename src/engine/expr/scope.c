#include "expr/scope.h"

#include <stdlib.h>

static const char *texts[NAME_COUNT + 1] = {
    [NAME_RESPONSE] = "response", [NAME_RESPONSES] = "responses",
    [NAME_ENV] = "env",           [NAME_RUN] = "run",
    [NAME_TASKS] = "tasks",       [NAME_RESULTS] = "results",
    [NAME_ROW] = "row",           [NAME_REPEAT] = "repeat",
    [NAME_PREVIOUS] = "previous", [NAME_PARAMS] = "params",
    [NAME_FLOW] = "flow"};
static Name field_count;

NameSet names_by_trait[__builtin_ctz(FIELD_LAST_TRAIT) + 1];

// Nothing changes them once a thread can read them.
__attribute__((constructor)) static void declare_fields(void) {
    kinds_declare_names();
}

Name name_declare(const char *text, unsigned traits) {
    Name name = name_find(slice_of(text));
    if (name == NAME_COUNT)
        name = field_count++;
    if (name >= NAME_RESPONSE)
        abort(); // there are too many, or it is one of the language's own
    texts[name] = text;
    for (; traits; traits &= traits - 1)
        names_by_trait[__builtin_ctz(traits)] |= NAME_BIT(name);
    return name;
}

const char *name_text(Name name) {
    return texts[name];
}

Name name_find(Slice text) {
    for (Name name = 0; text.len && name < NAME_COUNT; name++) {
        if (name == field_count)
            name = NAME_RESPONSE;
        if (texts[name][0] == text.data[0] && slice_is(text, texts[name]))
            return name;
    }
    return NAME_COUNT;
}
