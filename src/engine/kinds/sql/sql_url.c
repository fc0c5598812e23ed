#include "kinds/sql/sql_url.h"

#include "base/encoding.h"
#include "base/file.h"
#include "kinds/sql/driver.h"

static Slice decoded(Slice text, Arena *arena) {
    return encoding_decode_percent(text, SPACE_AS_PERCENT, arena);
}

static size_t count_of(Slice text, char byte) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.data[i] == byte;
    return count;
}

static Fields read_options(Slice query, Arena *arena) {
    Field *options = ARENA_ARRAY(arena, Field, count_of(query, '&') + 1);
    size_t count = 0;
    while (query.len) {
        Slice value = slice_split(&query, '&'), name = slice_split(&value, '=');
        options[count++] = (Field){decoded(name, arena), decoded(value, arena)};
    }
    return (Fields){options, count};
}

static bool read_file(Slice rest, Slice directory, Arena *arena, SqlUrl *url, Error *error) {
    Slice path = decoded(slice_split(&rest, '?'), arena);
    url->options = read_options(rest, arena);
    if (!path.len || slice_starts_with(path, SLICE("//")))
        return error_set(error, arena,
                         "write the path right after the colon, as in sqlite:app.db, "
                         "sqlite:/var/app.db or sqlite::memory:");
    // With a folder before it, SQLite takes no name for a URI.
    url->database = slice_is(path, ":memory:")
                        ? path
                        : file_join(arena, directory.len ? directory : SLICE("."), path);
    url->key = arena_format(arena, "%s %s", url->text.data, url->database.data);
    return true;
}

static bool read_address(Slice address, Arena *arena, SqlUrl *url, Error *error) {
    const bool is_bracketed = slice_at(address, 0) == '[';
    address = slice_skip(address, is_bracketed);
    url->host = decoded(slice_split(&address, is_bracketed ? ']' : ':'), arena);
    Slice digits = slice_skip(address, is_bracketed && slice_at(address, 0) == ':');
    uint64_t port = 0;
    if (digits.len && !(slice_to_unsigned(digits, UINT16_MAX, &port) && port))
        return error_set(error, arena, "its port must be a number from 1 to 65535");
    url->port = (uint16_t)port;
    return url->host.len || error_set(error, arena, "it has no host; add one, such as 127.0.0.1");
}

static bool read_server(Slice rest, Arena *arena, SqlUrl *url, Error *error) {
    const Slice whole = rest;
    Slice path = slice_split(&rest, '?'), authority = slice_split(&path, '/');
    // Else a part of the password would be taken for the host, and be shown as one.
    const size_t signs = count_of(whole, '@');
    if (signs > 1 || signs != count_of(authority, '@'))
        return error_set(error, arena,
                         "an @, / or ? in its user or password must be percent-encoded, as %%40, "
                         "%%2F or %%3F, and so must an @ after its host");
    Slice password = signs ? slice_split(&authority, '@') : SLICE("");
    const Slice user = slice_split(&password, ':');
    url->user = decoded(user, arena);
    url->password = decoded(password, arena);
    url->database = decoded(path, arena);
    url->options = read_options(rest, arena);
    if (password.data) {
        const Slice before = slice_take(url->text, url->text.len - whole.len + user.len);
        url->shown = arena_format(arena, "%.*s%s", SLICE_ARG(before), password.data + password.len);
    }
    // libpq reads the address itself, which may be a list of hosts or a socket's folder.
    return url->driver == &postgres_driver || read_address(authority, arena, url, error);
}

bool sql_url_parse(Slice text, Slice directory, Arena *arena, SqlUrl *url, Error *error) {
    static const struct {
        const char *start;
        const SqlDriver *driver;
    } schemes[] = {{"postgres://", &postgres_driver},
                   {"postgresql://", &postgres_driver},
                   {"mysql://", &mariadb_driver},
                   {"mariadb://", &mariadb_driver},
                   {"sqlite:", &sqlite_driver}};
    text = arena_copy(arena, text);
    *url = (SqlUrl){.text = text, .shown = text, .key = text};
    if (count_of(decoded(text, arena), '\0'))
        return error_set(error, arena, "it holds a NUL byte; remove that");
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        const Slice start = slice_of(schemes[i].start), rest = slice_skip(text, start.len);
        if (!slice_starts_with(text, start))
            continue;
        url->driver = schemes[i].driver;
        return (url->driver == &sqlite_driver ? read_file(rest, directory, arena, url, error)
                                              : read_server(rest, arena, url, error)) &&
               (!url->driver->check_url || url->driver->check_url(url, arena, error));
    }
    return error_set(error, arena, "it must start with postgres://, mysql:// or sqlite:");
}
