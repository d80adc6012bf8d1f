"""Tables of a real TAP service, DaCHS, which cuts every result at 500 rows."""

import contextlib
import http.client
import http.server
import io
import os
import re
import threading
from urllib.parse import parse_qs, urlsplit

import dachs
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from test_docs import blocks, shell

DESCRIPTOR = """<resource schema="sky">
  <meta name="title">Test</meta><meta name="description">Synthetic stars</meta>
  <meta name="creationDate">2020-01-01T00:00:00Z</meta>
  <table id="stars" onDisk="True" adql="True" mixin="//scs#q3cindex">
    <stc>Position ICRS Epoch J2016.0 "ra" "dec"</stc>
    <column name="source_id" type="bigint" ucd="meta.id;meta.main" required="True"/>
    <column name="ra" type="double precision" unit="deg" ucd="pos.eq.ra;meta.main"/>
    <column name="dec" type="double precision" unit="deg" ucd="pos.eq.dec;meta.main"/>
    <column name="pmra" type="double precision" unit="mas/yr" ucd="pos.pm;pos.eq.ra"/>
    <column name="pmdec" type="double precision" unit="mas/yr" ucd="pos.pm;pos.eq.dec"/>
    <column name="err" type="double precision" unit="arcsec"/>
    <column name="quoted/size" type="double precision" unit="mas"/>
    <column name="name" type="text"/>
  </table>
  <data id="import">
    <sources>rows.csv</sources><csvGrammar/>
    <make table="stars"><rowmaker idmaps="source_id,ra,dec,pmra,pmdec,err,name">
      <map dest="size">parseFloat(vars["size"])</map>
    </rowmaker></make>
  </data>
</resource>"""


