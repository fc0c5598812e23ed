// What a shell offers for a flag's value or an operand, read from the way that help shows it.
#pragma once

#include "cli/commands.h"

typedef enum { OFFER_NOTHING, OFFER_FILES, OFFER_WORDS } OfferKind;

typedef struct {
    OfferKind kind;
    Slice shown; // such as FILE, or dot|mermaid
} Offer;

Offer offer_for_value(const Flag *flag);
Offer offer_for_first_operand(const Command *command);
Offer offer_for_later_operands(const Command *command);

// The words of OFFER_WORDS, with spaces between them.
void offer_write_words(Buffer *out, Offer offer);
