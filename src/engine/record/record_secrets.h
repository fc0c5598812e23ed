// What the record must do for secrets before its listeners hear of an event.
#pragma once

#include "record/record.h"

// Learns those that the engine did not look for, as if an EVENT_SECRET had come first for each, and
// hides the strings of the bodies in which a secret result was not found.
void record_secrets_prepare(Record *record, const Event *event);
