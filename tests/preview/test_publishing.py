import os
import threading

import pytest

from sphinx_copyfrom.preview.live.publishing import Publisher


@pytest.fixture
def publisher(site):
    site.write("staging/kept.css", "kept")
    site.write("staging/a.css", "one")
    publisher = Publisher(site.root / "staging", site.root / "served")
    publisher.mirror([])
    return publisher


def test_a_copy_with_the_old_size_and_mtime_is_published(site, publisher):
    file = site.root / "staging/a.css"
    before = file.stat()
    while file.stat().st_mtime_ns == before.st_mtime_ns:  # until the clock has moved on
        file.write_text("two")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (publisher.mirror([]), site.read("served/a.css")) == (["a.css"], "two")


@pytest.mark.parametrize(
    "change", [lambda file: file.write_text("other"), os.unlink], ids=["new", "gone"]
)
def test_a_file_that_is_being_sent_can_change(site, publisher, change):
    change(site.root / "staging/a.css")
    with open(site.root / "served/a.css") as sending:
        threading.Timer(0.2, sending.close).start()
        assert publisher.mirror([]) == ["a.css"]
