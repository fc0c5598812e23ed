#include "report/curl_command.h"

#include "base/encoding.h"
#include "base/table.h"
#include "base/text.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "report/shell_word.h"

#include <unistd.h>

enum {
    // Linux refuses an argument of 128 KiB. A shell's own printf has no such limit.
    LONGEST_ARGUMENT = 64 << 10,
    // Some versions of curl add an Expect header to a longer body.
    LONGEST_WITHOUT_EXPECT = 1024,
};

typedef enum { DATA_NONE, DATA_ARGUMENT, DATA_FILE, DATA_PIPE } DataSource;

typedef struct {
    Buffer *out, *unset;
    const Transcript *transcript;
    const Part *request;
    Scrubber *scrubber;
    Table variables, names; // from a secret to its variable's name, and the names that are taken
    Arena arena;
} Command;

// Text with the places of its secrets.
typedef struct {
    Slice text;
    Masks masks;
    Slice subject; // such as a header's name, for a secret that has none
} Word;

// A log has «secret NAME» where a secret was.
static void find_markers(Command *command, Word *word) {
    const Slice opening = SLICE("«secret"), closing = SLICE("»");
    for (size_t from = 0, at;
         (at = slice_find(slice_skip(word->text, from), opening)) != SLICE_NOT_FOUND;) {
        Slice rest = slice_skip(word->text, from + at + opening.len);
        size_t len = slice_find(rest, closing);
        if (len == SLICE_NOT_FOUND)
            return;
        Mask mask = {from + at, from + at + opening.len + len + closing.len,
                     arena_copy(&command->arena, slice_trim(slice_take(rest, len))).data};
        masks_add(&word->masks, mask);
        from = mask.end;
    }
}

// `header` is the name of the one whose value this is, or empty.
static Word find_secrets(Command *command, TypedBody body, Slice header) {
    Word word = {body.bytes, .subject = header};
    const Masks *found = scrubber_find_in_body(command->scrubber, body, body.bytes.len);
    for (size_t i = 0; i < found->count; i++)
        masks_add(&word.masks, found->items[i]);
    if (scrubber_is_off(command->scrubber))
        find_markers(command, &word);
    else if (header.len)
        secret_place_find_in_header(word.text, header, word.text, &word.masks);
    masks_sort(&word.masks);
    return word;
}

static Word word_of_text(Command *command, Slice text) {
    return find_secrets(command, (TypedBody){.bytes = text}, SLICE(""));
}

static Word word_of_url(Command *command, Slice url) {
    return find_secrets(
        command, (TypedBody){SLICE("application/x-www-form-urlencoded"), .bytes = url}, SLICE(""));
}

static Word word_of_body(Command *command, Slice part) {
    Slice type = fields_find(command->request->fields, SLICE("content-type"));
    return find_secrets(command, (TypedBody){type, .bytes = part}, SLICE(""));
}

static bool is_in_name(char c) {
    return ascii_is_alnum(c) || c == '_';
}

// One that holds the secret already, so that the command runs as it is. A short value may be
// anybody's by chance.
static Slice find_exported(Slice secret) {
    for (char **entry = environ; *entry; entry++) {
        Slice value = slice_of(*entry), name = slice_split(&value, '=');
        size_t usable = 0;
        while (is_in_name(slice_at(name, usable)))
            usable++;
        if (usable == name.len && slice_equal(value, secret) &&
            (secret.len >= SECRET_MIN_INFERRED_SIZE || secret_name_is(name)))
            return name;
    }
    return SLICE("");
}

// The key or field that a value follows.
static Slice name_before(Slice before) {
    while (before.len && ascii_is_one_of(before.data[before.len - 1], "\"': =>"))
        before.len--;
    size_t start = before.len;
    while (start > 0 && (is_in_name(before.data[start - 1]) || before.data[start - 1] == '-'))
        start--;
    return secret_name_is(slice_skip(before, start)) ? slice_skip(before, start) : SLICE("");
}

// "apiKey" as API_KEY. It is neither in the command yet, nor set to something else.
static Slice make_name(Command *command, Slice title, bool is_encoded) {
    Buffer words = {0};
    buffer_append_text(&words, ascii_is_letter(slice_at(title, 0)) ? "" : "SECRET");
    for (size_t i = 0; i < title.len; i++) {
        char c = title.data[i];
        if (i && ascii_is_upper(c) && ascii_is_alnum(title.data[i - 1]) &&
            !ascii_is_upper(title.data[i - 1]))
            buffer_append_byte(&words, '_');
        buffer_append_byte(&words, (char)(is_in_name(c) ? c : '_'));
    }
    buffer_append_text(&words, is_encoded ? "_ENCODED" : "");
    Slice stem = text_upper(buffer_finish(&words, &command->arena), &command->arena);
    Slice name = arena_copy(&command->arena, stem);
    for (unsigned number = 2; table_find(&command->names, name) || getenv(name.data); number++)
        name = arena_format(&command->arena, "%.*s_%u", SLICE_ARG(stem), number);
    table_add(&command->names, name);
    return name;
}

