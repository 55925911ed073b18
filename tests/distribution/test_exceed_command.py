import pytest

DICE = "examples/exceed/dice.tsv"
SIBLINGS = "examples/exceed/siblings.tsv"
HEADER = "item,lr,p_hp,p_hd\n"
TWO = HEADER + "a,0,0,0.5\na,2,1,0.5\nb,0.5,0.25,0.5\nb,1.5,0.75,0.5\n"


def test_rows_come_in_the_order_asked(forensic):
    result = forensic("exceed -p 0.25 -t 3,0 -t 1 --database-size 1000", TWO)
    assert " ".join(result.rows[0]) == "threshold truth probability lower upper method expected"
    assert result.numbers("threshold") == [3, 3, 0, 0, 1, 1, 1, 1]
    assert result.column("truth") == ["hp", "hd"] * 4
    assert result.numbers("probability") == [0, 0, 1, 0.5, 0.75, 0.25, 0.75, 0.25]
    assert result.column("expected") == ["", "0", "", "500", "", "250", "", "250"]
    assert result.err == ""


def test_dice_agree_with_counting(forensic):
    result = forensic(f"exceed -t 7775,7776,6480 --database-size 7776 {DICE}")
    assert result.column("truth") == ["-"] * 3
    assert result.numbers("expected") == pytest.approx([1, 0, 1])


@pytest.mark.parametrize("method", ["exact", "bounds", "sample", "importance"])
def test_the_ends_of_the_inverse(forensic, method):
    result = forensic(f"exceed -p 0,1,1/2 -n 1000 --method {method}", TWO)
    assert result.numbers("threshold")[::2] == [3, 0, 0]
    assert set(result.column("method")) == {method}


def test_the_inverse_under_hp(forensic):
    assert forensic("exceed -p 0.8 --under hp", TWO).numbers("threshold") == [1, 1]


def test_infinity_exceeds_every_threshold(forensic):
    table = HEADER + "a,0.5,0.5,1\na,inf,0.5,0\nb,0,0,0.5\nb,2,1,0.5\n"
    assert forensic("exceed -t 1e5000", table).numbers("probability") == [0.5, 0]
    forensic("exceed -p 0.1 --under hp", table).assert_refused("inf", "0.5")


@pytest.mark.parametrize("method", ["exact", "bounds", "importance"])
def test_a_tail_below_the_floor_keeps_an_upper_limit(forensic, method):
    table = "item,value,p\n" + "".join(f"{i},1,1\n{i},1e200,1e-100\n" for i in range(4))
    result = forensic(f"exceed -t 1e700,1e800 -n 1000 --method {method}", table)
    assert (result.numbers("probability"), result.numbers("upper")) == ([0, 0], [1e-300, 0])


def test_a_certain_exclusion(forensic):
    table = HEADER + "a,0,0,1\na,inf,1,0\nb,2,1,1\n"
    for method in ("exact", "bounds", "importance"):
        result = forensic(f"exceed -t 0 --method {method} -n 10", table)
        assert result.numbers("upper") == [1, 0]


def test_a_tie_widens_the_bounds_with_a_warning(forensic):
    result = forensic(f"exceed -t 120 --method bounds {DICE}")
    (true,) = forensic(f"exceed -t 120 {DICE}").numbers("probability")
    assert result.numbers("lower")[0] <= true <= result.numbers("upper")[0]
    assert "wider" in result.err


def test_too_few_draws_for_the_inverse(forensic):
    assert "cannot show" in forensic(f"exceed -p 1e-6 --method sample -n 100 {SIBLINGS}").err


def test_the_seed_decides_the_draws(forensic):
    line = f"exceed -t 10 --method sample -n 2000 {SIBLINGS}"
    assert forensic(line).out == forensic(line).out != forensic(f"{line} --seed 2").out


def test_an_item_may_span_files_and_is_rescaled(forensic, write):
    first = write("a.csv", "Marker;LR;P(Hp);P(Hd)\nx;0,5;0,25;0,4999995\n")
    second = write("b.tsv", "p_hd\tp_hp\tlog10_lr\titem\tnote\n0.4999995\t0.75\t1\tx\thigh\n")
    assert forensic(f"exceed -t 1 {first} {second}").numbers("probability") == [0.75, 0.5]


def test_a_header_alone(forensic):
    forensic("exceed -t 1", HEADER).assert_refused("no rows")
    assert forensic("exceed -t 1 --allow-empty", HEADER).out.startswith("threshold\ttruth\t")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (HEADER + "a,1,0.9,1\n", ["a", "sum", "p_hp", "0.9"]),
        (HEADER + "a,1,1,1\na,1,1,1\n", ["sum", "twice"]),
        (HEADER + "vWA,1,1,1\nVWA,1,1,1\n", ["vWA", "VWA", "twice"]),
        (HEADER + "a,-1,1,1\n", ["line 2", "negative"]),
        (HEADER + "a,1,1.5,1\na,2,-0.5,0\n", ["line 3", "p_hp", "negative"]),
        (HEADER + "a,1,inf,1\n", ["line 2", "no probability"]),
        (HEADER + "a,1,nan,1\n", ["line 2", "not a number"]),
        (HEADER + "a,1e9999999,1,1\n", ["line 2", "limit"]),
        (HEADER + ",1,1,1\n", ["line 2", "empty"]),
        ("item,lr,p_hp\na,1,1\n", ["p_hd"]),
        ("case,item,lr\n1,a,2\n", ["no distribution table"]),
        ("item,value,p\nx,0,0.5\nx,1,0.5\ny,inf,0.5\ny,1,0.5\n", ["x can be 0", "y is inf"]),
    ],
)
def test_bad_tables(forensic, table, words):
    forensic("exceed -t 1", table).assert_refused(*words)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("", "-t"),
        ("-t -1", "negative"),
        ("-t nan", "not a number"),
        ("-t inf", "finite"),
        ("-t 1,000,000", "commas"),
        ("-t ,", "needs a number"),
        ("-p 2", "0 to 1"),
        ("-p 0/0", "0 to 1"),
        ("-p 1e-400", "limit"),
        ("-t 1 --width nan", "--width"),
        ("-t 1 --width 0", "--width"),
        ("-t 1 --method importance -n 1", "2 draws"),
        (f"-t 1 {SIBLINGS}", "only p"),
    ],
)
def test_bad_options(forensic, options, word):
    forensic(f"exceed {DICE} {options}").assert_refused(word)


def test_exact_is_refused_when_too_large(forensic):
    rows = (f"{i},{1 + (v + 1) ** 0.5 / (i + 2)},0.0005\n" for i in range(3) for v in range(2000))
    table = "item,value,p\n" + "".join(rows)
    forensic("exceed -t 1 --method exact", table).assert_refused("bounds")


@pytest.mark.parametrize(("table", "label"), [(DICE, "Probability"), (SIBLINGS, "Hd true")])
def test_the_plot(forensic, folder, table, label):
    assert forensic(f"exceed -t 0,100 {table} --plot out.svg").err == ""
    assert label in (folder / "out.svg").read_text()
