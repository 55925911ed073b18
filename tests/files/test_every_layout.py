"""One family in every layout gives one LR, and a damaged file gives a result or a clear error."""

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.errors import DataWarning, InputError
from forensic_cli.genetics.markers import make_markers
from forensic_cli.io.familias import read_familias
from forensic_cli.io.frequencies import read_frequencies
from forensic_cli.io.pedigrees import read_pedigree
from forensic_cli.io.profiles import profile_columns, read_profiles, stream_profiles
from tests.files.writers import FREQUENCY_LAYOUTS, PROFILE_LAYOUTS, familias, familias_dvi

TABLE = {
    "TH01": {"6": 0.25, "7": 0.15, "9": 0.2, "9.3": 0.4},
    "Penta E": {"5": 0.05, "12": 0.45, "13": 0.5},
    "FGA": {"21": 0.6, "22": 0.3, "22.2": 0.1},
}
NAMES = ["Muñoz", "007", "NA"]
PEDIGREE_FORMS = [
    "id,father,mother,sex\nMuñoz,,,M\n007,,,F\nNA,Muñoz,007,F\n",
    "Muñoz 0 0 1\n007 0 0 2\nNA Muñoz 007 2\n",
    "F Muñoz 0 0 1 -9\nF 007 0 0 2 -9\nF NA Muñoz 007 2 -9\n",
]
LINKS = {"Parents": (0, 0, [(0, 2), (1, 2)]), "Unrelated": (0, 0, [])}


def genotypes(marker):
    pairs = st.tuples(*[st.sampled_from(list(TABLE[marker]))] * 2)
    return pairs | st.none() if marker == "FGA" else pairs


profiles = st.tuples(*map(genotypes, TABLE)).map(lambda own: dict(zip(TABLE, own, strict=True)))
families = st.tuples(*[profiles] * 3).map(lambda own: dict(zip(NAMES, own, strict=True)))


@settings(max_examples=8)
@given(families, st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.sampled_from(["\n", "\r\n"]))
def test_one_family_in_every_layout_gives_one_lr(forensic, write, people, encoding, end):
    def save(name, content):
        if isinstance(content, str) and not content.startswith("<"):
            content = content.replace("\n", end).encode(encoding)
        return write(name, content)

    def weight(options):
        return sum(forensic(f"lr kinship {options}").numbers("log10_lr"))

    expected = weight(f"--fam {save('f', familias(TABLE, people, 'MFF', LINKS))}")
    frequency_layouts = list(FREQUENCY_LAYOUTS.values())
    for index, layout in enumerate(PROFILE_LAYOUTS.values()):
        save("profiles", layout(people))
        save("freqs", frequency_layouts[index % len(frequency_layouts)](TABLE))
        save("ped", PEDIGREE_FORMS[index % len(PEDIGREE_FORMS)])
        found = weight("profiles --freqs freqs --hp ped --hd unrelated")
        assert found == pytest.approx(expected, abs=1e-12)


def as_profiles(path):
    profile_columns(read_profiles([path]))
    list(stream_profiles(path))


def as_frequencies(path):
    for table in read_frequencies(path).values():
        assert sum(table.values()) == pytest.approx(1)
        assert min(table.values()) > 0


def _check_models(file):
    for marker in make_markers(file.frequencies(), own_models=file.models({})):
        assert marker.locus().paternal.sum(axis=1) == pytest.approx(1)


def as_familias(path):
    file = read_familias(path)
    file.profiles()
    file.hypotheses(None, None)
    _check_models(file)


def as_disaster(path):
    file = read_familias(path)
    file.event()
    _check_models(file)


PEOPLE = {name: {"TH01": ("6", "9.3"), "Penta E": ("12", "12"), "FGA": None} for name in NAMES}
PERSON = ("Male", {"TH01": ("6", "9.3")})
FAMILY = ({"Dad": PERSON, "Mum": ("Female", {})}, {"P": [("Dad", "Missing"), ("Mum", "Missing")]})
FORMATS = {
    **{name: (as_profiles, layout(PEOPLE)) for name, layout in PROFILE_LAYOUTS.items()},
    **{f"{name} freqs": (as_frequencies, own(TABLE)) for name, own in FREQUENCY_LAYOUTS.items()},
    **{f"pedigree {i}": (read_pedigree, text) for i, text in enumerate(PEDIGREE_FORMS)},
    "fam": (as_familias, familias(TABLE, PEOPLE, "MFF", LINKS)),
    "fam dvi": (as_disaster, familias_dvi(TABLE, {"V": PERSON}, {"F": FAMILY})),
}
JUNK = [
    *(bytes([byte]) for byte in b'\n\r\t,;"/-0 9[]<=#.\x00\x81\xff'),
    *(b"", b"-1", b"1e999", b"1e-400", b"nan", b"99999999", b"#TRUE#", b'""', b"OL", b"Allele"),
]
edits = st.lists(
    st.tuples(
        st.sampled_from(["insert", "replace", "cut", "drop line", "repeat line", "replace line"]),
        st.integers(0, 9999),
        st.sampled_from(JUNK),
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, edits):
    for kind, position, junk in edits:
        lines = data.split(b"\n")
        at, line = position * 7919 % (len(data) + 1), position % len(lines)
        new_lines = {"drop line": [], "repeat line": [lines[line]] * 2, "replace line": [junk]}
        if kind in new_lines:
            data = b"\n".join([*lines[:line], *new_lines[kind], *lines[line + 1 :]])
        else:
            data = data[:at] + (b"" if kind == "cut" else junk + data[at + (kind == "replace") :])
    return data


@pytest.mark.parametrize("name", FORMATS)
def test_damage_gives_a_result_or_an_error_that_names_the_file(write, name):
    read, content = FORMATS[name]
    data = content if isinstance(content, bytes) else content.encode()
    read(write("damaged", data))

    @settings(max_examples=400 if name in ("fam", "fam dvi") else 40)
    @given(edits)
    def check(edits):
        message = "damaged"
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            try:
                read(write("damaged", damaged(data, edits)))
            except InputError as error:
                message = str(error)
        assert "damaged" in message or "lower --rate" in message

    check()
