"""Saves a figure."""

import io
from typing import TYPE_CHECKING

from forensic_cli.io.atomic import save_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save_figure(path: str, figure: "Figure") -> None:
    """Write a PNG, SVG or PDF atomically. The same figure gives the same bytes."""
    form = path.lower().rpartition(".")[2]
    buffer = io.BytesIO()
    figure.savefig(buffer, format=form, dpi=150, metadata=_UNDATED.get(form))
    save_bytes(path, buffer.getvalue())
