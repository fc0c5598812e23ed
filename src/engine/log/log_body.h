// A body as the "body" of a request or a response: scrubbed, and then cut at the log's cap.
#pragma once

#include "log/log_field.h"
#include "log/log_line.h"

void log_body_write_request(LogLine *line, const Part *request, size_t cap);
void log_body_write_response(LogLine *line, const Transcript *transcript, size_t cap);

// Both borrow from the line. The first reads the body with its files.
void log_body_read_request(LogField body, Part *request);
Body log_body_read(LogField body);
