/* Templates are short and built in, so they are interpreted as they stand, with no parsed form. */
#include "report/template.h"

#include "report/assets.h"
#include "report/display.h"

#include <inttypes.h>
#include <string.h>

/* The values of the sections that enclose a tag, innermost first. */
typedef struct Scope {
    const json_t *value;
    const struct Scope *outer;
} Scope;

typedef struct Tag {
    const char *start, *end; /* of the whole tag */
    char kind;               /* # ^ / > or, for a value, 0 */
    char name[48], filter[8];
} Tag;

const char *template_asset(const char *name) {
    for (const Asset *asset = ASSETS; name && asset->name; asset++) {
        if (strcmp(asset->name, name) == 0) {
            return asset->text;
        }
    }
    return NULL;
}

const char *template_url(Arena *arena, const char *text) {
    Text url = {.arena = arena};
    for (const char *at = text; *at; at++) {
        const char letter = (char)(*at | 0x20);
        if ((letter >= 'a' && letter <= 'z') || strchr("0123456789-_.", *at)) {
            text_add_bytes(&url, at, 1);
        } else {
            text_addf(&url, "%%%02X", (unsigned char)*at);
        }
    }
    return text_string(&url);
}

static bool next_tag(const char *from, Tag *tag) {
    const char *start = strstr(from, "{{");
    const char *close = start ? strstr(start, "}}") : NULL;
    if (!close) {
        return false;
    }
    *tag = (Tag){.start = start, .end = close + 2};
    const char *name = start + 2;
    if (strchr("#^/>", *name)) {
        tag->kind = *name++;
    }
    sscanf(name, "%47[^|}]|%7[^}]", tag->name, tag->filter);
    return true;
}

static const json_t *look_up(const Scope *scope, const char *name) {
    if (strcmp(name, ".") == 0) {
        return scope->value;
    }
    const size_t length = strcspn(name, ".");
    const json_t *found = NULL;
    for (; scope && !found; scope = scope->outer) {
        found = name[0] == '0' ? json_array_get(scope->value, 0)
                               : json_object_getn(scope->value, name, length);
    }
    return name[length] ? look_up(&(Scope){found, NULL}, name + length + 1) : found;
}

static bool is_present(const json_t *value) {
    return json_is_object(value) || json_is_true(value) || json_array_size(value) > 0 ||
           json_string_length(value) > 0 || json_number_value(value) != 0;
}

static void add_escaped(Text *html, const char *bytes, size_t length) {
    for (const char *at = display_text(html->arena, bytes, length); *at;) {
        const size_t plain = strcspn(at, "&<>\"'");
        text_add_bytes(html, at, plain);
        at += plain;
        if (*at) {
            text_addf(html, "&#%d;", *at++);
        }
    }
}

static void add_value(Text *html, const json_t *value, const char *filter) {
    const bool url = strcmp(filter, "url") == 0, lines = strcmp(filter, "lines") == 0;
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (json_is_integer(value)) {
        const int64_t number = json_integer_value(value);
        text =
            url ? arena_format(html->arena, "%" PRId64, number) : text_number(html->arena, number);
    }
    if (url) {
        text_add(html, template_url(html->arena, text));
        return;
    }
    for (const char *end; lines && (end = strchr(text, '\n')); text = end + 1) {
        add_escaped(html, text, (size_t)(end - text));
        text_add(html, "\n");
    }
    add_escaped(html, text, strlen(text));
}

/* What follows the tag that closes the section starting at `from`. */
static const char *skip_section(Arena *arena, const char *from) {
    Tag tag = {.end = from};
    for (int depth = 1; depth > 0; depth += tag.kind == '/' ? -1 : 0) {
        if (!next_tag(tag.end, &tag)) {
            arena->failed = true;
            return "";
        }
        depth += tag.kind == '#' || tag.kind == '^';
    }
    return tag.end;
}

static void render(Text *html, const char *from, const Scope *scope);

static void render_section(Text *html, const Tag *tag, const Scope *scope) {
    const json_t *value = look_up(scope, tag->name);
    if (is_present(value) != (tag->kind == '#')) {
        return;
    }
    if (tag->kind == '^' || !json_is_array(value)) {
        const bool enters = json_is_object(value) && !strchr(tag->name, '0');
        render(html, tag->end, enters ? &(Scope){value, scope} : scope);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        render(html, tag->end, &(Scope){json_array_get(value, i), scope});
    }
}

static void render_asset(Text *html, const char *name, const Scope *scope) {
    const char *text =
        template_asset(name[0] == '*' ? json_string_value(look_up(scope, name + 1)) : name);
    html->arena->failed = html->arena->failed || !text;
    render(html, text ? text : "", scope);
}

/* Goes on to the end of the text, or of the section that `from` is in. */
static void render(Text *html, const char *from, const Scope *scope) {
    for (Tag tag; next_tag(from, &tag);) {
        text_add_bytes(html, from, (size_t)(tag.start - from));
        from = tag.end;
        if (tag.kind == '/') {
            return;
        }
        if (tag.kind == '>') {
            render_asset(html, tag.name, scope);
        } else if (tag.kind) {
            render_section(html, &tag, scope);
            from = skip_section(html->arena, from);
        } else {
            add_value(html, look_up(scope, tag.name), tag.filter);
        }
    }
    text_add(html, from);
}

const char *template_render(Arena *arena, const char *name, const json_t *values) {
    Text html = {.arena = arena};
    render_asset(&html, name, &(Scope){values, NULL});
    return text_string(&html);
}
