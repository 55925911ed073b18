import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.errors import InputError
from forensic_cli.io.networks.formats import read_network

YAML = """nodes:
  A: {states: [yes, no], p: [0.25, 7.5e-1]}
  B: {states: [1.0, on, <5], p: [0.3333, 0.3333, 0.3333]}
  C:
    states: [c, d]
    parents: [A, B]
    p:
      no, on: [0, 1]
      yes,<5: [0, 1]
      else: [1, 0]
"""
NET = """% a comment
net { name = "a; b } 100%"; }
discrete node A { label = "say \\"A\\""; position = (1 -2); states = ("yes" "no"); }
node B { states = ("1.0" "on" "<5"); }
node C { states = (c d); }
potential (C | A B) {
  data = (((1 0) (1 0) (0 1))  % A=yes
          ((1 0) (0 1) (1 0)));
}
potential (A |) { data = (0.25 7.5e-1); }
potential (B) { data = (0.3333 0.3333 0.3333); experience = (3); }
"""
BIF = """network "a net" { property author = "a; b"; }
variable A { type discrete [ 2 ] { yes, no }; property url = http://example.org/a; }
variable B { type discrete[3] { "1.0" on <5 }; } // a comment
variable C { /* another */ type discrete [ 2 ] { c, d }; }
probability ( A ) { table 0.25, 7.5e-1; }
probability ( B ) { table 0.3333 0.3333 0.3333; }
probability ( C | A, B ) {
  (no, on) 0, 1;
  default 1, 0;
  (yes, <5) 0, 1;
}
"""
XDSL = """<?xml version="1.0"?>
<smile><nodes>
<cpt id="A"><state id="yes"/><state id="no"/><probabilities>0.25 7.5e-001</probabilities></cpt>
<cpt id="B"><state id="1.0"/><state id="on"/><state id="&lt;5"/>
<probabilities>0.3333 0.3333 0.3333</probabilities></cpt>
<deterministic id="C"><state id="c"/><state id="d"/><parents>A B</parents>
<resultingstates>c c d c d c</resultingstates></deterministic>
</nodes><extensions><genie app="GeNIe"><node id="A"/></genie></extensions></smile>
"""
TEXTS = {"yaml": YAML, "net": NET, "bif": BIF, "xdsl": XDSL}


