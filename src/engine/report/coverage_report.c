#include "report/coverage_report.h"

#include "base/text.h"
#include "record/coverage.h"
#include "report/json_field.h"

// Enough to see what is wrong with the paths, where nothing matched.
enum { UNMATCHED_EXAMPLES = 3 };

static void print_share(Printer *printer, size_t tested, size_t all, const char *one,
                        const char *many) {
    buffer_append_unsigned(printer->out, tested);
    printer_words(printer, " of ");
    printer_count(printer, all, one, many);
}

static void print_counts(Printer *printer, const Coverage *coverage) {
    printer_styled(printer, STYLE_HEADING, "coverage");
    printer_words(printer, "  ");
    print_share(printer, coverage->tested_operations, coverage->operations.count, "operation",
                "operations");
    printer_words(printer, "; ");
    print_share(printer, coverage->tested_responses, coverage->responses, "response", "responses");
    if (coverage->unmatched_requests) {
        printer_words(printer, "; ");
        printer_count(printer, coverage->unmatched_requests, "request", "requests");
        printer_words(printer, " matched no operation");
    }
    printer_words(printer, "\n");
}

static void print_unmatched(Printer *printer, const Coverage *coverage, size_t limit) {
    uint64_t rest = coverage->unmatched_requests;
    for (size_t i = 0; i < coverage->unmatched.count && i < limit; i++) {
        UnmatchedRequest request = coverage->unmatched.items[i];
        printer_words(printer, "unmatched ");
        text_write_visible(printer->out, request.name);
        if (request.requests > 1)
            buffer_format(printer->out, " (%llu requests)", (unsigned long long)request.requests);
        printer_words(printer, "\n");
        rest -= request.requests;
    }
    if (rest)
        buffer_format(printer->out, "unmatched … and %llu more\n", (unsigned long long)rest);
}

static bool is_tested_fully(const CoveredOperation *operation) {
    for (uint32_t i = 0; i < operation->outline->response_count; i++)
        if (operation->responses[i] == 0)
            return false;
    return operation->requests > 0;
}

static void print_untested(Printer *printer, const CoveredOperation *operation, bool names_file) {
    printer_words(printer, "untested  ");
    text_write_visible(printer->out, operation->outline->name);
    for (uint32_t i = 0, listed = 0; i < operation->outline->response_count; i++) {
        if (operation->responses[i])
            continue;
        printer_words(printer, listed++ ? ", " : " ");
        text_write_visible(printer->out, operation->outline->responses[i]);
    }
    if (names_file) {
        printer_words(printer, " in ");
        text_write_visible(printer->out, operation->contract->path);
    }
    printer_words(printer, operation->requests ? "\n" : " (never called)\n");
}

void coverage_report_text(Printer *printer, const Record *record, bool lists) {
    if (record->graph->contracts.count == 0)
        return;
    Coverage coverage = coverage_measure(record, printer->scrubber);
    bool is_void = coverage_is_void(record);
    print_counts(printer, &coverage);
    if (lists || is_void)
        print_unmatched(printer, &coverage, lists ? SIZE_MAX : UNMATCHED_EXAMPLES);
    for (size_t i = 0; lists && i < coverage.operations.count; i++)
        if (!is_tested_fully(&coverage.operations.items[i]))
            print_untested(printer, &coverage.operations.items[i],
                           record->graph->contracts.count > 1);
    const ContractOutlines contracts = record->graph->contracts;
    for (uint32_t i = 0; is_void && i < contracts.count; i++) {
        if (!coverage_is_void_for(record, i))
            continue;
        printer_styled(printer, STYLE_FAILED, COVERAGE_VOID_WORDS);
        if (contracts.count > 1) {
            printer_words(printer, " ");
            text_write_visible(printer->out, contracts.items[i].path);
        }
        printer_words(printer, coverage.unmatched_requests
                                   ? "; a path must start with that of one of its servers\n"
                                   : "\n");
    }
    coverage_free(&coverage);
}

static void write_operation(Printer *printer, const CoveredOperation *operation) {
    json_field_line(printer);
    json_field_string(printer, "contract", operation->contract->path);
    json_field_string(printer, "operation", operation->outline->name);
    json_field_count(printer, "requests", operation->requests);
    for (int tested = 1; tested >= 0; tested--) {
        json_field(printer, tested ? "tested" : "untested", "[");
        for (uint32_t i = 0; i < operation->outline->response_count; i++)
            if ((operation->responses[i] > 0) == tested)
                json_field_string(printer, NULL, operation->outline->responses[i]);
        printer_words(printer, "]");
    }
    printer_words(printer, "}");
}

static void write_lists(Printer *printer, const Coverage *coverage) {
    json_field(printer, "byOperation", "[");
    for (size_t i = 0; i < coverage->operations.count; i++)
        write_operation(printer, &coverage->operations.items[i]);
    printer_words(printer, "]");
    json_field(printer, "unmatched", "[");
    for (size_t i = 0; i < coverage->unmatched.count; i++) {
        json_field_line(printer);
        json_field_string(printer, "request", coverage->unmatched.items[i].name);
        json_field_count(printer, "requests", coverage->unmatched.items[i].requests);
        printer_words(printer, "}");
    }
    printer_words(printer, "]");
}

void coverage_report_json(Printer *printer, const Record *record) {
    json_field(printer, "coverage", record->graph->contracts.count ? "{" : "null");
    if (record->graph->contracts.count == 0)
        return;
    Coverage coverage = coverage_measure(record, printer->scrubber);
    json_field_count(printer, "operations", coverage.operations.count);
    json_field_count(printer, "testedOperations", coverage.tested_operations);
    json_field_count(printer, "responses", coverage.responses);
    json_field_count(printer, "testedResponses", coverage.tested_responses);
    json_field_count(printer, "unmatchedRequests", coverage.unmatched_requests);
    write_lists(printer, &coverage);
    printer_words(printer, "}");
    coverage_free(&coverage);
}
