/* A list or a cascade judges a row by the version that stands. A delivered version may have lost to
 * that one: it was outdated, frozen by the window, or outranked by a system that did not deliver
 * the key. Once the row is removed for good it would have nothing to lose to, and a repeated run
 * would insert it. So ebb remembers hashes of the removed row's links, and keeps the version that
 * was passed over out for as long as the evidence against those links stands. */
#pragma once

#include "change/load.h"

/* Call it before any evidence is looked for. If there are such versions, sets `load->passed_over`,
 * and binds {passed_over}: whether the change or candidate `t` is one. */
EBB_CHECKED EbbStatus passed_over_recall(Load *load);

/* Adds evidence against those whose removed row had, in the columns `ours`, values that `named`
 * holds. That is a template for a query of their link_hash as `hash`, with _ebb_at and _ebb_cause.
 */
EBB_CHECKED EbbStatus passed_over_find(Load *load, const char *reason, NameList ours,
                                       const char *named, int64_t *added);

/* Call it with {outcome} bound, before any write. */
EBB_CHECKED EbbStatus passed_over_remember(Load *load);
