#include "kinds/http/http_kind.h"

#include "kinds/http/http.h"
#include "kinds/http/render.h"

static bool render(const Call *call, const Scope *scope, Transcript *into, Error *error) {
    return render_request(into, call->spec, scope, call->jar, call->secrets, error);
}

static void repeat(const Call *call, Transcript *into) {
    request_repeat(into, call->transcript, call->jar);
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

const StepKind http_kind = {
    .key = "http",
    .takes_slot = true,
    .open = http_open,
    .close = http_close,
    .attach = http_attach,
    .detach = http_detach,
    .render = render,
    .start = http_start,
    .cancel = http_cancel,
    .activity = http_activity,
    .repeat = repeat,
    .leads_on = leads_on,
    .follow = follow,
};
