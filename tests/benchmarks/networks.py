import numpy as np

from tests.benchmarks.families import write_rows
from tests.benchmarks.workload import Workload

WEIGH = "cases.tsv --hypothesis n0=s0 --versus s1"


def tables(count):
    """Three states a node, and up to two parents among the eight nodes before it."""
    random = np.random.default_rng(1)
    for node in range(count):
        parents = [f"n{p}" for p in random.permutation(np.arange(max(0, node - 8), node))[:2]]
        yield f"n{node}", parents, random.dirichlet([1, 1, 1], (3,) * len(parents))


def node_texts(name, parents, table):
    flat = " ".join(map(str, table.ravel()))
    rows = {
        ", ".join(f"s{i}" for i in at): table[at].tolist() for at in np.ndindex(table.shape[:-1])
    }
    labelled = "".join(f"{f'({k})' if k else 'table'} {str(v)[1:-1]};\n" for k, v in rows.items())
    return {
        "yaml": f" {name}: {{states: [s0, s1, s2], parents: {parents}, p: {rows.get('', rows)}}}\n",
        "net": f'node {name} {{ states = ("s0" "s1" "s2"); }}\n'
        f"potential ({name} | {' '.join(parents)}) {{ data = ({flat}); }}\n",
        "bif": f"variable {name} {{ type discrete [3] {{ s0, s1, s2 }}; }}\n"
        f"probability ({name} | {', '.join(parents)}) {{\n{labelled}}}\n",
        "xdsl": f'<cpt id="{name}"><state id="s0"/><state id="s1"/><state id="s2"/>'
        f"<parents>{' '.join(parents)}</parents><probabilities>{flat}</probabilities></cpt>\n",
    }


def write_inputs(folder, nodes, findings, cases):
    texts = [node_texts(*node) for node in tables(nodes)]
    frames = {
        "yaml": "nodes:\n%s",
        "net": "%s",
        "bif": "%s",
        "xdsl": "<smile><nodes>%s</nodes></smile>",
    }
    for extension, frame in frames.items():
        (folder / f"n.{extension}").write_text(frame % "".join(text[extension] for text in texts))
    random = np.random.default_rng(2)
    seen = [f"n{node}" for node in random.choice(np.arange(1, nodes), findings, replace=False)]
    rows = ((case, *random.choice(["s0", "s1", "s2"], findings)) for case in range(cases))
    write_rows(folder / "cases.tsv", [("case", *seen), *rows])


def by_nodes(folder, count):
    write_inputs(folder, count, 40, 1)


def by_findings(folder, count):
    write_inputs(folder, 1000, count, 1)


def by_cases(folder, count):
    write_inputs(folder, 30, 10, count)


def api(count):
    from forensic_cli.networks.network import Network, Node
    from forensic_cli.networks.weighing import Findings, Hypotheses, weigh

    nodes = [Node(n, "abc", tuple(int(p[1:]) for p in ps), table) for n, ps, table in tables(30)]
    findings = Findings(range(2, 30, 3), np.random.default_rng(2).integers(3, size=(count, 10)))
    return lambda: weigh(Network(nodes), Hypotheses(0, 0, [1]), findings)


WORKLOADS = [
    Workload(
        "lr network, one finding",
        "forensic lr network examples/networks/sprinkler.yaml --hypothesis Rain=yes"
        " --finding Wet=yes",
    ),
    *(
        Workload(
            f"lr network, 40 findings, .{e}",
            f"forensic lr network n.{e} {WEIGH}",
            100,
            "nodes",
            by_nodes,
        )
        for e in ("yaml", "net", "bif", "xdsl")
    ),
    Workload(
        "lr network, 1,000 nodes", f"forensic lr network n.bif {WEIGH}", 40, "findings", by_findings
    ),
    Workload(
        "lr network, a table of cases",
        f"forensic lr network n.bif {WEIGH}",
        1000,
        "cases",
        by_cases,
    ),
    Workload(
        "lr network, --posteriors",
        "forensic lr network n.bif --posteriors --finding n50=s0 --finding n99=s1",
        100,
        "nodes",
        by_nodes,
    ),
    Workload("lr network, by API, weigh", api, 1000, "cases"),
]
