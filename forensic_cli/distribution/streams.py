"""Random draws that depend only on the seed, the truth, the item's name and the case number.

So fewer cases or fewer items give a subset of the same draws, a shard can start anywhere, and
separate runs on different items are independent.
"""

import hashlib

import numpy as np

from forensic_cli.arrays import Floats, Ints


def uniforms(seed: int, truth: str, item: str, start: int, count: int, per_case: int = 1) -> Floats:
    """Numbers in [0, 1) for `count` cases from case `start`, which is 0 for the first case.

    A case takes `per_case` consecutive numbers of the flat result; reshape it to (count, per_case).
    """
    key = hashlib.sha256(f"{seed}\0{truth}\0{item}".encode(errors="surrogatepass")).digest()
    bits = np.random.PCG64(int.from_bytes(key, "big"))
    bits.advance(start * per_case)
    return np.random.Generator(bits).random(count * per_case)


def draw(probabilities: Floats, uniform: Floats) -> Ints:
    """The row of a table that each uniform number picks. A row of probability 0 is never picked."""
    edges = np.cumsum(probabilities)
    edges /= edges[-1]
    cells = 1 << (16 * len(edges)).bit_length()
    if len(uniform) < 4 * cells:
        return np.searchsorted(edges, uniform, side="right")
    # Chen and Asau's guide table: most cells of a fine grid lie within one row, and need no search.
    guide = np.searchsorted(edges, np.arange(cells) / cells, side="right")
    rows: Ints = guide[(uniform * cells).astype(np.intp)]
    later = np.flatnonzero(edges[rows] <= uniform)
    rows[later] = np.searchsorted(edges, uniform[later], side="right")
    return rows
