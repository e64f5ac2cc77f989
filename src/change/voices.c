#include "change/voices.h"

#include "base/text.h"
#include "change/fetch.h"
#include "change/mirror.h"
#include "intake/in_place.h"

static const char *subject(const Load *load, const char *system) {
    return system ? arena_format(load->sql.arena, "%s:%s", load->plan->name, system)
                  : load->plan->name;
}

static bool names_voice(const Load *load, const char *item, const char *system) {
    const char *const tables[] = {load->plan->name, load->import->source.name};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (name_equal(item, tables[i]) ||
            (system &&
             name_equal(item, arena_format(load->sql.arena, "%s:%s", tables[i], system)))) {
            return true;
        }
    }
    return false;
}

bool voices_named(const Load *load, const char *item) {
    bool named = names_voice(load, item, NULL);
    EACH(system, load->import->source.systems) {
        named = named || names_voice(load, item, *system);
    }
    return named;
}

static bool declared_empty(const Load *load, const char *system) {
    EACH(item, load->batch->options->empty) {
        if (names_voice(load, *item, system)) {
            return true;
        }
    }
    return false;
}

static const char *first_file(const Load *load, const Feed *feed) {
    const size_t position = (size_t)(feed - snapshot_feeds(load->snapshot).items);
    EACH(file, load->files) {
        if (file->feed == position) {
            return file->name;
        }
    }
    return feed->expected;
}

static bool dropping(const Load *load, const char *column) {
    return names_have(load->batch->options->drop_columns,
                      arena_format(load->sql.arena, "%s.%s", load->plan->name, column));
}

static EbbStatus check_header(Load *load, const Feed *feed, const FeedMemory *last) {
    Arena *arena = load->sql.arena;
    const char *file = first_file(load, feed);
    if (feed->state == FEED_NO_ROWS && feed->header.count == 0) {
        return EBB_OK; /* a document with no rows has no header either */
    }
    EACH(part, load->plan->key) {
        if (names_have(feed->header, part->text) ||
            name_equal(part->text, load->import->sender.text)) {
            continue;
        }
        if (load->import->source.lenient) {
            load->malformed = true;
            summary_note(arena, load->summary,
                         "%s has no header that names the key column %s, so none of it is loaded.",
                         file, part->text);
        } else {
            const char *header = names_join(arena, feed->header, ", ");
            return FAIL(load->sql.error, "%s lacks the key column %s.%s Its header has: %.600s",
                        file, part->text, names_suggest(arena, feed->header, part->text), header);
        }
    }
    const Names known =
        load_has_systems(load) ? last->header : columns_names(arena, load->table->columns);
    EACH(name, known) {
        if (!names_have(feed->header, *name) && columns_find(load->table->columns, *name) &&
            !dropping(load, *name) && !load->entry->rebuild && !load->import->source.fixed &&
            !name_equal(*name, load->import->sender.text)) {
            return FAIL(load->sql.error,
                        "%s lacks the column %s, which %s has. If the column is gone for good, "
                        "run with --drop-column %s.%s, which discards its stored values",
                        file, *name, load->plan->name, load->plan->name, *name);
        }
    }
    EACH(name, feed->header) {
        if (dropping(load, *name)) {
            return FAIL(load->sql.error, "cannot drop the column %s.%s: %s still has it",
                        load->plan->name, *name, file);
        }
    }
    return EBB_OK;
}

static EbbStatus explain_silence(Load *load, const Feed *feed) {
    Arena *arena = load->sql.arena;
    const char *who = subject(load, feed->system);
    const char *what =
        feed->state == FEED_MISSING
            ? arena_format(arena, "%s was not delivered: %s is missing or has no bytes", who,
                           feed->expected)
            : arena_format(arena, "%s is silent: %s has a header and no rows", who,
                           first_file(load, feed));
    if (load->import->required) {
        return FAIL(load->sql.error,
                    "%s, and it is required. If it really has no rows, say so with --empty %s",
                    what, who);
    }
    if (load->import->source.lenient && !load->import->snapshot) {
        return EBB_OK;
    }
    if (feed->state == FEED_MISSING) {
        summary_note(arena, load->summary, "%s. Its rows stay.", what);
    } else if (load->import->snapshot || load->plan->key.count == 0) {
        summary_note(arena, load->summary,
                     "%s. Its rows stay; if it really is empty, run with --empty %s.", what, who);
    } else {
        summary_note(arena, load->summary, "%s.", what);
    }
    return EBB_OK;
}

