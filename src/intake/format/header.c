/* A name is trimmed, prefixed and renamed. A source with fixed columns then skips it unless it is
 * declared; any other refuses it if it is repeated or reserved. */
#include "intake/format/header.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static EbbStatus fail_name(Arena *arena, const Part *part, int64_t line, const char *name,
                           const char *cause, EbbError *error) {
    return FAIL(error, "%s%s: the column name '%s' %s. Rename it.", part->input.path,
                line ? arena_format(arena, ", line %" PRId64, line) : "",
                text_excerpt(arena, name, strlen(name)), cause);
}

static const char *prefixed(const Snapshot *snapshot, const char *written) {
    const char *prefix = snapshot->source.column_prefix;
    size_t length = strlen(written);
    layout_trim_name(&written, &length);
    return arena_format(snapshot->arena, "%s%.*s", prefix && length ? prefix : "", (int)length,
                        written);
}

static const char *renamed(const Source *source, const char *name) {
    EACH(rename, source->renamed) {
        if (name_equal(rename->old, name)) {
            return rename->name;
        }
    }
    return name;
}

static void note_skipped(Snapshot *snapshot, const char *name) {
    if (*name && !names_have(snapshot->skipped, name)) {
        LIST_ADD(snapshot->arena, &snapshot->skipped, name);
    }
}

EbbStatus header_name(Snapshot *snapshot, const Part *part, int64_t line, const char *written,
                      const char **name, EbbError *error) {
    *name = renamed(&snapshot->source, prefixed(snapshot, written));
    if (snapshot->source.fixed) {
        const Column *declared = columns_find(snapshot->source.declared, *name);
        note_skipped(snapshot, declared ? "" : *name);
        *name = declared ? declared->name : "";
    } else if (strncasecmp(*name, "_ebb_", 5) == 0) {
        return fail_name(snapshot->arena, part, line, *name,
                         "starts with _ebb_, which is kept for ebb's own columns", error);
    } else if (split_valid_text(*name, strlen(*name)) < strlen(*name)) {
        return FAIL(error, "%s: a column's name is not UTF-8 text. Rename it.", part->input.path);
    }
    return arena_check(snapshot->arena, error);
}

/* Whether the field has a column's old name, while another has its present one. */
static bool is_superseded(const Snapshot *snapshot, Names written, size_t field) {
    const char *name = prefixed(snapshot, written.items[field]);
    const char *present = renamed(&snapshot->source, name);
    for (size_t i = 0; present != name && i < written.count; i++) {
        if (i != field && name_equal(prefixed(snapshot, written.items[i]), present)) {
            return true;
        }
    }
    return false;
}

/* The first field is always covered, so that a fingerprint stands for something. */
static size_t count_incidental(const Snapshot *snapshot, Names names) {
    size_t count = 0;
    while (count + 1 < names.count &&
           names_have(snapshot->source.incidental, names.items[names.count - 1 - count])) {
        count++;
    }
    return count;
}

EbbStatus header_resolve(Snapshot *snapshot, Part *part, Names *columns, EbbError *error) {
    Layout *layout = &part->layout;
    const Names written = layout->names;
    if (written.count > MAX_COLUMNS) {
        return FAIL(error, "%s has %zu columns. The limit is %d.", part->input.path, written.count,
                    MAX_COLUMNS);
    }
    *columns = layout->names = (Names){0};
    for (size_t i = 0; i < written.count; i++) {
        const char *name = NULL;
        TRY(header_name(snapshot, part, layout->header_line, written.items[i], &name, error));
        const bool repeated = *name && names_have(*columns, name);
        if (is_superseded(snapshot, written, i) || (repeated && snapshot->source.fixed)) {
            note_skipped(snapshot, prefixed(snapshot, written.items[i]));
            part->skips = true;
            name = "";
        } else if (repeated) {
            return fail_name(snapshot->arena, part, layout->header_line, name,
                             "is in the header twice", error);
        } else if (*name) {
            LIST_ADD(snapshot->arena, columns, name);
        }
        if (*prefixed(snapshot, written.items[i]) && layout->kind == LAYOUT_CSV) {
            part->least_fields = i + 1;
        }
        LIST_ADD(snapshot->arena, &layout->names, name);
    }
    part->skips |= snapshot->source.fixed;
    part->has_unnamed = !part->skips && columns->count < written.count;
    part->incidental = layout->kind == LAYOUT_CSV ? count_incidental(snapshot, layout->names) : 0;
    return arena_check(snapshot->arena, error);
}

EbbStatus header_map(const Snapshot *snapshot, EbbError *error) {
    EACH(part, snapshot->parts) {
        if (part->layout.kind == LAYOUT_JSON_LINES) {
            part->layout.names = snapshot->names;
        }
        const Names fields = part->layout.names;
        part->field_of =
            arena_alloc(snapshot->arena, snapshot->names.count, sizeof *part->field_of);
        TRY(arena_check(snapshot->arena, error));
        for (size_t i = 0; i < snapshot->names.count; i++) {
            const char *name = snapshot->names.items[i];
            const bool in_place = i < fields.count && name_equal(fields.items[i], name);
            part->field_of[i] = in_place ? (ptrdiff_t)i : names_find(fields, name);
        }
    }
    return EBB_OK;
}
