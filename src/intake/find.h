/* The inside of a delivery, for the rest of this folder and its tests. */
#pragma once

#include "intake/delivery.h"
#include "intake/scan/masks.h"
#include "intake/tree.h"

struct Delivery {
    const EbbOptions *options;
    Arena arena;
    const char *path;
    bool single; /* every source is `path` */
    Names read;  /* the paths that snapshots have opened */
    Tree tree;

    /* How files are scanned. Tests set these, to meet every boundary and every finder. */
    size_t segment_bytes, run_up_bytes;
    MaskFinder find;
};

typedef struct Found {
    Names paths;          /* in the order of their names */
    const char *expected; /* where they were looked for */
} Found;

/* The files of one system of a source. `system` is NULL if it has none. */
EBB_CHECKED EbbStatus delivery_find(Delivery *delivery, Arena *arena, const Source *source,
                                    const char *system, Found *found, EbbError *error);

/* The end of a found path that is relative to the delivery. */
const char *delivery_relative(const Delivery *delivery, const char *path);
