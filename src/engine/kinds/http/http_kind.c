#include "kinds/http/http_kind.h"

#include "kinds/http/digest.h"
#include "kinds/http/http.h"
#include "kinds/http/load/request_defaults.h"
#include "kinds/http/render.h"
#include "kinds/http/response_value.h"

static void repeat(const Call *call, Transcript *into) {
    request_repeat(into, call->transcript, call->jar);
}

static bool is_challenged(const Call *call) {
    return digest_is_challenged(call->transcript);
}

static bool meet_challenge(const Call *call, Transcript *into, Error *error) {
    return digest_answer(into, call->transcript, call->jar, error);
}

static bool leads_on(const Call *call) {
    const RequestPlan *request = call->spec;
    return request->follow_redirects && redirect_is_offered(call->transcript);
}

static bool follow(const Call *call, Transcript *const *hops, size_t count, Transcript *into,
                   Error *error) {
    const RequestPlan *request = call->spec;
    return redirect_follow(into, hops, count, request->follow_redirects, call->jar, call->secrets,
                           error);
}

Slice http_write_title(const Step *step, Buffer *target) {
    const RequestPlan *request = step->spec;
    template_write(target, request->url);
    return request->method;
}

static const char *passes_on(const Step *step) {
    static const char *const words[2][2] = {
        {"a redirect; add one, such as status == 200",
         "a redirect; add one, such as responses any (it.status == 200)"},
        {"any status; add one, such as status == 200",
         "any status; add one, such as responses any (it.status == 200)"}};
    return words[(step->details->named_fields & names_with(FIELD_IS_CODE)) != 0]
                [step->mode != STEP_SINGLE];
}

const StepKind http_kind = {
    .key = &(const FormatKey){KEY("http", SHAPE_SECTION, "Sends a request."),
                              .section = &format_http, .elsewhere = "request sse eventSource"},
    .polling = "The request of each poll.",
    .defaults = request_defaults_keys,
    .default_count = DEFAULT_KEY_COUNT,
    .answers = &http_answers,
    .takes_slot = true,
    .can_open = true,
    .begin_file = request_defaults_read,
    .end_file = request_defaults_apply,
    .load = request_plan_load,
    .write_title = http_write_title,
    .passes_on = passes_on,
    .open = http_open,
    .close = http_close,
    .attach = http_attach,
    .detach = http_detach,
    .render = render_request,
    .start = http_start,
    .cancel = http_cancel,
    .snapshot = http_snapshot,
    .repeat = repeat,
    .is_challenged = is_challenged,
    .meet_challenge = meet_challenge,
    .leads_on = leads_on,
    .follow = follow,
};
