"""IDs that match only without a prefix, an ending or a difference in spelling."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, permutations

import pyarrow.compute as pc

from mvcore.errors import InputError, name_some
from mvcore.tables.keys import HEADER, NAMED, ROW_NUMBERS, WITH_DIGIT, Key, Offer
from mvcore.tables.links import Joining, joinings, link, side_votes
from mvcore.tables.table import Text, strings

_MOST_IDS = 200_000  # each way to trim them is tried on all
_FIELD, _BREAK = "[^-_. /]+", "[-_. /]"


def loose(ids: Text) -> Text:
    """IDs without what programs change on the way: case, leading zeros, R's X and dots."""
    ids = pc.utf8_lower(pc.utf8_normalize(ids, "NFKC"))
    ids = pc.replace_substring_regex(ids, r"^x?0*(\d)|\.0$", r"\1")
    return pc.replace_substring_regex(ids, "[._ ]", "-")


def trim_to_match(offers: list[Offer], exact: Joining, use: bool, notes: list[str]) -> Joining:
    """Trimmed keys that join more than the ``exact`` ones, or join along a likelier side.

    Unless ``use`` is set, they are only offered, in a refusal.
    """
    keys = {o: _trimmable(o) for o in offers if o.part.role == "views" or o.fallback}
    scant = any(link(a, b)[1] <= 0.5 for a, b in pairwise(exact.values()))
    if exact.keys() >= keys.keys() and not scant:
        # Tables with their samples in columns may share their genes
        leanings = {offer.leaning for offer in exact}
        codes = all(key.mostly(WITH_DIGIT) for key in exact.values()) and "columns" not in leanings
        if codes or "rows" in leanings or any(key.place == HEADER for key in exact.values()):
            return {}
        keys = {offer: [key for key in own if key.place == HEADER] for offer, own in keys.items()}
    worded = any(key.numbers is None for own in keys.values() for key in own)
    if len(keys) < 2 or not worded or not all(keys[o] for o in keys if o.part.role == "views"):
        return {}
    cuts = {o: {cut: (k, ids) for k in own for cut, ids in _cuts(k)} for o, own in keys.items()}

    def merit(joining: Joining) -> tuple[float, ...]:
        first, *others = joining.values()
        shares = [link(first, key)[1] * min(len(first.filled), len(key.filled)) for key in others]
        distinct = all(key.distinct for key in joining.values())
        kept = sum(pc.sum(pc.utf8_length(key.filled)).as_py() for key in joining.values())
        return len(joining), side_votes(joining), distinct, sum(shares), kept

    found = joinings({offer: list(own) for offer, own in cuts.items()})
    best = max(found, key=merit, default={})
    sound = len(best) >= len(exact) and not (scant and not all(k.distinct for k in best.values()))
    for a, b in permutations(best if sound else {}, 2):
        (first, cores), (second, _) = cuts[a][best[a]], cuts[b][best[b]]
        twins = second.values.take(pc.index_in(best[a].values, best[b].values))
        near = pc.and_(pc.not_equal(first.values, twins), pc.not_equal(cores, ""))
        short, long = sorted((len(best[a].filled), len(best[b].filled)))
        # Bare numbers, such as those of gene 1 to gene 5, are found among any others.
        if 2 * near.true_count <= (short if best[a].numbers is None else max(short, long / 2)):
            continue
        ours, theirs, core = (str(ids.filter(near)[0]) for ids in (first.values, twins, cores))
        if not use:
            raise InputError(
                f"{second.table!r} has {'hardly a' if scant else 'no'} sample ID in common with "
                f"{first.table!r}, but {near.true_count:,} nearly match, such as {theirs!r} and "
                f'{ours!r}. match_ids="loose" joins them as {core!r}; match_ids="exact" does not.'
            )
        notes.append(f"Matched IDs such as {theirs!r} and {ours!r} as {core!r}.")
        return {offer: _trimmed(*cuts[offer][cut], core) for offer, cut in best.items()}
    return {}


def _trimmable(offer: Offer) -> list[Key]:
    keys = [k for k in offer.keys if k.rank != ROW_NUMBERS and len(k.values) <= _MOST_IDS]
    rows = [key for key in keys if key.place != HEADER][:2]
    headers = [key for key in keys if key.place == HEADER]
    if offer.leaning is None and any(key.numbers is None for key in rows):
        return rows + [key for key in headers if key.mostly(WITH_DIGIT) and not key.numbering]
    return rows + [key for key in headers if key.sure or offer.leaning == "columns"]


def _cuts(key: Key) -> Iterator[tuple[Key, Text]]:
    """Each way to trim a key that its middle ID suggests, in loose and in its own spelling."""
    typical, seen = str(key.filled[len(key.filled) // 2])[:200], list[Text]()
    starts = [match.end() for match in re.finditer(rf"^|{_BREAK}|(?<=^[a-zA-Z])(?=\d)", typical)]
    fields = [f"(?P<id>(?:{_FIELD}{_BREAK}){{{n}}}{_FIELD})(?:{_BREAK}.*)?" for n in range(6)]
    endings = [typical[match.start() :] for match in re.finditer(f"{_BREAK}|$", typical)]
    cores = [f"(?P<id>.+?)(?:{re.escape(ending)})?" for ending in endings[:-6:-1]] + fields
    for pattern in (f"^{re.escape(typical[:i])}{core}$" for i in starts[:10] for core in cores):
        ids = pc.extract_regex(key.values, pattern).flatten()[0].fill_null("")
        if ids in seen:
            continue
        seen.append(ids)
        cut = Key(key.table, key.name, loose(ids), NAMED, key.place)
        enough = len(key.filled) / (20 if key.place == HEADER else 2)
        if len(cut.filled) > enough and len(cut.filled.unique()) > max(2, len(cut.filled) / 3):
            yield cut, ids


def _trimmed(key: Key, ids: Text, core: str) -> Key:
    """In a header, a name that does not fit the cut is no sample."""
    if key.place != HEADER:
        return replace(key, values=pc.if_else(pc.equal(ids, ""), key.values, ids))
    blocks = [name.replace(core, "*") for name in strings(key.values) if name.endswith(f" {core}")]
    if len(blocks) > 1:  # as MaxQuant writes
        raise InputError(
            f"{key.table!r} has several columns for each sample: {name_some(blocks, 12)}. "
            f"Choose one, as in id_column={ {key.table: blocks[-1]}!r}."
        )
    return replace(key, values=ids)
