import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bandit_bench.data.load import load
from bandit_bench.data.logs import Roles, load_log
from bandit_bench.errors import BenchError


def read(content, name="t.csv", **settings):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load(name, **{"label": "outcome"} | settings)


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def assert_same(first, second):
    assert first.arms == second.arms
    np.testing.assert_array_equal(first.labels, second.labels)
    np.testing.assert_allclose(first.columns.numbers, second.columns.numbers)
    np.testing.assert_array_equal(first.columns.codes, second.columns.codes)


SAVED = {
    "tabs": lambda f: csv(f, sep="\t"),
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "byte-order mark": lambda f: csv(f).encode("utf-8-sig"),
    "Windows": lambda f: csv(f, lineterminator="\r\n").encode("cp1252"),
    "UTF-16": lambda f: csv(f, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "empty rows": lambda f: csv(f).replace("buy\n", "buy\n\n,,,,\n") + "\n\n",
    "title": lambda f: "Customers, by outcome\n\n" + csv(f),
    "padded title": lambda f: "Outcome;;;;\n;;;;\n" + csv(f, sep=";", decimal=","),
    "sep line": lambda f: "sep=;\n" + csv(f, sep=";"),
    "footer": lambda f: csv(f) + "300 rows exported\n",
    "header twice": lambda f: csv(f[:100]) + csv(f[100:]),
    "label's case and spaces": lambda f: csv(f.rename(columns={"outcome": " OutCome "})),
    "spaces after commas": lambda f: csv(f).replace(",", ", "),
    "closing delimiters": lambda f: csv(f).replace("\n", ",\n"),
    "pandas' index": lambda f: f.to_csv(),
    "thousands": lambda f: csv(f.assign(income=f.income.map("{:,.2f}".format))),
    "currency": lambda f: csv(f.assign(income=f.income.map("${:.2f}".format))),
    "TRUE": lambda f: csv(f).replace("True", "TRUE", 20),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(customers, how):
    assert_same(read(SAVED[how](customers)).table, read(customers).table)


def test_a_clean_file_holds_the_frames_values_and_says_what_they_are(customers):
    loaded = read(customers)
    np.testing.assert_array_equal(loaded.table.columns.numbers, customers[["age", "income"]])
    assert list(np.array(loaded.table.arms)[loaded.table.labels]) == list(customers.outcome)
    assert loaded.account == [
        "300 rows, 4 columns, 3 arms: buy, café, leave",
        "numeric: age, income",
        "categorical (3 values): city",
        "boolean: member",
    ]


def test_parquet_csv_and_a_frame_give_the_same_contexts(customers):
    from bandit_bench.data.encoding import Encoder

    tables = [
        read(customers).table,
        read(customers.to_parquet(), "t.parquet").table,
        load(customers, "outcome").table,
    ]
    first, *others = (Encoder(t.columns, "bins")(t.columns, np.arange(300)) for t in tables)
    for other in others:
        np.testing.assert_array_equal(other, first)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(300)),
        ("stamp", 1000 + 7 * np.arange(300)),
        ("k", np.random.default_rng(0).permutation(300)),
        ("customer_id", np.random.default_rng(0).choice(10**9, 300)),
        ("who", [f"C-{i}" for i in range(300)]),
    ],
)
def test_an_id_is_not_a_feature_unless_it_is_kept(customers, name, values):
    with_id = customers.assign(**{name: values})
    loaded = read(with_id)
    assert_same(loaded.table, read(customers).table)
    assert "not used" in loaded.schema.kinds[name]
    assert "not used" not in read(with_id, keep=[name]).schema.kinds[name]


def test_large_distinct_numbers_are_not_taken_for_an_id(customers):
    paid = np.random.default_rng(0).choice(10**6, 300, replace=False)
    assert read(customers.assign(paid=paid)).schema.kinds["paid"] == "numeric"


def test_a_numeric_column_with_a_few_gaps_stays_numeric(customers):
    income = customers.income.astype(object)
    income[:4] = ["n/a", "", "?", "#DIV/0!"]
    assert read(customers.assign(income=income)).schema.kinds["income"] == "numeric, 4 missing"


def test_rows_without_a_label_are_counted(customers):
    loaded = read(customers.assign(outcome=customers.outcome.mask(customers.index < 7)))
    assert len(loaded.table) == 293
    assert "7 rows without a label are left out" in loaded.account


