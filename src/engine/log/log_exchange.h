// An exchange as the fields of an "exchange" or a "shown" line.
#pragma once

#include "log/log_field.h"
#include "log/log_line.h"

void log_exchange_write(LogLine *line, const Transcript *transcript, size_t body_cap);
// NULL where a field is at fault.
Transcript *log_exchange_read(LogField line);
