"""Writes the synthetic toolmarks in this folder. No real tool was measured.

A tool's edge is smoothed noise. A mark is that edge, pressed with some force, plus noise of its own
that varies from mark to mark. The score of two marks is the correlation of their profiles.
"""

from itertools import combinations
from pathlib import Path

import numpy as np

POINTS = 60
random = np.random.default_rng(2012)


def roughness():
    return np.convolve(random.normal(size=POINTS + 2), [0.41, 0.82, 0.41], "valid")


def mark(edge, least_noise=0.5, most_noise=1.4):
    return random.uniform(0.8, 1.2) * edge + random.uniform(least_noise, most_noise) * roughness()


def score(a, b):
    return f"{np.corrcoef(a, b)[0, 1]:.4f}"


def write(name, header, rows):
    lines = ("\t".join(row) + "\n" for row in [header, *rows])
    (Path(__file__).parent / name).write_text("".join(lines))


def write_scores():
    edges = {f"tool{number:02}": roughness() for number in range(1, 41)}
    marks = {tool: [mark(edge) for _ in range(3)] for tool, edge in edges.items()}
    same = [[t, t, "hp", score(*pair)] for t in marks for pair in combinations(marks[t], 2)]
    other = [[a, b, "hd", score(marks[a][0], marks[b][1])] for a, b in combinations(marks, 2)]
    write("known.tsv", ["source_a", "source_b", "truth", "score"], same + other)

    seized = roughness()
    test_mark = mark(seized, 0.9, 1.0)
    scenes = {"door": mark(seized), "safe": mark(seized, 1.8, 2.0), "window": mark(roughness())}
    rows = [[scene, "toolmark", score(test_mark, found)] for scene, found in scenes.items()]
    write("questioned.tsv", ["case", "item", "score"], rows)


def write_profiles():
    def cells(edge):
        return [f"{depth:.2f}" for depth in mark(edge)]

    edges = {f"tool{number:02}": roughness() for number in range(1, 13)}
    columns = [f"x{point}" for point in range(1, POINTS + 1)]
    known = [[tool, *cells(edge)] for tool, edge in edges.items() for _ in range(6)]
    write("known-marks.tsv", ["source", *columns], known)
    found = [["door", *cells(edges["tool03"])], ["safe", *cells(edges["tool08"])]]
    write("questioned-marks.tsv", ["id", *columns], found)


if __name__ == "__main__":
    write_scores()
    write_profiles()
