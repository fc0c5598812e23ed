// A transcript of any kind in words, and its bodies as a person reads them.
#pragma once

#include "report/printer.h"

// A part's body, not scrubbed yet. With `storage`, from which it then borrows, it has «file PATH, N
// bytes, sha256 HEX» in place of each file.
TypedBody transcript_text_body(const Transcript *transcript, const Part *part, Buffer *storage);

// Text may hold a stray control character or be in a legacy charset; both are shown escaped.
bool transcript_text_is_binary(TypedBody body);

// Whether its bytes would hide a secret from the scrubber, and not from whoever decodes them.
bool transcript_text_is_opaque(TypedBody body, const Part *part);

// Its title and outcome, then its notes and the fields and body of each part, as whole lines.
void transcript_text_print(Printer *printer, const Transcript *transcript);

// "200 OK"
void transcript_text_print_status(Printer *printer, const Transcript *transcript);

// One that another followed: "retried GET URL 503 Service Unavailable", or
// "redirect GET URL 302 LOCATION".
void transcript_text_print_passed_over(Printer *printer, const Transcript *transcript);

// "dns n/a  connect 0.2ms  tls n/a  ttfb 0.3ms  total 0.5ms  (new connection)", or
// "total 0.5ms" for a call with no connection.
void transcript_text_print_timing(Printer *printer, const Transcript *transcript);

// Why the request lacks the headers that it names as withheld.
void transcript_text_print_withheld(Printer *printer, Slice withheld);
// "subject: text"
void transcript_text_print_note(Printer *printer, Field note);

// Whether the part's body is meant as JSON.
bool transcript_text_is_json(const Transcript *transcript, const Part *part);
