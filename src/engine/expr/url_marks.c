#include "expr/url_marks.h"

#include "expr/function.h"

enum {
    FAULT_BITS = 7,
    JOINED = 1 << 3,
    IN_QUERY = 1 << 4,
    AFTER_LITERAL = 1 << 5,
    UNFILLED = 1 << 6, // a value began this segment or field, which is still empty
    TOUCHED = 1 << 7,  // a value is part of this segment
};

static UrlMarks with_fault(UrlMarks marks, UrlFault fault) {
    return fault > url_marks_fault(marks) ? (UrlMarks)((marks & ~FAULT_BITS) | (int)fault) : marks;
}

// Its last byte, or NUL.
static char last_of(Slice text) {
    return slice_at(text, text.len - 1);
}

static bool ends_in_dot_segment(Slice text) {
    for (int dots = 0; dots < 2; dots++) {
        if (last_of(text) == '.')
            text.len--;
        else if (slice_at(text, text.len - 3) == '%' && slice_ends_with_caseless(text, SLICE("2e")))
            text.len -= strlen("%2e");
        else
            return false;
        if (last_of(text) == '/')
            return true;
    }
    return false;
}

static bool starts_segment(UrlMarks marks, Slice before) {
    return !(marks & IN_QUERY) && last_of(before) == '/' && !slice_ends_with(before, SLICE("://"));
}

static bool starts_filter(UrlMarks marks, Slice before) {
    char last = last_of(before);
    return last == '=' || (marks & IN_QUERY && (last == '?' || last == '&'));
}

// Ends the segment or the field that `before` ends in.
static UrlMarks close_part(UrlMarks marks, Slice before) {
    if (marks & UNFILLED)
        marks = with_fault(marks, last_of(before) == '/' ? URL_FAULT_EMPTY_SEGMENT
                                                         : URL_FAULT_EMPTY_FILTER);
    else if (marks & TOUCHED && !(marks & IN_QUERY) && ends_in_dot_segment(before))
        marks = with_fault(marks, URL_FAULT_DOT_SEGMENT);
    return marks & (UrlMarks) ~(UNFILLED | TOUCHED);
}

// The place of the next delimiter, or else the end.
static size_t find_delimiter(UrlMarks marks, Slice text, size_t at) {
    enum { OF_PATH = 1, OF_QUERY = 2 };
    static const uint8_t delimits[UINT8_MAX + 1] = {
        ['/'] = OF_PATH, ['?'] = OF_PATH, ['&'] = OF_QUERY, ['#'] = OF_PATH | OF_QUERY};
    const uint8_t part = marks & IN_QUERY ? OF_QUERY : OF_PATH;
    while (at < text.len && !(delimits[(unsigned char)text.data[at]] & part))
        at++;
    return at;
}

UrlPiece url_marks_piece(const Node *node, Value value) {
    UrlPiece piece = {URL_PIECE_VALUE, value.len, value.url_marks};
    if (node->op == OP_CALL && node->function->traits & FUNCTION_RAW)
        piece = (UrlPiece){.kind = URL_PIECE_RAW, .len = value.len};
    return piece;
}

UrlMarks url_marks_append(UrlMarks before, Slice text, UrlPiece piece) {
    if (piece.kind == URL_PIECE_LITERAL && piece.len == 0)
        return with_fault(before | JOINED, url_marks_fault(piece.marks));
    const size_t start = text.len - piece.len;
    const Slice head = slice_take(text, start);
    const bool is_value = piece.kind == URL_PIECE_VALUE;
    // One that was joined has been judged, and may have had raw() in it.
    const bool is_judged = piece.kind == URL_PIECE_RAW || piece.marks & JOINED;
    // The whole URL or path, as opposed to an id in it.
    const bool is_whole = start == 0 || slice_at(text, start) == '/';
    UrlMarks marks = with_fault(before | JOINED, url_marks_fault(piece.marks));
    if (is_value && start > 0 && (piece.len == 0 || before & AFTER_LITERAL) &&
        (starts_segment(marks, head) || starts_filter(marks, head)))
        marks |= UNFILLED;
    // An extension, a parameter or a verb is no id: /orders/.json still names all orders.
    if (piece.kind == URL_PIECE_LITERAL && marks & UNFILLED && starts_segment(marks, head) &&
        ascii_is_one_of(text.data[start], ".;:"))
        marks = with_fault(marks, URL_FAULT_EMPTY_SEGMENT);
    if (is_value && !is_whole)
        marks |= TOUCHED;
    for (size_t i = start; i < text.len; i++) {
        const size_t from = i;
        i = find_delimiter(marks, text, from);
        if (i > from)
            marks &= (UrlMarks)~UNFILLED;
        if (i == text.len)
            break;
        const char c = text.data[i];
        marks = close_part(marks, slice_take(text, i));
        if (is_value && !is_judged && !(marks & IN_QUERY) && i > start &&
            ends_in_dot_segment(slice_take(text, i)))
            marks = with_fault(marks, is_whole ? URL_FAULT_DOTS_IN_PATH : URL_FAULT_DOT_SEGMENT);
        if (c == '#' && !is_judged)
            marks = with_fault(marks, URL_FAULT_FRAGMENT);
        if (c != '/')
            marks |= IN_QUERY;
    }
    if (is_value && !is_judged && !is_whole && piece.len)
        marks |= TOUCHED;
    else if (is_value && !is_judged && !(marks & IN_QUERY) && ends_in_dot_segment(text))
        marks = with_fault(marks, URL_FAULT_DOTS_IN_PATH);
    marks |= piece.marks & (UNFILLED | TOUCHED);
    return piece.kind == URL_PIECE_LITERAL ? marks | AFTER_LITERAL
                                           : marks & (UrlMarks)~AFTER_LITERAL;
}

static UrlPiece operand_piece(const Node *node, Value value) {
    UrlPiece piece = url_marks_piece(node, value);
    if (node->op == OP_LITERAL && value.len)
        piece.kind = URL_PIECE_LITERAL;
    return piece;
}

UrlMarks url_marks_join(const Node *plus, Value left, Value right, Slice text) {
    if (text.len > URL_MARKS_MAX_TEXT)
        return 0;
    UrlMarks marks = left.url_marks;
    if (plus->subject->op != OP_ARITHMETIC)
        marks = url_marks_append(0, slice_take(text, left.len), operand_piece(plus->subject, left));
    return url_marks_append(marks, text, operand_piece(plus->operands[0], right));
}

Value url_marks_cut(Value whole, Value part) {
    if (!whole.url_marks || part.kind != VALUE_STRING)
        return part;
    const UrlFault fault = url_marks_final_fault(whole.url_marks, value_text(whole));
    const Slice sign = fault == URL_FAULT_EMPTY_FILTER ? SLICE("=")
                       : fault == URL_FAULT_FRAGMENT   ? SLICE("#")
                                                       : SLICE("/");
    if (slice_contains(value_text(part), sign))
        part.url_marks = with_fault(0, fault);
    return part;
}

UrlFault url_marks_fault(UrlMarks marks) {
    return (UrlFault)(marks & FAULT_BITS);
}

UrlFault url_marks_final_fault(UrlMarks marks, Slice text) {
    return url_marks_fault(close_part(marks, text));
}
