// A refusal says why. What is accepted can be given to a C library, and is shown without the
// password after its user.
#include "fuzz.h"

#include "kinds/sql/sql_url.h"

static void require_c_string(Slice text) {
    fuzz_read(text);
    FUZZ_REQUIRE(!text.data || strlen(text.data) == text.len);
}

void fuzz_one(Slice input, Arena *arena) {
    SqlUrl url, shown;
    Error error = {0};
    if (!sql_url_parse(input, SLICE("plans"), arena, &url, &error)) {
        fuzz_require_message(error.message);
        return;
    }
    const Slice texts[] = {url.text,     url.shown, url.key,     url.user,
                           url.password, url.host,  url.database};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        require_c_string(texts[i]);
    for (size_t i = 0; i < url.options.count; i++) {
        require_c_string(url.options.items[i].name);
        require_c_string(url.options.items[i].value);
    }
    FUZZ_REQUIRE(sql_url_parse(url.shown, SLICE("plans"), arena, &shown, &error));
    FUZZ_REQUIRE(shown.password.len == 0 && shown.driver == url.driver && shown.port == url.port);
    FUZZ_REQUIRE(slice_equal(shown.user, url.user) && slice_equal(shown.host, url.host));
    FUZZ_REQUIRE(slice_equal(shown.database, url.database));
}
