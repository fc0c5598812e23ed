#include "log/log_contract.h"

static void write_operation(LogLine *line, const OperationOutline *operation) {
    log_line_open(line, NULL, '{');
    log_line_bytes(line, "name", operation->name);
    log_line_open(line, "responses", '[');
    for (uint32_t i = 0; i < operation->response_count; i++)
        log_line_bytes(line, NULL, operation->responses[i]);
    log_line_close(line, ']');
    log_line_close(line, '}');
}

static OperationOutline read_operation(LogField fields, Arena *arena) {
    LogField list = log_field(fields, "responses");
    uint32_t count = log_field_length(list);
    Slice *responses = ARENA_ARRAY(arena, Slice, count);
    for (uint32_t i = 0; i < count; i++)
        responses[i] = log_field_copy(log_field_item(list, i), arena);
    return (OperationOutline){log_field_copy(log_field(fields, "name"), arena), responses, count};
}

static void write_outline(LogLine *line, const ContractOutline *contract) {
    log_line_open(line, NULL, '{');
    log_line_bytes(line, "path", contract->path);
    log_line_open(line, "operations", '[');
    for (uint32_t i = 0; i < contract->operation_count; i++)
        write_operation(line, &contract->operations[i]);
    log_line_close(line, ']');
    log_line_close(line, '}');
}

static ContractOutline read_outline(LogField fields, Arena *arena) {
    LogField list = log_field(fields, "operations");
    uint32_t count = log_field_length(list);
    OperationOutline *operations = ARENA_ARRAY(arena, OperationOutline, count);
    for (uint32_t i = 0; i < count; i++)
        operations[i] = read_operation(log_field_item(list, i), arena);
    return (ContractOutline){log_field_copy(log_field(fields, "path"), arena), operations, count};
}

void log_contract_write_outlines(LogLine *line, ContractOutlines contracts) {
    if (contracts.count == 0)
        return;
    log_line_open(line, "contracts", '[');
    for (uint32_t i = 0; i < contracts.count; i++)
        write_outline(line, &contracts.items[i]);
    log_line_close(line, ']');
}

ContractOutlines log_contract_read_outlines(LogField line, Arena *arena) {
    LogField list = log_field(line, "contracts");
    uint32_t count = log_field_length(list);
    ContractOutline *contracts = ARENA_ARRAY(arena, ContractOutline, count);
    for (uint32_t i = 0; i < count; i++)
        contracts[i] = read_outline(log_field_item(list, i), arena);
    return (ContractOutlines){contracts, count};
}

static void write_visit(LogLine *line, const ContractVisit *visit) {
    log_line_open(line, NULL, '{');
    log_line_number(line, "contract", visit->contract);
    if (visit->is_matched)
        log_line_bytes(line, "operation", visit->name);
    else
        log_line_text(line, "unmatched", visit->name);
    if (visit->response.len)
        log_line_bytes(line, "response", visit->response);
    log_line_number(line, "requests", visit->count);
    log_line_close(line, '}');
}

static ContractVisit read_visit(LogField fields, Arena *arena) {
    LogField operation = log_field(fields, "operation"), requests = log_field(fields, "requests");
    bool is_matched = log_field_is_there(operation);
    log_field_check(requests, log_field_count(requests) > 0);
    return (ContractVisit){
        .contract = log_field_count(log_field(fields, "contract")),
        .count = log_field_count(requests),
        .is_matched = is_matched,
        .name = log_field_copy(is_matched ? operation : log_field(fields, "unmatched"), arena),
        .response = log_field_copy(log_field(fields, "response"), arena)};
}

void log_contract_write_visits(LogLine *line, ContractVisits visits) {
    if (visits.count == 0)
        return;
    log_line_open(line, "visits", '[');
    for (size_t i = 0; i < visits.count; i++)
        write_visit(line, &visits.items[i]);
    log_line_close(line, ']');
}

ContractVisits log_contract_read_visits(LogField line, Arena *arena) {
    LogField list = log_field(line, "visits");
    uint32_t count = log_field_length(list);
    ContractVisit *visits = ARENA_ARRAY(arena, ContractVisit, count);
    for (uint32_t i = 0; i < count; i++)
        visits[i] = read_visit(log_field_item(list, i), arena);
    return (ContractVisits){visits, count};
}
