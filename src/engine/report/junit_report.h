// JUnit XML: a suite for each plan, and a case for each task.
#pragma once

#include "report/report.h"

extern const ReportFormat junit_report;
