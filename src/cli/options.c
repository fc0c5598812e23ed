#include "cli/options.h"

#include "report/diagram.h"

Options options_default(void) {
    return (Options){
        .graph = DIAGRAM_NONE, .events_body_cap = SIZE_MAX, .jobs = 16, .timeout = 30 * SECOND};
}

void options_free(Options *options) {
    VECTOR_FREE(&options->operands);
    VECTOR_FREE(&options->env);
    VECTOR_FREE(&options->env_files);
    VECTOR_FREE(&options->breakpoints);
    VECTOR_FREE(&options->only);
    VECTOR_FREE(&options->failed_logs);
    VECTOR_FREE(&options->tags);
    VECTOR_FREE(&options->skipped_tags);
    VECTOR_FREE(&options->resolve);
}
