#include "value/extent.h"

#include "value/json.h"
#include "value/yaml_node.h"

// Leaves room to wrap the deepest response.
enum { MAX_DEPTH = 2 * JSON_MAX_DEPTH };

typedef struct {
    size_t values, text;
    bool is_too_deep;
} Extent;

static bool add(Extent *extent, Value value, size_t depth) {
    if (value.kind == VALUE_STRING || value.kind == VALUE_NUMBER || value.kind == VALUE_BYTES)
        extent->text += value.len;
    if (value.kind != VALUE_LIST && value.kind != VALUE_OBJECT)
        return true;
    extent->values += value.len;
    extent->is_too_deep = depth == MAX_DEPTH;
    bool fits = !extent->is_too_deep && extent->values <= YAML_NODE_MAX_VALUES;
    for (size_t i = 0; fits && i < value.len; i++) {
        extent->text += value_child_key(value, i).len;
        fits = add(extent, value_child(value, i), depth + 1);
    }
    return fits;
}

const char *extent_passed_limit(Value value, ExtentMeasure measure) {
    Extent extent = {0};
    if (!add(&extent, value, 0))
        return extent.is_too_deep ? "2,000 levels of nesting" : "10 million values";
    bool is_too_long = measure == EXTENT_SHAPE_AND_TEXT && extent.text > YAML_NODE_MAX_TEXT;
    return is_too_long ? "256 MiB of text" : NULL;
}
