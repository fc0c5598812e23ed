#include "tui/captured.h"

#include "tui/body/json_text.h"

enum { MAX_VALUE_SIZE = 120, MAX_EDGE_VALUE_SIZE = 40 };

static void print_result(Printer *printer, Member result, bool withholds, size_t most) {
    printer_text(printer, result.key);
    printer_words(printer, " = ");
    Buffer value = {0};
    if (!withholds)
        json_secret_write(printer->scrubber, &value, result.key, result.value, most + 1);
    Slice shown = printer_cut(buffer_slice(&value), most);
    buffer_append(printer->out, shown);
    printer_words(printer, withholds || shown.len < value.len ? "…" : "");
    buffer_free(&value);
}

void captured_print(Printer *printer, Member result, bool withholds) {
    print_result(printer, result, withholds, MAX_VALUE_SIZE);
}

// A later step's result takes the place of an earlier one's.
static const Member *find_result(const TaskRun *run, Slice name, Arena *arena) {
    for (size_t step = run->details->steps.count; step-- > 0;) {
        Value captured = shared_value_hold(run->details->steps.items[step]->captured, arena);
        const Member *found = captured.kind == VALUE_OBJECT ? object_find(captured, name) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

void captured_print_edge(Printer *printer, const Scene *scene, GraphEdge edge) {
    Arena arena = {0};
    for (Slice rest = edge.results; rest.data && rest.len;) {
        Slice name = slice_trim(slice_split(&rest, ','));
        const Member *result = find_result(&scene->record->runs[edge.task], name, &arena);
        if (result)
            print_result(printer, *result, scene_withholds(scene, edge.task), MAX_EDGE_VALUE_SIZE);
        else
            printer_text(printer, name);
        printer_words(printer, rest.data ? ", " : "");
    }
    arena_free(&arena);
}
