#include "run/publisher.h"

#include "exchange/exchange_secrets.h"
#include "run/plan_graph.h"
#include "secrets/secret_value.h"

enum { MAX_UNREAD_BYTES = 32 << 20, EXCHANGE_OVERHEAD = 2 << 10 };

static bool holds_secret(const SecretFinder *finder, Slice content_type, Slice bytes) {
    Publisher *publisher = (Publisher *)finder;
    pthread_mutex_lock(&publisher->secrets_lock);
    bool finds = scrubber_finds(publisher->secrets, content_type, bytes);
    pthread_mutex_unlock(&publisher->secrets_lock);
    return finds;
}

Publisher publisher_make(Ring *events, Keep keep) {
    return (Publisher){{holds_secret},
                       events,
                       keep,
                       clock_now(),
                       .secrets_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                       .secrets = scrubber_new()};
}

void publisher_free(Publisher *publisher) {
    scrubber_free(publisher->secrets);
}

bool publisher_is_ahead(const Publisher *publisher) {
    return ring_weight(publisher->events) > MAX_UNREAD_BYTES;
}

static void publish(Publisher *publisher, Event event) {
    const Exchange *exchange = event.kind == EVENT_EXCHANGE ? event.sent.exchange : NULL;
    event.at =
        (publisher->resting_since ? publisher->resting_since : clock_now()) - publisher->began;
    ring_push(publisher->events, &event,
              exchange
                  ? EXCHANGE_OVERHEAD + exchange->request.body.size + exchange->response.body.size
                  : 0);
}

static Blob *blob_of(Slice bytes) {
    Buffer copy = {0};
    buffer_append(&copy, bytes);
    return blob_adopt(&copy);
}

static void publish_secret(Publisher *publisher, Slice name, Slice value) {
    pthread_mutex_lock(&publisher->secrets_lock);
    if (scrubber_add(publisher->secrets, name, value))
        publish(publisher, (Event){.kind = EVENT_SECRET,
                                   .secret = {name.len ? blob_of(name) : NULL, blob_of(value)}});
    pthread_mutex_unlock(&publisher->secrets_lock);
}

void publisher_plan(Publisher *publisher, const Plan *plan, const Fingerprint *fingerprints) {
    if (publisher->resting_since) {
        publisher->began += clock_now() - publisher->resting_since;
        publisher->resting_since = 0;
    }
    Graph *graph = plan_graph_make(plan, publisher->keep.passed_values);
    for (uint32_t task = 0; fingerprints && task < plan->task_count; task++)
        graph->tasks[task].fingerprint =
            fingerprints[task].requests << 32 | fingerprints[task].checks >> 32;
    graph->wall_origin = clock_wall() - (clock_now() - publisher->began);
    publish(publisher, (Event){.kind = EVENT_GRAPH, .graph = graph});
    for (size_t i = 0; i < plan->secrets.count; i++)
        publish_secret(publisher, plan->secrets.items[i].name, plan->secrets.items[i].value);
}

void publisher_rerun(Publisher *publisher, uint32_t task) {
    publish(publisher, (Event){.kind = EVENT_RERUN, .task = task});
}

void publisher_debug(Publisher *publisher, uint32_t task, DebugChange change) {
    publish(publisher, (Event){.kind = EVENT_DEBUG, .task = task, .debug = change});
}

void publisher_task(Publisher *publisher, uint32_t task, TaskChange change) {
    publish(publisher, (Event){.kind = EVENT_TASK, .task = task, .change = change});
}

void publisher_progress(Publisher *publisher, uint32_t task, Progress progress) {
    publish(publisher, (Event){.kind = EVENT_PROGRESS, .task = task, .progress = progress});
}

static void publish_list(Publisher *publisher, Slice name, SecretList *list) {
    for (size_t i = 0; i < list->texts.count; i++)
        publish_secret(publisher, name, list->texts.items[i]);
    secret_list_free(list);
}

void publisher_capture(Publisher *publisher, const Capture *capture, Value value) {
    SecretList list = {0};
    if (capture->secrecy == SECRECY_NONE)
        secret_list_add_marked(&list, secret_value_under(capture->name, value, &list.arena));
    else
        secret_list_add_all(&list, value,
                            capture->secrecy == SECRECY_DECLARED ? 1 : SECRET_MIN_INFERRED_SIZE);
    publish_list(publisher, capture->name, &list);
}

void publisher_credentials(Publisher *publisher, const Exchange *exchange) {
    SecretList list = {0};
    exchange_secrets_of_request(exchange, &list);
    publish_list(publisher, SLICE(""), &list);
}

void publisher_exchange(Publisher *publisher, uint32_t task, uint32_t step, Exchange *exchange) {
    SecretList list = {0};
    exchange_secrets_of_response(exchange, &list);
    publish_list(publisher, SLICE(""), &list);
    exchange->timing.started -= publisher->began;
    publisher_exchange_again(publisher, task, step, exchange);
}

void publisher_exchange_again(Publisher *publisher, uint32_t task, uint32_t step,
                              Exchange *exchange) {
    if (publisher->keep.exchanges)
        publish(publisher, (Event){.kind = EVENT_EXCHANGE,
                                   .task = task,
                                   .sent = {step, exchange_retain(exchange)}});
}

void publisher_step(Publisher *publisher, uint32_t task, StepResult *result) {
    if (result->state != STATE_PASSED || result->retries || result->visits.count ||
        result->cut_bodies || result->dropped_cookies || publisher->keep.passed_steps)
        publish(publisher, (Event){.kind = EVENT_STEP, .task = task, .step = result});
    else
        step_result_free(result);
}

void publisher_end(Publisher *publisher, int signal) {
    publish(publisher, (Event){.kind = EVENT_END, .signal = signal});
    publisher->resting_since = clock_now();
}
