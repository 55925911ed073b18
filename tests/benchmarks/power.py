from tests.benchmarks.families import FREQS, snp_frequencies, write_families, write_pedigree
from tests.benchmarks.workload import Workload

DISTRIBUTION = f"forensic lr distribution --freqs {FREQS}"
SIMULATE = f"forensic simulate --freqs {FREQS}"
SEARCH = f"forensic lr search database.tsv --freqs {FREQS}"
FAMILY = "--pedigree family.ped --missing MP"
KNOWN = f"{FAMILY} --given references.tsv"
PARENTS = {
    "father": ("gf", "gm"),
    "uncle": ("gf", "gm"),
    "sister": ("father", "mother"),
    "MP": ("father", "mother"),
}


def family(folder, _):
    write_pedigree(folder / "family.ped", PARENTS)
    write_families(folder / "references.tsv", PARENTS, ["gm", "sister"], 1)


def snps(folder, count):
    snp_frequencies(folder / "freqs.tsv", count)


def database(folder, count):
    family(folder, None)
    write_families(folder / "targets.tsv", {"child": ("f", "m")}, ["child"], 1)
    write_families(folder / "database.tsv", {}, ["D"], count)


def targets(folder, count):
    write_families(folder / "targets.tsv", {"child": ("f", "m")}, ["child"], count)
    write_families(folder / "database.tsv", {}, ["D"], 20_000)


def _markers():
    from forensic_cli.genetics.markers import make_markers
    from forensic_cli.io.frequencies import read_frequencies

    return make_markers(read_frequencies(FREQS))


def _siblings():
    from forensic_cli.genetics.relationships import pair_comparison
    from forensic_cli.genetics.study import make_study, pair_cast

    return make_study(pair_cast(pair_comparison("full-siblings")), _markers())


def api_distribution(_):
    from forensic_cli.genetics.power import distributions

    study = _siblings()
    return lambda: distributions(study)


def api_simulate(count):
    from forensic_cli.genetics.samplers import Run, marker_samplers
    from forensic_cli.genetics.simulation import weights

    study = _siblings()
    return lambda: sum(weights(marker_samplers(study), 1, Run("hp", range(count))))


def api_search(_):
    from forensic_cli.genetics.search import Search, relatives_question
    from forensic_cli.io.profiles import read_profiles

    profiles, target = read_profiles(["database.tsv"]), read_profiles(["targets.tsv"])
    question = relatives_question(target, [("full-siblings", _markers())])

    def search():
        ranked = Search(question)
        ranked.add(profiles)
        return ranked.result()

    return search


def simulation(name, options, size):
    return Workload(f"simulate-{name}", f"{SIMULATE} {options} -n {{size}}", size, "cases", family)


def searching(name, options, size=50_000):
    return Workload(f"search-{name}", f"{SEARCH} {options}", size, "profiles", database)


WORKLOADS = [
    Workload("lr distribution, siblings", f"{DISTRIBUTION} --relationship full-siblings"),
    Workload(
        "lr distribution, cousins, --theta",
        f"{DISTRIBUTION} --relationship first-cousins --theta 0.01 --summary",
    ),
    Workload("lr distribution, missing", f"{DISTRIBUTION} {KNOWN}", prepare=family),
    Workload(
        "lr distribution, --candidates",
        f"{DISTRIBUTION} {KNOWN} --candidates gf,uncle,mother",
        prepare=family,
    ),
    Workload(
        "lr distribution, SNPs",
        "forensic lr distribution --freqs freqs.tsv --relationship half-siblings",
        1000,
        "SNPs",
        snps,
    ),
    Workload("lr distribution, by API", api_distribution),
    simulation("missing", KNOWN, 10_000),
    simulation("total", f"{KNOWN} --total", 50_000),
    simulation("shard", f"{KNOWN} --shard 50/100", 1_000_000),
    simulation("siblings", "--relationship full-siblings", 10_000),
    simulation("five-new", f"{FAMILY} --typed gf,gm,uncle,mother", 300),
    simulation("three-new-two-given", f"{KNOWN} --typed uncle,mother", 100),
    simulation("profiles", "--profiles", 100_000),
    simulation("traits", "--traits examples/traits/person.yaml", 100_000),
    Workload("simulate, by API", api_simulate, 100_000, "cases"),
    searching("relatives", "--target targets.tsv --relationship parent-child,full-siblings"),
    searching("family", KNOWN),
    searching("all-rows", "--target targets.tsv --relationship half-siblings --top 0", 20_000),
    Workload(
        "lr search, targets",
        f"{SEARCH} --target targets.tsv --relationship same-person,full-siblings",
        50,
        "targets",
        targets,
    ),
    Workload("lr search, by API", api_search, 50_000, "profiles", database),
]
