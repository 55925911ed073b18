"""A pedigree as a sum over the lines of descent of the alleles that are typed or open.

Once every meiosis has chosen a copy, each such allele goes back to one founder allele, and the
other founder alleles sum to 1, with θ too. So two people need four founder alleles at a time,
however distant they are, which spares θ most of its partitions.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache, reduce
from itertools import islice

import numpy as np

from forensic_cli.genetics.batch import Batch
from forensic_cli.genetics.inheritance import (
    MATERNAL,
    PATERNAL,
    Meiosis,
    Network,
    Shape,
    genotype_chance,
    one_x,
)
from forensic_cli.inference.factor import Factor

_MOST_DESCENTS = 512
_MOST_ROOTS = 6

# A person's paternal or maternal allele.
Copy = tuple[str, int]
# The founder alleles, and the lines (from, to) between them, the forks and the alleles traced.
Forest = tuple[tuple[Hashable, ...], tuple[tuple[Hashable, Hashable], ...]]
# For each line of a forest, the sides of its meioses from the top down.
Routes = tuple[tuple[int, ...], ...]


def _descents(
    waiting: tuple[Copy, ...], origins: dict[Copy, list[Copy]], chosen: dict[Copy, Copy]
) -> Iterator[tuple[dict[Copy, Copy], float]]:
    """Each way to trace the `waiting` copies to founders: the source of each, and its chance."""
    waiting = tuple(copy for copy in waiting if copy in origins and copy not in chosen)
    if not waiting:
        yield chosen, 1.0
        return
    for source in (sources := origins[waiting[0]]):
        for descent, chance in _descents(
            (*waiting, source), origins, chosen | {waiting[0]: source}
        ):
            yield descent, chance / len(sources)


def _forest(traced: tuple[Copy, ...], descent: dict[Copy, Copy]) -> tuple[Forest, Routes]:
    """Forks and roots are numbered as met, so that descents of one shape give one forest."""
    gametes = Counter(descent.values())
    names: dict[Copy, Hashable] = {copy: copy for copy in traced}
    queue, roots, lines, routes = list(traced), [], [], []
    for copy in queue:
        if copy not in descent:
            roots.append(names[copy])
            continue
        top, sides = descent[copy], [copy[1]]
        while top in descent and top not in names and gametes[top] == 1:
            top, sides = descent[top], [top[1], *sides]
        if top not in names:
            names[top] = len(names)
            queue.append(top)
        lines.append((names[top], names[copy]))
        routes.append(tuple(sides))
    return (tuple(roots), tuple(lines)), tuple(routes)


@lru_cache(maxsize=256)
def _forests(
    people: tuple[str, ...], meioses: tuple[Meiosis, ...], haploid: frozenset[str]
) -> dict[Forest, dict[Routes, float]]:
    """The chance of each forest with each set of routes. It is empty if there are too many."""

    def copies(person: str) -> list[Copy]:
        return [(person, side) for side in (PATERNAL, MATERNAL)][person in haploid :]

    if len(meioses) > _MOST_DESCENTS:
        return {}
    traced = tuple(copy for person in people for copy in copies(person))
    origins = {(child, side): copies(parent) for parent, child, side in meioses}
    descents = list(islice(_descents(traced, origins, {}), _MOST_DESCENTS + 1))
    forests: dict[Forest, dict[Routes, float]] = {}
    for descent, chance in descents if len(descents) <= _MOST_DESCENTS else ():
        forest, routes = _forest(traced, descent)
        chances = forests.setdefault(forest, {})
        chances[routes] = chances.get(routes, 0.0) + chance
    return {} if any(len(roots) > _MOST_ROOTS for roots, _ in forests) else forests


def lineage_networks(shape: Shape, batch: Batch) -> list[Network]:
    """Networks whose sums add up to that of `build_network`, or none if they would be too many."""
    people = tuple(dict.fromkeys([*shape.typed, *shape.open]))
    if shape.linked or not people:
        return []
    observed = [genotype_chance(batch, person, genome) for person, genome in shape.typed.items()]
    observed += [one_x(batch, person) for person in people if person in shape.haploid]
    mutation = batch.mutation[batch.own_matrices()]
    networks = []
    forests = _forests(people, tuple(shape.meioses), frozenset(shape.haploid))
    for (roots, lines), chances in forests.items():
        factors = [Factor(("routes",), np.array([list(chances.values())])), *observed]
        for line, routes in zip(lines, zip(*chances, strict=True), strict=True):
            along = [reduce(np.matmul, (mutation[:, side] for side in sides)) for sides in routes]
            if len(set(routes)) == 1:
                factors.append(Factor(line, along[0]))
            else:
                factors.append(Factor(("routes", *line), np.stack(along, axis=1)))
        networks.append(Network(factors, [], list(roots), []))
    return networks
