"""The look that all figures share. Commands import a plot module only when asked to draw."""

import logging

# Matplotlib reports its font cache and a read-only home folder, which cron would mail.
logging.getLogger("matplotlib").setLevel(logging.ERROR)

import matplotlib  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
HP, HD, ACCENT, NEUTRAL = "#0072B2", "#D55E00", "#009E73", "#666666"


def new_figure(width: float = 7.0, height: float = 4.5) -> Figure:
    """A figure, sized in inches, on which text such as $x^2$ stays as it is written.

    Matplotlib's own labels for a logarithmic axis need that markup, so draw log10 values instead.
    """
    matplotlib.rcParams.update(
        {
            "text.parse_math": False,
            "text.usetex": False,
            "svg.hashsalt": "forensic",
            "svg.fonttype": "none",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
        }
    )
    return Figure(figsize=(width, height), layout="constrained")


def short(name: str) -> str:
    """A name cut to fit beside an axis. It keeps its end, where sample names tend to differ."""
    return name if len(name) <= 26 else f"{name[:13]}…{name[-12:]}"
