"""Whatever happens to the store costs only time."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import wait_until

from sphinx_copyfrom.library.cache import store
from sphinx_copyfrom.library.cache.store import Store

RIGHT = ["passed", "failed"]


@pytest.fixture
def file(site):
    site.examples(f=">>> 1\n1", g=">>> 1\n2")
    site.check()
    (path,) = (site.docs / ".copyfrom_cache").glob("*.sqlite")
    return path


def sql(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


DAMAGE = {
    "garbage": lambda file: file.write_bytes(b"garbage" * 999),
    "empty": lambda file: file.write_bytes(b""),
    "truncated": lambda file: os.truncate(file, 5000),
    "other table": lambda file: sql(file, "DROP TABLE entries; CREATE TABLE entries (a)"),
    "other values": lambda file: sql(file, "UPDATE entries SET value = 'text', used = 'text'"),
    "swapped values": lambda file: sql(
        file, "UPDATE entries SET value = (SELECT max(value) FROM entries)"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.slow
def test_a_damaged_store_mends_itself(site, file, damage):
    DAMAGE[damage](file)
    assert site.check().verdicts == RIGHT
    assert site.check().reference("f").cached


def test_flipped_bytes_never_give_a_wrong_value(tmp_path):
    values = {f"key {number}": [number] * 50 for number in range(200)}
    with closing(Store(str(tmp_path))) as kept:
        for key, value in values.items():
            kept.put(key, value)
    (file,) = tmp_path.glob("*.sqlite")
    whole, generator = file.read_bytes(), random.Random(1)
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(10):
            data[generator.randrange(generator.choice([4096, len(data)]))] = generator.randrange(
                256
            )
        file.write_bytes(data)
        with closing(Store(str(tmp_path))) as kept:
            assert all(kept.get(key) in (None, value) for key, value in values.items())
            kept.put("new", 1)


@pytest.mark.parametrize("obstacle", ["a file", "a folder"])
def test_a_store_that_cannot_be_made(site, file, obstacle):
    file.unlink()
    file.mkdir()
    folder = site.docs / "page.rst/cache" if obstacle == "a file" else file.parent
    assert site.check(cache_dir=folder).verdicts == RIGHT


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_store_is_still_read(site, file, monkeypatch, pragma):
    """SQLite's own switches, since permissions do not bind root."""
    connect = sqlite3.connect

    def limited(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    # On a slow machine, an early small write would still fit, and replace what is to be read.
    monkeypatch.setattr(store, "_FLUSH_SECONDS", float("inf"))
    site.write("src/lib/big.py", f"def f():\n    '''>>> 1  # {os.urandom(20_000).hex()}'''")
    site.page("lib.f", "lib.g", "lib.big.f")
    size = file.stat().st_size
    assert site.check().verdicts == [*RIGHT, "passed"]
    assert file.stat().st_size == size
    (site.root / "src/lib/big.py").unlink()
    assert site.check().reference("f").cached


def test_a_locked_store(site, file, monkeypatch):
    monkeypatch.setattr(store, "_WAIT_SECONDS", 0.1)
    with closing(sqlite3.connect(file)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert site.check().verdicts == RIGHT
    assert site.check().reference("f").cached


def test_runs_at_once(site):
    site.examples(**{f"f{number}": f">>> {number}" for number in range(20)})
    command = [sys.executable, "-m", "sphinx_copyfrom", "check", site.docs]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert all(reference.cached for reference in site.check().report.references)


def test_a_writer_killed_in_a_transaction(site, file, log):
    writer = (
        "import sqlite3, sys, time; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA cache_size = 1');"
        "c.execute('UPDATE entries SET value = randomblob(99999)'); open(sys.argv[2], 'w'); time.sleep(300)"
    )
    with subprocess.Popen([sys.executable, "-c", writer, file, log]) as process:
        wait_until(log.exists)
        process.kill()
    checked = site.check()
    assert (checked.verdicts, checked.reference("f").cached) == (RIGHT, True)


def test_the_size_is_bounded_and_the_latest_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 200_000)
    for number in range(60):
        with closing(Store(str(tmp_path))) as kept:
            kept.put(str(number), os.urandom(10_000).hex())
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 200_100
    with closing(Store(str(tmp_path))) as kept:
        assert (kept.has("0"), kept.has("59")) == (False, True)
