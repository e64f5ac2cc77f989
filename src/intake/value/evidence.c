/* Each value rules out the types that it cannot have, widens the numbers, and may show how its
 * column writes decimals or dates. From all that, a column gets its type and its spelling.
 *
 * The fast path sees only new records, so a column that has a type must come out the same whether
 * or not the stored records are seen again. Its spelling remembers what they showed. */
#include "intake/value/evidence.h"

#include "intake/value/cell_read.h"

enum { SHORT_DIGITS = 18 };

enum {
    NOT_BOOLEAN = 1 << TYPE_BOOLEAN,
    NOT_NUMBER = 1 << TYPE_NUMBER,
    NOT_TIME = 1 << TYPE_TIMESTAMP,
    MARKS = SHOWS_POINT | SHOWS_COMMA,
    ORDERS = SHOWS_DAY_FIRST | SHOWS_MONTH_FIRST
};

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

static inline Width wider(Width a, Width b) {
    return (Width){larger(a.whole, b.whole), larger(a.scale, b.scale),
                   larger(a.written_scale, b.written_scale), a.beyond_integer || b.beyond_integer};
}

CELL_INLINE void widen(Width *width, const Number *number) {
    const bool beyond =
        number->scale > 0 || (number->whole > SHORT_DIGITS && !number_is_integer(number));
    *width = wider(*width, (Width){number->whole, number->scale, number->written_scale, beyond});
}

CELL_INLINE void note_shows(Evidence *evidence, const Number *number, Style style) {
    evidence->shows_known |= style.decimal ? number->shows : 0;
    evidence->shows |= style.decimal ? 0 : number->shows;
}

static bool gather_number(Evidence *evidence, const Field *field, Style style) {
    Number number;
    style.grouped |= !style.decimal;
    if (!number_read(field->bytes, field->length, style, &number)) {
        return false;
    }
    note_shows(evidence, &number, style);
    if (!(number.shows & (SHOWS_EITHER_MARK | SHOWS_GROUPS))) {
        widen(&evidence->width, &number);
        return true;
    }
    widen(&evidence->if_comma, &number);
    style.grouped = false;
    if (number_read(field->bytes, field->length, style, &number)) {
        widen(&evidence->if_point, &number);
    }
    return true;
}

static bool gather_time(Evidence *evidence, const Field *field, Style style) {
    Moment moment;
    if (!moment_read(field->bytes, field->length, style, &moment) || moment.too_fine) {
        return false;
    }
    evidence->shows |= moment.shows;
    evidence->has_time |= moment.has_time;
    evidence->past_midnight |= moment.microseconds % MICROSECONDS_A_DAY != 0;
    return true;
}

static bool gather_one(Evidence *evidence, const Field *field, Type type, Style style) {
    CellValue cell = {0};
    bool truth = false;
    switch (type.kind) {
    case TYPE_NUMBER:
        return gather_number(evidence, field, style);
    case TYPE_TIMESTAMP:
        return gather_time(evidence, field, style);
    case TYPE_BOOLEAN:
        return cell_read_boolean(field->bytes, field->length, style, &truth);
    case TYPE_DOUBLE:
        style.grouped |= !style.decimal;
        /* fall through */
    default:
        truth = cell_read_other(field->bytes, field->length, type, style, &cell);
        evidence->shows |= cell.shows;
        return truth;
    }
}

/* The kind under which a type's evidence is kept. */
static TypeKind family_of(Type type) {
    return type_is_time(type)                                 ? TYPE_TIMESTAMP
           : type_is_number(type) && type.kind != TYPE_DOUBLE ? TYPE_NUMBER
                                                              : type.kind;
}

/* Takes in a short number or an ISO date, and is false for anything else. */
CELL_INLINE bool gather_plain(Evidence *evidence, const Field *field, TypeKind kind, Style style) {
    Number number;
    PlainMoment moment;
    if (kind == TYPE_NUMBER &&
        number_read_short(field->bytes, field->length, number_mark(style), &number)) {
        note_shows(evidence, &number, style);
        widen(&evidence->width, &number);
        return true;
    }
    if (kind == TYPE_TIMESTAMP && moment_read_plain(field->bytes, field->length, &moment)) {
        evidence->has_time |= moment.has_time;
        evidence->past_midnight |= moment.seconds != 0;
        return true;
    }
    return false;
}

