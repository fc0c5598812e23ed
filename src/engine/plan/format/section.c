#include "plan/format/section.h"

#include "plan/format/yaml_trap.h"
#include "plan/problem.h"
#include "value/number.h"

static bool read_boolean(Entry *entry, const char *wanted) {
    if (!site_literal(&entry->site, wanted, &entry->text))
        return false;
    if (yaml_node_type(entry->site.node) != VALUE_BOOLEAN)
        return site_error(&entry->site, "must be %s%s, not \"%.*s\"", wanted,
                          entry->site.node->flags & NODE_QUOTED ? " without quotes" : "",
                          SLICE_ARG(entry->text));
    entry->number = slice_is_caseless(entry->text, "true");
    return true;
}

static bool read_count(Entry *entry) {
    uint64_t count = 0;
    if (!site_literal(&entry->site, "a whole number", &entry->text))
        return false;
    if (!slice_to_unsigned(entry->text, PLAN_MAX_REPEAT, &count) || count == 0)
        return site_error(&entry->site,
                          "must be a whole number from 1 to the limit of 1,000,000, not %.*s",
                          SLICE_ARG(entry->text));
    entry->number = (int64_t)count;
    return true;
}

static bool read_duration(Entry *entry, const FormatKey *key) {
    const Site *site = &entry->site;
    if (!site_literal(site, "a duration such as 5s", &entry->text))
        return false;
    Slice text = entry->text;
    if (clock_parse_duration(text, &entry->number))
        return entry->number > 0 || key->may_be_zero || site_error(site, "must be more than zero");
    if (text.len && text.data[0] != '-' && number_scan(text) == text.len)
        return site_error(site, "a duration needs a unit: write %.*sms or %.*ss", SLICE_ARG(text),
                          SLICE_ARG(text));
    return site_error(site, "\"%.*s\" is not a duration; write one such as 250ms, 1.5s or 2m",
                      SLICE_ARG(text));
}

static bool read_rate(Entry *entry) {
    if (!site_literal(&entry->site, "a rate such as 200/s", &entry->text))
        return false;
    const Slice text = entry->text;
    const bool is_per_second = slice_ends_with(text, SLICE("/s"));
    uint64_t count = 0;
    if (!(is_per_second || slice_ends_with(text, SLICE("/m"))) || slice_at(text, 0) == '0' ||
        !slice_to_unsigned(slice_take(text, text.len - strlen("/s")), PLAN_MAX_REPEAT, &count))
        return site_error(&entry->site,
                          "\"%.*s\" is not a rate; write from 1 to 1,000,000 whole requests a "
                          "second or a minute, as 200/s or 30/m",
                          SLICE_ARG(text));
    entry->number = (int64_t)count * (is_per_second ? MINUTE / SECOND : 1);
    return true;
}

static bool read_size(Entry *entry) {
    if (!site_literal(&entry->site, "a size such as 200MiB", &entry->text))
        return false;
    Slice text = slice_is(entry->text, "1GiB") ? SLICE("1024MiB") : entry->text;
    uint64_t count = 0;
    if (!slice_ends_with(text, SLICE("MiB")) || slice_at(text, 0) == '0' ||
        !slice_to_unsigned(slice_take(text, text.len - strlen("MiB")), BUFFER_DEFAULT_CEILING >> 20,
                           &count))
        return site_error(
            &entry->site,
            "must be a whole number of MiB from 1MiB to 1GiB, such as 200MiB, not \"%.*s\"",
            SLICE_ARG(text));
    entry->number = (int64_t)(count << 20);
    return true;
}

static const char *list_choices(const Site *site, const FormatKey *key) {
    Phrase phrase = {0};
    for (const char *const *choice = key->choices; *choice; choice++)
        phrase_add(&phrase, slice_of(*choice));
    if (key->shape == SHAPE_CHOICES)
        phrase_add(&phrase, SLICE("a status from 400 to 599"));
    return phrase_words(&phrase, "or", &site->source->arena);
}

static bool read_choice(const Site *site, const FormatKey *key, int64_t *index) {
    Slice text = {0};
    if (!site_literal(site, "a word", &text))
        return false;
    for (*index = 0; key->choices[*index]; ++*index) {
        if (slice_is(text, key->choices[*index]))
            return true;
    }
    return site_error(site, "must be %s, not \"%.*s\"", list_choices(site, key), SLICE_ARG(text));
}

