#include "tui/captured.h"

#include "report/step_text.h"

enum { MAX_EDGE_VALUE_SIZE = 40 };

// The first piece of such a line is `id = `, and the second is the value.
static void print_result(Printer *printer, const ExplanationLine *line, bool withholds,
                         size_t most) {
    if (line->piece_count)
        printer_text(printer, line->pieces[0].text);
    if (withholds)
        printer_words(printer, "…");
    else if (line->piece_count > 1)
        step_text_print_value(printer, &line->pieces[1], most);
}

void captured_print(Printer *printer, const ExplanationLine *result, bool withholds) {
    print_result(printer, result, withholds, STEP_TEXT_VALUE_SIZE);
}

// A later step's result takes the place of an earlier one's. Those of a flow are its own.
static const ExplanationLine *find_result(const Scene *scene, uint32_t task, Slice name) {
    const TaskRun *run = &scene->record->runs[task];
    const GraphTask *planned = &scene->record->graph->tasks[task];
    for (size_t i = run->details->steps.count; i-- > 0;) {
        const StepResult *step = run->details->steps.items[i];
        if (step->step < planned->step_count && planned->steps[step->step].details->caller)
            continue;
        for (size_t line = 0; line < step->result_count; line++) {
            const ExplanationLine *it = &step->results[line];
            Slice words = it->piece_count ? it->pieces[0].text : SLICE("");
            if (slice_equal(slice_split(&words, ' '), name))
                return it;
        }
    }
    return NULL;
}

void captured_print_edge(Printer *printer, const Scene *scene, GraphEdge edge) {
    for (Slice rest = edge.results; rest.data && rest.len;) {
        Slice name = slice_trim(slice_split(&rest, ','));
        const ExplanationLine *result = find_result(scene, edge.task, name);
        if (result)
            print_result(printer, result, scene_withholds(scene, edge.task), MAX_EDGE_VALUE_SIZE);
        else
            printer_text(printer, name);
        printer_words(printer, rest.data ? ", " : "");
    }
}
