#include "value/decimal.h"

#include "base/buffer.h"

#define FARTHEST INT64_C(100000000000000000)

static Slice take_digits(Slice *text) {
    size_t count = 0;
    while (count < text->len && ascii_is_digit(text->data[count]))
        count++;
    Slice digits = slice_take(*text, count);
    *text = slice_skip(*text, count);
    return digits;
}

static bool take_byte(Slice *text, char byte) {
    bool found = text->len && text->data[0] == byte;
    *text = slice_skip(*text, found);
    return found;
}

static void drop_leading_zeros(Slice *digits) {
    while (take_byte(digits, '0'))
        continue;
}

static int64_t drop_trailing_zeros(Slice *digits) {
    int64_t count = 0;
    for (; digits->len && digits->data[digits->len - 1] == '0'; digits->len--)
        count++;
    return count;
}

Decimal decimal_read(Slice number) {
    Decimal decimal = {.sign = take_byte(&number, '-') ? -1 : 1};
    decimal.head = take_digits(&number);
    if (take_byte(&number, '.'))
        decimal.tail = take_digits(&number);
    number = slice_skip(number, 1);
    take_byte(&number, '+');
    decimal.exponent_sign = take_byte(&number, '-') ? -1 : 1;
    decimal.exponent = number;

    drop_trailing_zeros(&decimal.tail);
    decimal.shift =
        decimal.tail.len ? -(int64_t)decimal.tail.len : drop_trailing_zeros(&decimal.head);
    drop_leading_zeros(&decimal.head);
    if (decimal.head.len == 0)
        drop_leading_zeros(&decimal.tail);
    return decimal_digit_count(&decimal) ? decimal : (Decimal){0};
}

// With its sign. Places count from 1 at the right.
static int exponent_digit(const Decimal *decimal, size_t place) {
    Slice digits = decimal->exponent;
    return place > digits.len ? 0
                              : (digits.data[digits.len - place] - '0') * decimal->exponent_sign;
}

int64_t decimal_distance(const Decimal *a, const Decimal *b) {
    size_t place = a->exponent.len > b->exponent.len ? a->exponent.len : b->exponent.len;
    int64_t difference = 0;
    for (; place > 0 && difference > -FARTHEST && difference < FARTHEST; place--)
        difference = difference * 10 + exponent_digit(a, place) - exponent_digit(b, place);
    return difference + a->shift - b->shift;
}

int64_t decimal_scale(const Decimal *decimal) {
    return decimal_distance(decimal, &(Decimal){0});
}

void decimal_init_integer(const Decimal *decimal, mpz_t integer) {
    Buffer text = {0};
    buffer_append_text(&text, decimal->sign < 0 ? "-0" : "0");
    buffer_append(&text, decimal->head);
    buffer_append(&text, decimal->tail);
    buffer_append_byte(&text, '\0');
    mpz_init_set_str(integer, text.data, 10);
    buffer_free(&text);
}
