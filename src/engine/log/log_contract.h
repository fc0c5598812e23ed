// What a log holds for coverage: a graph's contracts, and each step's visits to them.
#pragma once

#include "log/log_field.h"
#include "log/log_line.h"
#include "openapi/outline.h"
#include "record/step_result.h"

// Each is one member of a line, left out where it would be empty.
void log_contract_write_outlines(LogLine *line, ContractOutlines contracts);
ContractOutlines log_contract_read_outlines(LogField line, Arena *arena);

void log_contract_write_visits(LogLine *line, ContractVisits visits);
ContractVisits log_contract_read_visits(LogField line, Arena *arena);
