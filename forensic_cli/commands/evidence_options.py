"""How the commands that interpret evidence take it in."""

from dataclasses import dataclass
from typing import Annotated

from forensic_cli.commands.options import AllowEmpty, comma_list, inputs, option
from forensic_cli.evidence.table import Evidence
from forensic_cli.io.evidence import read_evidence


@dataclass(frozen=True)
class EvidenceOptions:
    files: Annotated[list[str] | None, inputs("FILE", "Evidence tables, joined by case.")] = None
    lr: Annotated[
        str | None, option("--lr", "LR,LR", "Further LRs, as items lr1, lr2, ... of every case.")
    ] = None
    allow_empty: AllowEmpty = False

    def read(self) -> Evidence:
        paths = self.files or ([] if self.lr else ["-"])
        return read_evidence(paths, comma_list(self.lr), self.allow_empty)
