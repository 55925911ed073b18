"""From the calls of one or more files to one genotype for each sample and marker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from forensic_cli.arrays import Bools, Coded, Ints, encode
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.genetics.alleles import NO_ALLELE, allele_order
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.io.lab_words import is_amelogenin, is_y_marker
from forensic_cli.io.profiles.calls import Call, Calls, amelogenin_sex, check_size, read_call
from forensic_cli.names import marker_key

MIXTURE_MARKERS = 3


@dataclass(frozen=True)
class _Rows:
    """The rows of all files, end to end: `calls[codes[row, marker]]`.

    `columns[file][marker]` is that marker's index in the file, for those that it has.
    """

    files: Sequence[Calls]
    starts: list[int]
    columns: list[dict[int, int]]
    markers: list[str]
    calls: list[Call]
    codes: Ints

    def place(self, row: int, marker: int | None = None) -> str:
        file = int(np.searchsorted(self.starts, row, side="right")) - 1
        column = 0 if marker is None else self.columns[file][marker]
        return self.files[file].place(row - self.starts[file], column)

    def where(self, flags: Sequence[object]) -> list[tuple[int, int, Call]]:
        """The row, marker and call wherever a call has its flag set."""
        if not any(flags):
            return []
        rows, markers = np.nonzero(np.array(list(map(bool, flags)))[self.codes])
        found = zip(
            rows.tolist(), markers.tolist(), self.codes[rows, markers].tolist(), strict=True
        )
        return [(row, marker, self.calls[code]) for row, marker, code in found]


def _stack(files: Sequence[Calls], keys: Sequence[list[str]]) -> _Rows:
    """Line the markers up by name, without Amelogenin and the Y markers."""
    index: dict[str, int] = {}
    markers, columns = [], []
    for file, own in zip(files, keys, strict=True):
        kept = [i for i, key in enumerate(own) if not (is_amelogenin(key) or is_y_marker(key))]
        markers += [file.markers[i] for i in kept if own[i] not in index]
        columns.append({index.setdefault(own[i], len(index)): i for i in kept})
    starts = [0, *accumulate(len(file.ids) for file in files)]
    check_size("the input", starts[-1], len(markers))

    calls: list[Call] = []
    blocks = []
    for file, own_columns in zip(files, columns, strict=True):
        block, is_used = file.codes, np.ones(len(file.cells), bool)
        if len(own_columns) < len(file.markers):
            block = block[:, list(own_columns.values())]
            is_used[:] = False
            is_used[block] = True
        blocks.append(block + len(calls) if calls else block)
        calls += [
            read_call(cells, file.separator) if used else Call()
            for cells, used in zip(file.cells, is_used.tolist(), strict=True)
        ]
    codes = blocks[0]
    if len(files) > 1:
        codes = np.full((starts[-1], len(markers)), len(calls), np.int32)
        for start, own_columns, block in zip(starts, columns, blocks, strict=False):
            codes[start : start + len(block), list(own_columns)] = block
    return _Rows(files, starts, columns, markers, [*calls, Call()], codes)


def _allele_indices(calls: Sequence[Call]) -> tuple[list[str], Ints]:
    alleles = sorted({allele for call in calls for allele in call.alleles}, key=allele_order)
    index = {allele: i for i, allele in enumerate(alleles)}
    pairs = [([index[a] for a in call.alleles] + [NO_ALLELE] * 2)[:2] for call in calls]
    return alleles, np.array(pairs, np.int32)


def _look_up(pairs: Ints, codes: Ints) -> Ints:
    """`pairs[codes]`, several times faster, by moving each pair as one number."""
    packed: Ints = pairs.view(np.int64).ravel()[np.ascontiguousarray(codes)]
    return packed.view(np.int32).reshape(*codes.shape, 2)


def _merge(rows: _Rows, samples: Coded, pairs: Ints) -> tuple[Ints, dict[int, str]]:
    """Each sample's fullest call at each marker, and a message for those whose rows disagree.

    Half a genotype agrees with a whole one that holds its allele.
    """
    count = len(rows.calls)
    fullness = (pairs != NO_ALLELE).sum(axis=1) * count + np.arange(count)
    order = np.argsort(samples.codes, kind="stable")
    starts = np.searchsorted(samples.codes[order], np.arange(len(samples.labels)))
    best = np.maximum.reduceat(fullness.astype(np.int32)[rows.codes[order]], starts) % count

    shared = np.flatnonzero(np.bincount(samples.codes)[samples.codes] > 1)
    own, chosen = _look_up(pairs, rows.codes[shared]), _look_up(pairs, best[samples.codes[shared]])
    agrees = (own == chosen).all(axis=2) | (own[..., 0] == NO_ALLELE)
    agrees |= (own[..., 1] == NO_ALLELE) & (own[..., :1] == chosen).any(axis=2)
    conflicts: dict[int, str] = {}
    for index, marker in np.argwhere(~agrees).tolist():
        row = int(shared[index])
        if (sample := int(samples.codes[row])) not in conflicts:
            mates = order[starts[sample] :][
                : np.append(starts, len(order))[sample + 1] - starts[sample]
            ]
            rival = int(mates[np.argmax(rows.codes[mates, marker] == best[sample, marker])])
            first, second = (
                f"{'/'.join((*rows.calls[rows.codes[r, marker]].alleles, '-')[:2])} "
                f"({rows.place(r, marker)})"
                for r in sorted((row, rival))
            )
            conflicts[sample] = (
                f"{samples.labels[sample]} has two genotypes at {rows.markers[marker]}: "
                f"{first} and {second}"
            )
    return best, conflicts


def _seen_sexes(samples: Coded, sexes: Sequence[tuple[int, Ints]]) -> Bools:
    """Whether any row gives each sample each sex. `sexes` holds runs of rows, with their starts."""
    seen = np.zeros((len(Sex), len(samples.labels)), bool)
    for start, run in sexes:
        seen[run, samples.codes[start : start + len(run)]] = True
    return seen


def _sexes(
    rows: _Rows, keys: Sequence[list[str]], samples: Coded, left_out: dict[int, str]
) -> tuple[Ints | None, dict[int, str]]:
    """Each sample's sex, and a message for those who are stated to have both."""
    stated, typed = [], []
    for start, file, own in zip(rows.starts, rows.files, keys, strict=False):
        if file.sex is not None:
            stated.append((start, file.sex))
        for column in (i for i, key in enumerate(own) if is_amelogenin(key)):
            used, inverse = np.unique(file.codes[:, column], return_inverse=True)
            shown = [amelogenin_sex(file.cells[code]) for code in used.tolist()]
            typed.append((start, np.array(shown, np.int8)[inverse]))
    if not stated and not typed:
        return None, {}
    says, shows = _seen_sexes(samples, stated), _seen_sexes(samples, typed)
    by_column, by_amelogenin = (
        np.where(seen[Sex.MALE], Sex.MALE, seen[Sex.FEMALE] * Sex.FEMALE) for seen in (says, shows)
    )
    for flags, cause in [
        (shows[Sex.MALE] & shows[Sex.FEMALE], "Amelogenin shows Y in only some rows of"),
        (
            by_column + by_amelogenin == 3,
            "the stated sex is used, but Amelogenin contradicts it for",
        ),
    ]:
        if names := [
            samples.labels[s] for s in np.flatnonzero(flags).tolist() if s not in left_out
        ]:
            warn(f"{cause} {listing(names, None)}")
    conflicts = {
        sample: f"{samples.labels[sample]} has the sex M in one row and F in another"
        for sample in np.flatnonzero(says[Sex.MALE] & says[Sex.FEMALE]).tolist()
    }
    return np.where(by_column, by_column, by_amelogenin).astype(np.int8), conflicts


