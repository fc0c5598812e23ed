#include "kinds/http/milestones.h"

static curl_off_t read_number(CURL *easy, CURLINFO info) {
    curl_off_t number = 0;
    curl_easy_getinfo(easy, info, &number);
    return number;
}

Activity milestones_activity(const Milestones *reached, const Origin *origin, CURL *easy,
                             size_t body_size) {
    if (reached->first_byte)
        return ACTIVITY_READING;
    if (reached->sending)
        return (size_t)read_number(easy, CURLINFO_SIZE_UPLOAD_T) < body_size ? ACTIVITY_WRITING
                                                                             : ACTIVITY_WAITING;
    if (reached->handshake)
        return ACTIVITY_HANDSHAKING;
    if (reached->socket)
        return ACTIVITY_CONNECTING;
    // With no stage of its own, it waits for a connection that another request is opening.
    return reached->lookup ? ACTIVITY_RESOLVING : origin->opening;
}

static Nanos connected_at(const Milestones *reached, const Origin *origin, CURL *easy, Nanos now) {
    if (!reached->handshake)
        return reached->sending ? reached->sending : now;
    // That milestone comes after OpenSSL has made a context, so libcurl's timer is the better one
    // where it is set, and no proxy has yet to open its tunnel.
    Nanos taken = (read_number(easy, CURLINFO_CONNECT_TIME_T) -
                   read_number(easy, CURLINFO_NAMELOOKUP_TIME_T)) *
                  MICROSECOND;
    return !origin->proxy && taken > 0 && reached->socket + taken < reached->handshake
               ? reached->socket + taken
               : reached->handshake;
}

void milestones_measure(const Milestones *reached, const Origin *origin, CURL *easy,
                        Timing *timing) {
    Nanos now = clock_now();
    Nanos *phases = timing->phases;
    timing->reused = reached->sending && !reached->socket;
    if (reached->lookup && !timing->reused)
        phases[PHASE_DNS] = (reached->socket ? reached->socket : now) - reached->lookup;
    else if (reached->socket && origin->needs_lookup) // the answer was at hand
        phases[PHASE_DNS] = 0;
    if (reached->socket) {
        Nanos connected = connected_at(reached, origin, easy, now);
        phases[PHASE_CONNECT] = connected - reached->socket;
        if (reached->handshake)
            phases[PHASE_TLS] = (reached->sending ? reached->sending : now) - connected;
    }
    if (reached->first_byte)
        phases[PHASE_TTFB] = reached->first_byte - reached->sending;
    phases[PHASE_TOTAL] = now - timing->started;
}
