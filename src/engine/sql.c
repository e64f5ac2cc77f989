/* Fills a template from left to right. A pattern is filled by the same loop, with @ set. */
#include "engine/sql.h"

#include "base/text.h"
#include "engine/dialect.h"

#include <inttypes.h>
#include <string.h>

/* No engine parses this, so a faulty template cannot run. */
#define TEMPLATE_FAULT "\x01 faulty template: "

struct SqlBinding {
    const SqlBinding *next;
    const char *name;
    const char *fragment; /* NULL for a list */
    Columns columns;
};

typedef struct Span {
    const char *start, *end;
} Span;

static void bind(Sql *sql, SqlBinding value) {
    SqlBinding *binding = ARENA_NEW(sql->arena, SqlBinding);
    if (binding) {
        *binding = value;
        binding->next = sql->bindings;
        sql->bindings = binding;
    }
}

void sql_bind(Sql *sql, const char *name, const char *fragment) {
    bind(sql, (SqlBinding){.name = name, .fragment = fragment});
}

void sql_bind_text(Sql *sql, const char *name, const char *text) {
    sql_bind(sql, name, sql_literal(sql->arena, text));
}

void sql_bind_number(Sql *sql, const char *name, int64_t number) {
    sql_bind(sql, name, arena_format(sql->arena, "%" PRId64, number));
}

void sql_bind_bool(Sql *sql, const char *name, bool value) {
    sql_bind(sql, name, value ? "TRUE" : "FALSE");
}

void sql_bind_columns(Sql *sql, const char *name, Columns columns) {
    bind(sql, (SqlBinding){.name = name, .columns = columns});
}

void sql_bind_names(Sql *sql, const char *name, Names columns) {
    Columns untyped = {0};
    EACH(column, columns) {
        LIST_ADD(sql->arena, &untyped, (Column){.name = *column});
    }
    sql_bind_columns(sql, name, untyped);
}

void sql_bind_template(Sql *sql, const char *name, const char *template) {
    sql_bind(sql, name, sql_fill(sql, template));
}

void sql_bind_query(Sql *sql, const char *name, const char *template) {
    sql_bind(sql, name, arena_format(sql->arena, "(%s)", sql_fill(sql, template)));
}

static const char *quoted(Arena *arena, const char *string, char quote) {
    Text text = {.arena = arena};
    text_add_quoted(&text, string, quote);
    return text_string(&text);
}

const char *sql_name(Arena *arena, const char *name) {
    return quoted(arena, name, '"');
}

const char *sql_literal(Arena *arena, const char *text) {
    return text ? quoted(arena, text, '\'') : "CAST(NULL AS VARCHAR)";
}

static size_t span_length(Span span) {
    return (size_t)(span.end - span.start);
}

/* Takes from `rest` what comes before the first `stop` outside inner braces, and the stop. */
static Span take_until(Span *rest, char stop) {
    Span taken = {rest->start, rest->start};
    for (int depth = 0; taken.end < rest->end && (depth || *taken.end != stop); taken.end++) {
        depth += (*taken.end == '{') - (*taken.end == '}');
    }
    rest->start = taken.end + (taken.end < rest->end);
    return taken;
}

static const SqlBinding *find_binding(const Sql *sql, Span name) {
    const SqlBinding *binding = sql->bindings;
    while (binding && (strncmp(binding->name, name.start, span_length(name)) != 0 ||
                       binding->name[span_length(name)])) {
        binding = binding->next;
    }
    return binding;
}

static void fill(const Sql *sql, Text *out, Span rest, const char *column);

static void fill_each(const Sql *sql, Text *out, Columns columns, Span rest) {
    const Span pattern = take_until(&rest, '|');
    const Span separator = take_until(&rest, '|');
    EACH(column, columns) {
        if (column != columns.items && span_length(separator)) {
            fill(sql, out, separator, NULL);
        } else if (column != columns.items) {
            text_add(out, ", ");
        }
        if (span_length(pattern)) {
            fill(sql, out, pattern, column->name);
        } else {
            text_add_quoted(out, column->name, '"');
        }
    }
    if (columns.count == 0) {
        fill(sql, out, rest, NULL);
    }
}

