"""Links: keys of two tables that share their values, and the joinings that such links make."""

from functools import cache

import pyarrow.compute as pc

from mvcore.tables import roles
from mvcore.tables.keys import HEADER, ROW_NUMBERS, WITH_DIGIT, Key, Offer

type Joining = dict[Offer, Key]  # one way to join: a key for each table that it reaches

NONE, WEAK, SOLID = range(3)  # a weak link may be chance, and is put to the user


def joinings(offers: dict[Offer, list[Key]], least: int = SOLID) -> list[Joining]:
    """From each key of the first two views, add table after table by the best link to one."""

    @cache
    def merit(old: Key, new: Key) -> tuple[float, ...]:
        strength, share = link(old, new)
        alike = (old.rank == ROW_NUMBERS) == (new.rank == ROW_NUMBERS)
        n_common = round(share * min(len(old.filled), len(new.filled)))
        own_merits = old.name == new.name, -new.rank, len(new.filled)
        return strength, alike, new.distinct, n_common, *own_merits

    views, found = [offer for offer in offers if offer.part.role == "views"], []
    for keys in ({view: key} for view in views[:2] for key in offers[view]):
        while rest := [(o, key) for o in offers if o not in keys for key in offers[o]]:
            merits = [max(merit(old, new) for old in keys.values()) for _, new in rest]
            if max(merits)[0] < least:
                break
            keys.update([rest[merits.index(max(merits))]])
        if len(keys) > 1 and keys.keys() >= set(views) and keys not in found:
            found.append(keys)
    return found


def link(a: Key, b: Key) -> tuple[int, float]:
    """How surely two keys name the same things, and the part of the shorter that is in both."""
    short, long = sorted((a, b), key=lambda key: len(key.filled))
    probe = short.probe.unique()
    both = probe if a.values == b.values else long.filled.filter(pc.is_in(long.filled, probe))
    n_common = len(both.unique())
    share, same_name = n_common / len(probe), roles.words(a.name) == roles.words(b.name)
    return _strength(short, long, share, n_common, same_name), share


def _strength(a: Key, b: Key, share: float, n_common: int, same_name: bool) -> int:
    if HEADER in (a.place, b.place):
        # Tables share V1, V2, ... or a few words such as age without sharing their samples.
        linked = share >= (0.3 if a.place != b.place or a.mostly(WITH_DIGIT) else 0.75)
        if any(not k.sure and (k.numbering or k.numbers is not None) for k in (a, b)):
            both_from_zero = a.start == b.start == 0 and not (a.sure or b.sure)
            linked = share * len(a.filled) > len(b.filled) / 2 and not both_from_zero
        return SOLID if linked else NONE
    if a.sure and b.sure:
        return SOLID if n_common else NONE
    if a.rank == b.rank == ROW_NUMBERS:
        if a.start is None or b.start is None:
            return SOLID if share == 1 or (n_common and a.start == b.start) else NONE
        # R and pandas number the rows afresh when they write a table that lacks some samples.
        afresh = any(roles.is_unnamed(k.name) for k in (a, b)) and len(a.filled) != len(b.filled)
        return SOLID if a.start == b.start and not afresh else NONE
    if_distinct = SOLID if all(key.sure or key.distinct for key in (a, b)) else WEAK
    if a.numbers is None or b.numbers is None:
        if (n_common >= 3 and (same_name or share > 0.5)) or (same_name and share == 1):
            return if_distinct
        other_cohort = same_name and a.name and not roles.names_remarks(a.name)
        return WEAK if other_cohort and if_distinct == SOLID else NONE
    related = a.sure or b.sure or a.place == b.place == 0
    related = same_name or (related and not (a.outranked or b.outranked))
    numbers = [key for key in (a, b) if key.rank == ROW_NUMBERS]
    if numbers and not same_name and (numbers[0].start == 0 or not related):
        return NONE
    if share <= 0.5 or n_common < 3:
        return WEAK if same_name and share > 0.2 and n_common >= 5 else NONE
    if related:
        return if_distinct
    # Under two names, the numbers 1 to n in two orders may well be ranks.
    ranks = a.numbers.max() <= 2 * len(b.filled)
    return NONE if n_common < 10 or if_distinct == WEAK else WEAK if ranks else SOLID


def side_votes(joining: Joining) -> int:
    """How many tables have their samples on the side that they lean to."""
    sides = {offer: "columns" if key.place == HEADER else "rows" for offer, key in joining.items()}
    return sum(offer.leaning == side for offer, side in sides.items())
