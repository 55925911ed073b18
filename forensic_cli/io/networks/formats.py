"""Chooses the reader by the file's extension."""

import os

from forensic_cli.errors import InputError
from forensic_cli.io.networks.draft import Draft, build
from forensic_cli.io.source import Source
from forensic_cli.networks.network import Network

MAX_BYTES = 20 * 10**6


def _drafts(path: str) -> list[Draft]:
    match os.path.splitext(path)[1].lower():
        case ".yaml" | ".yml":
            from forensic_cli.io.networks.yaml_nodes import read_yaml_nodes

            return read_yaml_nodes(Source(path))
        case ".net":
            from forensic_cli.io.networks.hugin import read_hugin

            return read_hugin(path, Source(path).text(MAX_BYTES))
        case ".xdsl":
            from forensic_cli.io.networks.xdsl import read_xdsl

            return read_xdsl(path, Source(path).whole(MAX_BYTES))
        case ".bif":
            from forensic_cli.io.networks.bif import read_bif

            return read_bif(path, Source(path).text(MAX_BYTES))
    raise InputError(f"{path}: the name of a network must end in .yaml, .yml, .net, .xdsl or .bif")


def read_network(path: str | os.PathLike[str]) -> Network:
    return build(os.fspath(path), _drafts(os.fspath(path)))
