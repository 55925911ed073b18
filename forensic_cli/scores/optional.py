"""scikit-learn, which only some methods need."""

from importlib.util import find_spec

from forensic_cli.errors import InputError


def require_scikit_learn(needed_by: str) -> None:
    """Say how to install it, if it is absent. `needed_by` is the option, such as --features."""
    if find_spec("sklearn") is None:
        raise InputError(
            f"{needed_by} needs scikit-learn, the extra ml: run pip install '.[ml]' in the "
            "project's folder, or pip install scikit-learn in the same environment"
        )