__attribute__((noinline)) static void gather_other(Evidence *evidence, const Field *field,
                                                   Type type, Style style) {
    const bool fits = gather_one(evidence, field, type, style);
    if (!fits && type.kind != TYPE_TEXT && cell_is_blank(field->bytes, field->length)) {
        evidence->spaces = true;
    } else {
        evidence->any = true;
        evidence->ruled_out |= (unsigned)!fits << type.kind;
    }
}

/* Stops once a kind among `final` is ruled out. */
CELL_INLINE void gather_fields(Evidence *evidence, const Field *fields, size_t count, size_t stride,
                               Type type, Style style, unsigned final) {
    Evidence plain = {0}; /* apart, so that it can stay in registers */
    for (size_t i = 0; i < count && !(evidence->ruled_out & final); i++) {
        const Field *field = &fields[i * stride];
        if (field->length == 0) {
            continue;
        }
        if (gather_plain(&plain, field, type.kind, style)) {
            plain.any = true;
        } else {
            gather_other(evidence, field, type, style);
        }
    }
    const Evidence gathered = plain;
    evidence_merge(evidence, &gathered);
}

/* The common kinds get loops of their own. */
static void gather_family(Evidence *evidence, const Field *fields, size_t count, size_t stride,
                          Type type, Style style, unsigned final) {
    if (type.kind == TYPE_NUMBER) {
        gather_fields(evidence, fields, count, stride, (Type){.kind = TYPE_NUMBER}, style, final);
    } else if (type.kind == TYPE_TIMESTAMP) {
        gather_fields(evidence, fields, count, stride, (Type){.kind = TYPE_TIMESTAMP}, style,
                      final);
    } else {
        gather_fields(evidence, fields, count, stride, type, style, final);
    }
}

void evidence_gather(Evidence *evidence, const Field *fields, size_t count, size_t stride,
                     Type type, Style style) {
    static const TypeKind inferred[] = {TYPE_BOOLEAN, TYPE_NUMBER, TYPE_TIMESTAMP};
    if (type.kind == TYPE_UNKNOWN) {
        for (size_t i = 0; i < COUNT_OF(inferred); i++) {
            gather_family(evidence, fields, count, stride, (Type){.kind = inferred[i]}, style,
                          1U << inferred[i]);
        }
    } else if (type.kind != TYPE_TEXT || type.size) {
        type.kind = family_of(type);
        gather_family(evidence, fields, count, stride, type, style, 0);
    }
}

void evidence_merge(Evidence *into, const Evidence *from) {
    into->any |= from->any;
    into->spaces |= from->spaces;
    into->ruled_out |= from->ruled_out;
    into->shows |= from->shows;
    into->shows_known |= from->shows_known;
    into->has_time |= from->has_time;
    into->past_midnight |= from->past_midnight;
    into->width = wider(into->width, from->width);
    into->if_point = wider(into->if_point, from->if_point);
    into->if_comma = wider(into->if_comma, from->if_comma);
}

unsigned evidence_shows(const Evidence *evidence) {
    return evidence->shows & ((evidence->ruled_out & NOT_NUMBER ? 0U : MARKS) |
                              (evidence->ruled_out & NOT_TIME ? 0U : ORDERS));
}

bool evidence_has_commas(const Column *column) {
    return name_equal(column->spelling, "comma");
}

DateOrder evidence_order(const Column *column) {
    return name_equal(column->spelling, "dmy")   ? ORDER_DAY_FIRST
           : name_equal(column->spelling, "mdy") ? ORDER_MONTH_FIRST
                                                 : ORDER_UNSETTLED;
}

/* Notes the decimal mark. Commas in other columns settle nothing, since 1.100 may be a version. */
static Verdict settle_mark(const Evidence *evidence, Setting setting, Column *column) {
    const bool doubtful = evidence->shows & SHOWS_EITHER_MARK;
    unsigned marks = evidence->shows & MARKS;
    if (!marks && !column->spelling) {
        marks = doubtful ? (setting.others & MARKS) == SHOWS_POINT ? SHOWS_POINT : MARKS
                         : evidence->shows_known & MARKS;
    }
    if (marks == SHOWS_POINT || marks == SHOWS_COMMA) {
        column->spelling = marks == SHOWS_POINT ? "point" : "comma";
    } else if (marks == MARKS) {
        column->spelling = NULL;
    }
    return (Verdict){.misfit = (evidence->shows & SHOWS_GROUPS) && !evidence_has_commas(column),
                     .ambiguous = doubtful && marks == MARKS ? SHOWS_EITHER_MARK : 0};
}

static bool holds(Type type, Width width) {
    return type.kind == TYPE_INTEGER
               ? !width.beyond_integer
               : width.scale <= type.scale && width.whole <= type.size - type.scale;
}

