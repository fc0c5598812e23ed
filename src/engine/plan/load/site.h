// A place in a plan file: a YAML node, and the path and line that a problem there is given.
#pragma once

#include "base/error.h"
#include "plan/load/source.h"
#include "value/path.h"

// A site points to its parent, which must stay where it is.
typedef struct Site {
    Source *source;
    Source *written_in;   // the env file or the flow's file that has this text; else NULL
    const YamlNode *node; // NULL for a fault that only has a line
    Path path;
    uint32_t line;
    bool has_path;
    bool keeps_line; // all that is inside it has its line
} Site;

// The file that holds the site's text.
static inline Source *site_file(const Site *site) {
    return site->written_in ? site->written_in : site->source;
}

Site site_of_pair(const Site *map, const YamlPair *pair);
// The same in place, since copying a struct whose fields were just written stalls the CPU.
void site_enter_pair(Site *site, const Site *map, const YamlPair *pair);
Site site_of_item(const Site *list, size_t index);
// For a fault that is found once the nodes are no longer at hand.
Site site_named(const Site *parent, Slice key, uint32_t line);
// A copy that outlives its parents and the reading of its task, though not the source.
Site site_keep(const Site *site);

// Where one item may stand for a list of one: how many there are, and each.
size_t site_count(const Site *site);
Site site_at(const Site *site, size_t index);

// A fault in a node that aliases share is reported once. Returns false.
__attribute__((format(printf, 2, 3))) bool site_error(const Site *site, const char *format, ...);
__attribute__((format(printf, 2, 3))) void site_warn(const Site *site, const char *format, ...);
// For `vero check` to list: it is no fault of the plan, but keeps a run from passing.
__attribute__((format(printf, 2, 3))) void site_todo(const Site *site, const char *format, ...);
// Counts a fault that only follows from one already reported. Returns false.
bool site_silent_error(const Site *site);

static inline bool site_is_template(Slice text) {
    // Most text has no brace, and one byte is found much sooner than two.
    return text.len && memchr(text.data, '{', text.len) && slice_contains(text, SLICE("{{"));
}

// These report what is amiss and return false.
bool site_expect(const Site *site, YamlNodeKind kind, const char *wanted);
// A scalar other than null, as it was typed.
bool site_text(const Site *site, const char *wanted, Slice *text);
// The same, where a template would not be rendered.
bool site_literal(const Site *site, const char *wanted, Slice *text);
// The key of a pair in a map whose keys are the author's own.
bool site_key(const Site *map, const YamlPair *pair, Slice *key);

// See `broken_keys` in Source.
void site_mark_broken(const Site *site, const char *key);
bool site_is_broken(const Site *site, const char *key);

// Whether a search among `count` names is still affordable. The allowance is for the whole load,
// so that many errors among many names take linear time.
bool site_may_suggest(const Site *site, size_t count);
// As suggestion_words.
const char *site_suggest(const Site *site, const Suggestion *suggestion);
