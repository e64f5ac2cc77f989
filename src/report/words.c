/* One table of wordings serves the summary, `ebb results` and `ebb why`. */
#include "report/words.h"

#include "base/text.h"
#include "engine/sql.h"

#include <string.h>

typedef struct Wording {
    const char *action, *reason, *words;
} Wording;

static const Wording WORDINGS[] = {
    {"inserted", NULL, "new to the table"},
    {"updated", NULL, "changed in some value"},
    {"deleted", "absent", "absent from the snapshot"},
    {"deleted", "listed", "named in a delete list"},
    {"deleted", "scope", "within the delivery's scope, but not in the delivery"},
    {"deleted", "directive", "marked as deleted by the source"},
    {"deleted", "cascade", "below a deleted parent"},
    {"deleted", "propagated", "no longer produced by the inputs"},
    {"deleted", "erased", "erased for good"},
    {"restored", "returned", "delivered again"},
    {"restored", "manual", "brought back by hand"},
    {"restored", "cascade", "below a restored parent"},
    {"ignored", "unmatched", "marked as deleted, but not in the table"},
    {"ignored", "outdated", "older than what the warehouse already knows"},
    {"ignored", "denied", "not allowed to this user"},
    {"ignored", "protected", "protected from deletion"},
    {"ignored", "superseded", "marked as deleted, but updated by the same record"},
    {"ignored", "duplicate", "delivered more than once"},
    {"ignored", "invalid", "not valid, and skipped"},
    {"ignored", "erased", "erased earlier, and kept out for good"},
};

const char *const WORDS_ASIDES[] = {"spared", "kept_out", "missing", "orphans", NULL};

const char *words_aside(Arena *arena, const char *kind, int64_t count) {
    static const char *const wordings[] = {
        "spared: by a silent system or the stability window",
        "kept out: delivered, but listed or below a deleted parent",
        "missing: stored, but not delivered; --replace would delete them",
        "loaded below a parent that was never seen"};
    for (size_t i = 0; count > 0 && i < COUNT_OF(wordings); i++) {
        if (strcmp(WORDS_ASIDES[i], kind) == 0) {
            return arena_format(arena, "%s %s", text_number(arena, count), wordings[i]);
        }
    }
    return NULL;
}

const char *words_reason(const char *action, const char *reason) {
    for (const Wording *it = WORDINGS; it < WORDINGS + COUNT_OF(WORDINGS); it++) {
        if (name_equal(it->action, action) && name_equal(it->reason, reason)) {
            return it->words;
        }
    }
    return reason ? reason : action;
}

const char *words_reason_sql(Arena *arena, const char *action_sql, const char *reason_sql) {
    Text sql = {.arena = arena};
    text_add(&sql, "CASE");
    for (const Wording *it = WORDINGS; it < WORDINGS + COUNT_OF(WORDINGS); it++) {
        text_addf(&sql, " WHEN %s = '%s'", action_sql, it->action);
        if (it->reason) {
            text_addf(&sql, " AND %s = '%s'", reason_sql, it->reason);
        }
        text_addf(&sql, " THEN %s", sql_literal(arena, it->words));
    }
    text_addf(&sql, " ELSE coalesce(%s, %s) END", reason_sql, action_sql);
    return text_string(&sql);
}

const char *words_for_shell(Arena *arena, const char *word) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                "0123456789_-+.,:/@";
    if (word[0] && !word[strspn(word, plain)]) {
        return word;
    }
    Text text = {.arena = arena};
    text_add(&text, "'");
    for (; *word; word++) {
        text_add_bytes(&text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    text_add(&text, "'");
    return text_string(&text);
}
