/* What a column's values tell of its type. Evidence can be gathered in any order and merged. */
#pragma once

#include "intake/scan/split.h"
#include "intake/value/cell.h"

/* The digits that numbers need. */
typedef struct Width {
    int whole, scale, written_scale;
    bool beyond_integer; /* some value has a fraction, or needs more than 64 bits */
} Width;

/* Starts as {0}. */
typedef struct Evidence {
    bool any;
    bool spaces;          /* some field has nothing else, which only text tells from empty */
    unsigned ruled_out;   /* a bit for each TypeKind that some value cannot have */
    unsigned shows;       /* of the values whose spelling was open */
    unsigned shows_known; /* of those in files with a known decimal mark */
    bool has_time, past_midnight;
    Width width;
    Width if_point, if_comma; /* of the values that depend on the decimal mark */
} Evidence;

/* Takes in `count` fields, `stride` apart, of a column that has `type` so far. */
void evidence_gather(Evidence *evidence, const Field *fields, size_t count, size_t stride,
                     Type type, Style style);
void evidence_merge(Evidence *into, const Evidence *from);

/* What all of a snapshot's values show, if they are of a type in which it matters. */
unsigned evidence_shows(const Evidence *evidence);

typedef struct Verdict {
    bool misfit;        /* some value does not fit the column as it now is */
    unsigned ambiguous; /* SHOWS_EITHER_MARK or SHOWS_EITHER_ORDER, if nothing settles it */
} Verdict;

typedef struct Setting {
    bool fixed;      /* the type is declared, and may not widen */
    DateOrder order; /* as stated */
    unsigned others; /* evidence_shows of all columns */
} Setting;

/* Gives the column the type and the spelling that its evidence calls for. */
Verdict evidence_settle(const Evidence *evidence, Setting setting, Column *column);

/* What a column's spelling says. */
bool evidence_has_commas(const Column *column);
DateOrder evidence_order(const Column *column);
