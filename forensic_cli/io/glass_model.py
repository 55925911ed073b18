"""A model of glass types on disk."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.glass.database import Database, check_types
from forensic_cli.glass.measurements import Items, Scale, Transform
from forensic_cli.glass.mixture import Mixture
from forensic_cli.glass.partitions import Partition
from forensic_cli.glass.pooling import Pool
from forensic_cli.glass.sampler import kept_sweeps
from forensic_cli.glass.settings import MAX_SPLIT, Settings
from forensic_cli.glass.type_model import TypeModel
from forensic_cli.io.saved_model import load_model, save_model

FORMAT, VERSION = "forensic-glass", 1
_SCALE_KEYS = {"elements", "denominator", "transform"}
_SETTINGS_KEYS = {
    *("method", "split", "clusters", "chains", "iterations"),
    *("power", "neighbour_weight", "seed"),
}


def save_type_model(path: str, model: TypeModel) -> None:
    database = model.database
    fields = {
        "scale": asdict(model.scale),
        "settings": asdict(model.settings),
        **asdict(model.pool),
        "rhat": model.rhat,
        "mc_error": model.mc_error,
        "varying": model.varying,
        "seen": model.seen,
        "types": database.types,
        "items": {
            "names": database.items.names,
            "type": database.type_of,
            "present": database.items.present,
            "design": database.items.design,
        },
        "best_fits": model.best_fits,
        "partition": model.partition and asdict(model.partition),
        "mixtures": {
            transform: {
                "mean": mixture.database.items.mean,
                "psi": mixture.covariances[0],
                "sigma": mixture.covariances[1],
                "clusters": mixture.clusters,
                "labels": mixture.labels,
            }
            for transform, mixture in model.mixtures.items()
        },
    }
    save_model(path, FORMAT, VERSION, fields)


def _require(holds: object, field: str) -> None:
    if not holds:
        raise ValueError(f"{field} has a wrong size or value")


def _numbers(
    saved: dict[str, Any],
    field: str,
    shape: tuple[int, ...],
    low: float = -1e200,
    high: float = 1e200,
) -> Floats:
    """An array of this shape, in which -1 stands for any length, with values in this range."""
    values = np.array(saved[field], np.float64)
    _require(values.ndim == len(shape), field)
    _require(all(wanted in (-1, n) for wanted, n in zip(shape, values.shape, strict=True)), field)
    _require(((values >= low) & (values <= high)).all(), field)
    return values


def _codes(saved: dict[str, Any], field: str, shape: tuple[int, ...], count: int) -> Ints:
    values = _numbers(saved, field, shape, 0, count - 1)
    _require((values % 1 == 0).all(), field)
    return values.astype(np.intp)


def _names(saved: dict[str, Any], field: str) -> list[str]:
    names = saved[field]
    _require(isinstance(names, list) and all(isinstance(name, str) for name in names), field)
    _require(len(set(names)) == len(names) > 0, field)
    return list(names)


def _database(saved: dict[str, Any], mixture: dict[str, Any], p: int) -> Database:
    types, known = _names(saved, "types"), saved["items"]
    names = _names(known, "names")
    items = Items(
        names,
        _numbers(mixture, "mean", (len(names), p), -1e60, 1e60),
        _codes(known, "present", (len(names), p), 2) > 0,
        _numbers(known, "design", (len(names), 2), 0, 1),
    )
    type_of = _codes(known, "type", (len(names),), len(types))
    check_types(Coded(types, type_of))
    database = Database(items, types, type_of)
    _require(p and (database.unit > 0).all(), "mean")
    return database


def _covariance(saved: dict[str, Any], field: str, p: int) -> Floats:
    matrix = _numbers(saved, field, (p, p))
    _require(np.linalg.eigvalsh(matrix)[0] >= -1e-12 * np.abs(matrix).max(), field)
    return matrix


def _mixture(saved: dict[str, Any], transform: Transform, p: int) -> Mixture:
    mixture = saved["mixtures"][transform]
    database = _database(saved, mixture, p)
    clusters = int(_codes(mixture, "clusters", (), 2**MAX_SPLIT + 1))
    labels = _codes(mixture, "labels", (-1, -1, len(database.items)), clusters)
    covariances = np.stack([_covariance(mixture, field, p) for field in ("psi", "sigma")])
    return Mixture(database, clusters, labels, covariances)


def _version_1(saved: dict[str, Any]) -> TypeModel:
    scale, settings = Scale(**saved["scale"]), Settings(**saved["settings"])
    # A lost key must not take its default: another denominator would give plausible numbers.
    _require(saved["scale"].keys() == _SCALE_KEYS, "scale")
    _require(saved["settings"].keys() == _SETTINGS_KEYS, "settings")
    elements = len(_names(saved["scale"], "elements"))
    _require(scale.transform in get_args(Transform), "transform")
    _require(isinstance(scale.denominator, str | None), "denominator")
    counts = (settings.chains, settings.iterations, settings.most_clusters)
    _require(all(type(count) is int for count in counts), "settings")
    varying = _codes(saved, "varying", (elements,), 2) > 0
    transforms = settings.by_transform(scale.transform)
    _require(saved["mixtures"].keys() == transforms.keys(), "mixtures")
    mixtures = {name: _mixture(saved, name, int(varying.sum())) for name in transforms}
    clusters, database = mixtures[scale.transform].clusters, mixtures[scale.transform].database
    partition = None
    if settings.method == "integrated":
        for name, run in transforms.items():
            draws = (run.chains, len(kept_sweeps(run.iterations)))
            _require(mixtures[name].labels.shape[:2] == draws, "labels")
    else:
        columns = _codes(saved["partition"], "columns", (-1,), elements)
        centres = _numbers(saved["partition"], "centres", (clusters, len(columns)), 0, 1)
        partition = Partition(columns, centres)
    power, weight = (float(_numbers(saved, f, (), 0, 1)) for f in ("power", "neighbour_weight"))
    _require(power > 0, "power")
    return TypeModel(
        scale=scale,
        settings=settings,
        varying=varying,
        seen=_codes(saved, "seen", (elements,), 2) > 0,
        mixtures=mixtures,
        partition=partition,
        pool=Pool(power, weight),
        best_fits=np.sort(_numbers(saved, "best_fits", (len(database.items),))),
        rhat=saved["rhat"],
        mc_error=saved["mc_error"],
    )


def load_type_model(path: str) -> TypeModel:
    return load_model(path, FORMAT, {1: _version_1})
