/* Evidence: a delivered row orders its own deletion. */
#pragma once

#include "change/load.h"

/* Rules on each staged directive, notes those that are ignored, and lays their other fields over
 * {changes}. Call it once {changes} holds the accepted live rows. */
EBB_CHECKED EbbStatus directive_rule(Load *load);

EBB_CHECKED EbbStatus directive_find(Load *load);

/* Remembers the directives that applied, and the rows that were restored by hand in spite of any.
 * An outdated version is remembered like a directive if it would get in once the newer one, which a
 * list or a cascade removes in this run, is gone. Call it with {outcome} bound, before any write.
 */
EBB_CHECKED EbbStatus directive_remember(Load *load);
