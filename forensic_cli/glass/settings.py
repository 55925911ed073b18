"""The choices that define a type model. The fields are the options of `glass fit`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from forensic_cli.errors import InputError
from forensic_cli.glass.measurements import Transform

Method = Literal["none", "configurations", "hierarchical", "kmeans", "integrated"]
METHODS: tuple[Method, ...] = get_args(Method)
LEAST_POWER = 0.05
MAX_CLUSTERS, MAX_CHAINS, MAX_ITERATIONS, MAX_SPLIT = 100, 200, 100_000, 8


def _check_range(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise InputError(f"{option} {value}: give a number from {least:g} to {most:,}")


@dataclass(frozen=True)
class Settings:
    """None means the method's default for `split` and `clusters`, and "learn it" for the rest."""

    method: Method = "integrated"
    split: Sequence[str] | None = None
    clusters: int | None = None
    chains: int = 8
    iterations: int = 200
    power: float | None = None
    neighbour_weight: float | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method}")
        _check_range("--clusters", self.clusters, 1, MAX_CLUSTERS)
        _check_range("--chains", self.chains, 1, MAX_CHAINS)
        _check_range("--iterations", self.iterations, 10, MAX_ITERATIONS)
        _check_range("--neighbour-weight", self.neighbour_weight, 0, 1)
        if self.power is not None and not 0 < self.power <= 1:
            raise InputError(f"--power {self.power}: give a number above 0 and at most 1")
        if len(self.split or ()) > MAX_SPLIT:
            raise InputError(f"--split is past the limit of {MAX_SPLIT} elements")

    @property
    def most_clusters(self) -> int:
        return self.clusters or (10 if self.method == "integrated" else 5)

    def by_transform(self, transform: Transform) -> dict[Transform, "Settings"]:
        """The transforms on which a mixture is fitted, each with its own chains and seed.

        Square roots set a trace far from a zero, which helps with some elements and misleads with
        others. So integrated runs half its chains on the plain ratios, if each half has two.
        """
        if self.method != "integrated" or transform != "sqrt" or self.chains < 4:
            return {transform: self}
        half = self.chains // 2
        return {
            "sqrt": replace(self, chains=self.chains - half, seed=2 * self.seed),
            "none": replace(self, chains=half, seed=2 * self.seed + 1),
        }
