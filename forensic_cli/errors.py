"""The two things that the toolkit says about a user's data, and how they are worded."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad usage or input. The message names the place, the values at fault and the cause."""


class DataWarning(UserWarning):
    """Something in the data that the user should know, and that leaves the result defined."""


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=2)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the place before the message of an error that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def listing(names: Iterable[object], most: int | None = 20) -> str:
    """Names joined for a message, cut after `most` of them."""
    texts = [str(name) for name in names]
    if most is None or len(texts) <= most:
        return ", ".join(texts)
    return f"{', '.join(texts[:most])} and {len(texts) - most:,} more"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A parenthesis that offers the nearest known word, or nothing if none is near."""
    from difflib import get_close_matches

    spelling = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), spelling, n=1)
    return f" (did you mean {spelling[nearest[0]]}?)" if nearest else ""
