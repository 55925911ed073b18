import pytest

from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.io.familias import read_familias
from tests.files.writers import familias, familias_dvi

TABLE = {"M": {"6": 0.1, "7": 0.2, "8": 0.7}}
PEOPLE = {"man": {"M": ("6", "7")}, "child": {"M": ("6", "8")}, "nobody": {}}
PEDIGREES = {"Father": (0, 0, [(0, 1)]), "Stranger": (0, 0, [])}
TYPED = {"M": ("6", "7")}
LONE_PARENT = ({"Son": ("Male", TYPED)}, {"Reference pedigree": [("Missing person", "Son")]})
WITH_WIFE = (
    {"Son": ("Male", TYPED), "Wife": ("Female", {})},
    {"Reference pedigree": [], "Own": [("Missing person", "Son"), ("Wife", "Son")]},
)
DISASTER = familias_dvi(TABLE, {"V": ("Female", TYPED)}, {"A": LONE_PARENT, "B": WITH_WIFE})


def duo(pedigrees=PEDIGREES, **changes):
    return familias(TABLE, PEOPLE, "MMF", pedigrees, **{"model": 0, "rate": 0} | changes)


@pytest.fixture
def run(forensic):
    return lambda text, options="": forensic(f"lr kinship --fam - {options}", text)


@pytest.mark.parametrize(
    ("text", "options", "lr"),
    [
        (duo(), "", 1 / (4 * 0.1)),
        (duo().replace('\n""\n', "\n").replace("\n", "\r\n"), "", 2.5),
        (duo().rstrip(), "", 2.5),
        (duo(), "--hp stranger", 0.4),
        (duo(), "--hd Father", 0.4),
        (duo({"Father": PEDIGREES["Father"]}), "", 2.5),
        (
            duo(PEDIGREES | {"Twins": (0, 0, [("0 (Direct)", 1)])}),
            "--hp Father --hd unrelated",
            2.5,
        ),
        (duo(theta=0.03), "", 1.06 / (4 * (0.03 + 0.97 * 0.1))),
        (duo(theta=0.03), "--theta 0", 2.5),
        # The man passes on 6 with chance (0.9 + 0.05) / 2, and 8 with chance 0.05.
        (duo(rate=0.1), "--rate-female 0", (0.475 * 0.7 + 0.05 * 0.1) / 0.14),
        (duo(model=3), "", 2.5),
        (duo(model=2, rate=0.1), "--mutation none", 2.5),
        (duo(silent=0.1), "--silent 0", 2.5),
        (duo(dropout=0.1), "", 2.5),
        (duo(dropout=0.1, marked=["child"]), "--dropout 0", 2.5),
    ],
    ids=range(15),
)
def test_lrs(run, text, options, lr):
    done = run(text, options)
    assert (done.numbers("lr"), done.err) == (pytest.approx([lr], rel=1e-12), "")


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (duo(model=2, rate=0.1), "", ["M", "--mutation"]),
        (duo(model=3), "--rate 0.01", ["--mutation"]),
        (duo(silent=0.01), "", ["M", "--silent"]),
        (duo(dropout=0.1, marked=["child"]), "", ["child", "--dropout"]),
        (duo(rate=2), "", ["M", "rate"]),
        (duo({"Twins": (0, 0, [("0 (Direct)", 1)])}), "", ["Direct"]),
        (duo().replace("#FALSE# (#", "#TRUE# (#"), "", ["stored results"]),
        (duo().replace("Databases: 1", "Databases: 2"), "", ["several databases"]),
        (duo(PEDIGREES | {"Third": (0, 0, [])}), "--hp Father", ["--hd", "Stranger, Third"]),
        (duo(), "--hp Uncle", ["Uncle", "Father"]),
        (duo({}), "", ["no pedigrees"]),
        (duo({"Two": (0, 1, [(0, 1), (3, 1)])}), "", ["two fathers"]),
        (duo({"Far": (0, 0, [(9, 1)])}), "", ["no person 9"]),
        (duo({"Loop": (0, 0, [(0, 1), (1, 0)])}), "", ["cycle"]),
        (duo().replace('"nobody"', '"man"'), "", ["two persons are named man"]),
        (duo().replace('"7"', '"0"'), "", ["no allele"]),
        (duo(), "--relationship same-person", ["--relationship"]),
        (duo(), "--freqs examples/synthetic-freqs.tsv", ["--freqs"]),
        ("F1 a 0 0 1 -9\n", "", ["not a Familias file"]),
        (DISASTER, "", ["forensic dvi"]),
    ],
    ids=range(20),
)
def test_refusals(run, text, options, words):
    run(text, options).assert_refused(*words)


