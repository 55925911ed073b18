"""Walks through the words of a .net or .bif file, and knows the line that it has reached."""

import re

from forensic_cli.errors import InputError

QUOTED = r'"(?:[^"\\]|\\.)*+"'


class Scanner:
    """A token is a quoted string, a word, or any other single character. At the end it is empty."""

    def __init__(self, name: str, text: str, comment: str, word: str) -> None:
        self._name, self._text = name, text.replace("\r\n", "\n").replace("\r", "\n")
        self._pattern = re.compile(rf"(?:\s+|{comment})*+({QUOTED}|{word}|.|\Z)", re.DOTALL)
        self._line, self._counted = 1, 0
        self._move_to(0)

    def _move_to(self, position: int) -> None:
        found = self._pattern.match(self._text, position)
        assert found is not None
        self.next, (self._start, self._end) = found[1], found.span(1)

    @property
    def place(self) -> str:
        """Where the next token is."""
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return f"{self._name}, line {self._line}"

    def unexpected(self, wanted: str) -> InputError:
        found = self.next[:40] or "the end of the file, which may be cut short"
        return InputError(f"{self.place}: expected {wanted}, but found {found}")

    def accept(self, token: str) -> bool:
        """Pass the next token if it is this one, in any letter case."""
        if found := self.next.lower() == token:
            self._move_to(self._end)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(token)

    def word(self, wanted: str) -> str:
        """Pass a word, or a quoted string whose quotes are dropped."""
        token = self.next
        if token in '{}()[];,|="':
            raise self.unexpected(wanted)
        self._move_to(self._end)
        return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token

    def skip(self, pattern: re.Pattern[str], wanted: str) -> None:
        """Pass free text, which starts with the next token."""
        if (found := pattern.match(self._text, self._start)) is None:
            raise InputError(f"{self.place}: this statement lacks {wanted}")
        self._move_to(found.end())
