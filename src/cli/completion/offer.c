#include "cli/completion/offer.h"

static Offer read_offer(Slice shown) {
    static const char *const paths[] = {"FILE", "FOLDER", "LOG", "PLAN"};
    if (slice_contains(shown, SLICE("|")))
        return (Offer){OFFER_WORDS, shown};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (slice_contains(shown, slice_of(paths[i])))
            return (Offer){OFFER_FILES, shown};
    return (Offer){OFFER_NOTHING, shown};
}

Offer offer_for_value(const Flag *flag) {
    return read_offer(slice_of(flag->value));
}

Offer offer_for_first_operand(const Command *command) {
    Slice rest = slice_of(command->operands);
    return read_offer(slice_split(&rest, ' '));
}

Offer offer_for_later_operands(const Command *command) {
    Slice rest = slice_of(command->operands);
    Slice first = slice_split(&rest, ' ');
    return read_offer(slice_contains(first, SLICE("...")) ? first : rest);
}

void offer_write_words(Buffer *out, Offer offer) {
    for (size_t i = 0; i < offer.shown.len; i++) {
        if (offer.shown.data[i] == '|')
            buffer_append_byte(out, ' ');
        else
            buffer_append_byte(out, offer.shown.data[i]);
    }
}
