import pytest

from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import Person, Sex
from forensic_cli.io.pedigrees import read_pedigree, read_pedigree_file

TRIO = {
    "Father": Person(sex=Sex.MALE),
    "Mother": Person(sex=Sex.FEMALE),
    "c": Person("Father", "Mother"),
}
HEADER = "id,father,mother,sex\n"


@pytest.mark.parametrize(
    "text",
    [
        "c Father Mother 0\nFather 0 0 1\n  Mother  0 0 2 \n",
        "Father,,,1,\nMother,*,.,2,\nc,Father,Mother,,\n",
        "F1 Father 0 0 1 -9 A A\nF1 Mother 0 0 2 -9 A C\nF1 c Father Mother -9 -9 A C\n",
        "#FID\tIID\tPAT\tMAT\tSEX\nF\tFather\t0\t0\t1\nF\tMother\t0\t0\t2\nF\tc\tFather\tMother\tNA\n",
        "Our family of three\nid fid mid sex\nFather NA NA 1\nMother - - 2\nc Father Mother U\n",
        "Family\nGender;MomID;DadID;ID;Notes\nMALE;;;Father;\nf;;;Mother;x\n;Mother;Father;c;\n",
    ],
)
def test_forms(write, text):
    assert read_pedigree(write("p", text)).people == TRIO


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + "a,0,0,1\na,0,0,1\n", "line 3.*a is repeated from line 2"),
        ("F1 a 0 0 1\nF2 a 0 0 1\n", "a is repeated"),
        (HEADER + "0,0,0,1\n", "0 cannot be an id"),
        (HEADER + "a,0,0,3\n", "3 is not a sex"),
        (HEADER + "c,f,m,1\n", "line 2: f, the father of c.*--add-founders"),
        ("id,father,mother\na,0,0\n", "no column sex"),
        ("a 0 0\n", "3 cells"),
        ("a 0 0 1\nb 0 0\n", "line 2: 3 cells"),
        (HEADER, "no rows"),
    ],
)
def test_refusals(write, text, words):
    with pytest.raises(InputError, match=words):
        read_pedigree(write("p", text))


def test_founders_can_be_added_and_na_can_be_someone(write):
    people = read_pedigree(write("p", HEADER + "NA,0,0,0\nc,NA,m,1\n"), add_founders=True).people
    assert (people["c"].father, people["m"].sex) == ("NA", Sex.FEMALE)


def test_further_columns(write):
    text = "id,father,mother,sex,Twin,Missing\na,0,0,1,t,1\nb,0,0,0,t,\nc,0,0,2,NA,\nd,0,0,1,NA,\n"
    pedigree, columns, places = read_pedigree_file(write("p", text))
    assert [pedigree.genome(person) for person in "abcd"] == list("aacd")
    assert (columns, places["b"]) == (
        {"missing": dict.fromkeys("bcd", "") | {"a": "1"}},
        "p, line 3",
    )