def _doubts(rows: _Rows, samples: Coded) -> tuple[dict[int, str], dict[int, list[tuple[int, int]]]]:
    """A message for each mixture, and for each other sample the places of its unusable calls."""
    doubts: dict[int, list[tuple[int, int]]] = {}
    crowded: dict[int, dict[str, None]] = {}
    for row, marker, call in rows.where([call.doubt for call in rows.calls]):
        sample = int(samples.codes[row])
        doubts.setdefault(sample, []).append((row, marker))
        if call.is_crowded:
            crowded.setdefault(sample, {})[rows.markers[marker]] = None
    mixtures = {
        sample: f"{rows.place(*doubts.pop(sample)[0])}: {samples.labels[sample]} is left out as a "
        f"mixture or a ladder: it has more than two alleles at {listing(markers, 5)}"
        for sample, markers in crowded.items()
        if len(markers) >= MIXTURE_MARKERS
    }
    return mixtures, doubts


def _warn_of_doubts(
    rows: _Rows, samples: Coded, doubts: dict[int, list[tuple[int, int]]], genotypes: Ints
) -> None:
    for sample, places in doubts.items():
        causes = []
        for row, marker in places:
            is_untyped = genotypes[sample, marker, 0] == NO_ALLELE
            state = "untyped" if is_untyped else "typed from another row"
            doubt = rows.calls[rows.codes[row, marker]].doubt
            causes.append(f"{state} at {rows.markers[marker]}, as {doubt}")
        warn(f"{rows.place(*places[0])}: {samples.labels[sample]} is {'; '.join(causes)}")


