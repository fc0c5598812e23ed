// The summary, tasks, steps and verdicts as JSON. docs/reports.md gives its fields.
#pragma once

#include "report/report.h"

extern const ReportFormat json_report;
