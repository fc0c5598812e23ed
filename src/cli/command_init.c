#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "plan/format/schema.h"
#include "report/shell_word.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define SCHEMA_FILE "vero.schema.json"

static const char starter[] =
    "# yaml-language-server: $schema=./" SCHEMA_FILE "\n"
    "env:\n"
    "  # The address of vero-fixture. Put your API's here, or give it with --env baseUrl=URL.\n"
    "  baseUrl: http://127.0.0.1:18080\n"
    "defaults:\n"
    "  baseUrl: \"{{ env.baseUrl }}\"\n"
    "tasks:\n"
    "  - name: login\n"
    "    steps:\n"
    "      - http:\n"
    "          method: POST\n"
    "          url: /login\n"
    "          json: { user: demo, password: demo-password }\n"
    "        assert:\n"
    "          - status == 200\n"
    "        results:\n"
    "          token: body.token\n"
    "\n"
    "  # This task reads a result of login, so it waits for it. Other tasks would run at once.\n"
    "  - name: create-order\n"
    "    steps:\n"
    "      - http:\n"
    "          method: POST\n"
    "          url: /orders\n"
    "          auth: { bearer: \"{{ tasks.login.results.token }}\" }\n"
    "          json: { sku: \"ABC-{{ run.id }}\", qty: 2 }\n"
    "        assert:\n"
    "          - status == 201\n"
    "          - body.order.status == \"pending\"\n";

// Zero, or the errno. A failure leaves no file of its own making.
static int create(const char *path, Slice contents) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    int fault = file_write_all(descriptor, contents) ? 0 : errno;
    if (close(descriptor) != 0 && !fault)
        fault = errno;
    if (fault)
        unlink(path);
    return fault;
}

static int create_schema(const char *path) {
    Buffer schema = {0};
    format_schema_write(&schema);
    int fault = create(path, buffer_slice(&schema));
    buffer_free(&schema);
    return fault;
}

static int complain_of_writing(const char *path, int fault) {
    console_complain("cannot write %s: %s", path, strerror(fault));
    return EXIT_OWN_FAULT;
}

static void print_next_steps(Slice plan, Slice schema, bool schema_is_new) {
    Buffer text = {0};
    buffer_append_text(&text, "Wrote ");
    text_write_visible(&text, plan);
    buffer_append_text(&text, schema_is_new ? ", and for editors " : ", and kept ");
    text_write_visible(&text, schema);
    buffer_append_text(&text, ".\nTo try it, start vero-fixture in another terminal, and then: "
                              "vero run ");
    shell_word_write(&text, plan);
    buffer_append_byte(&text, '\n');
    console_print(buffer_slice(&text));
    buffer_free(&text);
}

static int create_both(Slice plan, Slice schema) {
    int fault = create(plan.data, slice_of(starter));
    if (fault == EEXIST) {
        console_complain("%s exists; name a new file, as in: vero init other.yaml", plan.data);
        return EXIT_USAGE;
    }
    if (fault)
        return complain_of_writing(plan.data, fault);
    fault = create_schema(schema.data);
    if (fault && fault != EEXIST) {
        unlink(plan.data);
        return complain_of_writing(schema.data, fault);
    }
    print_next_steps(plan, schema, !fault);
    return EXIT_PASSED;
}

int command_init(Options *options) {
    Slice plan = slice_of(options->operands.count ? options->operands.items[0] : "plan.yaml");
    if (!file_is_yaml(plan)) {
        console_complain("a new plan's name must end in .yaml or .yml, and \"%s\" does not",
                         plan.data);
        return EXIT_USAGE;
    }
    Arena arena = {0};
    int status = create_both(plan, file_join(&arena, file_directory(plan), SLICE(SCHEMA_FILE)));
    arena_free(&arena);
    return status;
}
