#include "tui/search.h"

static bool has_capital(Slice query) {
    for (size_t i = 0; i < query.len; i++)
        if (ascii_is_upper(query.data[i]))
            return true;
    return false;
}

static bool is_match(Slice candidate, Slice query) {
    return has_capital(query) ? slice_equal(candidate, query)
                              : slice_equal_caseless(candidate, query);
}

size_t search_find(Slice text, Slice query) {
    if (query.len == 0)
        return SLICE_NOT_FOUND;
    // The library's search takes longer to set up than a short text takes to scan.
    enum { SHORT_TEXT = 128 };
    if (text.len > SHORT_TEXT && has_capital(query))
        return slice_find(text, query);
    // Setting this bit folds the case of a letter, and only widens the test for any other byte.
    enum { LOWER = 0x20 };
    int first = query.data[0] | LOWER, last = query.data[query.len - 1] | LOWER;
    for (size_t at = 0; at + query.len <= text.len; at++)
        if ((text.data[at] | LOWER) == first && (text.data[at + query.len - 1] | LOWER) == last &&
            is_match((Slice){text.data + at, query.len}, query))
            return at;
    return SLICE_NOT_FOUND;
}
