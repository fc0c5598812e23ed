// A template's text, URL and value agree, and text with no template in it stays as it is.
#include "scratch.h"
#include "world.h"

static void render(const Template *template, Slice source, const Evaluation *evaluation) {
    Slice text, literal;
    TemplateUrl url;
    Value value;
    Error error = {0};
    bool has_url = template_url(template, evaluation, &url, &error);
    fuzz_read(has_url ? url.text : error.message);
    bool has_value = template_value(template, evaluation, &value, &error);
    if (has_value)
        world_require_json(value, evaluation->arena);
    if (!template_text(template, evaluation, &text, &error)) {
        fuzz_require_message(error.message);
        FUZZ_REQUIRE(!has_url || !world_is_repeatable(source));
    } else if (template_is_literal(template, &literal)) {
        FUZZ_REQUIRE(slice_equal(text, literal) && has_url && slice_equal(url.text, literal));
        FUZZ_REQUIRE(slice_equal(text, source) || slice_contains(source, SLICE("{{")));
    } else if (world_is_repeatable(source)) {
        FUZZ_REQUIRE(has_value);
        FUZZ_REQUIRE(value.kind != VALUE_STRING || slice_equal(value_text(value), text));
    }
}

void fuzz_one(Slice input, Arena *arena) {
    World *world = world_of_input(&input, arena);
    Error error = {0};
    const Template *template = template_compile(world->compiler, input, scratch_folder(), &error);
    if (template) {
        render(template, input, &world->evaluation);
    } else {
        fuzz_require_message(error.message);
        FUZZ_REQUIRE(slice_contains(input, SLICE("{{")));
    }
    world_teardown(&(void *){world});
}
