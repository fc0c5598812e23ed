// The "request" and the "response" of an entry in an HTTP Archive.
#pragma once

#include "report/printer.h"

void har_message_print_request(Printer *printer, const Transcript *transcript);
void har_message_print_response(Printer *printer, const Transcript *transcript);
