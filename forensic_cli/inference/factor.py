"""Tables over discrete variables, with a leading axis for many problems of one shape."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Floats, log10


class Factor(NamedTuple):
    """`values` has the batch axis, then one axis for each variable of `scope`.

    A batch axis of length 1 serves every problem of the batch.
    """

    scope: tuple[Hashable, ...]
    values: NDArray[Any]

    def aligned(self, scope: Sequence[Hashable]) -> NDArray[Any]:
        """The values, ready to broadcast over a wider scope."""
        values, own = self.values, self.scope
        axes = [own.index(variable) + 1 for variable in scope if variable in own]
        shape = [values.shape[own.index(v) + 1] if v in own else 1 for v in scope]
        return values.transpose(0, *axes).reshape(len(values), *shape)


def diagonal(values: NDArray[Any], axes: Sequence[int]) -> NDArray[Any]:
    """A view in which the axes after the batch go to the places `axes`, merging where they meet."""
    view: NDArray[Any] = np.einsum(values, [0, *(axis + 1 for axis in axes)], range(max(axes) + 2))
    return view


class Scaled(NamedTuple):
    """Numbers beyond a double's range: problem b holds `values[b]` × 10^`log10_scale[b]`."""

    values: Floats
    log10_scale: Floats

    def log10(self) -> Floats:
        return log10(self.values) + self.spread(self.log10_scale)

    def spread(self, per_problem: Floats) -> Floats:
        return per_problem.reshape(-1, *[1] * (self.values.ndim - 1))

    def plus(self, other: "Scaled") -> "Scaled":
        # A table of zeros must not lend its scale to the sum.
        scales = [
            np.where(
                part.values.any(axis=tuple(range(1, part.values.ndim))), part.log10_scale, -np.inf
            )
            for part in (self, other)
        ]
        scale = np.maximum(*scales)
        mine, theirs = 10.0 ** (scales - np.where(np.isfinite(scale), scale, 0.0))
        return Scaled(self.values * self.spread(mine) + other.values * self.spread(theirs), scale)
