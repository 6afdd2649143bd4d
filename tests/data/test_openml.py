"""Downloads from a stand-in for OpenML on the loopback address."""

import hashlib
import sys
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from bandit_bench.data import openml_cache, openml_server, openml_table
from bandit_bench.errors import BenchError
from tests.problems import settings

FRAME = pd.DataFrame(
    {
        "serial": range(40),
        "class:": ["g"] * 20 + ["h"] * 20,
        "size": [i * 7 % 11 + 0.5 if i else None for i in range(40)],
        "colour": [("red", "blue", None)[i % 3] for i in range(40)],
        "grade": [1.0, 2.0, 3.0, None] * 10,
        "ripe": [True, False] * 20,
        "leak": [0] * 20 + [1] * 20,
    }
)
HEADER = (
    "@relation t\n@attribute serial numeric\n@attribute class: {g,h,unused}\n"
    "@attribute size numeric\n@attribute colour {red,green,blue}\n@attribute grade {1,2,3}\n"
    "@attribute ripe {TRUE,FALSE}\n@attribute leak integer\n@data\n"
)
ROWS = FRAME.astype({"grade": "Int64"}).to_csv(header=False, index=False, na_rep="?")
ARFF = (HEADER + ROWS.replace("True", "TRUE").replace("False", "FALSE")).encode()
PARQUET = FRAME.to_parquet()


def xml(root, inner):
    text = f"<{root}>{inner}</{root}>".replace("<", "<oml:").replace("<oml:/", "</oml:")
    return text.replace(">", ' xmlns:oml="http://openml.org/openml">', 1).encode()


def refusal(code, message):
    return 412, xml("error", f"<code>{code}</code><message>{message}</message>")


BUSY, GATEWAY, ABSENT = refusal(107, "Database connection error"), (504, b"<html>"), (404, b"")