def make_stars():
    """Stars all over the sky, with crowds at a pole, across RA 0 and in one small field."""
    rng = np.random.default_rng(1)
    ra = np.r_[rng.uniform(0, 360, 6300), rng.normal(0, 0.05, 700) % 360, rng.normal(56.75, 0.01, 2000)]
    even = np.degrees(np.arcsin(rng.uniform(-1, 1, 6000)))
    dec = np.r_[even, rng.uniform(89.9, 90, 300), rng.normal(0, 0.05, 700), rng.normal(24.1, 0.01, 2000)]
    n = len(ra)
    stars = pd.DataFrame({
        "source_id": 2**60 + np.arange(n), "ra": ra, "dec": dec, "pmra": rng.normal(0, 300, n), "pmdec": rng.normal(0, 300, n),
        "err": rng.uniform(0.05, 0.8, n), "size": rng.normal(1, 0.3, n), "name": [f"star <{i}>" for i in range(n)],
    })
    stars.loc[::97, ["pmra", "pmdec", "size"]] = np.nan
    stars.loc[[5, 50], ["ra", "dec"]] = np.nan
    return stars


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The stars as a file, and 1,000 targets that lie about an arcsecond from some of them."""
    folder, stars, rng = tmp_path_factory.mktemp("sky"), make_stars(), np.random.default_rng(2)
    stars.to_csv(folder / "stars.csv", index=False)
    near = pd.concat([stars[100:1000], stars[6000::30]])
    pd.DataFrame({
        "target": range(1000), "ra": near.ra + rng.normal(0, 2e-4, 1000), "dec": near.dec - abs(rng.normal(0, 2e-4, 1000)),
        "year": rng.uniform(2010, 2020, 1000),
    }).to_csv(folder / "targets.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def service(folder):
    if not dachs.is_installed():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("DaCHS is not installed")
    with dachs.serving(DESCRIPTOR, folder / "stars.csv", most_rows=500) as address:
        yield address


@contextlib.contextmanager
def relay(service, fault=lambda path, query, count: None):
    """Gives the table's address through a relay, and its queries. fault may give a status, or "cut" to cut the reply short."""
    queries, host = [], urlsplit(service).netloc

    class Relay(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = parse_qs(body.decode()).get("QUERY", [""])[0]
            queries.append(query)
            how = fault(self.path, query, len(queries))
            if isinstance(how, int):
                return self.send_error(how)
            with contextlib.closing(http.client.HTTPConnection(host)) as server:
                server.request(self.command, self.path, body, {"Content-Type": self.headers.get("Content-Type", "")})
                reply = server.getresponse()
                content = reply.read()
            self.send_response(reply.status)
            if reply.getheader("Location"):
                self.send_header("Location", urlsplit(reply.getheader("Location")).path)
            self.end_headers()
            self.wfile.write(content[: len(content) * 9 // 10] if how == "cut" else content)

        do_POST = do_DELETE = do_GET

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"tap+http://127.0.0.1:{server.server_port}/tap#sky.stars", queries
        finally:
            server.shutdown()


def rows_of(done):
    return sorted(done.stdout.splitlines())


def test_a_list_gives_the_local_match_though_results_are_cut_and_fail(skybeam, folder, service):
    flags = ("--radius", "30arcsec")
    want = skybeam("match", folder / "targets.csv", folder / "stars.csv", *flags)

    def fail_some(path, query, count):
        return {3: "cut", 6: 502}.get(count % 8) if "CONTAINS" in query else None

    with relay(service, fail_some) as (table, queries):
        got = skybeam("match", folder / "targets.csv", table, *flags)
    assert rows_of(got) == rows_of(want)
    assert len(queries) < 100

    targets, stars = (pd.read_csv(folder / name).dropna(subset="ra") for name in ("targets.csv", "stars.csv"))
    a, b = (SkyCoord(t.ra.to_numpy(), t.dec.to_numpy(), unit="deg") for t in (targets, stars))
    i, j, _, _ = b.search_around_sky(a, 30 * a.ra.unit / 3600)
    pairs = pd.read_csv(io.StringIO(got.stdout))
    assert sorted(zip(pairs.target, pairs.source_id, strict=True)) == sorted(zip(i, stars.source_id.iloc[j], strict=True))
    assert pairs.source_id[pairs.dec_2.between(24, 24.2)].nunique() > 500  # so a result was cut


def test_a_service_that_keeps_failing_leaves_no_output(skybeam, folder, service, tmp_path):
    def cut_results(path, query, count):
        return "cut" if "CONTAINS" in query or "result" in path else None

    with relay(service, cut_results) as (table, _):
        done = skybeam("cone", table, 0, 0, "1arcmin", "-o", "out.csv", status=1)
    assert "did not finish its answer" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_slow_query_becomes_a_job(skybeam, folder, service):
    def time_out(path, query, count):
        return 504 if path.endswith("/sync") and "CONTAINS" in query else None

    with relay(service, time_out) as (table, _):
        got = skybeam("cone", table, 0, 0, "3arcmin")
    assert rows_of(got) == rows_of(skybeam("cone", folder / "stars.csv", 0, 0, "3arcmin")) and len(rows_of(got)) > 100


def test_errors_and_motions_widen_the_search(skybeam, folder, service):
    flags = ("--where1", "target < 100", "--epoch1", "year", "--sigma", 3, "--columns2", "source_id,size")
    units = ("--epoch2", 2016, "--pm2", "pmra,pmdec:mas/yr", "--error2", "err:arcsec")
    want = skybeam("match", folder / "targets.csv", folder / "stars.csv", *flags, *units)
    got = skybeam("match", folder / "targets.csv", f"tap+{service}#sky.stars", *flags, "--error2", "err")
    assert rows_of(got) == rows_of(want) and len(rows_of(got)) > 20


def test_a_small_table_is_indexed_whole_with_its_units(skybeam, folder, service, tmp_path):
    skybeam("index", f"tap+{service}#sky.stars", "-o", "stars.hats")
    skybeam("match", "stars.hats", folder / "targets.csv", "--join", "left", "--find", "best1", "-o", "all.vot")
    got, want = Table.read(tmp_path / "all.vot"), make_stars()
    assert sorted(zip(got["source_id"], got["name"], strict=True)) == list(zip(want.source_id, want.name, strict=True))
    assert got["pmra"].unit == "mas/yr" and got["pmra"].mask.sum() == want.pmra.isna().sum()


def test_a_wrong_name_is_the_services_error(skybeam, service):
    done = skybeam("info", f"tap+{service}#sky.stars WHERE 1=1", status=1)
    assert "the service says: Field query: Could not locate table 'sky.stars WHERE 1=1'" in done.stderr


def test_the_commands_in_the_docs(folder, service, tmp_path):
    pd.read_csv(folder / "targets.csv")[:50].to_csv(tmp_path / "targets.csv", index=False)
    script = "\n".join(blocks("docs/archives.md", "sh"))
    script = re.sub(r"tap\+https://[^'\s]+|vizier:[^'\s]+", f"tap+{service}#sky.stars", script)
    assert "https:" not in script and "vizier" not in script.lower()
    assert "9,000" in shell(script, tmp_path)
    assert len(pd.read_csv(tmp_path / "matched.csv")) == 50
