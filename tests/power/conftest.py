import pytest

FREQS = """marker\tallele\tfreq
TH01\t9.3\t0.2
TH01\t10\t0.7
TH01\t6\t0.1
vWA\t14\t0.4
vWA\t15\t0.3
vWA\t16\t0.2
vWA\t17\t0.1
"""
X_FREQS = "DXS1\t10\t0.5\nDXS1\t11\t0.3\nDXS1\t12\t0.2\n"
FAMILY = """id father mother sex
gf 0 0 M
gm 0 0 F
father gf gm M
uncle gf gm M
mother 0 0 F
child father mother M
"""


@pytest.fixture
def lab(write):
    """Small files in the working folder. x.tsv is f.tsv with an X marker."""
    write("f.tsv", FREQS)
    write("x.tsv", FREQS + X_FREQS)
    write("family.ped", FAMILY)
    write("stain.tsv", "id\tTHO1\tVWA\nstain\t6/9.3\t14/14\n")
    write("gm.tsv", "id\tTH01\tvWA\ngm\t6/9.3\t14/17\n")