/* 2.50 keeps its two places, unless they alone would call for a wider type. */
static Type first_number_type(Width width) {
    if (!width.beyond_integer && (width.written_scale == 0 || width.whole > SHORT_DIGITS)) {
        return (Type){.kind = TYPE_INTEGER};
    }
    const int size = width.whole + width.scale <= SHORT_DIGITS ? SHORT_DIGITS : DECIMAL_MAX_DIGITS;
    const bool fits_as_written = width.whole + width.written_scale <= size;
    const int scale = fits_as_written ? width.written_scale : width.scale;
    return (Type){TYPE_DECIMAL, size, scale < size ? scale : size};
}

/* The stored values are not seen, so no digit before the point is given up while there is room. */
static Type widened(Type type, Width width) {
    const int old_scale = type.kind == TYPE_INTEGER ? 0 : type.scale;
    const int room = DECIMAL_MAX_DIGITS - width.whole;
    return (Type){TYPE_DECIMAL, DECIMAL_MAX_DIGITS,
                  larger(old_scale, width.scale < room ? width.scale : room)};
}

static Verdict settle_number(const Evidence *evidence, Setting setting, Column *column) {
    Verdict verdict = settle_mark(evidence, setting, column);
    if (column->type.kind == TYPE_DOUBLE) {
        return verdict;
    }
    const Width width = wider(evidence->width, evidence_has_commas(column) ? evidence->if_comma
                                                                           : evidence->if_point);
    if (column->type.kind == TYPE_UNKNOWN || column->type.kind == TYPE_NUMBER) {
        column->type = first_number_type(width);
    } else if (!holds(column->type, width) && !setting.fixed) {
        column->type = widened(column->type, width);
    }
    verdict.misfit |= !holds(column->type, width);
    return verdict;
}

static Verdict settle_time(const Evidence *evidence, Setting setting, Column *column) {
    Verdict verdict = {0};
    if (column->type.kind == TYPE_UNKNOWN) {
        column->type.kind = evidence->has_time ? TYPE_TIMESTAMP : TYPE_DATE;
    }
    verdict.misfit = column->type.kind == TYPE_DATE && evidence->past_midnight;
    if (!(evidence->shows & (ORDERS | SHOWS_EITHER_ORDER))) {
        return verdict;
    }
    const DateOrder known = setting.order ? setting.order : evidence_order(column);
    const unsigned own = evidence->shows & ORDERS;
    const unsigned orders = own ? own : setting.others & ORDERS;
    if (known) {
        column->spelling = known == ORDER_DAY_FIRST ? "dmy" : "mdy";
    } else if (own || (orders && orders != ORDERS)) {
        column->spelling = orders & SHOWS_DAY_FIRST ? "dmy" : "mdy";
        verdict.misfit |= own == ORDERS;
    } else {
        verdict.ambiguous = SHOWS_EITHER_ORDER;
    }
    return verdict;
}

/* At first sight, values that fit nothing else are text. */
static Verdict infer(const Evidence *evidence, Setting setting, Column *column) {
    Column typed = {.name = column->name};
    Verdict verdict = {.misfit = true};
    if (!(evidence->ruled_out & NOT_BOOLEAN)) {
        typed.type.kind = TYPE_BOOLEAN;
        verdict.misfit = false;
    } else if (!(evidence->ruled_out & NOT_NUMBER) && (evidence->shows & MARKS) != MARKS) {
        verdict = settle_number(evidence, setting, &typed);
    } else if (!(evidence->ruled_out & NOT_TIME)) {
        verdict = settle_time(evidence, setting, &typed);
    }
    *column = verdict.misfit ? (Column){.name = column->name, .type.kind = TYPE_TEXT} : typed;
    return verdict.misfit ? (Verdict){0} : verdict;
}

Verdict evidence_settle(const Evidence *evidence, Setting setting, Column *column) {
    const Type type = column->type;
    if (type.kind == TYPE_UNKNOWN) {
        column->type.kind = evidence->spaces && !evidence->any ? TYPE_TEXT : TYPE_UNKNOWN;
        return evidence->any ? infer(evidence, setting, column) : (Verdict){0};
    }
    Verdict verdict = type_is_number(type) ? settle_number(evidence, setting, column)
                      : type_is_time(type) ? settle_time(evidence, setting, column)
                                           : (Verdict){0};
    verdict.misfit |= evidence->ruled_out != 0;
    return verdict;
}
