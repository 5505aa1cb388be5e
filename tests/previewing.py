"""A site in a git repository, from which previews are built."""

import json
import subprocess

from support import Site


class Repository(Site):
    def __init__(self, root):
        super().__init__(root)
        self.sites = self.root.parent / "sites"
        self.git("init", "-b", "main")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        return subprocess.run(
            command, cwd=self.root, capture_output=True, text=True, check=True
        ).stdout.strip()

    def commit(self, branch=None):
        if branch:
            self.git("switch", "-c", branch)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")

    def preview(self, *flags, env=None):
        env = {
            "XDG_CACHE_HOME": str(self.root.parent / "cache"),
            "PIP_NO_INDEX": "1",
            **(env or {}),
        }
        return self.cli(
            "preview", "docs", "--name=pr-1", "--base=main", "--out", self.sites, *flags, env=env
        )

    def record(self, *flags, **how):
        result = self.preview(*flags, **how)
        assert result.returncode == 0, result.stderr
        return json.loads(self.built("preview.json"))

    def built(self, name):
        return (self.sites / "pr-1" / name).read_text()


def previewed(root, write, branch):
    """A repository with a preview of one change. `write` writes the base, and then the change."""
    repo = Repository(root)
    write(repo, is_new=False)
    repo.commit()
    write(repo, is_new=True)
    repo.commit(branch)
    repo.record()
    return repo


def changes(record):
    return {page["source"]: (page["status"], page["cause"]) for page in record["pages"]}
