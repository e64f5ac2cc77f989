/* Changes to a source's columns, made alike in its table, its shadow and its history. */
#pragma once

#include "change/load.h"

EBB_CHECKED EbbStatus alter_add(const Load *load, const Column *column);
EBB_CHECKED EbbStatus alter_drop(const Load *load, const char *name);
/* For when the same values would now give other digests. */
EBB_CHECKED EbbStatus alter_forget_digests(const Load *load);
/* Fails, naming a value, if the new type would not keep every stored one. */
EBB_CHECKED EbbStatus alter_retype(const Load *load, const Column *old, Type type);

/* SQL for the column's value in its new type. */
const char *alter_conversion(Arena *arena, const Column *old, Type type);
EBB_CHECKED EbbStatus alter_rename_system(const Load *load, const char *old, const char *name);
