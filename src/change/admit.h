/* The gates on delivered rows: one that is older than what ebb knows is outdated, and one outside
 * the stability window is frozen. Either still counts as present. */
#pragma once

#include "change/load.h"

/* Binds the conditions that this stage and the deletions share:
 *
 *   {window}   a list of the window's column, or of none
 *   {opening}  the window's first day
 *   {frozen}   the delivered row `t` may not change the stored row `h`, which may be all NULL
 *   {time}     the type in which directives are dated
 *   {as_of}    when the delivery was made, or NULL
 *   {links}    the columns that tie a row to its parents and its agency
 *   {remembered}  the source's remembered directives, by _ebb_key */
void admit_bind(Load *load);
/* Binds {directives}: the staged ones, each with its _ebb_time. */
void admit_bind_directives(Load *load);

/* Whether a list or a cascade can remove a row, and with it the LUD that kept an older version out.
 * See directive_remember. */
bool admit_can_lose_lud(const Load *load);

/* Moves the refused rows from {offers} to {turned_away}, and notes them in {ignored} and
 * {verdicts}. */
EBB_CHECKED EbbStatus admit_offers(Load *load);
