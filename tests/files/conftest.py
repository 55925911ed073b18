import pytest

from forensic_cli.io import source


@pytest.fixture
def streamed(monkeypatch):
    """A function that sends any input of some hundred bytes down the path for large ones."""

    def shrink():
        monkeypatch.setattr(source, "HEAD_BYTES", 400)
        monkeypatch.setattr(source, "BLOCK_BYTES", 40)

    return shrink
