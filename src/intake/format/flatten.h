/* Turns a nested document, whatever its syntax, into one source's rows. The reader enters each
 * member or element, gives its value if it has one, and leaves it. */
#pragma once

#include "intake/format/convert.h"
#include "intake/format/outline.h"

typedef struct Flattener Flattener;

/* Calls `read`, and completes the sheet. */
EBB_CHECKED EbbStatus flatten_document(const Conversion *conversion, Sheet *sheet,
                                       EbbStatus (*read)(Flattener *flattener, void *context),
                                       void *context, EbbError *error);

Outline *flatten_outline(Flattener *flattener);
EBB_CHECKED EbbStatus flatten_child(Flattener *flattener, Branch *parent, const char *name,
                                    size_t length, Branch **child);

/* These fail with a message that lacks the place, which the reader is to put before it. */
EBB_CHECKED EbbStatus flatten_enter(Flattener *flattener, const Branch *branch);
EBB_CHECKED EbbStatus flatten_leave(Flattener *flattener, const Branch *branch);
/* Unless the branch is a row, it need not be entered for this. */
EBB_CHECKED EbbStatus flatten_value(Flattener *flattener, Branch *branch, const char *bytes,
                                    size_t length);