def warn_of_y_markers(files: Sequence[Calls]) -> None:
    names = [name for file in files for name in file.markers if name[0] in "dDyY"]
    if found := {key: name for name in names if is_y_marker(key := marker_key(name))}:
        warn(f"Y markers are left out: {listing(found.values(), None)}")


def assemble(
    files: Sequence[Calls], merge: bool = True, tolerate_conflicts: bool = False
) -> Profiles:
    """Without `merge`, there is one file and each of its rows is a sample."""
    keys = [list(map(marker_key, file.markers)) for file in files]
    rows = _stack(files, keys)
    if merge:
        samples = encode([sample for file in files for sample in file.ids])
    else:
        samples = Coded(files[0].ids, np.arange(len(files[0].ids)))
    for row, marker, call in rows.where([call.fault for call in rows.calls])[:1]:
        what = f"{samples.label(row)} at {rows.markers[marker]}"
        raise InputError(f"{rows.place(row, marker)}, {what}: {call.fault}")

    alleles, pairs = _allele_indices(rows.calls)
    mixtures, doubts = _doubts(rows, samples)
    codes, conflicts = rows.codes, dict[int, str]()
    if len(samples.labels) < len(codes):
        codes, conflicts = _merge(rows, samples, pairs)
    sex, two_sexes = _sexes(rows, keys, samples, mixtures)
    conflicts = {s: text for s, text in (two_sexes | conflicts).items() if s not in mixtures}
    if conflicts and not tolerate_conflicts:
        raise InputError(conflicts[min(conflicts)])
    genotypes = _look_up(pairs, codes)
    for message in mixtures.values():
        warn(message)
    _warn_of_doubts(rows, samples, doubts, genotypes)

    profiles = Profiles(samples.labels, rows.markers, alleles, genotypes, sex)
    left_out = mixtures | conflicts
    rejected = {
        name: message
        for file in files
        for name, message in file.rejected.items()
        if name not in profiles.rows
    } | {samples.labels[sample]: message for sample, message in left_out.items()}
    if left_out:
        kept = np.delete(np.arange(len(genotypes)), list(left_out))
        ids = [name for sample, name in enumerate(samples.labels) if sample not in left_out]
        profiles = Profiles(
            ids, rows.markers, alleles, genotypes[kept], sex if sex is None else sex[kept]
        )
    return replace(profiles, rejected=rejected)
