// An HTTP Archive, version 1.2, of every exchange.
#pragma once

#include "report/report.h"

extern const ReportFormat har_report;
