from functools import partial

import numpy as np

from forensic_cli.io.frequencies import read_frequencies
from tests.benchmarks.families import FREQS, snp_frequencies, write_families
from tests.benchmarks.workload import Workload
from tests.files.writers import FREQUENCY_LAYOUTS, PROFILE_LAYOUTS, familias_dvi


def _people(count):
    rng = np.random.default_rng(3)
    columns = {
        marker: rng.choice(list(alleles), (count, 2), p=list(alleles.values())).tolist()
        for marker, alleles in read_frequencies(FREQS).items()
    }
    return {f"S{i}": {m: tuple(column[i]) for m, column in columns.items()} for i in range(count)}


def _save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def standard(folder, count):
    write_families(folder / "profiles", {}, ["person"], count)


def in_layout(layout, folder, count):
    _save(folder / "profiles", PROFILE_LAYOUTS[layout](_people(count)))


def snps(folder, count):
    table = snp_frequencies(folder / "freqs", count)
    write_families(folder / "profiles", {}, ["a", "b", "c"], 1, table)
    _save(folder / "blocks", FREQUENCY_LAYOUTS["familias text"](table))


def disaster(folder, count):
    people = [("Male", genotypes) for genotypes in _people(2 * count).values()]
    links = {"Reference pedigree": [("Father", "Missing person")]}
    victims = {f"V{i}": people[i] for i in range(count)}
    families = {f"F{i}": ({"Father": people[count + i]}, links) for i in range(count)}
    _save(folder / "profiles", familias_dvi(read_frequencies(FREQS), victims, families))


def api_read(_):
    from forensic_cli.io.profiles import read_profiles

    return lambda: read_profiles(["profiles"])


def api_stream(_):
    from forensic_cli.io.profiles import stream_profiles

    return lambda: sum(len(chunk.ids) for chunk in stream_profiles("profiles"))


SHOW = "forensic profiles profiles"
WORKLOADS = [
    Workload("files, standard profiles", SHOW, 100_000, "profiles", standard),
    Workload("files, the same read by API", api_read, 100_000, "profiles", standard),
    Workload("files, the same streamed by API", api_stream, 100_000, "profiles", standard),
    Workload("files, two kits merged", f"{SHOW} profiles", 10_000, "profiles", standard),
    *(
        Workload(f"files, {layout}", SHOW, size, "profiles", partial(in_layout, layout))
        for layout, size in [
            ("genemapper", 10_000),
            ("two columns", 10_000),
            ("markers in rows", 1000),
            ("merged headers", 1000),
            ("codis", 1000),
            ("json", 10_000),
        ]
    ),
    Workload("files, Familias DVI", SHOW, 300, "families", disaster),
    Workload("files, SNP profiles", SHOW, 1000, "SNPs", snps),
    Workload("files, SNP frequencies", "forensic freqs freqs", 1000, "SNPs", snps),
    Workload(
        "files, SNP frequencies as Familias text", "forensic freqs blocks", 1000, "SNPs", snps
    ),
    Workload(
        "files, --estimate", "forensic freqs --estimate profiles", 10_000, "profiles", standard
    ),
]