static void fill_comparison(Text *out, Columns columns, Span aliases, char comparison) {
    Arena *arena = out->arena;
    const Span left = take_until(&aliases, ',');
    text_add(out, columns.count ? "(" : "(TRUE");
    EACH(column, columns) {
        const char *name = sql_name(arena, column->name);
        const char *a = arena_format(arena, "%.*s.%s", (int)span_length(left), left.start, name);
        const char *b =
            arena_format(arena, "%.*s.%s", (int)span_length(aliases), aliases.start, name);
        text_add(out, column == columns.items ? "" : " AND ");
        if (comparison == '^') {
            text_add(out, dialect_same(arena, a, b));
        } else {
            text_addf(out, "%s %s %s", a, comparison == '=' ? "=" : "IS NOT DISTINCT FROM", b);
        }
    }
    text_add(out, ")");
}

static void fill_selection(const Sql *sql, Text *out, Columns columns, Span names, bool matching) {
    const SqlBinding *rows = find_binding(sql, take_until(&names, ','));
    const SqlBinding *others = find_binding(sql, names);
    if (!rows || !rows->fragment || !others || !others->fragment) {
        text_add(out, TEMPLATE_FAULT "a selection needs two bound relations");
        return;
    }
    static const char aliases[] = "_l,_r";
    Text same = {.arena = sql->arena};
    fill_comparison(&same, columns, (Span){aliases, aliases + strlen(aliases)}, '=');
    text_add(out, dialect_select(sql->arena, rows->fragment, matching, others->fragment,
                                 text_string(&same)));
}

static void fill_parameter(const Sql *sql, Text *out, Span parameter) {
    const Span name = {parameter.start, parameter.start + strcspn(parameter.start, "|=~^#&!}")};
    const SqlBinding *binding = find_binding(sql, name);
    const bool plain = name.end >= parameter.end;
    const Span rest = {plain ? parameter.end : name.end + 1, parameter.end};
    if (!binding || (binding->fragment && !plain)) {
        text_addf(out, TEMPLATE_FAULT "{%.*s}", (int)span_length(parameter), parameter.start);
    } else if (binding->fragment) {
        text_add(out, binding->fragment);
    } else if (plain || *name.end == '|') {
        fill_each(sql, out, binding->columns, rest);
    } else if (*name.end == '&' || *name.end == '!') {
        fill_selection(sql, out, binding->columns, rest, *name.end == '&');
    } else if (*name.end == '#') {
        const char *alias = arena_copy(sql->arena, rest.start, span_length(rest));
        text_add(out, dialect_key_text(sql->arena, alias, binding->columns));
    } else {
        fill_comparison(out, binding->columns, rest, *name.end);
    }
}

static void fill(const Sql *sql, Text *out, Span rest, const char *column) {
    while (rest.start < rest.end) {
        const char *at = rest.start++;
        if (*at == '@' && column) {
            text_add_quoted(out, column, '"');
        } else if (*at != '{') {
            text_add_bytes(out, at, 1);
        } else if (*rest.start == '{') {
            text_add_bytes(out, rest.start++, 1);
        } else {
            fill_parameter(sql, out, take_until(&rest, '}'));
        }
    }
}

const char *sql_fill(const Sql *sql, const char *template) {
    Text text = {.arena = sql->arena};
    fill(sql, &text, (Span){template, template + strlen(template)}, NULL);
    return text_string(&text);
}

static EbbStatus statement(const Sql *sql, const char *template, const char **text) {
    *text = sql_fill(sql, template);
    return arena_check(sql->arena, sql->error);
}

EbbStatus sql_run(const Sql *sql, const char *template) {
    return sql_write(sql, template, NULL);
}

EbbStatus sql_write(const Sql *sql, const char *template, int64_t *affected) {
    const char *text;
    TRY(statement(sql, template, &text));
    return engine_execute(sql->engine, text, affected, sql->error);
}

EbbStatus sql_rows(const Sql *sql, const char *template, Rows *rows) {
    const char *text;
    TRY(statement(sql, template, &text));
    return engine_fetch(sql->engine, sql->arena, text, rows, sql->error);
}

EbbStatus sql_number(const Sql *sql, const char *template, int64_t *number) {
    Rows rows;
    TRY(sql_rows(sql, template, &rows));
    *number = rows.count ? rows_number(rows, 0, 0) : 0;
    return EBB_OK;
}

EbbStatus sql_describe(const Sql *sql, const char *template, Columns *columns) {
    const char *text;
    TRY(statement(sql, template, &text));
    return engine_describe(sql->engine, sql->arena, text, columns, sql->error);
}

EbbStatus sql_keep(Sql *sql, const char *name, const char *template, int64_t *count) {
    const char *text, *table;
    TRY(statement(sql, template, &text));
    TRY(engine_keep(sql->engine, sql->arena, name, text, &table, count, sql->error));
    sql_bind(sql, name, table);
    return EBB_OK;
}