static bool read_boolean_or_choice(Entry *entry, const FormatKey *key) {
    const Site *site = &entry->site;
    for (size_t i = 0; site->node->kind == NODE_SCALAR && key->choices[i]; i++) {
        entry->number = (int64_t)i + 2;
        if (slice_is(yaml_node_text(site->node), key->choices[i]))
            return true;
    }
    Slice wanted = arena_format(&site->source->arena, "true, false or %s", list_choices(site, key));
    return read_boolean(entry, wanted.data);
}

uint16_t section_status(const Site *item) {
    uint64_t status = 0;
    bool is_status = item->node->kind == NODE_SCALAR &&
                     slice_to_unsigned(yaml_node_text(item->node), 599, &status) && status >= 400;
    return is_status ? (uint16_t)status : 0;
}

static bool read_choices(Entry *entry, const FormatKey *key) {
    size_t count = site_count(&entry->site);
    bool valid =
        count || site_error(&entry->site, "is empty; name %s", list_choices(&entry->site, key));
    for (size_t i = 0; i < count; i++) {
        Site item = site_at(&entry->site, i);
        int64_t index = 0;
        if (section_status(&item))
            continue;
        if (read_choice(&item, key, &index))
            entry->number |= (int64_t)1 << index;
        else
            valid = false;
    }
    return valid;
}

static const FormatKey *listed_key(const Section *section, size_t position) {
    const size_t index = section->first_listed + position;
    return &section->keys[index < section->key_count ? index : index - section->key_count];
}

static const char *list_keys(const Site *site, const Section *section) {
    Phrase phrase = {0};
    for (size_t i = 0; i < section->key_count; i++)
        phrase_add(&phrase, slice_of(listed_key(section, i)->name));
    return phrase_words(&phrase, "and", &site->source->arena);
}

static bool expect_section(const Site *site, const Section *section) {
    const char *wanted = "a map";
    if (site->node->kind != NODE_MAP)
        wanted = arena_format(&site->source->arena, "a map (%s takes %s)", section->title,
                              list_keys(site, section))
                     .data;
    return site_expect(site, NODE_MAP, wanted);
}

static bool read_shape(Entry *entry, const FormatKey *key) {
    const Site *site = &entry->site;
    switch (key->shape) {
    case SHAPE_TEXT:
        return site_literal(site, "text", &entry->text);
    case SHAPE_BOOLEAN:
        return read_boolean(entry, "true or false");
    case SHAPE_COUNT:
        return read_count(entry);
    case SHAPE_DURATION:
        return read_duration(entry, key);
    case SHAPE_RATE:
        return read_rate(entry);
    case SHAPE_SIZE:
        return read_size(entry);
    case SHAPE_CHOICE:
        return read_choice(site, key, &entry->number);
    case SHAPE_BOOLEAN_OR_CHOICE:
        return read_boolean_or_choice(entry, key);
    case SHAPE_CHOICES:
        return read_choices(entry, key);
    case SHAPE_FIELDS:
    case SHAPE_SECTION_MAP:
        return site_expect(site, NODE_MAP, "a map, with \"name: value\" on each line");
    case SHAPE_SECTION:
        return expect_section(site, key->section);
    case SHAPE_SECTION_OR_NULL:
        return (yaml_node_type(site->node) == VALUE_NIL && site->node->len) ||
               expect_section(site, key->section);
    case SHAPE_TEXT_OR_SECTION:
        return site->node->kind == NODE_MAP ? expect_section(site, key->section)
                                            : site_literal(site, "text", &entry->text);
    case SHAPE_BOOLEAN_OR_SECTION:
        entry->number = true;
        return site->node->kind == NODE_MAP ? expect_section(site, key->section)
                                            : read_boolean(entry, "true or false");
    case SHAPE_LIST_OR_SECTION:
        return site_expect(site, site->node->kind == NODE_MAP ? NODE_MAP : NODE_LIST,
                           "a list of rows, or a map such as { file: cases.csv }");
    case SHAPE_SECTION_LIST:
        if (site->node->len == 0)
            return site_error(site, "%s", key->if_none);
        return site_expect(site, NODE_LIST, "a list, with \"- \" before each item");
    default: // checked as it is compiled
        return true;
    }
}

