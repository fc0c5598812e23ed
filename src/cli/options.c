#include "cli/options.h"

Options options_default(void) {
    return (Options){.jobs = 16, .timeout = 30 * SECOND};
}

void options_free(Options *options) {
    VECTOR_FREE(&options->operands);
    VECTOR_FREE(&options->env);
    VECTOR_FREE(&options->resolve);
}
