/* What the commands that only read a warehouse share. */
#pragma once

#include "report/output.h"
#include "warehouse/warehouse.h"

typedef struct Reading {
    const EbbOptions *options;
    Warehouse warehouse;
    Output output;
} Reading;

typedef EbbStatus (*Reader)(Reading *reading, const void *request);

/* Opens the warehouse for reading, calls `reader`, and closes it again. */
EBB_CHECKED EbbStatus reading_do(const EbbOptions *options, FILE *out, Reader reader,
                                 const void *request, EbbError *error);
