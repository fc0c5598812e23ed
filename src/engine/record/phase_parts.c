#include "record/phase_parts.h"

static Phase last_phase(const Transcript *transcript) {
    const Nanos *phases = transcript->timing.phases;
    Activity activity = transcript->failure.activity;
    if (phases[PHASE_TTFB] != PHASE_NOT_APPLICABLE)
        return PHASE_TOTAL;
    if (activity >= ACTIVITY_WRITING || transcript->timing.reused)
        return PHASE_TTFB;
    if (activity == ACTIVITY_HANDSHAKING || phases[PHASE_TLS] != PHASE_NOT_APPLICABLE)
        return PHASE_TLS;
    bool has_socket =
        activity == ACTIVITY_CONNECTING || phases[PHASE_CONNECT] != PHASE_NOT_APPLICABLE;
    return has_socket ? PHASE_CONNECT : PHASE_DNS;
}

void phase_parts_add(PhaseParts *parts, const Transcript *transcript) {
    const Timing *timing = &transcript->timing;
    Nanos rest = timing->connects ? timing->phases[PHASE_TOTAL] : 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos length = timing->phases[phase] < rest ? timing->phases[phase] : rest;
        if (length > 0) {
            parts->lengths[phase == PHASE_TOTAL ? last_phase(transcript) : phase] += length;
            rest -= length;
        }
    }
}
