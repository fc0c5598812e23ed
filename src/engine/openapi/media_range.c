#include "openapi/media_range.h"

enum { FITS_NOT, FITS_ANY, FITS_TYPE, FITS_SUFFIX, FITS_EXACTLY };
enum { PARAMETERS_DIFFER, PARAMETERS_NONE, PARAMETERS_AGREE, PARAMETER_RANKS };

static unsigned rank_type(Slice range, Slice subtype) {
    if (slice_equal_caseless(range, subtype))
        return FITS_EXACTLY;
    if (slice_is(range, "*/*"))
        return FITS_ANY;
    if (!range.len || !subtype.len ||
        !slice_equal_caseless(slice_split(&range, '/'), slice_split(&subtype, '/')) ||
        !slice_starts_with(range, SLICE("*")))
        return FITS_NOT;
    Slice suffix = slice_skip(range, 1);
    if (!suffix.len)
        return FITS_TYPE;
    bool has_suffix = subtype.len > suffix.len && slice_ends_with_caseless(subtype, suffix);
    return has_suffix ? FITS_SUFFIX : FITS_NOT;
}

static Slice unquoted(Slice value) {
    value = slice_trim(value);
    return value.len >= 2 && value.data[0] == '"' ? (Slice){value.data + 1, value.len - 2} : value;
}

static bool has_parameter(Slice parameters, Slice wanted) {
    Slice name = slice_trim(slice_split(&wanted, '='));
    while (parameters.len) {
        Slice value = slice_split(&parameters, ';');
        if (slice_equal_caseless(slice_trim(slice_split(&value, '=')), name))
            return slice_equal_caseless(unquoted(value), unquoted(wanted));
    }
    return false;
}

static unsigned rank_parameters(Slice wanted, Slice given) {
    if (!wanted.len)
        return PARAMETERS_NONE;
    while (wanted.len)
        if (!has_parameter(given, slice_split(&wanted, ';')))
            return PARAMETERS_DIFFER;
    return PARAMETERS_AGREE;
}

unsigned media_range_rank(Slice range, Slice content_type) {
    Slice declared = slice_trim(slice_split(&range, ';'));
    unsigned rank = rank_type(declared, slice_trim(slice_split(&content_type, ';')));
    return rank ? rank * PARAMETER_RANKS + rank_parameters(range, content_type) : 0;
}
