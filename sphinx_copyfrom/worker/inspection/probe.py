"""Print what tells one interpreter from another."""

import json
import sys


def main() -> None:
    started_with = [
        getattr(sys.modules.get(name), "__file__", None)
        for name in ("sitecustomize", "usercustomize")
    ]
    facts = {
        "version": sys.version,
        "path": sys.path,
        "customized": list(filter(None, started_with)),
    }
    print("\n" + json.dumps(facts))
