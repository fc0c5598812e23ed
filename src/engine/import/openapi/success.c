#include "import/openapi/success.h"

#include "import/openapi/payload.h"

static bool ask_for_json(Draft *draft, OpenApiPart response) {
    if (!draft_resolve(draft, &response))
        return false;
    Value content = openapi_part_field(response, SLICE("content")).value;
    for (size_t i = 0; content.kind == VALUE_OBJECT && content.len > 1 && i < content.len; i++) {
        if (payload_is_json(content.members[i].key)) {
            draft_add_field(draft, SLICE("header"),
                            (Field){SLICE("Accept"), content.members[i].key});
            break;
        }
    }
    return true;
}

static bool is_in_class(Slice key, char digit) {
    return key.len == 3 && key.data[0] == digit;
}

// The position of the first response whose status starts with the digit, or the count of them all.
static size_t first_of_class(Value responses, char digit) {
    size_t first = 0;
    while (first < responses.len && !is_in_class(responses.members[first].key, digit))
        first++;
    return first;
}

static Slice any_of_class(char digit, Arena *arena) {
    return arena_format(arena, "status >= %c00 and status < %c00", digit, digit + 1);
}

static Slice declared_of_class(Value responses, char digit, Arena *arena) {
    Buffer codes = {0};
    bool has_range = false;
    for (size_t i = 0; i < responses.len; i++) {
        Slice key = responses.members[i].key;
        if (!is_in_class(key, digit))
            continue;
        has_range |= !slice_to_unsigned(key, UINT16_MAX, &(uint64_t){0});
        buffer_format(&codes, "%s%.*s", codes.len ? ", " : "", SLICE_ARG(key));
    }
    Slice list = buffer_finish(&codes, arena);
    return has_range
               ? any_of_class(digit, arena)
               : arena_format(arena, list.len == 3 ? "status == %s" : "status in [%s]", list.data);
}

bool success_expect(Draft *draft, OpenApiPart operation) {
    ImportPlan *plan = draft->plan;
    OpenApiPart responses = openapi_part_field(operation, SLICE("responses"));
    Value all = responses.value.kind == VALUE_OBJECT ? responses.value : (Value){0};
    for (const char *digit = "23"; *digit; digit++) {
        size_t first = first_of_class(all, *digit);
        if (first < all.len) {
            import_plan_assert(plan, draft->step, declared_of_class(all, *digit, &plan->arena));
            return ask_for_json(draft, openapi_part_at(responses, first));
        }
    }
    OpenApiPart otherwise = openapi_part_field(responses, SLICE("default"));
    if (all.len && !otherwise.value.kind)
        import_plan_todo(plan, &draft->step->notes,
                         "the document declares no success here, so the contract fails on one");
    import_plan_assert(plan, draft->step, any_of_class('2', &plan->arena));
    return ask_for_json(draft, otherwise);
}