static const FormatKey *find_by_other_name(const Section *section, Slice name) {
    for (const FormatKey *key = section->keys; key < section->keys + section->key_count; key++) {
        if (key->elsewhere && slice_is_among_caseless(name, key->elsewhere))
            return key;
    }
    return NULL;
}

static const FormatKey *find_by_spelling(const Section *section, Slice name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < section->key_count; i++)
        suggestion_offer(&suggestion, slice_of(listed_key(section, i)->name));
    return format_find_key(section, suggestion.best);
}

static bool report_misplaced(const Site *site, const Section *section, Slice name) {
    Phrase homes = {0};
    for (const Section *const *home = format_sections; *home; home++) {
        const FormatKey *key = format_find_key(*home, name);
        if (key) {
            phrase_add(&homes, slice_of((*home)->title));
            site_mark_broken(site, key->name);
        }
    }
    if (homes.count)
        site_error(site, "key \"%.*s\" belongs in %s, not in %s", SLICE_ARG(name),
                   phrase_words(&homes, "or", &site->source->arena), section->title);
    return homes.count > 0;
}

static void report_unknown_key(const Site *site, const Section *section, Slice name,
                               Entries *entries) {
    const char *trap = yaml_trap_in_key(name);
    if (trap) {
        site_error(site, "unknown key \"%.*s\"; %s", SLICE_ARG(name), trap);
        entries->has_unknown_key = true;
        return;
    }
    const FormatKey *meant = find_by_other_name(section, name);
    if (!meant && report_misplaced(site, section, name)) {
        entries->has_unknown_key = true;
        return;
    }
    meant = meant ? meant : find_by_spelling(section, name);
    if (meant) {
        site_error(site, "unknown key \"%.*s\"; did you mean \"%s\"?", SLICE_ARG(name),
                   meant->name);
        site_mark_broken(site, meant->name);
        entries->at[meant - section->keys].written = true;
    } else if (site->node->flags & NODE_IN_FLOW && site->node->kind == NODE_SCALAR &&
               site->node->len == 0) {
        site_expect(site, NODE_SCALAR, "text");
    } else {
        site_error(site, "unknown key \"%.*s\"; %s takes %s", SLICE_ARG(name), section->title,
                   list_keys(site, section));
    }
}

static void read_pair(const Site *map, const YamlPair *pair, const Section *section,
                      Entries *entries) {
    Slice name = pair->key.kind == NODE_SCALAR ? yaml_node_text(&pair->key) : SLICE("");
    const FormatKey *key = format_find_key(section, name);
    if ((!key || pair->key.flags & NODE_TAGGED) && !site_key(map, pair, &name))
        return;
    if (key) {
        Entry *entry = &entries->at[key - section->keys];
        site_enter_pair(&entry->site, map, pair);
        entry->written = true;
        entry->text = (Slice){0};
        entry->number = 0;
        entry->valid = read_shape(entry, key);
        if (!entry->valid)
            site_mark_broken(map, key->name);
    } else if (!section->ignored_prefix ||
               !slice_starts_with(name, slice_of(section->ignored_prefix))) {
        const Site site = site_of_pair(map, pair);
        report_unknown_key(&site, section, name, entries);
    }
}

bool section_read(const Site *site, const Section *section, Entries *entries) {
    entries->has_unknown_key = false;
    for (size_t i = 0; i < section->key_count; i++)
        entries->at[i].written = entries->at[i].valid = false;
    if (!expect_section(site, section))
        return false;
    for (size_t i = 0; i < site->node->len; i++)
        read_pair(site, &site->node->pairs[i], section, entries);
    for (size_t i = 0; i < section->key_count; i++) {
        const FormatKey *key = listed_key(section, i);
        if (!key->required || entries->at[key - section->keys].written)
            continue;
        site_mark_broken(site, key->name);
        if (entries->has_unknown_key)
            continue;
        if (key->if_none)
            site_error(site, "%s", key->if_none);
        else
            site_error(site, "%s needs the key \"%s\"", section->title, key->name);
    }
    return true;
}
