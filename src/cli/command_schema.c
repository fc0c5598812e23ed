#include "cli/commands.h"
#include "cli/console.h"
#include "plan/format_schema.h"

int command_schema(Options *options) {
    (void)options;
    return console_print_made(format_schema_write);
}
