"""The watcher."""

import os
import queue

from sphinx_copyfrom.preview.live.watching import WatchedPaths, Watcher


def test_a_file_behind_a_symlink_is_reported_under_each_name(site):
    for name in ("README.rst", "NEWS.rst", "guide/deep/a.rst", "docs/own/b.rst", "data/c.txt"):
        site.write(name, "")
    links = {
        "readme.rst": "../README.rst",
        "later.rst": "../LATER.rst",
        "linked": "../guide",
        "twin": "own",
        "own/loop": "..",
        "top": "..",
        "unwatched": "../data",
    }
    for name, target in links.items():
        (site.docs / name).symlink_to(target)
    reports = queue.SimpleQueue()
    watcher = Watcher(WatchedPaths(frozenset([str(site.docs)])), ["*/data"], reports.put)

    def expect(*names):
        seen = set()
        while not seen >= set(names):
            seen |= {os.path.relpath(path, site.root) for path in reports.get(timeout=60)}
        assert seen == set(names)

    def save(name):
        site.write("draft", "new").replace(site.root / name)

    def point(name, target):
        (site.root / "draft").symlink_to(target)
        (site.root / "draft").replace(site.docs / name)

    try:
        save("data/c.txt")
        save("README.rst")
        expect("README.rst", "docs/readme.rst")
        save("LATER.rst")
        expect("LATER.rst", "docs/later.rst")
        save("guide/deep/a.rst")
        expect("guide/deep/a.rst", "docs/linked/deep/a.rst")
        save("guide/new.rst")
        expect("guide/new.rst", "docs/linked/new.rst")
        save("docs/own/b.rst")
        expect("docs/own/b.rst", "docs/twin/b.rst")
        point("readme.rst", "../NEWS.rst")
        expect("README.rst", "NEWS.rst", "docs/readme.rst")
        save("NEWS.rst")
        expect("NEWS.rst", "docs/readme.rst")
        (site.docs / "twin").unlink()
        expect("docs/twin/b.rst")
    finally:
        watcher.stop()


def test_only_the_builds_own_unchanged_rewrites_are_ignored(site):
    own, output = site.write("docs/own.txt", "same"), site.write("docs/output.txt", "same")
    reports = queue.SimpleQueue()
    sources = WatchedPaths(frozenset([str(site.docs)]))
    watcher = Watcher(sources, [], reports.put, lambda path: path == str(output))
    seen = []
    try:
        for number in range(1, 7):
            for file in (output, own):
                os.utime(file, (number, number))
            while seen.count(str(own)) < number:
                seen += reports.get(timeout=60)
    finally:
        watcher.stop()
    assert seen.count(str(output)) == 2
