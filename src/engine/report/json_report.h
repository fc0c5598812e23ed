// The fields of the JSON report that the HTML report has too. docs/reports.md gives their meaning.
#pragma once

#include "report/json_tree.h"
#include "report/report.h"

// All of the report but its tasks.
void json_report_add_run(JsonNode object, const Report *report, const Record *record);
// From "state" to "durationMs".
void json_report_add_task_run(JsonNode object, const Graph *graph, const TaskRun *run);
// Its place, state, error and counts.
void json_report_add_step(JsonNode object, const GraphTask *task, const StepResult *result);
// The result must have figures.
void json_report_add_figures(JsonNode object, const StepResult *result);
// Without its explanation.
void json_report_add_verdict(JsonNode object, const Verdict *verdict);
// Without its notes and its parts.
void json_report_add_call(JsonNode object, const Transcript *transcript);
void json_report_add_part(JsonNode object, const Part *part);
