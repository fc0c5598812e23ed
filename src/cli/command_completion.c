#include "cli/commands.h"
#include "cli/completion/completion.h"
#include "cli/console.h"

static const struct {
    const char *name;
    void (*write)(Buffer *out);
} shells[] = {
    {"bash", completion_write_bash},
    {"zsh", completion_write_zsh},
    {"fish", completion_write_fish},
};

int command_completion(Options *options) {
    const char *name = options->operands.items[0];
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (strcmp(name, shells[i].name) == 0)
            return console_print_made(shells[i].write);
    console_complain("there are completions for bash, zsh and fish, not for \"%s\"", name);
    return EXIT_USAGE;
}
