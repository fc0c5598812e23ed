#include "report/curl_command.h"

#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "report/shell_word.h"

enum {
    // Linux refuses an argument of 128 KiB. A shell's own printf has no such limit.
    LONGEST_ARGUMENT = 64 << 10,
    // Some versions of curl add an Expect header to a longer body.
    LONGEST_WITHOUT_EXPECT = 1024,
};

typedef enum { DATA_NONE, DATA_ARGUMENT, DATA_FILE, DATA_PIPE } DataSource;

typedef struct {
    Buffer *out;
    const Transcript *transcript;
    const Part *request;
    Scrubber *scrubber;
    Buffer word;
} Command;

static Buffer *start_word(Command *command, const char *text) {
    buffer_clear(&command->word);
    buffer_append_text(&command->word, text);
    return &command->word;
}

static void write_option(Command *command, const char *option, Slice value) {
    buffer_format(command->out, " %s ", option);
    shell_word_write(command->out, value);
}

static bool has_header(const Part *request, const char *name) {
    return fields_find(request->fields, slice_of(name)).data != NULL;
}

// Valid until the next word is started.
static Slice scrub_body(Command *command, Slice part) {
    TypedBody body = {.content_type = fields_find(command->request->fields, SLICE("content-type")),
                      .bytes = part};
    scrubber_write_body(command->scrubber, start_word(command, ""), body, SIZE_MAX);
    return buffer_slice(&command->word);
}

static Slice scrub_path(Command *command, const char *prefix, const BodyFile *file) {
    Buffer *word = start_word(command, prefix);
    if (slice_starts_with(file->location, SLICE("-")))
        buffer_append_text(word, "./");
    scrubber_write_text(command->scrubber, word, file->location);
    return buffer_slice(word);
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
    buffer_append_text(out, request->file_count ? "{ " : "");
    for (size_t i = 0; i < request->file_count; i++) {
        const BodyFile *file = &request->files[i];
        Slice before = slice_skip(slice_take(request->body.bytes, file->offset), written);
        shell_word_write_printf(out, scrub_body(command, before));
        buffer_append_byte(out, ';');
        write_option(command, "cat", scrub_path(command, "", file));
        buffer_append_text(out, "; ");
        written = file->offset + file->size;
    }
    shell_word_write_printf(out, scrub_body(command, slice_skip(request->body.bytes, written)));
    buffer_append_text(out, request->file_count ? "; } | " : " | ");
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
    scrubber_write_url(command->scrubber, start_word(command, ""), command->transcript->target);
    Slice text = buffer_slice(&command->word);
    Url url = {0};
    url_split(text, &url);
    buffer_append_byte(command->out, ' ');
    shell_word_write(command->out, text);
    for (const char *pattern = "[]{}"; *pattern; pattern++) {
        if (slice_contains(text, (Slice){pattern, 1})) {
            buffer_append_text(command->out, " --globoff");
            break;
        }
    }
    // Newer versions turn a path's escapes into upper case, and all of them drop its dot segments.
    if (has_lower_case_escape(url.path))
        write_option(command, "--request-target",
                     slice_skip(text, (size_t)(url.path.data - text.data)));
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

static void write_headers(Command *command) {
    Fields headers = command->request->fields;
    for (const Field *header = headers.items; header < headers.items + headers.count; header++) {
        Buffer *line = start_word(command, "");
        scrubber_write_text(command->scrubber, line, header->name);
        buffer_append_text(line, header->value.len ? ": " : ";");
        scrubber_write_header(command->scrubber, line, *header);
        write_option(command, "-H", buffer_slice(line));
    }
    // Beside the request's own header, this only has curl decode the response.
    if (has_header(command->request, "accept-encoding"))
        buffer_append_text(command->out, " --compressed");
}

static void write_data(Command *command, DataSource source) {
    if (source == DATA_ARGUMENT)
        write_option(command, "--data-raw", scrub_body(command, command->request->body.bytes));
    else if (source == DATA_FILE)
        write_option(command, "--data-binary", scrub_path(command, "@", command->request->files));
    else if (source == DATA_PIPE)
        write_option(command, "--data-binary", SLICE("@-"));
}

bool report_curl_command_write(Buffer *out, const Transcript *transcript, Scrubber *scrubber) {
    const Part *request = transcript_request(transcript);

    if (!transcript_is_http(transcript) || body_is_partial(request->body))
        return false;
    Command command = {
        .out = out, .transcript = transcript, .request = request, .scrubber = scrubber};
    DataSource source = choose_source(transcript);
    if (source == DATA_PIPE)
        write_pipe(&command);
    buffer_append_text(out, "curl");
    write_method(&command, source);
    write_url(&command);
    write_suppressions(&command, source);
    write_headers(&command);
    write_data(&command, source);
    buffer_free(&command.word);
    return true;
}
