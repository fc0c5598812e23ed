// usage: curl-floor [-n COUNT] [-j JOBS] [-c CA_FILE] [-H HEADER]... URL...
// Sends COUNT requests to the URLs in turn, JOBS at a time, and fails unless each status is 200:
// the least that a tool on libcurl can cost.

#include <curl/curl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, STATUS_OK = 200, LONGEST_WAIT_MS = 1000 };

typedef struct {
    long count, jobs;
    const char *ca_file;
    struct curl_slist *headers;
    char *const *urls;
    long url_count;
    CURLM *multi;
    long sent, ended, wrong;
} Load;

static bool read_arguments(Load *load, int count, char *const *arguments) {
    for (int flag = 0; (flag = getopt(count, arguments, "n:j:c:H:")) != -1;) {
        if (flag == 'n')
            load->count = strtol(optarg, NULL, 10);
        else if (flag == 'j')
            load->jobs = strtol(optarg, NULL, 10);
        else if (flag == 'c')
            load->ca_file = optarg;
        else if (flag == 'H')
            load->headers = curl_slist_append(load->headers, optarg);
        else
            return false;
    }
    load->urls = arguments + optind;
    load->url_count = count - optind;
    return load->url_count > 0 && load->jobs > 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libcurl's
static size_t discard(char *bytes, size_t one, size_t len, void *context) {
    (void)bytes;
    (void)context;
    return one * len;
}

static CURL *new_handle(const Load *load) {
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, load->headers);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)READ_SIZE);
    if (load->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, load->ca_file);
        curl_easy_setopt(easy, CURLOPT_PIPEWAIT, 1L);
    }
    return easy;
}

static void send_next(Load *load, CURL *easy) {
    curl_easy_setopt(easy, CURLOPT_URL, load->urls[load->sent++ % load->url_count]);
    curl_multi_add_handle(load->multi, easy);
}

static void collect_ended(Load *load) {
    int more = 0;
    for (const CURLMsg *ended = NULL; (ended = curl_multi_info_read(load->multi, &more));) {
        CURL *easy = ended->easy_handle;
        long status = 0;
        curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
        load->wrong += ended->data.result != CURLE_OK || status != STATUS_OK;
        load->ended++;
        curl_multi_remove_handle(load->multi, easy);
        if (load->sent < load->count)
            send_next(load, easy);
    }
}

int main(int count, char **arguments) {
    Load load = {.count = 1, .jobs = 1};
    if (!read_arguments(&load, count, arguments) || curl_global_init(CURL_GLOBAL_DEFAULT))
        return 2;
    load.multi = curl_multi_init();
    curl_multi_setopt(load.multi, CURLMOPT_MAXCONNECTS, load.jobs * load.url_count);
    while (load.sent < load.jobs && load.sent < load.count)
        send_next(&load, new_handle(&load));
    while (load.ended < load.count) {
        int running = 0;
        long ended_before = load.ended;
        curl_multi_perform(load.multi, &running);
        collect_ended(&load);
        if (load.ended == ended_before)
            curl_multi_poll(load.multi, NULL, 0, LONGEST_WAIT_MS, NULL);
    }
    return load.wrong > 0;
}
