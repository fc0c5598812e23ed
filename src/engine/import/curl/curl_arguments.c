#include "import/curl/curl_arguments.h"

#include "base/text.h"
#include "import/import_env.h"

typedef struct {
    ImportPlan *plan;
    ShellCommand *command;
    CurlArguments *arguments;
    Error *error;
    size_t next;
    bool follows_unknown;
} Reader;

// `attached` is the value in the option's own word, and has NULL data where there is none.
static bool add_option(Reader *reader, Slice flag, const CurlOption *option, Slice attached) {
    ImportPlan *plan = reader->plan;
    ShellCommand *command = reader->command;
    reader->follows_unknown = !option && !attached.data;
    if (option && option->takes_value && !attached.data) {
        if (reader->next == command->words.count)
            return error_set(reader->error, &plan->arena, "curl's %.*s needs a value",
                             SLICE_ARG(flag));
        attached = command->words.items[reader->next++];
    }
    const char *advice = option ? option->advice : NULL;
    if (!option || option->kind == OPTION_UNSUPPORTED)
        import_plan_todo(plan, &command->notes, "curl's %.*s is not translated%s%s",
                         SLICE_ARG(flag), advice ? "; " : "", advice ? advice : "");
    else if (option->kind != OPTION_SILENT)
        IMPORT_PUSH(plan, reader->arguments, (CurlArgument){option->kind, attached});
    return true;
}

static bool read_letters(Reader *reader, Slice letters) {
    while (letters.len) {
        const CurlOption *option = import_curl_option_lettered(letters.data[0]);
        Slice letter =
            slice_take(letters, text_first_character(letters, (char[TEXT_MAX_ESCAPE]){0}).size);
        Slice flag = arena_format(&reader->plan->arena, "-%.*s", SLICE_ARG(letter));
        letters = slice_skip(letters, letter.len);
        if (option && option->takes_value)
            return add_option(reader, flag, option, letters.len ? letters : (Slice){0});
        add_option(reader, flag, option, (Slice){0});
    }
    return true;
}

static bool read_option(Reader *reader, Slice word) {
    if (!slice_starts_with(word, SLICE("--")))
        return read_letters(reader, slice_skip(word, 1));
    Slice flag = slice_split(&word, '=');
    return add_option(reader, flag, import_curl_option_named(slice_skip(flag, 2)), word);
}

static bool is_whole_url(ImportPlan *plan, Slice word) {
    return slice_contains(import_env_expand(plan, word), SLICE("://"));
}

// What follows an unknown option is taken for its value, unless the command has no other URL.
bool import_curl_arguments_read(ImportPlan *plan, ShellCommand *command, CurlArguments *arguments,
                                Error *error) {
    Reader reader = {plan, command, arguments, .error = error};
    Slice doubtful = {0};
    for (bool only_urls = false; reader.next < command->words.count;) {
        Slice word = command->words.items[reader.next++];
        if (!only_urls && slice_is(word, "--")) {
            only_urls = true;
        } else if (!only_urls && word.len > 1 && word.data[0] == '-') {
            if (!read_option(&reader, word))
                return false;
        } else {
            if (reader.follows_unknown && !is_whole_url(plan, word))
                doubtful = word;
            else
                IMPORT_PUSH(plan, arguments, (CurlArgument){OPTION_URL, word});
            reader.follows_unknown = false;
        }
    }
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].kind == OPTION_URL)
            return true;
    }
    IMPORT_PUSH(plan, arguments, (CurlArgument){OPTION_URL, doubtful});
    return doubtful.len || error_set(error, &plan->arena, "this curl command has no URL");
}
