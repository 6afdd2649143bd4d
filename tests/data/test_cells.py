import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from bandit_bench.data.frames import plain
from bandit_bench.data.schema import infer
from bandit_bench.errors import BenchError

MOMENTS = pd.Series(pd.to_datetime(["2024-05-02 14:09", "2024-06-30 02:00", "2023-12-01 00:30"]))


def read(cells, **options):
    return infer(pd.DataFrame({"w": cells}), options.get("keep", ()), trusted=False)


def numbers(cells):
    return read(cells)[1].numbers[:, 0].tolist()


def seconds(moments):
    return [moment.timestamp() for moment in moments]


@pytest.mark.parametrize(
    "cells",
    [
        ("-$1,234.50", "$7.00"),
        ("$-1,234.50", "$ 7"),
        ("($1,234.50)", "$7"),
        ("$ (1,234.50)", "7"),
        ("−1234.5", "+7"),
        ("–1 234,50 €", "7,00 €"),
        ("1.234,50- EUR", "7 EUR"),
        ("USD -1,234.50", "USD 7"),
        ("-R$ 1.234,50", "R$ 7,00"),
        ("CHF-1’234.50", "CHF 7.00"),
        ("-1\u202f234,5\u00a0zł", "7 zł"),
        ("kr. -1.234,50", "kr. 7"),
        ("-₹1,234.5", "₹７"),
        ("(1234.5%)", "7 %"),
        ("-1,2345E+03", "7"),
        (Decimal("-1234.500"), Decimal("7")),
    ],
)
def test_amounts_are_read_however_they_are_written(cells):
    assert numbers(cells) == [-1234.5, 7]


def test_an_accountants_dash_is_zero_and_a_lakh_is_grouped():
    assert numbers(["$ -", "$1,23,456.00"]) == [0, 123456]
    assert numbers(["17,- €", "17,50- €"]) == [17, -17.5]


@pytest.mark.parametrize(
    "spelling", ["10.0.0.{}", "1.{}.3", "Marketing 1{}", "{}:00-23:00", "C-{}"]
)
def test_names_with_digits_are_not_amounts_or_dates(spelling):
    schema, _ = read([spelling.format(i % 12) for i in range(60)])
    assert schema.kinds["w"] == "categorical (12 values)"


@pytest.mark.parametrize(
    "spelling",
    [
        "%m/%d/%y %H:%M",
        "%d/%m/%y %H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y %I:%M %p",
        "%d-%b-%y %H:%M",
        "%A, %B %d, %Y at %I:%M:%S %p",
        "%Y/%m/%d %H:%M:%S.%f",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M UTC",
        "%a, %d %b %Y %H:%M:%S +0000",
        "%Y年%m月%d日 %H:%M",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_dates_are_read_however_they_are_written_and_sorted(spelling, order):
    assert numbers(MOMENTS.dt.strftime(spelling)[::order]) == seconds(MOMENTS[::order])


def test_months_times_of_day_and_typed_dates_are_read():
    assert numbers(["Jan-70", "February 1970", "1970-03"]) == [0, 31 * 86_400, 59 * 86_400]
    assert numbers(["0:01", "1:00 PM", "25:00:00", "1 days 00:00:01"]) == [60, 46800, 90000, 86401]
    days = [datetime.date(1970, 1, 2), datetime.date(1970, 1, 1)]
    assert numbers(days) == numbers(pd.array(days, pd.ArrowDtype(pa.date32()))) == [86_400, 0]
    assert numbers([datetime.time(0, 1), datetime.time(0, 0, 1, 500_000)]) == [60, 1.5]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$5", "€6"], "row 2 has '€6'.*one unit"),
        (["5%", "0.06"], "row 2 has '0.06'"),
        (["1.5", "2.5", "3,5"], "row 3 has '3,5'"),
        (["987", "1.234"], "row 2 has '1.234'.*thousands"),
        ([f"${i}.5M" for i in range(20)], r"row 1 has '\$0.5M'"),
        ([f"{i} kg" for i in range(20)], "row 1 has '0 kg'"),
        ([f"${i}" for i in range(20)] + ["free"] * 50, "row 21 has 'free'"),
        (["2024-01-31", "2024-02-30", "2024-03-01"], "row 2 has '2024-02-30'"),
        (["13/01/24", "14/01/24", "01/15/24"], "row 3 has '01/15/24'"),
        (["2024-01-31", "2024-02-01", "soon"], "row 3 has 'soon'"),
        (["-0:30", "0:30"], "row 1 has '-0:30'"),
        (["01/02/24", "03/04/24"], "day or month first"),
        (["24/06/30", "24/06/01"], "day or year first"),
        (["06/30/55", "06/30/75"], "century"),
        (["3 März 2024", "4 März 2024"], "row 1 has '3 März 2024'"),
        ([[1, 2], [3, 4], [5]], "row 3 has 1 values"),
        ([{"a": 1}, {"a": 2}], "records"),
        ([[[1]], [[2]]], "nested"),
    ],
)
def test_what_cannot_be_read_is_refused_by_column_row_and_value(cells, message):
    with pytest.raises(BenchError, match=f"'w'.*{message}"):
        read(cells)


@pytest.mark.parametrize(
    ("cells", "new"),
    [
        (["13/01/2024", "01/02/2024"], 1),
        (["01/13/24", "01/02/24"], 1),
        (["1,5", "1,234"], 1),
        (["1.234,5", "1.234"], 1),
        (["$1.5", "$1,234"], 1),
        (["007", "7", "a"], 0),
        (["2024-01-01", None], 1),
        (pd.to_timedelta([1, 2], "h"), 1),
        ([[1.5, 2], [3, 4], None], 1),
        ([[1.5, 2], [3, 4], None], 2),
    ],
)
def test_one_new_row_is_read_as_the_table_was(cells, new):
    schema, columns = read(cells)
    row = schema.columns(pd.DataFrame({"w": cells, "other": [[{}]] * len(cells)}).iloc[[new]])
    np.testing.assert_array_equal(row.numbers[0], columns.numbers[new])
    np.testing.assert_array_equal(row.codes[0], columns.codes[new])


def test_new_rows_of_another_kind_are_refused():
    with pytest.raises(BenchError, match="'w' held dates"):
        read(MOMENTS)[0].columns(pd.DataFrame({"w": [45000]}))


@pytest.mark.parametrize(
    "cells", [[[1, 2], [3, 4]], list(np.array([[1, 2], [3, 4]])), ["[1, 2]", "[3. 4.]"]]
)
def test_lists_of_one_length_are_that_many_columns(cells):
    schema, columns = read(cells)
    assert (list(schema.numeric), columns.numbers.tolist()) == (["w[0]", "w[1]"], [[1, 2], [3, 4]])


def test_a_named_index_is_a_column(customers):
    pd.testing.assert_frame_equal(plain(customers.set_index(["age", "income"])), customers)
    pd.testing.assert_frame_equal(plain(customers.set_index("age", drop=False)), customers)


@pytest.mark.parametrize(
    ("values", "used"),
    [
        (np.random.default_rng(0).choice(10**5, 400, replace=False), True),
        (pd.date_range("2024-01-01", periods=400), True),
        (np.arange(400), False),
        (np.random.default_rng(0).choice(1000, 400, replace=False), False),
    ],
)
def test_the_order_of_the_rows_does_not_make_an_id(values, used):
    for cells in (np.sort(values), np.random.default_rng(0).permutation(values)):
        assert ("w" in read(cells)[0].numeric) == used
