"""The real openml client, against a server on the loopback address."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bandit_bench.data import openml_cache
from bandit_bench.data.load import load
from bandit_bench.errors import BenchError
from tests.problems import settings

ARFF = (
    "@relation t\n@attribute ID numeric\n@attribute class: {g,h,unused}\n"
    "@attribute size numeric\n@attribute colour {red,green,blue}\n@data\n"
    + "".join(
        f"{i},{'gh'[i >= 20]},{i * 7 % 11 + 0.5},{('red', 'blue', '?')[i % 3]}\n" for i in range(40)
    )
).encode()
SPACE = 'xmlns:oml="http://openml.org/openml"'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests += 1
        data = ARFF[: ARFF.rindex(b"30,h")] if server.mode == "short" else ARFF
        if server.mode == "hang":
            server.released.wait(30)
        elif self.path.endswith("/data/7"):
            self.reply(
                f"<oml:data_set_description {SPACE}><oml:id>7</oml:id><oml:name>t</oml:name>"
                "<oml:version>1</oml:version><oml:format>ARFF</oml:format>"
                f"<oml:url>http://127.0.0.1:{server.server_port}/t.arff</oml:url>"
                "<oml:default_target_attribute>class:</oml:default_target_attribute>"
                f"<oml:md5_checksum>{hashlib.md5(data).hexdigest()}</oml:md5_checksum>"
                "</oml:data_set_description>"
            )
        elif self.path.endswith("/qualities/7"):
            self.reply(
                f"<oml:data_qualities {SPACE}><oml:quality><oml:name>NumberOfInstances</oml:name>"
                "<oml:value>40.0</oml:value></oml:quality></oml:data_qualities>"
            )
        elif self.path == "/t.arff":
            self.reply(data.decode(), cut=server.mode == "cut")
        else:
            error = "<oml:code>111</oml:code><oml:message>Unknown dataset</oml:message>"
            self.reply(f"<oml:error {SPACE}>{error}</oml:error>", 412)

    def reply(self, text, status=200, cut=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode()[: len(text) // 2 if cut else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.mode, server.requests, server.released = "good", 0, threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("BANDIT_BENCH_OPENML", f"http://127.0.0.1:{server.server_port}/api/v1/xml")
    monkeypatch.setattr(openml_cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("BANDIT_BENCH_DATA", raising=False)
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def fetch(words="data=openml data.id=7"):
    return load(settings(words).data)


def test_a_good_reply_is_read_and_then_needs_no_server(server, tmp_path):
    first = fetch()
    assert (len(first.table), first.table.arms) == (40, ("g", "h"))
    assert first.schema.kinds == {
        "ID": "an ID or row number, not used",
        "size": "numeric",
        "colour": "boolean, 13 missing",
    }
    (cached,) = (tmp_path / "cache" / "openml").iterdir()
    written, server.requests, server.mode = cached.stat().st_mtime_ns, 0, "hang"
    assert fetch().table.checksum() == first.table.checksum()
    assert (server.requests, cached.stat().st_mtime_ns) == (0, written)

    cached.write_bytes(cached.read_bytes()[:-20])
    server.mode = "good"
    assert fetch().table.checksum() == first.table.checksum()


@pytest.mark.parametrize(
    ("mode", "cause"),
    [("cut", "Incomplete"), ("short", "30 of its 40 rows"), ("hang", "timed out")],
)
def test_a_failed_download_is_named_and_leaves_nothing_behind(
    server, tmp_path, monkeypatch, mode, cause
):
    monkeypatch.setattr(openml_cache, "SILENCE", 1.0)
    server.mode = mode
    with pytest.raises(BenchError, match=cause):
        fetch()
    assert not list((tmp_path / "cache" / "openml").iterdir())


def test_an_unknown_id_is_named(server):
    with pytest.raises(BenchError, match=r"data set 8 .*Unknown dataset"):
        fetch("data=openml data.id=8")


def test_a_large_data_set_with_no_server_and_no_copy_says_what_to_do(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(BenchError, match=r"mnist\.parquet .* BANDIT_BENCH_DATA"):
        fetch("data=mnist")
