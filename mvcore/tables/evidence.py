"""Which key of each table names the samples: the one whose values the other tables share."""

from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.keys import FIRST_TEXT, HEADER, POSSIBLE, ROW_NUMBERS, WITH_DIGIT, Key, Offer
from mvcore.tables.links import WEAK, Joining, joinings, link, side_votes
from mvcore.tables.trimming import trim_to_match

_MOST_PAIRED = 8  # tables that are compared two by two, where nothing links them all


def choose_keys(offers: list[Offer], match_ids: str | None, notes: list[str]) -> list[Key | None]:
    """A key for each offer, or None where its rows can only be matched by position.

    Shared IDs come first, then IDs that nearly match, and row numbers last.
    """
    found = list(filter(_plausible, joinings({offer: offer.keys for offer in offers})))
    best = _best([joining for joining in found if not _is_last_resort(joining)])
    if match_ids != "exact":
        best = trim_to_match(offers, best, match_ids == "loose", notes) or best
    views = [offer for offer in offers if offer.part.role == "views"]
    n_sure = sum(any(key.sure for key in view.keys) for view in views)
    if not best and n_sure < len(views):
        for a, b in combinations(views[:_MOST_PAIRED], 2):
            _ask_about_chance(joinings({a: a.keys, b: b.keys}, WEAK))
    # Beside IDs in one table, 0, 1, 2, ... in all of them says nothing.
    counted = [j for j in found if all(k.start is not None and not k.sure for k in j.values())]
    unfit = found if n_sure > 1 else counted if any(o.fallback for o in offers) else []
    best = best or _best([joining for joining in found if _turned(joining) or joining not in unfit])
    if best and all(key.rank == POSSIBLE and key.place != HEADER for key in best.values()):
        names = list(dict.fromkeys(key.name or "column 1" for key in best.values()))
        notes.append(f"Used {name_some(names)} as the sample IDs, which the tables share.")
    return [best.get(offer) or offer.fallback for offer in offers]


def _is_last_resort(joining: Joining) -> bool:
    """Row numbers, V1, V2, ... and headers above no names of features say little."""
    views = {offer: key for offer, key in joining.items() if offer.part.role == "views"}
    if _turned(joining) >= views.keys():
        return not any(o.leaning == "columns" or _row_names(o) for o in views)
    against = any(o.leaning == "columns" for o in views.keys() - _turned(views))
    if against and any(views[o].numbering for o in _turned(views)):
        return True
    numbers = [key for key in views.values() if key.rank == ROW_NUMBERS]
    return len(numbers) == len(views) or any(roles.is_unnamed(key.name) for key in numbers)


def _row_names(offer: Offer) -> list[Key]:
    return [key for key in offer.columns if key.numbers is None]


def _turned(joining: Joining) -> set[Offer]:
    return {offer for offer, key in joining.items() if key.place == HEADER}


def _rank(joining: Joining) -> int:
    """Rising numbers may have been dealt out to each table afresh, whatever their name."""
    rising = all(k.numbers is not None and (np.diff(k.numbers) > 0).all() for k in joining.values())
    return POSSIBLE if rising else min(key.rank for key in joining.values())


def _plausible(joining: Joining) -> bool:
    """Tables with the same measurements share their header too, whatever their samples."""
    leanings = {offer.leaning for offer in joining}
    if len(_turned(joining)) < len(joining) or "columns" in leanings:
        return True
    (first, header), *others = joining.items()
    # R writes V1, V2, ... and pandas 0, 1, ... for columns without names. 1, 2, ... may be IDs.
    numbered = all(key.numbering for key in joining.values())
    unnamed = numbered and not (header.start == 1 and _row_names(first))
    if "rows" in leanings or unnamed or len(header.filled) < 3:
        return False
    if all(key.rank == POSSIBLE for offer in joining for key in offer.columns):
        return len({offer.part.n_rows for offer in joining}) > 1
    codes = all(key.mostly(WITH_DIGIT) for key in _row_names(first))
    worded = codes and not header.share(WITH_DIGIT)
    return not (worded and all(key.values.equals(header.values) for _, key in others))


def _best(found: list[Joining]) -> Joining:
    """The joining of most merit, unless another is as good and gives other samples."""

    def merit(joining: Joining) -> tuple[float, ...]:
        distinct = all(key.distinct for key in joining.values())
        ranks = -_rank(joining), distinct, -min(key.rank for key in joining.values())
        return len(joining), side_votes(joining), not _turned(joining), *ranks

    def share(joining: Joining) -> float:
        return link(*list(joining.values())[:2])[1]

    best, *rivals = sorted(found, key=merit, reverse=True) or [{}]
    tables = name_some([key.table for key in best.values()])
    for rival in (rival for rival in rivals if merit(rival)[:2] == merit(best)[:2]):
        if _turned(rival) != _turned(best):
            if all(len(key.filled) >= 5 for key in rival.values()):
                raise InputError(
                    f"{tables} share both row names and column names. Say where the samples are "
                    'with orientation="rows" or orientation="columns".'
                )
            continue
        even = min(_rank(rival), FIRST_TEXT) == min(_rank(best), FIRST_TEXT)
        overlapping = set(rival.values()) & set(best.values())
        even &= not (overlapping and all(key.sure for key in best.values()))
        if (even or share(rival) > 2 * share(best)) and all(k.distinct for k in rival.values()):
            for a, b in combinations([offer for offer in best if offer in rival], 2):
                ours, theirs = (_pairing(j[a], j[b]) for j in (best, rival))
                if ((ours != theirs) & (theirs >= 0)).any():
                    raise InputError(
                        f"{tables} share two columns that pair their rows differently. Choose "
                        f"{_hint(best[a], best[b])} or {_hint(rival[a], rival[b])}."
                    )
    return best


def _pairing(a: Key, b: Key) -> np.ndarray:
    """For each row of one table, the row of the other with the same value, or -1."""
    return np.where(pc.equal(a.values, ""), -1, pc.index_in(a.values, b.values).fill_null(-1))


def _hint(a: Key, b: Key) -> str:
    ours, theirs = (key.name or f"column {key.place + 1}" for key in (a, b))
    return f"id_column={ours if ours == theirs else {a.table: ours, b.table: theirs}!r}"


def _ask_about_chance(found: list[Joining]) -> None:
    for a, *others in (j.values() for j in found if not (_turned(j) or _is_last_resort(j))):
        for b in (key for key in others if not key.values.equals(a.values)):
            raise InputError(
                f"The column {a.name!r} of {a.table!r} ({name_some(a.filled, 3)}) and {b.name!r} "
                f"of {b.table!r} ({name_some(b.filled, 3)}) may be sample IDs, but do not clearly "
                f"link all tables. Use {_hint(a, b)}, or id_column=False to join by position."
            )
