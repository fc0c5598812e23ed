// When a request reached each stage, from which follow its phases and what it is doing.
#pragma once

#include "kinds/http/origins.h"

#include <curl/curl.h>

// On clock_now(); 0 where the stage was not reached.
typedef struct {
    Nanos lookup, socket, handshake;
    Nanos sending; // it has a connection, and bytes may have left
    Nanos first_byte;
} Milestones;

Activity milestones_activity(const Milestones *reached, const Origin *origin, CURL *easy,
                             size_t body_size);

// Fills in all but `started`. A phase that a failure cut short has the time that it took.
void milestones_measure(const Milestones *reached, const Origin *origin, CURL *easy,
                        Timing *timing);
