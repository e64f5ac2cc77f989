"""Whether the guard should hold one of the model's runs."""
from model import before


def exceeds(limit, going, live, fewer_files):
    if limit is None:
        return going > 10 and going * 100 > live * (1 if fewer_files else 25)
    amount, unit = limit
    return going * 100 > live * amount if unit == "PERCENT" else going > amount


def keys_going(run, source):
    counted = {entry.key for entry in run.journal if entry.table == source.name and entry.action == "deleted"
               and not (source.soft and entry.reason == "cascade")}
    return counted | {entry.key for entry in run.journal
                      if entry.table == source.track_set and entry.action == "inserted"}


def looks_like_a_replay(run, source, feeds):
    """True, False, or None where it depends on which rows count as the table's."""
    if not source.snapshot or not any(entry.table == source.name and entry.reason == "outdated"
                                      for entry in run.journal):
        return False
    if source.systems or source.directive:
        return None
    stored = run.model.tables[source.name].rows.values()
    luds = [row["seen"] for row in source.admitted(feeds[None].rows) if row["seen"] is not None]
    newer = [row for row in stored if before(max(luds), row.values["seen"])]
    return bool(newer) and (any(row.reason is None for row in newer) or None)


def verdicts(run, source, feeds):
    old = run.model.tables[source.name]
    emptied = any(feed.declared_empty for feed in feeds.values())
    if not source.key:
        shrinkage = len(old.bag) - len(run.tables[source.name].bag)
        is_list = any(link.table == source.name for other in run.imports.values() for link in other.lists)
        yield not is_list and not emptied and shrinkage > 10 and shrinkage * 4 > len(old.bag)
        return

    live = {key for key, row in old.rows.items() if row.reason is None}
    going = keys_going(run, source) & live
    fewer = source.snapshot and any(feed.rows and feed.files < old.files.get(system, 0)
                                    for system, feed in feeds.items())
    for share in [live] + [live & rows.keys() for rows in old.held.values()]:
        if exceeds(source.max_deletes, len(going & share), len(share), fewer):
            certain = not fewer or not source.systems or exceeds(source.max_deletes, len(going & share), len(share), False)
            yield True if certain and not emptied else None if source.systems or not source.snapshot else False

    replay = looks_like_a_replay(run, source, feeds)
    changes = {(entry.action, entry.reason) for entry in run.journal if entry.table == source.name}
    if changes & {("deleted", "absent"), ("restored", "returned")}:
        yield replay
    elif replay is not False:
        yield None


def is_held(run, delivery):
    """True or False; None in the few mixed cases where either answer keeps the guard's promises."""
    found = [verdict for source in run.imports.values()
             for verdict in verdicts(run, source, delivery.get(source.name, {}))]
    return True if True in found else None if None in found else False