// It stands for the bytes as they were sent, with any escapes.
static const char *variable_for(Command *command, const Word *word, Mask mask) {
    Slice secret = {word->text.data + mask.start, mask.end - mask.start};
    const TableSlot *known = table_find(&command->variables, secret);
    if (known)
        return known->constant;
    Slice name = find_exported(secret);
    if (!name.len) {
        Slice title = *mask.name ? slice_of(mask.name) : word->subject;
        name =
            make_name(command, title.len ? title : name_before(slice_take(word->text, mask.start)),
                      slice_contains(secret, SLICE("%")) || slice_contains(secret, SLICE("\\")));
        buffer_format(command->unset, "%s%s", command->unset->len ? ", " : "", name.data);
    }
    const char *variable = arena_copy(&command->arena, name).data;
    // Two markers with no name may stand for different secrets.
    if (!slice_is(secret, "«secret»"))
        table_add(&command->variables, secret)->constant = variable;
    return variable;
}

// As one word or, `is_piped`, as commands that print it. Frees its masks.
static void write_word(Command *command, Word word, bool is_piped) {
    Buffer *out = command->out;
    void (*write_literal)(Buffer *, Slice) = is_piped ? shell_word_write_printf : shell_word_write;
    size_t written = 0;
    for (size_t i = 0; i < word.masks.count;) {
        Mask mask = word.masks.items[i];
        for (; i < word.masks.count && word.masks.items[i].start < mask.end; i++)
            mask.end = word.masks.items[i].end > mask.end ? word.masks.items[i].end : mask.end;
        if (mask.start > written || is_piped)
            write_literal(out, slice_skip(slice_take(word.text, mask.start), written));
        buffer_format(out, is_piped ? "; printf %%s \"$%s\"; " : "\"$%s\"",
                      variable_for(command, &word, mask));
        written = mask.end;
    }
    if (written < word.text.len || written == 0 || is_piped)
        write_literal(out, slice_skip(word.text, written));
    VECTOR_FREE(&word.masks);
}

// The prefix is part of the option's value.
static void write_secret_option(Command *command, const char *option, Slice prefix, Word word) {
    for (size_t i = 0; i < word.masks.count; i++) {
        word.masks.items[i].start += prefix.len;
        word.masks.items[i].end += prefix.len;
    }
    Buffer whole = {0};
    buffer_append(&whole, prefix);
    buffer_append(&whole, word.text);
    word.text = buffer_finish(&whole, &command->arena);
    buffer_format(command->out, " %s ", option);
    write_word(command, word, false);
}

static void write_option(Command *command, const char *option, Slice value) {
    write_secret_option(command, option, value, (Word){0});
}

static bool has_header(const Part *request, const char *name) {
    return fields_find(request->fields, slice_of(name)).data != NULL;
}

static void write_path(Command *command, const char *option, const char *prefix,
                       const BodyFile *file) {
    const char *folder = slice_starts_with(file->location, SLICE("-")) ? "./" : "";
    write_secret_option(command, option, arena_format(&command->arena, "%s%s", prefix, folder),
                        word_of_text(command, file->location));
}

static DataSource choose_source(const Transcript *transcript) {
    const Part *request = transcript_request(transcript);

    Slice body = request->body.bytes;
    if (!request_states_length(transcript))
        return DATA_NONE;
    if (request->file_count)
        return request->files[0].size == body.len ? DATA_FILE : DATA_PIPE;
    return body.len <= LONGEST_ARGUMENT && shell_word_is_literal(body) ? DATA_ARGUMENT : DATA_PIPE;
}

// curl's own --form would choose another boundary, so a multipart body is put together by hand.
static void write_pipe(Command *command) {
    const Part *request = command->request;
    Buffer *out = command->out;
    size_t written = 0;
    Word whole = word_of_body(command, request->file_count ? SLICE("") : request->body.bytes);
    bool is_group = request->file_count || whole.masks.count;
    VECTOR_FREE(&whole.masks);
    buffer_append_text(out, is_group ? "{ " : "");
    for (size_t i = 0; i < request->file_count; i++) {
        const BodyFile *file = &request->files[i];
        Slice before = slice_skip(slice_take(request->body.bytes, file->offset), written);
        write_word(command, word_of_body(command, before), true);
        buffer_append_byte(out, ';');
        write_path(command, "cat", "", file);
        buffer_append_text(out, "; ");
        written = file->offset + file->size;
    }
    write_word(command, word_of_body(command, slice_skip(request->body.bytes, written)), true);
    buffer_append_text(out, is_group ? "; } | " : " | ");
}

static void write_method(Command *command, DataSource source) {
    Slice method = command->transcript->verb;
    if (source == DATA_NONE && slice_is(method, "HEAD"))
        buffer_append_text(command->out, " --head");
    else if (!slice_is(method, source == DATA_NONE ? "GET" : "POST"))
        write_option(command, "-X", method);
}

