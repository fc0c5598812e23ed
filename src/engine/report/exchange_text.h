// An exchange in words.
#pragma once

#include "report/printer.h"

// The request line and its answer, then the headers and body of each, as whole lines.
void exchange_text_print(Printer *printer, const Transcript *transcript);

// "200 OK"
void exchange_text_print_status(Printer *printer, const Transcript *transcript);

// One that another followed: "retried GET URL 503 Service Unavailable", or
// "redirect GET URL 302 LOCATION".
void exchange_text_print_passed_over(Printer *printer, const Transcript *transcript);

// "dns n/a  connect 0.2ms  tls n/a  ttfb 0.3ms  total 0.5ms  (new connection)"
void exchange_text_print_timing(Printer *printer, const Transcript *transcript);

// Why the request lacks the headers that it names as withheld.
void exchange_text_print_withheld(Printer *printer, Slice withheld);