def test_labels_keep_their_own_names_and_numbers_their_order(customers):
    assert read(customers.assign(outcome=[10.0, 2.0, 1.0] * 100)).table.arms == ("1", "2", "10")
    words = read(customers.assign(outcome=["None", "NA", "EU"] * 100))
    assert words.table.arms == ("EU", "NA", "None")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_dates_become_numbers(customers, spelling):
    days = pd.Timestamp("1970-01-01") + pd.to_timedelta(customers.age, "D")
    numbers = read(customers.assign(day=days.dt.strftime(spelling))).table.columns.numbers
    np.testing.assert_array_equal(numbers[:, -1], 86_400 * customers.age)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.assign(outcome=f.income), "'outcome' looks continuous"),
        (lambda f: f.assign(outcome="yes"), "'outcome' has only one value"),
        (lambda f: f.rename(columns={"outcome": "outcomes"}), "Did you mean 'outcomes'"),
        (lambda f: f.assign(outcome=["Buy", "buy", "go"] * 100), "differ only in letter case"),
        (lambda f: f.assign(age=["forty", *f.age[1:]]), "'age' is numeric, but data row 1"),
        (lambda f: f.assign(day=["01/02/2024", "03/04/2024"] * 150), "day or month first"),
        (lambda f: "a\toutcome\n" + "1,234\tx\n987\ty\n" * 5, "decimal mark or a thousands"),
        (lambda f: csv(f) + "1,2,New York, NY,True,buy\n", "more cells|cannot read"),
        (lambda f: csv(f).replace("income", "age", 1), "two columns are named 'age'"),
        (lambda f: "", "holds no table"),
        (lambda f: csv(f[:0]), "holds no table"),
        (lambda f: bytes(range(256)) * 9, "not text|cannot read|no table"),
        (
            lambda f: pd.DataFrame({"x": 1, "outcome": np.arange(9000) % 1500}),
            "limit is 1,000 arms",
        ),
    ],
)
def test_a_bad_or_ambiguous_file_is_refused_by_its_cause(customers, spoil, message):
    with pytest.raises(BenchError, match=message):
        read(spoil(customers))


def test_a_cut_off_parquet_file_is_refused(customers):
    with pytest.raises(BenchError, match="not a readable Parquet file"):
        read(customers.to_parquet()[:-50], "t.parquet")


@pytest.mark.parametrize("bad", [0, 1.5, -0.1, np.nan])
def test_a_propensity_outside_its_range_is_named_with_its_row(customers, bad):
    log = customers.assign(r=1.0, p=[0.5, bad, *[0.5] * 298])
    with pytest.raises(BenchError, match=r"'p' must be above 0.*row 2"):
        load_log(log, Roles("outcome", "r", propensity="p"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("arm", ["€5 off", "½", "Ã", "naïve – “x”"])
def test_text_is_decoded_by_rule(arm, encoding):
    content = "w,outcome\n" + f"£1.50,{arm}\n£2.25,0\n" * 5
    table = read(content.encode(encoding)).table
    assert (table.arms, table.columns.numbers[0, 0]) == (("0", arm), 1.5)


def test_a_packed_file_is_read_and_judged_by_its_unpacked_size(customers, monkeypatch):
    content, sizes = csv(customers).encode(), []
    monkeypatch.setattr("bandit_bench.data.files.require_memory", lambda n, *_: sizes.append(n))
    assert_same(read(gzip.compress(content), "t.csv.gz").table, read(content).table)
    assert sizes[0] == sizes[1]
    with pytest.raises(BenchError, match=r"cannot read t\.csv\.gz"):
        read(gzip.compress(content)[:-50], "t.csv.gz")


@pytest.mark.parametrize("label", ["3", "high", "y"])
def test_a_row_of_data_is_never_taken_for_the_header(label):
    with pytest.raises(BenchError, match="has no header"):
        read("7,8,9,high\n4,5,6,low\n9,10,11,high\n3,8,5,high\n2,3,1,low\n", label=label)


@pytest.mark.parametrize(
    ("header", "label"), [("0,1,2", "2"), ("2019,2020,y", "y"), (",w,y", "y"), ("1,5,z", "z")]
)
def test_a_header_may_look_a_little_like_data(header, label):
    assert len(read(header + "\n" + "1,5,y\n2,7,n\n" * 5, label=label).table) == 10


def test_a_late_cell_settles_the_files_decimal_mark():
    content = "a;b;outcome\n" + "1,234;1;x\n2,345;2;y\n" * 50 + "1,234;0,5;x\n"
    assert read(content).table.columns.numbers[0, 0] == 1.234


def test_every_unused_column_is_named(customers):
    wide = customers.assign(**{f"e{i}": np.nan for i in range(40)}).set_axis(list(customers.city))
    account = "\n".join(load(wide, "outcome").account)
    assert "e38, e39" in account
    assert "an index without a name is not used" in account


def test_parquets_index_and_lists_are_columns_that_can_be_dropped(customers):
    ragged = [[1] * (i % 3) for i in range(300)]
    content = customers.assign(tags=ragged).set_index("age").to_parquet()
    assert_same(read(content, "t.parquet", drop=["tags"]).table, read(customers).table)


def test_too_wide_a_file_is_refused_unread(monkeypatch):
    monkeypatch.delattr("duckdb.connect")
    with pytest.raises(BenchError, match="20,001 columns"):
        read("".join(f"c{i}," for i in range(20_001)) + "outcome\n" + "1," * 20_001 + "a\n")


def test_a_working_folder_named_like_a_partition_adds_no_column(customers, monkeypatch, tmp_path):
    (tmp_path / "a=b").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "a=b"))
    assert list(read(customers).schema.kinds) == ["age", "income", "city", "member"]
