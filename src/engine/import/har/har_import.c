#include "import/har/har_import.h"

#include "import/import_sequence.h"

bool har_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    Value log = value_field(input->document, SLICE("log"), NULL);
    Value entries = value_field(log, SLICE("entries"), NULL);
    if (entries.kind != VALUE_LIST)
        return error_set(error, &plan->arena, "log.entries must be a list");
    for (size_t i = 0; i < entries.len; i++) {
        Value request = value_field(entries.items[i], SLICE("request"), NULL);
        Value method = value_field(request, SLICE("method"), NULL);
        Value url = value_field(request, SLICE("url"), NULL);
        if (method.kind == VALUE_STRING && url.kind == VALUE_STRING)
            import_sequence_add(
                plan, &(ImportStep){.method = value_text(method), .url = value_text(url)});
    }
    return true;
}
