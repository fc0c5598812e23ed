#include "report/diagram.h"

#include "base/text.h"

typedef struct {
    const char *start, *end;
    const char *label_start, *label_end; // after a task's id
    const char *line_break;
    const char *special; // characters that a label cannot hold as they are
    const char *entity;  // what precedes the number of such a character
    void (*write_edge)(Buffer *out, uint32_t from, uint32_t to, Slice label);
} Language;

static void write_dot_edge(Buffer *out, uint32_t from, uint32_t to, Slice label) {
    buffer_format(out, "  t%u -> t%u", from, to);
    if (label.len)
        buffer_format(out, " [label=\"%.*s\"]", SLICE_ARG(label));
    buffer_append_text(out, ";\n");
}

static void write_mermaid_edge(Buffer *out, uint32_t from, uint32_t to, Slice label) {
    buffer_format(out, "  t%u -->", from);
    if (label.len)
        buffer_format(out, "|\"%.*s\"|", SLICE_ARG(label));
    buffer_format(out, " t%u\n", to);
}

static const Language languages[] = {
    [DIAGRAM_DOT] = {"digraph vero {\n  rankdir=LR;\n  node [shape=box];\n", "}\n", " [label=\"",
                     "\"];\n", "\\n", "\"&", "&#", write_dot_edge},
    [DIAGRAM_MERMAID] = {"flowchart LR\n", "", "[\"", "\"]\n", "<br>", "\"\\&#<>`|%$", "#",
                         write_mermaid_edge},
};

static void write_text(Buffer *out, Slice text, const Language *language) {
    Buffer visible = {0};
    text_write_visible(&visible, text);
    for (size_t i = 0; i < visible.len; i++) {
        char c = visible.data[i];
        // Graphviz would take a backslash for an escape even as an entity.
        if (c == '\\' && language == &languages[DIAGRAM_DOT])
            buffer_append_text(out, "\\\\");
        else if (strchr(language->special, c))
            buffer_format(out, "%s%d;", language->entity, c);
        else
            buffer_append_byte(out, c);
    }
    buffer_free(&visible);
}

static void write_task(Buffer *out, const Graph *graph, uint32_t index, const Language *language) {
    const GraphTask *task = &graph->tasks[index];
    buffer_format(out, "  t%u%s", index, language->label_start);
    write_text(out, task->name, language);
    if (task->is_join)
        buffer_format(out, "%s%u row%s", language->line_break, task->need_count,
                      task->need_count == 1 ? "" : "s");
    task = graph_as_written(task);
    for (uint32_t i = 0; i < task->details->hold_count; i++) {
        buffer_format(out, "%sholds ", language->line_break);
        write_text(out, graph->holds[task->details->holds[i]], language);
    }
    buffer_append_text(out, language->label_end);
}

static void write_needs(Buffer *out, const Graph *graph, uint32_t index, const Language *language) {
    const GraphTask *task = graph_as_written(&graph->tasks[index]);
    Buffer label = {0};
    for (uint32_t i = 0; i < task->need_count; i++) {
        buffer_clear(&label);
        write_text(&label, task->needs[i].results, language);
        language->write_edge(out, task->needs[i].task, index, buffer_slice(&label));
    }
    buffer_free(&label);
}

void diagram_write(Buffer *out, const Graph *graph, DiagramLanguage language) {
    buffer_append_text(out, languages[language].start);
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (!graph->tasks[task].row_line)
            write_task(out, graph, task, &languages[language]);
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (!graph->tasks[task].row_line)
            write_needs(out, graph, task, &languages[language]);
    buffer_append_text(out, languages[language].end);
}
