#include "import/curl/curl_import.h"

#include "import/core/import_plan.h"
#include "import/core/import_text.h"
#include "import/curl/curl_request.h"

// Each URL gets all of the command's options, so the plan grows as their product.
enum { MOST_URLS = 256, LONGEST_MARKER = 128 };

// What vero hid in a command that it copied, «secret NAME», is a secret again.
static Slice with_secrets(ImportPlan *plan, Slice word) {
    const Slice opening = SLICE("«secret"), closing = SLICE("»");
    Buffer out = {0};
    for (size_t at; (at = slice_find(word, opening)) != SLICE_NOT_FOUND;) {
        Slice rest = slice_skip(word, at + opening.len);
        size_t len = slice_find(slice_take(rest, LONGEST_MARKER), closing);
        if (len == SLICE_NOT_FOUND)
            break;
        Slice name = slice_trim(slice_take(rest, len));
        bool is_named = name.len && shell_name_len(name) == name.len;
        buffer_append(&out, slice_take(word, at));
        buffer_append(&out, (is_named ? import_env_external(plan, name)
                                      : import_env_add(plan, SLICE("secret"), (Value){0}))
                                ->text);
        word = slice_skip(rest, len + closing.len);
    }
    if (!out.len)
        return word;
    buffer_append(&out, word);
    return buffer_finish(&out, &plan->arena);
}

// -b with a file's name, even an empty one, makes curl keep the cookies that it is sent.
static bool keeps_cookies(ImportPlan *plan, const CurlArgument *arguments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].kind == OPTION_COOKIE && !slice_contains(arguments[i].value, SLICE("=")) &&
            import_text_is_literal(plan, arguments[i].value))
            return true;
    }
    return false;
}

static bool add_requests(ImportPlan *plan, ShellCommand *command, const CurlArgument *arguments,
                         size_t count, Error *error) {
    const bool has_jar = keeps_cookies(plan, arguments, count);
    ImportTask *task = NULL;
    for (size_t i = 0, urls = 0; i < count; i++) {
        if (arguments[i].kind != OPTION_URL)
            continue;
        if (++urls > MOST_URLS)
            return error_set(error, &plan->arena, "this curl command is over the limit of %d URLs",
                             MOST_URLS);
        ImportStep step =
            import_curl_request_make(plan, command, arguments, count, arguments[i].value);
        if (command->checker.len)
            import_plan_loss(plan, &step, "assert what %.*s checks of the command on line %u",
                             SLICE_ARG(command->checker), command->line);
        if (task && has_jar) {
            *import_plan_add_step(plan, task) = step;
            continue;
        }
        task = import_sequence_add(plan, &step);
        task->has_cookies = has_jar;
        task->notes = command->notes;
        command->notes = (ImportNotes){0};
    }
    return true;
}

static bool add_command(ImportPlan *plan, ShellCommand *command, Error *error) {
    for (size_t i = 0; i < command->words.count; i++)
        command->words.items[i] = with_secrets(plan, command->words.items[i]);
    command->input = with_secrets(plan, command->input);
    CurlArguments arguments = {0};
    bool is_read = import_curl_arguments_read(plan, command, &arguments, error);
    for (size_t first = 0, end = 0; is_read && first < arguments.count; first = ++end) {
        while (end < arguments.count && arguments.items[end].kind != OPTION_NEXT)
            end++;
        is_read = add_requests(plan, command, arguments.items + first, end - first, error);
    }
    error->line = command->line;
    return is_read;
}

bool import_curl_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    Shell shell = {.plan = plan, .error = error};
    if (!shell_read(&shell, input->bytes))
        return false;
    if (!shell.commands.count)
        return error_set(error, &plan->arena, "it holds no curl command%s",
                         shell.has_left_out_curl ? " outside a condition, a loop or a function"
                                                 : "");
    for (size_t i = 0; i < shell.commands.count; i++) {
        if (!add_command(plan, &shell.commands.items[i], error))
            return false;
    }
    plan->notes = shell.notes;
    return true;
}