/* A table has systems or senders, never both. */
static FeedMemory *last_delivery(Load *load, const Feed *feed) {
    return memory_feed(load->sql.arena, &load->memory,
                       load->import->sender.text ? load->batch->sender : feed->system);
}

static EbbStatus hear_feed(Load *load, const Feed *feed) {
    Arena *arena = load->sql.arena;
    FeedMemory *last = last_delivery(load, feed);
    if (!last) {
        return FAIL_MEMORY(load->sql.error);
    }
    if (feed->state != FEED_MISSING) {
        TRY(check_header(load, feed, last));
    }
    Voice voice = {.system = feed->system};
    const bool empty = declared_empty(load, feed->system);
    if (feed->state == FEED_ROWS && empty) {
        return FAIL(load->sql.error, "--empty says that %s has no rows, but %s has %s",
                    subject(load, feed->system), first_file(load, feed),
                    text_count(arena, feed->records, "row"));
    }
    if (feed->state == FEED_ROWS) {
        voice.state = VOICE_ROWS;
        voice.fewer_files = feed->files < last->files;
        last->retired = false;
    } else if (empty) {
        voice.state = VOICE_EMPTY;
        last->retired = feed->system != NULL;
    } else if (last->retired) {
        voice.state = VOICE_RETIRED;
    } else {
        voice.state = feed->state == FEED_MISSING ? VOICE_MISSING : VOICE_NO_ROWS;
        TRY(explain_silence(load, feed));
    }
    load->records += feed->records;
    LIST_ADD(arena, &load->voices, voice);
    return EBB_OK;
}

/* A fingerprint stands for "this record was applied under these rules". */
static const char *salt(const Load *load) {
    const bool timed =
        expr_reads_clock(load->import->filter) || expr_reads_clock(load->import->deleted_if);
    return arena_format(load->sql.arena, "%s\n%s\n%s", load->plan->definition,
                        load->memory.since ? load->memory.since : "",
                        timed ? load->batch->now : "");
}

/* Whether even a first load's rows may be turned away, and so cannot go straight into the table. */
static bool judges_first_rows(const Load *load) {
    bool any_loaded = false;
    EACH(other, load->all) {
        any_loaded = any_loaded || other->memory.loaded;
    }
    return load->import->outdated_if ||
           (load->batch->user && load->import->has_agency && any_loaded);
}

static EbbStatus open_snapshot(Load *load, Delivery *delivery, Remotes remotes) {
    const Source *source = &load->import->source;
    if (source->table) {
        return in_place_open(&load->sql, source, salt(load), &load->snapshot);
    }
    const Remote *remote = remotes_find(remotes, source);
    if (remote) {
        return fetch_rows(load, remote, delivery, salt(load));
    }
    Likeness known;
    TRY(mirror_recall(load, &known));
    TRY(snapshot_open_known(delivery, load->sql.arena, source, known, salt(load), &load->snapshot,
                            load->sql.error));
    load->likeness = snapshot_likeness(load->snapshot);
    return EBB_OK;
}

EbbStatus voices_hear(Load *load, Delivery *delivery, Remotes remotes) {
    if (!load->memory.loaded && load->import->ied.text) {
        load->memory.since = load->batch->options->since;
    }
    TRY(open_snapshot(load, delivery, remotes));
    load->files = snapshot_files(load->snapshot);
    const Feeds feeds = snapshot_feeds(load->snapshot);
    EACH(feed, feeds) {
        TRY(hear_feed(load, feed));
    }
    load->summary->records = load->records;
    load->fresh = !load->memory.loaded && load->records > 0 && !judges_first_rows(load);
    return arena_check(load->sql.arena, load->sql.error);
}

