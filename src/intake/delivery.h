/* One delivery: a folder of files, or the single file that `ebb sync` or `ebb diff` is given. */
#pragma once

#include "intake/input.h"
#include "script/plan.h"

typedef struct Delivery Delivery;

EBB_CHECKED EbbStatus delivery_open(const EbbOptions *options, const char *folder,
                                    Delivery **delivery, EbbError *error);
/* A delivery in which every source is `path`: a file, or a folder of parts. */
EBB_CHECKED EbbStatus delivery_open_file(const EbbOptions *options, const char *path,
                                         Delivery **delivery, EbbError *error);
/* A delivery with no folder, for a script that reads no files. */
EBB_CHECKED EbbStatus delivery_open_bare(const EbbOptions *options, Delivery **delivery,
                                         EbbError *error);
/* Close its snapshots first. Accepts NULL. */
void delivery_close(Delivery *delivery);

/* The name of the table that a file stands for: its base name, less its endings. */
const char *delivery_table_name(Arena *arena, const char *path);

/* Files in the delivery that look like data, but that no snapshot so far has read. */
Names delivery_unread(const Delivery *delivery, Arena *arena);

/* Opens the file with one of those names or, if `name` is NULL, the delivery's single file. `spool`
 * takes it if it is a pipe, and is allowed to take it unpacked. */
EBB_CHECKED EbbStatus delivery_open_input(const Delivery *delivery, Arena *arena, const char *name,
                                          Spool *spool, InputFile *input, EbbError *error);

/* The columns of a source, typed as far as declarations and a first look at its files tell.
 * Empty if it is not delivered. */
EBB_CHECKED EbbStatus delivery_peek(Delivery *delivery, Arena *arena, const Source *source,
                                    Columns *columns, EbbError *error);