def assert_is_the_network(path):
    a, b, c = read_network(path).nodes
    assert [a.states, b.states, c.states] == [["yes", "no"], ["1.0", "on", "<5"], ["c", "d"]]
    assert (a.table.tolist(), c.parents) == ([0.25, 0.75], (0, 1))
    assert b.table == pytest.approx([1 / 3] * 3, rel=1e-15)
    assert c.table[..., 1].tolist() == [[0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("extension", TEXTS)
def test_every_format_gives_the_same_network(write, extension, encoding):
    text = TEXTS[extension].replace("\n", "\n" if encoding == "utf-8" else "\r\n")
    assert_is_the_network(write(f"n.{extension.upper()}", text.encode(encoding)))


def test_a_hugin_class(write):
    assert_is_the_network(write("n.net", f"class N {{ inputs = ();\n{NET} }} % class N"))


def test_counts_update_a_dirichlet_prior(write):
    text = """nodes:
      A: {states: [a, b, c], counts: [7, 0, 0]}
      B: {states: [a, b], prior: 0.5, counts: [3, 0]}
      C: {states: [a, b], parents: [B], prior: [1, 3], counts: {a: [5, 1], else: [0, 0]}}"""
    a, b, c = read_network(write("n.yaml", text)).nodes
    assert (a.table.tolist(), b.table.tolist()) == ([0.8, 0.1, 0.1], [0.875, 0.125])
    assert c.table.tolist() == [[0.6, 0.4], [0.25, 0.75]]


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        (
            "yaml",
            "on: [0, 1]",
            "on: [0.6, 1]",
            "n.yaml, line 8: node C, row A=no, B=on sums to 1.6",
        ),
        ("yaml", "0.25,", "0.2502,", "line 2: node A sums to 1.0002"),
        ("yaml", "[1, 0]", "[1.5, -0.5]", "negative entry -0.5"),
        ("yaml", "[1, 0]", "[1, 1e-400]", "1e-400 is not within"),
        ("yaml", "[1, 0]", "[1, nan]", "nan is not a number"),
        ("yaml", "[1, 0]", "[1]", "1 numbers for 2 states"),
        ("yaml", "else", "no, <5", "row A=yes, B=1.0 is missing"),
        ("yaml", "yes,<5", "no,on", "row A=no, B=on is given twice"),
        ("yaml", "yes,<5", "yes", "one state for each parent (A, B)"),
        ("yaml", "yes,<5", "yes, 5", "B has no state 5; the states are 1.0, on, <5"),
        ("yaml", "[A, B]", "[A, Z]", "parent Z is no node"),
        ("yaml", "[A, B]", "[A, A]", "parent A twice"),
        ("yaml", "[c, d]", "[c, c]", "state c twice"),
        ("yaml", "parents:", "parent:", "unknown key parent"),
        ("yaml", "  B:", "  A:", "A is repeated"),
        ("yaml", "p: [0.25", "prior: 1, p: [0.25", "not both"),
        ("yaml", "p: [0.25", "prior: 0, counts: [0.25", "prior must be"),
        ("yaml", "p: [0.25, 7.5e-1]", "parents: [C], p: {else: [1, 0]}", "cycle: A -> C -> A"),
        ("net", "(0 1) (1 0)))", "(0 1) (1 1)))", "line 7: node C, row A=no, B=<5 sums to 2"),
        ("net", "(((1 0) (1 0)", "(((1) (0 1 0)", "node C has a row whose length"),
        ("net", "(((1 0) (1 0)", "(((1 0)", "10 numbers, where its table needs 12"),
        ("net", "node B", "continuous node B", "node B is of the kind continuous"),
        ("net", "node B", "discrete decision B", "node B is of the kind decision"),
        ("net", "node B", "utility B", "node B is of the kind utility"),
        ("net", "node B", "instance B : Other ()", "node B is of the kind instance"),
        ("net", "data = (0.25", "model_data = (0.25", "node A has no potential with data"),
        ("net", "potential (B)", "potential (A)", "node A has two tables"),
        ("net", "potential (B)", "potential (Z)", "node Z has a table but is never declared"),
        ("bif", "default", "table", "node C has parents and a flat table"),
        ("bif", "discrete[3]", "discrete[4]", "declares 4 states but lists 3"),
        ("bif", "discrete[3]", "continuous", "node B is of the kind continuous"),
        ("bif", "<5) 0, 1;\n}", "<5) 0, 1;", "cut short"),
        ("bif", "probability ( A )", "//", "node A has no probabilities"),
        ("xdsl", "deterministic", "noisymax", "node C is of the kind noisymax"),
        ("xdsl", "<smile>", "<!DOCTYPE smile><smile>", "DOCTYPE"),
        ("xdsl", "c c d c d c", "c c d c d", "5 resulting states"),
        ("xdsl", "c c d c d c", "c c d c d e", "no state e"),
        ("xdsl", 'cpt id="B"', 'cpt id="B" dynamic="plate"', "node B is of the kind dynamic"),
        ("xdsl", "GeNIe", "aGrUM 3.3.1", "node C has several parents"),
    ],
)
def test_refusals(write, extension, old, new, message):
    assert old in TEXTS[extension]
    with pytest.raises(InputError, match=re.escape(message)):
        read_network(write(f"n.{extension}", TEXTS[extension].replace(old, new)))


def test_a_huge_table_is_refused_before_it_is_made(write):
    roots = [f"r{number}" for number in range(40)]
    lines = [f" {root}: {{states: [a, b], p: [1, 0]}}" for root in roots]
    lines.append(f" all: {{states: [a, b], parents: [{', '.join(roots)}], p: {{else: [1, 0]}}}}")
    with pytest.raises(InputError, match=r"node all: .* limit of 134,217,728 cells"):
        read_network(write("n.yaml", "\n".join(["nodes:", *lines])))


def test_an_unknown_extension():
    with pytest.raises(InputError, match=r"n\.dne: .* \.xdsl"):
        read_network(Path("n.dne"))


@pytest.mark.parametrize("extension", TEXTS)
def test_a_damaged_file_gives_a_network_or_a_clear_error(write, extension):
    pieces = re.findall(r"[\w.]+|\s+|.", TEXTS[extension])
    place = st.integers(0, len(pieces) - 1)
    junk = st.sampled_from([*pieces, "", "-1", "1e999", "\0", "é", "*a", "&a", "/*", "[]", "{}"])

    @settings(max_examples=250)
    @given(st.lists(st.tuples(place, st.sampled_from([0, 1, 1, 5, 999]), junk), max_size=3))
    def check(edits):
        damaged = list(pieces)
        for start, length, text in edits:
            damaged[start : start + length] = [text]
        try:
            network = read_network(write(f"n.{extension}", "".join(damaged)))
        except InputError as error:
            message = str(error)
        else:
            assert all(np.allclose(node.table.sum(axis=-1), 1) for node in network.nodes)
            return
        assert message.startswith(f"n.{extension}")

    check()
