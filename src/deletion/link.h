/* One PARENT clause, as SQL between a child `t` and its parent `p`. */
#pragma once

#include "change/load.h"

typedef struct Link {
    Load *child, *parent;
    const Match *match;
    int64_t followed; /* how far the parent's side has been dealt with; the user decides in what */
} Link;

typedef LIST(Link) Links;

/* The links of all the loads, child by child. */
Links links_of(Arena *arena, Loads loads);

const char *link_condition(const Link *link, const char *parent_alias, const char *child_alias);

/* A hash of the columns of `alias`. NULL if any of them is, since such a row is linked to nothing.
 */
const char *link_hash(Arena *arena, const char *alias, Columns columns);

/* Binds, in the child's scope:
 *
 *   {linked}        the condition that `p` is the parent of `t`
 *   {ours}          the child's columns
 *   {theirs}        the parent's columns
 *   {parent_key}    the parent's key, {parent_name} its name as text, and {parent_id} its id
 *   {link}          text that names the parent's columns in ebb.graves
 *   {our_hash}      what ebb.graves would hold for the parent of `t`; {their_hash}, for `p` */
void link_bind(const Link *link);

/* Binds `name` in the child's scope to a query that is filled in in the parent's. */
void link_bind_parent(const Link *link, const char *name, const char *query);

/* Whether the link is to key columns alone, in which a parent's versions cannot differ. */
bool link_is_within_key(const Link *link);
/* Whether the link is to the parent's key, so that no two parent rows can match one child. */
bool link_is_to_key(const Link *link);
