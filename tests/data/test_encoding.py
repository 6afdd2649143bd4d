import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from bandit_bench.data.encoding import Encoder, looks_like_images
from bandit_bench.data.schema import infer
from bandit_bench.errors import BenchError
from tests.problems import opened, settings


def columns_of(frame):
    return infer(pd.DataFrame(frame).rename(columns=str), (), trusted=True)[1]


def encoded(frame, encoding):
    columns = columns_of(frame)
    return Encoder(columns, encoding)(columns, np.arange(len(columns)))


def messy(seed, scale=1.0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "skewed": scale * rng.lognormal(size=80),
            "gaps": np.where(rng.random(80) < 0.2, np.nan, rng.integers(5, size=80)),
            "narrow": rng.integers(200, 256, 80).astype(np.uint8),
            "flag": rng.random(80) < 0.5,
            "word": rng.choice(["a", "b", "c", None], 80),
        }
    )


@given(
    seed=st.integers(0, 999),
    exponent=st.integers(-200, 200),
    encoding=st.sampled_from(["unit", "standard", "bins", "pixels", "components"]),
)
def test_contexts_are_finite_and_each_depends_on_its_own_row_alone(seed, exponent, encoding):
    columns = columns_of(messy(seed, 10.0**exponent))
    encoder = Encoder(columns, encoding)
    contexts, rows = encoder(columns, np.arange(80)), np.array([7, 3, 7])
    assert np.isfinite(contexts).all()
    assert np.abs(contexts).max() < 60
    np.testing.assert_allclose(encoder(columns, rows), contexts[rows], atol=1e-4)


@given(seed=st.integers(0, 999), exponent=st.integers(-200, 200))
def test_a_columns_unit_and_a_constant_column_change_nothing(seed, exponent):
    changed = messy(seed, 10.0**exponent).assign(constant=7, same="x")
    for encoding in ("standard", "bins"):
        first, second = encoded(messy(seed), encoding), encoded(changed, encoding)
        np.testing.assert_allclose(second, first, atol=1e-4)


def test_the_simple_encodings_have_the_values_that_their_names_say():
    frame = np.array([[3, 4], [0, 255], [6, 8]], np.uint8)
    np.testing.assert_allclose(encoded(frame, "unit"), [[0.6, 0.8], [0, 1], [0.6, 0.8]], 1e-6)
    np.testing.assert_allclose(encoded(frame, "pixels"), frame / 255, 1e-6)
    np.testing.assert_allclose(
        encoded(frame, "standard")[:, 0], [0, -(1.5**0.5), 1.5**0.5], atol=1e-6
    )


def test_images_are_told_from_other_wide_tables_by_their_contents():
    rng = np.random.default_rng(0)
    assert looks_like_images(columns_of(load_digits().data))
    assert not looks_like_images(columns_of(rng.integers(256, size=(1000, 64))))
    assert not looks_like_images(columns_of(rng.standard_normal((1000, 2)) @ rng.random((2, 100))))


def test_too_many_features_and_none_are_both_refused():
    words = np.arange(600)[:, None] % 250 + np.zeros(100, int)
    with pytest.raises(BenchError, match="25,000 features after encoding"):
        encoded(pd.DataFrame(words).astype("category"), "standard")
    with pytest.raises(BenchError, match="no column is left"):
        opened("data=file data.label=y", data_frame=pd.DataFrame({"x": 1, "y": [0, 1, 0]}))


@pytest.mark.usefixtures("large_data")
@pytest.mark.parametrize(
    ("name", "rows", "arms", "images"),
    [
        ("statlog", 58_000, 7, False),
        ("magic", 19_020, 2, False),
        ("covertype", 581_012, 7, False),
        ("mnist", 60_000, 10, True),
        ("mushroom", 8124, 2, False),
        ("adult", 48_842, 2, False),
    ],
)
def test_the_known_tables_are_whole(name, rows, arms, images):
    table = settings(f"data={name}").world.read().table
    assert (len(table), len(table.arms), looks_like_images(table.columns)) == (rows, arms, images)


def test_a_short_copy_of_a_known_table_is_refused(tmp_path, monkeypatch, customers):
    customers.to_parquet(tmp_path / "adult.parquet")
    monkeypatch.setenv("BANDIT_BENCH_DATA", str(tmp_path))
    with pytest.raises(BenchError, match="should have 48,842 rows"):
        settings("data=adult").world.read()


@pytest.mark.parametrize("wild", [-999, 1e9, -1e300, [50, -1e3, 1e5, 1e30]])
@pytest.mark.parametrize(
    ("encoding", "width"), [("bins", 2), ("bins", 100), ("bins", 140), ("components", 20)]
)
def test_a_few_wild_values_do_not_flatten_a_column(encoding, width, wild):
    numbers = np.random.default_rng(0).uniform(-1, 1, (400, width))
    numbers[:4, 0] = wild
    contexts, column = encoded(numbers, encoding)[4:], numbers[4:, 0]
    # A ridge model can recover the column only if it still has its scale.
    gram = contexts.T @ contexts + 10 * np.eye(contexts.shape[1])
    fitted = contexts @ np.linalg.solve(gram, contexts.T @ column)
    assert np.std(fitted - column) < 0.1 * column.std()


def test_a_wild_row_does_not_make_a_table_an_image():
    numbers = np.random.default_rng(0).normal(size=(300, 70))
    numbers[:2] = [[-9999], [9999]]
    assert not looks_like_images(columns_of(numbers))


def test_a_gap_in_a_new_row_is_filled_with_the_median():
    schema, columns = infer(pd.DataFrame({"x": [1.0, 2, 9]}), (), trusted=True)
    encoder, new = Encoder(columns, "standard"), schema.columns(pd.DataFrame({"x": [None, 2]}))
    np.testing.assert_array_equal(*encoder(new, np.arange(2)))
