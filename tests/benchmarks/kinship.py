from tests.benchmarks.families import (
    FREQS,
    snp_frequencies,
    write_families,
    write_pedigree,
    write_rows,
)
from tests.benchmarks.workload import Workload

KINSHIP = f"forensic lr kinship --freqs {FREQS}"
TRIO = {"child": ("man", "mother")}
SIBLINGS = {"a": ("f", "m"), "b": ("f", "m")}
# The missing person's parents are first cousins, and nobody on the loop is typed.
LOOP = {
    "son": ("gf", "gm"),
    "daughter": ("gf", "gm"),
    "aunt": ("gf", "gm"),
    "father": ("son", "wife"),
    "mother": ("husband", "daughter"),
    "sister": ("father", "mother"),
    "MP": ("father", "mother"),
}
FAMILY = "--pedigree family.ped --missing MP"


def trios(folder, count):
    ids = write_families(folder / "profiles.tsv", TRIO, ["mother", "child", "man"], count)
    rows = ((index // 3, sample.partition("-")[0], sample) for index, sample in enumerate(ids))
    write_rows(folder / "sheet.tsv", [("case", "role", "sample"), *rows])


def siblings(folder, _):
    write_families(folder / "profiles.tsv", SIBLINGS, ["a", "b"], 1)


def candidates(folder, count):
    write_pedigree(folder / "family.ped", LOOP)
    write_families(folder / "family.tsv", LOOP, ["aunt", "sister"], 1)
    write_families(folder / "profiles.tsv", {}, ["body"], count)
    rows = [("D5S818", 5, 127), ("CSF1PO", 5, 154), ("vWA", 12, 15.5), ("D12S391", 12, 27.5)]
    write_rows(folder / "map.tsv", [("marker", "chrom", "cm"), *rows])


def snps(folder, count):
    table = snp_frequencies(folder / "freqs.tsv", count)
    write_families(folder / "profiles.tsv", SIBLINGS, ["a", "b"], 1, table)
    rows = ((name, 1 + i % 22, round(3500 * i / count / 22, 4)) for i, name in enumerate(table))
    write_rows(folder / "map.tsv", [("marker", "chrom", "cm"), *rows])


def dynasty(folder, count):
    """Each generation's son marries an outsider, and only every third is typed."""
    parents = {f"p{i + 1}": (f"p{i}", f"wife{i}") for i in range(count)} | {
        "MP": (f"p{count}", "m")
    }
    write_pedigree(folder / "family.ped", parents)
    write_families(folder / "profiles.tsv", parents, [*list(parents)[:-1:3], "body"], 1)


def api_candidates(_):
    from forensic_cli.genetics.cases import candidate_cases
    from forensic_cli.genetics.kinship import kinship
    from forensic_cli.genetics.markers import choose_markers, make_markers
    from forensic_cli.io.frequencies import read_frequencies
    from forensic_cli.io.pedigrees import read_pedigree
    from forensic_cli.io.profiles import read_profiles

    profiles = read_profiles(["family.tsv", "profiles.tsv"])
    markers = choose_markers(make_markers(read_frequencies(FREQS)), profiles.markers)
    pedigree = read_pedigree("family.ped")
    return lambda: kinship(candidate_cases(pedigree, "MP", [], profiles), markers)


SNPS = "forensic lr kinship profiles.tsv --freqs freqs.tsv --relationship full-siblings"
PAIR = f"{KINSHIP} profiles.tsv --relationship"
LOOPED = f"{KINSHIP} family.tsv profiles.tsv {FAMILY}"
WORKLOADS = [
    Workload("lr kinship, trio", f"{KINSHIP} profiles.tsv --trio mother,child,man", prepare=trios),
    Workload(
        "lr kinship, sheet",
        f"{KINSHIP} profiles.tsv --trio mother,child,man --cases sheet.tsv",
        1000,
        "trios",
        trios,
    ),
    Workload("lr kinship, untyped loop", LOOPED, prepare=candidates),
    Workload("lr kinship, untyped loop, candidates", LOOPED, 1000, "candidates", candidates),
    Workload("lr kinship, the same by API", api_candidates, 1000, "candidates", candidates),
    Workload("lr kinship, --min-freq", f"{LOOPED} --min-freq 0.01", 200, "candidates", candidates),
    Workload(
        "lr kinship, --dropout --silent",
        f"{LOOPED} --dropout 0.05 --silent 0.01",
        1000,
        "candidates",
        candidates,
    ),
    Workload("lr kinship, --map", f"{LOOPED} --map map.tsv", 10, "candidates", candidates),
    Workload(
        "lr kinship, long pedigree", f"{KINSHIP} profiles.tsv {FAMILY}", 30, "generations", dynasty
    ),
    Workload("lr kinship, SNPs", SNPS, 1000, "SNPs", snps),
    Workload("lr kinship, linked SNPs", f"{SNPS} --map map.tsv", 1000, "SNPs", snps),
    Workload(
        "lr kinship, --theta, first cousins", f"{PAIR} first-cousins --theta 0.01", prepare=siblings
    ),
    Workload(
        "lr kinship, --theta, second cousins",
        f"{PAIR} second-cousins --theta 0.01",
        prepare=siblings,
    ),
]
