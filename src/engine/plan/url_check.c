#include "plan/url_check.h"

static bool only_reads(Slice method) {
    return slice_is(method, "GET") || slice_is(method, "HEAD");
}

static bool refuse(const Expr *culprit, const char *fault, Slice method, const char *harm,
                   Arena *arena, Error *error) {
    Slice source = expr_facts(culprit)->source;
    return error_set(error, arena,
                     "{{ %.*s }} %s, so the %.*s %s; correct the value, or write {{ raw(%.*s) }} "
                     "if that is meant",
                     SLICE_ARG(source), fault, SLICE_ARG(method), harm, SLICE_ARG(source));
}

bool url_check_rendered(const TemplateUrl *url, Slice method, Arena *arena, Error *error) {
    static const char elsewhere[] = "would reach another resource";
    static const struct {
        const char *fault, *harm;
    } words[] = {
        [URL_FAULT_EMPTY_FILTER] = {"leaves a field of the query empty", "would lose a filter"},
        [URL_FAULT_DOTS_IN_PATH] = {"has a path segment of . or ..", elsewhere},
        [URL_FAULT_FRAGMENT] = {"has a # that is not encoded as %23", "would lose what follows it"},
        [URL_FAULT_DOT_SEGMENT] = {"makes a path segment of . or ..", elsewhere},
        [URL_FAULT_EMPTY_SEGMENT] = {"leaves a path segment empty", elsewhere},
    };
    if (url->fault == URL_FAULT_NONE || (url->fault < URL_FAULT_DOT_SEGMENT && only_reads(method)))
        return true;
    if (!url->culprit)
        return error_set(error, arena,
                         "what follows a # is never sent, so the %.*s would lose it; write %%23 "
                         "to send a #, or remove that part",
                         SLICE_ARG(method));
    return refuse(url->culprit, words[url->fault].fault, method, words[url->fault].harm, arena,
                  error);
}

bool url_check_query_field(const Template *field, Texts texts, Slice method, Arena *arena,
                           Error *error) {
    bool is_empty = true;
    for (size_t i = 0; i < texts.count; i++)
        is_empty &= texts.items[i].len == 0;
    if (!is_empty || only_reads(method))
        return true;
    for (const TemplatePart *part = field->parts; part < field->parts + field->part_count; part++) {
        if (part->expr && !template_is_raw(&(Template){part, 1}))
            return refuse(part->expr, texts.count ? "gives an empty value" : "is an empty list",
                          method, "would lose a filter", arena, error);
    }
    return true;
}
