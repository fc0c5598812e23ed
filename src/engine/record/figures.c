#include "record/figures.h"

// Hoare's selection, which reorders the times. A sort of millions would take seconds.
static Nanos select_nth(Nanos *times, ptrdiff_t count, ptrdiff_t nth) {
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        Nanos pivot = times[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (times[left] < pivot)
                left++;
            while (times[right] > pivot)
                right--;
            if (left <= right) {
                Nanos moved = times[left];
                times[left++] = times[right];
                times[right--] = moved;
            }
        }
        low = right < nth ? left : low;
        high = nth < left ? right : high;
    }
    return times[nth];
}

static Nanos percentile(Nanos *times, size_t count, size_t percent) {
    return select_nth(times, (ptrdiff_t)count, (ptrdiff_t)((count * percent + 99) / 100) - 1);
}

Latency latency_measure(Nanos *times, size_t count, size_t unanswered) {
    Latency latency = {(uint32_t)count, .unanswered = (uint32_t)unanswered};
    if (count == 0)
        return latency;
    latency.p50 = percentile(times, count, 50);
    latency.p95 = percentile(times, count, 95);
    latency.p99 = percentile(times, count, 99);
    latency.max = percentile(times, count, 100);
    return latency;
}

void figures_write_rate(Buffer *out, uint32_t requests, Nanos span) {
    const double rate = span > 0 ? (double)requests * (double)SECOND / (double)span : 0;
    const int places = rate < 10 ? 3 : 1;
    const unsigned long long scale = rate < 10 ? 1000 : 10;
    // Not %f, whose decimal point is the locale's.
    const unsigned long long scaled = (unsigned long long)(rate * (double)scale + 0.5);
    buffer_format(out, "%llu.%0*llu", scaled / scale, places, scaled % scale);
}
