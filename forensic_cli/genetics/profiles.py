"""The genotypes of a set of samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from forensic_cli.arrays import Ints
from forensic_cli.errors import InputError, suggestion
from forensic_cli.genetics.alleles import NO_ALLELE


@dataclass(frozen=True)
class Profiles:
    """`genotypes[sample, marker]` is two indices into `alleles`, which all markers share.

    The lower allele comes first. A half-typed marker has `NO_ALLELE` second, and an untyped one
    has it twice. `sex` holds `Sex` values, or is None if the input does not tell it. `rejected`
    gives, for each sample that was left out (a mixture, two kits that disagree), the message for
    whoever asks for it by name.
    """

    ids: Sequence[str]
    markers: Sequence[str]
    alleles: Sequence[str]
    genotypes: Ints
    sex: Ints | None = None
    rejected: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {sample: row for row, sample in enumerate(self.ids)}

    def row(self, sample: str) -> int:
        if sample in self.rows:
            return self.rows[sample]
        hint = suggestion(sample, self.ids) if len(self.ids) <= 2000 else ""
        raise InputError(self.rejected.get(sample) or f"there is no profile {sample}{hint}")

    def call(self, row: int, marker: int) -> str:
        """A genotype as the standard layout writes it: 12/15, 15/- or nothing."""
        first, second = self.genotypes[row, marker].tolist()
        if first == NO_ALLELE:
            return ""
        return f"{self.alleles[first]}/{'-' if second == NO_ALLELE else self.alleles[second]}"
