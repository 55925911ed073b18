"""Every release must open these models, made from synthetic data, and give the values beside them.

Never write them anew: a change of format takes a new version, and new files.
"""

import csv
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "version1"


@pytest.mark.parametrize("name", ["integrated", "configurations", "kmeans"])
def test_a_stored_model_still_gives_its_values(forensic, write, name):
    model = write("m.json", (STORED / f"{name}.json").read_bytes())
    run = forensic(f"glass classify --model {model}", (STORED / "questioned.tsv").read_bytes())
    rows = list(csv.DictReader((STORED / f"{name}.tsv").read_text().splitlines(), delimiter="\t"))
    for column in ("item", "type", "atypical"):
        assert run.column(column) == [row[column] for row in rows]
    for column in ("prior", "posterior", "typicality"):
        expected = [float(row[column]) for row in rows]
        assert run.numbers(column) == pytest.approx(expected, rel=1e-10, abs=0)