/* The systems that are in one of two states, as SQL. */
static Names systems_in(const Load *load, int state, int other_state) {
    Arena *arena = load->sql.arena;
    Names literals = {0};
    EACH(voice, load->voices) {
        if ((int)voice->state == state || (int)voice->state == other_state) {
            LIST_ADD(arena, &literals, sql_literal(arena, voice->system));
        }
    }
    return literals;
}

/* A condition that the system of `t` is one of these. */
static const char *system_among(const Load *load, Names literals) {
    Arena *arena = load->sql.arena;
    if (literals.count == 0 || !load_has_systems(load)) {
        return literals.count ? "TRUE" : "FALSE";
    }
    return arena_format(arena, "coalesce(t._ebb_system IN (%s), FALSE)",
                        names_join(arena, literals, ", "));
}

static void bind_files(Load *load) {
    Arena *arena = load->sql.arena;
    const SnapshotFiles files = load->files;
    Text values = {.arena = arena};
    text_add(&values, "(SELECT * FROM (VALUES (-1, '')");
    EACH(file, files) {
        text_addf(&values, ", (%td, %s)", file - files.items, sql_literal(arena, file->name));
    }
    text_add(&values, ") f (_ebb_file, _ebb_name))");
    sql_bind(&load->sql, "files", text_string(&values));
    /* For the row `o`. One file's name needs no join. */
    const bool lone = files.count == 1;
    sql_bind_template(&load->sql, "join_files",
                      lone ? "" : "LEFT JOIN {files} f ON f._ebb_file = o._ebb_file");
    sql_bind(&load->sql, "file_name",
             lone ? arena_format(arena, "CASE o._ebb_file WHEN 0 THEN %s WHEN -1 THEN '' END",
                                 sql_literal(arena, files.items[0].name))
                  : "f._ebb_name");
    const char *delivery = files.count ? files.items[0].name : "--empty";
    if (files.count > 1) {
        delivery = arena_format(arena, "%s and %s", delivery,
                                text_count(arena, (int64_t)files.count - 1, "other file"));
    }
    sql_bind_text(&load->sql, "delivery", delivery);
}

void voices_bind(Load *load) {
    Sql *sql = &load->sql;
    const Names speakers = systems_in(load, VOICE_ROWS, VOICE_EMPTY);
    sql_bind(sql, "speakers", names_join(sql->arena, speakers, ", "));
    sql_bind(sql, "speaks", system_among(load, speakers));
    sql_bind(sql, "declared_empty", system_among(load, systems_in(load, VOICE_EMPTY, VOICE_EMPTY)));
    Text cases = {.arena = sql->arena};
    EACH(voice, load->voices) {
        text_addf(&cases, " WHEN %td THEN %s", voice - load->voices.items,
                  sql_literal(sql->arena, voice->system));
    }
    sql_bind(sql, "feed_system",
             load_has_systems(load)
                 ? arena_format(sql->arena, "CASE t._ebb_feed%s END", text_string(&cases))
                 : sql_literal(sql->arena, NULL));
    bind_files(load);
}

void voices_remember(Load *load) {
    const Feeds feeds = snapshot_feeds(load->snapshot);
    EACH(feed, feeds) {
        FeedMemory *memory = last_delivery(load, feed);
        if (memory && feed->state == FEED_ROWS) {
            memory->files = feed->files;
            if (load->import->source.fixed) {
                load->memory.filled =
                    names_union(load->sql.arena, load->memory.filled, feed->header);
                load->lacking = names_without(load->sql.arena, load->memory.filled, feed->header);
            } else {
                memory->header = feed->header;
            }
            load->memory.loaded = true;
        }
    }
}