class Handler(BaseHTTPRequestHandler):
    """A path's `faults` are served first, one for each request."""

    def do_GET(self):
        server, path = self.server, self.path.removeprefix("/api/v1/xml").lstrip("/")
        server.requests[path] += 1
        here = f"http://127.0.0.1:{server.server_port}"
        pages = {
            "data/7": xml(
                "data_set_description",
                f"<url>{here}/arff</url><status>{server.status}</status>"
                + f"<parquet_url>{here}/parquet</parquet_url>" * server.has_parquet
                + "<default_target_attribute>class:</default_target_attribute>"
                "<row_id_attribute>serial</row_id_attribute>"
                "<ignore_attribute>leak</ignore_attribute>"
                f"<md5_checksum>{hashlib.md5(server.arff).hexdigest()}</md5_checksum>",
            ),
            "data/qualities/7": xml(
                "data_qualities",
                "<quality><name>NumberOfFeatures</name><value>7.0</value></quality>"
                "<quality><name>NumberOfInstances</name><value>40.0</value></quality>",
            ),
            "data/features/7": xml(
                "data_features",
                "".join(
                    f"<feature><name>{name}</name><data_type>nominal</data_type></feature>"
                    for name in ("class:", "colour", "grade", "ripe")
                ),
            ),
            "arff": server.arff,
            "parquet": PARQUET,
        }
        fault = server.faults[path].pop(0) if server.faults[path] else None
        if fault == "hang":
            server.released.wait(30)
        if fault in ("hang", "drop"):
            return
        good = (200, pages[path]) if path in pages else refusal(111, "Unknown dataset")
        status, body = fault if isinstance(fault, tuple) else good
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2 if fault == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.faults, server.requests, server.released = (
        defaultdict(list),
        Counter(),
        threading.Event(),
    )
    server.arff, server.has_parquet, server.status = ARFF, True, "active"
    server.url = f"http://127.0.0.1:{server.server_port}/api/v1/xml"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("BANDIT_BENCH_OPENML", server.url)
    monkeypatch.setattr(openml_cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(openml_server, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(openml_table, "_CELLS_AT_ONCE", 100)
    monkeypatch.delenv("BANDIT_BENCH_DATA", raising=False)
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def fetch(words="data=openml data.id=7"):
    return settings(words).world.read()


def cached(tmp_path):
    return list((tmp_path / "cache" / "openml").iterdir())


def test_parquet_is_preferred_and_then_needs_no_server(server, tmp_path):
    first = fetch()
    assert (len(first.table), first.table.arms, server.requests["arff"]) == (40, ("g", "h"), 0)
    assert first.schema.kinds == {
        "size": "numeric, 1 missing",
        "colour": "boolean, 13 missing",
        "grade": "categorical (3 values), 10 missing",
        "ripe": "boolean",
    }
    (path,) = cached(tmp_path)
    written = path.stat().st_mtime_ns
    server.requests.clear()
    assert fetch().table.checksum() == first.table.checksum()
    assert (server.requests.total(), path.stat().st_mtime_ns) == (0, written)

    path.write_bytes(path.read_bytes()[:-20])
    assert fetch().table.checksum() == first.table.checksum()


@pytest.mark.parametrize(
    "fault",
    [None, ABSENT, (200, PARQUET[:-9]), (200, FRAME[:30].to_parquet())],
    ids=["not named", "absent", "cut off", "short of rows"],
)
def test_without_a_whole_parquet_file_the_arff_gives_the_same_table(server, tmp_path, fault):
    data = 7
    first = openml_cache.fetch(data)
    cached(tmp_path)[0].unlink()
    server.has_parquet, server.faults["parquet"] = bool(fault), [fault]
    pd.testing.assert_frame_equal(openml_cache.fetch(data), first)
    assert server.requests["arff"] == 1


def test_a_sparse_set_is_filled_in_with_zeros_and_first_values(server):
    rows = "{}\n{1 h,2 2.5,3 blue}\n" * 19 + "{2 ?}\n{}\n"
    server.has_parquet, server.arff = False, (HEADER + rows).encode()
    frame = openml_cache.fetch(7)
    assert frame[["size", "colour", "class:"]][:2].to_numpy().tolist() == [
        [0, "red", "g"],
        [2.5, "blue", "h"],
    ]
    assert (len(frame), frame["size"].count()) == (40, 39)


@pytest.mark.parametrize("path", ["data/7", "data/features/7", "parquet"])
def test_passing_faults_are_tried_again(server, path):
    server.faults[path] = [BUSY, GATEWAY, "cut"]
    server.faults["data/qualities/7"] = ["drop"]
    assert "categorical" in fetch().schema.kinds["grade"]
    assert (server.requests[path], server.requests["data/qualities/7"]) == (4, 2)


def test_a_minute_of_silence_is_allowed_and_then_tried_again(server, monkeypatch, bench):
    assert openml_server.SILENCE == 60
    monkeypatch.setattr(openml_server, "SILENCE", 1)
    server.faults["data/7"] = ["hang"]
    output = bench("run algo=uniform data=openml data.id=7 seeds=1")
    assert "was silent for 1 seconds; trying again" in output
    assert "B/s" in output  # the download's progress


def test_missing_qualities_and_features_are_not_fatal(server):
    server.faults["data/qualities/7"] = [refusal(362, "No qualities found")]
    server.faults["data/features/7"] = [refusal(273, "Dataset not processed yet")]
    assert len(fetch().table) == 40


@pytest.mark.parametrize(
    ("path", "fault", "cause"),
    [
        ("data/7", BUSY, r"code 107\). Try again later"),
        ("data/7", GATEWAY, "HTTP 504"),
        ("data/7", (200, b"<html>Sign in"), "not OpenML's XML"),
        ("arff", "cut", "cut its reply short"),
        ("arff", (200, ARFF[:-99]), "checksum"),
        ("arff", (403, b""), "Parquet file: .*HTTP 404.*ARFF file: .*HTTP 403"),
    ],
    ids=["busy", "gateway", "not XML", "cut", "changed", "forbidden"],
)
def test_a_lasting_fault_is_named_and_leaves_nothing_behind(server, tmp_path, path, fault, cause):
    server.faults |= {"parquet": [ABSENT], path: [fault] * 4}
    with pytest.raises(BenchError, match=cause) as raised:
        fetch()
    assert "data.id" not in str(raised.value)
    assert not cached(tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(ARFF[: ARFF.index(b"30,h")], "30 of its 40 rows"), (ARFF + b"1,2\n", "not readable ARFF")],
    ids=["short", "ragged"],
)
def test_a_bad_file_with_a_good_checksum_is_refused(server, content, cause):
    server.has_parquet, server.arff = False, content
    with pytest.raises(BenchError, match=cause):
        fetch()


def test_a_deactivated_set_is_remarked_on_from_the_cache_too(server, bench):
    server.status = "deactivated"
    for _ in range(2):
        assert "deactivated data set 7" in bench("run algo=uniform data=openml data.id=7 seeds=1")
    assert server.requests["data/7"] == 1


def test_a_callers_choice_of_server_carries_over(server, monkeypatch):
    def only_ours(url, get=openml_server.requests.get, **options):
        assert url.startswith("http://127.0.0.1:")
        return get(url, **options)

    monkeypatch.setattr("requests.get", only_ours)
    client = SimpleNamespace(config=SimpleNamespace(server=server.url))
    monkeypatch.setitem(sys.modules, "openml", client)
    monkeypatch.delenv("BANDIT_BENCH_OPENML")
    assert len(fetch().table) == 40


def test_an_unknown_id_is_named_at_once(server):
    with pytest.raises(BenchError, match=r"data set 8 .*Unknown dataset.*Check data\.id"):
        fetch("data=openml data.id=8")
    assert server.requests.total() == 1


def test_with_no_server_and_no_copy_it_says_what_to_do_without_waiting(server, monkeypatch):
    server.shutdown()
    server.server_close()
    monkeypatch.setattr(openml_server, "time", None)
    with pytest.raises(BenchError, match=r"no connection .*mnist\.parquet .* BANDIT_BENCH_DATA"):
        fetch("data=mnist")