static bool has_lower_case_escape(Slice path) {
    for (slice_split(&path, '%'); path.data;) {
        Slice digits = slice_take(slice_split(&path, '%'), 2);
        for (size_t i = 0; i < digits.len; i++)
            if (digits.data[i] >= 'a' && digits.data[i] <= 'f')
                return true;
    }
    return false;
}

static void write_url(Command *command) {
    Slice text = command->transcript->target;
    Url url = {0};
    url_split(text, &url);
    buffer_append_byte(command->out, ' ');
    write_word(command, word_of_url(command, text), false);
    for (const char *pattern = "[]{}"; *pattern; pattern++) {
        if (slice_contains(text, (Slice){pattern, 1})) {
            buffer_append_text(command->out, " --globoff");
            break;
        }
    }
    // Newer versions turn a path's escapes into upper case, and all of them drop its dot segments.
    if (has_lower_case_escape(url.path))
        write_secret_option(
            command, "--request-target", SLICE(""),
            word_of_url(command, slice_skip(text, (size_t)(url.path.data - text.data))));
    else if (slice_contains(url.path, SLICE("/.")))
        buffer_append_text(command->out, " --path-as-is");
}

// "Name:" keeps curl from adding a header of its own.
static void write_suppressions(Command *command, DataSource source) {
    const Part *request = command->request;
    if (!has_header(request, "accept"))
        write_option(command, "-H", SLICE("Accept:"));
    if (!has_header(request, "user-agent"))
        write_option(command, "-H", SLICE("User-Agent:"));
    if (source != DATA_NONE && !has_header(request, "content-type"))
        write_option(command, "-H", SLICE("Content-Type:"));
    // In front of the plan's own Expect, it keeps curl from acting on that one.
    if (request->body.size > LONGEST_WITHOUT_EXPECT || has_header(request, "expect"))
        write_option(command, "-H", SLICE("Expect:"));
}

// Returns whether the header is a Basic one. curl encodes the pair, so that the variable can hold
// the password itself.
static bool write_basic(Command *command, Field header) {
    const Slice scheme = SLICE("Basic ");
    if (!slice_is_caseless(header.name, "Authorization") ||
        !slice_starts_with(header.value, scheme))
        return false;
    Buffer bytes = {0};
    bool is_read = encoding_read_base64(&bytes, slice_skip(header.value, scheme.len));
    Slice pair = buffer_finish(&bytes, &command->arena);
    size_t colon = slice_find(pair, SLICE(":"));
    // Beside an empty password, the user is the secret.
    if (!is_read || colon == SLICE_NOT_FOUND || colon + 1 == pair.len ||
        !shell_word_is_literal(pair))
        return false;
    Word word = word_of_text(command, pair);
    word.subject = SLICE("password");
    masks_add(&word.masks, (Mask){colon + 1, pair.len, ""});
    masks_sort(&word.masks);
    write_secret_option(command, "-u", SLICE(""), word);
    return true;
}

static void write_headers(Command *command) {
    Fields headers = command->request->fields;
    for (const Field *header = headers.items; header < headers.items + headers.count; header++) {
        if (write_basic(command, *header))
            continue;
        Buffer name = {0};
        scrubber_write_text(command->scrubber, &name, header->name);
        buffer_append_text(&name, header->value.len ? ": " : ";");
        Word value = find_secrets(command, (TypedBody){.bytes = header->value}, header->name);
        if (slice_starts_with(header->value, SLICE("Bearer ")))
            value.subject = SLICE("token");
        write_secret_option(command, "-H", buffer_finish(&name, &command->arena), value);
    }
    // Beside the request's own header, this only has curl decode the response.
    if (has_header(command->request, "accept-encoding"))
        buffer_append_text(command->out, " --compressed");
}

static void write_data(Command *command, DataSource source) {
    if (source == DATA_ARGUMENT)
        write_secret_option(command, "--data-raw", SLICE(""),
                            word_of_body(command, command->request->body.bytes));
    else if (source == DATA_FILE)
        write_path(command, "--data-binary", "@", command->request->files);
    else if (source == DATA_PIPE)
        write_option(command, "--data-binary", SLICE("@-"));
}

bool report_curl_command_write(Buffer *out, const Transcript *transcript, Scrubber *scrubber,
                               Buffer *unset) {
    const Part *request = transcript_request(transcript);

    if (!transcript_is_http(transcript) || body_is_partial(request->body))
        return false;
    Command command = {.out = out,
                       .unset = unset,
                       .transcript = transcript,
                       .request = request,
                       .scrubber = scrubber};
    DataSource source = choose_source(transcript);
    if (source == DATA_PIPE)
        write_pipe(&command);
    buffer_append_text(out, "curl");
    write_method(&command, source);
    write_url(&command);
    write_suppressions(&command, source);
    write_headers(&command);
    write_data(&command, source);
    table_free(&command.variables);
    table_free(&command.names);
    arena_free(&command.arena);
    return true;
}
