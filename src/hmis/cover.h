/* What Export.csv says of the export as a whole: who sent it, when, and what it covers. */
#pragma once

#include "run/run.h"

/* Whatever is blank, invalid or unknown is NULL. */
typedef struct Cover {
    const char *implementation_id, *source_id, *hash_status;
    const char *date, *start, *end;
    const char *partial; /* why absence from it means nothing; NULL for a full export */
} Cover;

/* Reads run->delivery as run->plan describes it. */
EBB_CHECKED EbbStatus cover_read(Run *run, Cover *cover);

/* Adds the values that the rules' parameters take from it. */
void cover_add_params(Arena *arena, const Cover *cover, Names *params);
