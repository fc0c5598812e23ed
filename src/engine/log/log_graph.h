// A graph as the fields of a "run" or a "graph" line.
#pragma once

#include "log/log_field.h"
#include "log/log_line.h"
#include "record/record.h"

void log_graph_write(LogLine *line, const Record *record);
// NULL where a field is at fault.
Graph *log_graph_read(LogField line);
