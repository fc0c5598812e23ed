#include "value/value_limits.h"

#include "value/json.h"
#include "value/yaml_node.h"

// Leaves room to wrap the deepest response.
enum { MAX_DEPTH = 2 * JSON_MAX_DEPTH };

typedef struct {
    size_t values, text;
    bool is_too_deep;
} Size;

static bool add(Size *size, Value value, size_t depth) {
    if (value.kind == VALUE_STRING || value.kind == VALUE_NUMBER || value.kind == VALUE_BYTES)
        size->text += value.len;
    if (value.kind != VALUE_LIST && value.kind != VALUE_OBJECT)
        return true;
    size->values += value.len;
    size->is_too_deep = depth == MAX_DEPTH;
    bool fits = !size->is_too_deep && size->values <= YAML_NODE_MAX_VALUES;
    for (size_t i = 0; fits && i < value.len; i++) {
        size->text += value_child_key(value, i).len;
        fits = add(size, value_child(value, i), depth + 1);
    }
    return fits;
}

const char *value_limits_exceeded(Value value, ValueLimits measure) {
    Size size = {0};
    if (!add(&size, value, 0))
        return size.is_too_deep ? "2,000 levels of nesting" : "10 million values";
    bool is_too_long = measure == LIMIT_SHAPE_AND_TEXT && size.text > YAML_NODE_MAX_TEXT;
    return is_too_long ? "256 MiB of text" : NULL;
}
