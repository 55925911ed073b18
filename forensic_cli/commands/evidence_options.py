"""How the commands that interpret evidence take it in."""

import re
from dataclasses import dataclass
from typing import Annotated

from forensic_cli.commands.options import AllowEmpty, comma_list, inputs, option
from forensic_cli.errors import InputError
from forensic_cli.evidence.table import Evidence
from forensic_cli.io.evidence import read_evidence


@dataclass(frozen=True)
class EvidenceOptions:
    files: Annotated[list[str] | None, inputs("FILE", "Evidence tables, joined by case.")] = None
    lr_lists: Annotated[
        list[str] | None,
        option("--lr", "LR,LR", "Further LRs, as items lr1, lr2, ... of every case."),
    ] = None
    allow_empty: AllowEmpty = False

    @property
    def lr(self) -> str | None:
        """All the LRs of the command line, parted by commas."""
        if self.lr_lists is None:
            return None
        text = ",".join(self.lr_lists)
        if not all(word.strip() for word in text.split(",")):
            raise InputError(f"--lr {text}: an LR is empty")
        # The 000 of 1,000 would pass for an exclusion.
        if padded := re.search(r",(0[0-9]+)", text):
            raise InputError(
                f"--lr {text}: {padded[1]} is ambiguous, as commas part the LRs; "
                "write numbers as 1000 or 1.05"
            )
        return text

    def read(self, with_hypotheses: bool = False) -> Evidence:
        paths = self.files or ([] if self.lr else ["-"])
        return read_evidence(paths, comma_list(self.lr), self.allow_empty, with_hypotheses)