def test_the_file_beats_a_config_file(run, write):
    config = write("lab.yaml", "freqs: examples/synthetic-freqs.tsv\ntheta: 0.05\n")
    assert run(duo(), f"--config {config}").numbers("lr") == pytest.approx([2.5])


def test_a_minor_allele_frequency_that_would_matter_is_pointed_out(run):
    assert run(duo(minor=0.05)).err == ""
    assert "--min-freq" in run(duo(minor=0.15)).err


def test_profiles_and_freqs_read_a_file_whose_lr_is_refused(forensic):
    text = duo(model=2, rate=0.1, silent=0.5).replace('"8"\n0.7', '"8"\n0.2')
    assert forensic("profiles", text).out == "id\tsex\tM\nman\tM\t6/7\nchild\tM\t6/8\n"
    assert forensic("freqs", text).numbers("freq") == pytest.approx([0.2, 0.4, 0.4])


def test_extras_are_numbered_known_first_and_lone_parents_get_their_own_partners(write):
    text = duo({"P": (1, 1, [(5, 2), (6, 2), (4, 1)])}, known=(1, 1, [(3, 0), (4, 0)]))
    people = read_familias(write("f", text)).hypotheses(None, None)[0].people
    assert people["man"][:2] == ("extra male 5", "extra female 4")
    assert people["nobody"][:2] == ("extra male 7", "extra female 6")
    assert people["child"][:2] == ("extra male 5", "child's mother")


def test_a_disaster(write, forensic):
    event = read_familias(write("f", DISASTER)).event()
    assert event.missing == {"A/Missing person": Sex.UNKNOWN, "B/Missing person": Sex.MALE}
    assert event.pedigree.people["A/Son"][:2] == ("A/Missing person", "A/Son's mother")
    assert event.pedigree.people["B/Son"][:2] == ("B/Missing person", "B/Wife")
    assert (event.remains.ids, event.remains.sex.tolist()) == (["V"], [Sex.FEMALE])
    assert (event.references.ids, event.family["B/Wife"]) == (["A/Son", "B/Son"], "B")
    assert forensic("profiles f").column("id") == ["V", "A/Son", "B/Son"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (familias_dvi(TABLE, {}, {"A": LONE_PARENT}), "no victims"),
        (familias_dvi(TABLE, {"V": ("Male", TYPED)}, {}), "no reference family"),
        (DISASTER.replace("Name= B", "Name= A"), "two reference families"),
        (DISASTER.replace("Name= Reference pedigree", "Name= Other"), "needs one pedigree"),
        (DISASTER.replace("Parent= Wife", "Parent= Wif"), "B/Wif is linked but not listed"),
        (DISASTER.replace("Parent= Wife", "Parent= Wife (Direct)"), "Direct"),
    ],
    ids=range(6),
)
def test_disaster_refusals(write, text, words):
    with pytest.raises(InputError, match=words):
        read_familias(write("f", text)).event()


@pytest.mark.parametrize("text", [duo(), DISASTER.partition("[Prior]")[0]], ids=["plain", "dvi"])
def test_a_file_cut_anywhere_is_refused(write, text):
    def read(file):
        return file.event() if "DVI" in text else (file.profiles(), file.frequencies())

    for length in range(len(text) - 1):
        with pytest.raises(InputError):
            read(read_familias(write("f", text[:length])))
