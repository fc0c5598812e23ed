#include "report/json_field.h"

#include "report/report.h"
#include "value/json.h"

void json_field(Printer *printer, const char *name, const char *json) {
    Buffer *out = printer->out;
    if (out->len && out->data[out->len - 1] != '{' && out->data[out->len - 1] != '[')
        buffer_append_byte(out, ',');
    if (name) {
        buffer_append_byte(out, '"');
        buffer_append_text(out, name);
        buffer_append(out, SLICE("\":"));
    }
    if (*json)
        buffer_append_text(out, json);
}

void json_field_line(Printer *printer) {
    json_field(printer, NULL, "\n{");
}

void json_field_string(Printer *printer, const char *name, Slice text) {
    json_field(printer, name, "");
    json_write_string(printer->out, text);
}

void json_field_word(Printer *printer, const char *name, const char *word) {
    json_field_string(printer, name, slice_of(word));
}

void json_field_text(Printer *printer, const char *name, Slice text) {
    scrubber_write_text(printer->scrubber, printer_scratch(printer), text);
    json_field_string(printer, name, buffer_slice(&printer->scratch));
}

void json_field_count(Printer *printer, const char *name, uint64_t count) {
    json_field(printer, name, "");
    buffer_append_unsigned(printer->out, count);
}

void json_field_boolean(Printer *printer, const char *name, bool value) {
    json_field(printer, name, value ? "true" : "false");
}

void json_field_duration(Printer *printer, const char *name, Nanos duration,
                         const char *otherwise) {
    json_field(printer, name, duration < 0 ? otherwise : "");
    if (duration >= 0)
        report_print_duration(printer, duration, MILLISECOND);
}

void json_field_date(Printer *printer, const char *name, Nanos wall) {
    json_field(printer, name, "\"");
    report_print_date(printer, wall);
    printer_words(printer, "\"");
}
