// A run's coverage of its contracts, as text and as JSON.
#pragma once

#include "record/record.h"
#include "report/printer.h"

#define COVERAGE_VOID_WORDS "no request matched an operation of the contract"

// The lines that follow the summary, if the run has a contract. With `lists`, also each request
// that matched nothing and each response that went untested.
void coverage_report_text(Printer *printer, const Record *record, bool lists);
// The member "coverage".
void coverage_report_json(Printer *printer, const Record *record);
