"""The project's own format: `nodes`, each with `states`, `parents`, and `p` or `counts`."""

from forensic_cli.errors import InputError
from forensic_cli.io.networks.draft import Draft, Row
from forensic_cli.io.source import Source
from forensic_cli.io.strict_yaml import Text, Value, as_mapping, read_yaml

_KEYS = ("states", "parents", "p", "counts", "prior")


def _words(draft: Draft, key: Text, value: Value) -> list[str]:
    words: list[str] = [word for word in value if isinstance(word, Text)]
    if not isinstance(value, list) or len(words) < len(value):
        raise draft.error(f": {key} must be a list, such as [a, b]", key.place)
    return words


def _rows(draft: Draft, key: Text, value: Value, lone_parent_states: list[str]) -> list[Row]:
    """A row's key lists its parents' states. A lone parent's state may be any text, even else."""
    if not isinstance(value, dict):
        if draft.parents:
            cause = f": {key} needs a row for each state of {', '.join(draft.parents)}"
            raise draft.error(f"{cause}, such as state: [0.1, 0.9]", key.place)
        return [Row(key.place, [], _words(draft, key, value))]
    rows = []
    for label, numbers in value.items():
        whole = label in lone_parent_states
        labels = [str(label)] if whole else [part.strip() for part in label.split(",")]
        others = label == "else" and not whole
        rows.append(Row(label.place, None if others else labels, _words(draft, label, numbers)))
    return rows


def _fill_table(draft: Draft, fields: dict[Text, Value], lone_parent_states: list[str]) -> None:
    if "p" in fields and ("counts" in fields or "prior" in fields):
        raise draft.error(": give p, or else counts with an optional prior, not both")
    if "counts" in fields:
        draft.prior = Row(draft.place, [], ["1"])
    for key, value in fields.items():
        if key == "prior":
            numbers = [value] if isinstance(value, Text) else _words(draft, key, value)
            draft.prior = Row(key.place, [], numbers)
        elif key in ("p", "counts"):
            draft.rows = _rows(draft, key, value, lone_parent_states)


def read_yaml_nodes(source: Source) -> list[Draft]:
    document = as_mapping(read_yaml(source), source.name, ["nodes"])
    if not document:
        raise InputError(f"{source.name} has no nodes")
    ((key, listed),) = document.items()
    nodes = {
        name: as_mapping(fields, name.place, _KEYS)
        for name, fields in as_mapping(listed, key.place).items()
    }
    drafts = {str(name): Draft(name, name.place) for name in nodes}
    for name, fields in nodes.items():
        draft = drafts[name]
        lists = {str(k): _words(draft, k, fields[k]) for k in fields if k in ("states", "parents")}
        draft.states, draft.parents = lists.get("states", []), lists.get("parents", [])
    for name, fields in nodes.items():
        parents = drafts[name].parents
        lone = drafts.get(parents[0]) if len(parents) == 1 else None
        _fill_table(drafts[name], fields, list(lone.states) if lone else [])
    return list(drafts.values())
