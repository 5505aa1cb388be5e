"""Is a word the library's old name, or only spelt like it?

Most deleted names that docs contain are another library's, or the page's own. So a word counts only
if nothing else claims it, and the commoner it is, the more must point to the library.
"""

import re
from collections.abc import Collection
from enum import Enum
from pathlib import Path

from ...library.changes.commits import Change
from ...library.changes.history import History
from .sightings import Sighting

_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Evidence(Enum):
    NONE = 0
    WEAK = 1  # enough on a page that surely uses the same old name elsewhere
    STRONG = 2


def is_anothers(sighting: Sighting, history: History, packages: Collection[str]) -> bool:
    """Whether the page defines the name itself, or has it from another library."""
    spelling, names = sighting.spelling, sighting.names
    name, (root, *_) = spelling.word.text, spelling.chain or ("",)
    if names is None:
        return False
    if root in names.foreign:
        return True
    is_unknown = root and not (
        root in (*packages, *names.bound, *names.imported) or history.vocabulary.has(root)
    )
    is_a_package = root in history.vocabulary.imported_packages - {*packages, *names.bound}
    names_a_class = any(part[0].isupper() for part in (*spelling.chain, name))
    if is_a_package or (
        is_unknown and (names_a_class or sighting.setting == "claim") and not history.changes(root)
    ):
        return True
    if spelling.form == "keyword":
        is_called_on_the_page = spelling.chain[-1:] and spelling.chain[-1] in names.functions
        is_forwarded = name in names.parameters and root not in (*names.imported, *packages)
        return bool(is_called_on_the_page) or is_forwarded or name in names.members
    if name in names.members:
        return True
    if spelling.form == "attribute":
        return False
    if name in names.overrides:
        return sighting.setting == "block" and spelling.form == "name"
    return name in names.bound or name in names.foreign


def fits(sighting: Sighting, change: Change, history: History) -> bool:
    """Whether a name of that kind is written in that way."""
    spelling, is_member = sighting.spelling, bool(change.owner) and change.kind != "parameter"
    # Readers may meet a private class as a result, and then use its public members.
    is_distinct = change.name[0] != "_" and len(_PARTS.findall(change.name)) > 1
    is_met = is_member and change.new and is_distinct and not history.vocabulary.has(change.name)
    if not (change.is_public or is_met or is_beside_its_owner(sighting, change, history)):
        return False
    if spelling.form == "keyword":
        return change.kind == "parameter" or (is_member and change.kind == "value")
    if change.kind == "parameter":
        return spelling.form == "name" and sighting.setting == "inline" and not spelling.is_called
    if spelling.form == "definition":
        return is_member or sighting.setting != "block"
    if spelling.form == "name":
        return not is_member or sighting.setting != "block"
    if is_member or not spelling.chain:
        return is_member
    holder = spelling.chain[-1]
    is_imported = sighting.names is not None and spelling.chain[0] in sighting.names.imported
    is_imported |= spelling.chain[0] == change.module.partition(".")[0]
    return is_imported or holder in change.module.split(".") or holder in history.vocabulary.modules


def weigh(
    sighting: Sighting, change: Change, history: History, on_page: Collection[str]
) -> Evidence:
    """`on_page` has the words of the page's code, inline code and directives."""
    spelling, vocabulary = sighting.spelling, history.vocabulary
    is_one_word = len(_PARTS.findall(change.name)) == 1
    # The library may still hand such a keyword to another library, or build such a name.
    lives_on = change.name in vocabulary.names or change.name.startswith(tuple(vocabulary.prefixes))
    if change.name in history.shared and (
        not change.new or _has_a_rival(sighting, change, history)
    ):
        return Evidence.NONE
    if sighting.paths and spelling.form != "keyword":
        return Evidence.STRONG
    if is_beside_its_owner(sighting, change, history) and (
        change.new or change.name not in vocabulary.names
    ):
        return Evidence.STRONG
    is_parameter = sighting.setting == "claim" and spelling.form == "keyword"
    if is_parameter or (not change.new and (lives_on or _may_be_the_readers(sighting, change))):
        return Evidence.NONE
    is_common = change.name in history.standard_names or change.name in vocabulary.names
    if change.new and not is_common and _is_in_its_module(sighting, change):
        return Evidence.STRONG
    owners = set(change.owner.split(".")) - {"__init__"}
    has_owner = not owners.isdisjoint(on_page)
    is_long_gone = change.owner and not (change.new or change.is_recent)
    if is_long_gone and sighting.setting == "block" and not has_owner:
        return Evidence.NONE  # years later, some other object's member is the likelier meaning
    if not is_one_word:
        is_plain = not is_common or has_owner or sighting.setting == "claim"
    else:
        is_used = spelling.is_called or spelling.form != "name"
        is_class = change.kind == "class" and spelling.is_called
        is_plain = not is_common and (
            sighting.setting == "claim" or is_class or (has_owner and is_used)
        )
    if is_plain:
        return Evidence.STRONG
    # `db.conn.execute` is no `db.execute`, and the library may call one on another object too.
    may_be_anothers = (is_common and spelling.chain) or change.name in vocabulary.attributes
    return Evidence.WEAK if change.new and not may_be_anothers else Evidence.NONE


def _is_in_its_module(sighting: Sighting, change: Change) -> bool:
    """A docstring's examples see the names of their module."""
    parts = Path(sighting.location.path.removesuffix(".py").removesuffix("__init__")).parts
    is_bare = sighting.setting == "block" and sighting.spelling.form == "name" and not change.owner
    return is_bare and ".".join(parts).endswith(f".{change.module}")


def _may_be_the_readers(sighting: Sighting, change: Change) -> bool:
    """Examples call functions and classes of their own that they never show."""
    names, is_bare = (
        sighting.names,
        sighting.setting == "block" and sighting.spelling.form == "name",
    )
    is_distinct = change.kind == "class" and len(_PARTS.findall(change.name)) > 1
    return is_bare and not is_distinct and names is not None and change.name not in names.imported


def is_beside_its_owner(sighting: Sighting, change: Change, history: History) -> bool:
    """As in `Client.send`, `client.send`, `my_client.send` or `send(timeout=1)`."""
    chain = sighting.spelling.chain
    *outer, owner = change.owner.removesuffix(".__init__").split(".")
    if not chain or not owner:
        return chain[-1:] == (change.module.rpartition(".")[2],)
    if sighting.spelling.form != "keyword":
        return _stands_for(chain[-1], owner, history)
    if change.name in history.shared and len(_PARTS.findall(owner)) == 1 and owner.islower():
        # Anything may have a `get(timeout=1)`.
        is_on_its_class = outer and chain[1:] and _stands_for(chain[-2], outer[-1], history)
        return chain[-1] == owner and bool(is_on_its_class or not (outer or chain[1:]))
    return chain[-1] in history.vocabulary.family(owner)


def _stands_for(name: str, owner: str, history: History) -> bool:
    """Whether it is the class or one of its family, or a variable that is named after one."""
    family = history.vocabulary.family(owner)
    last_words = {word.lower() for own in family for word in _PARTS.findall(own)[-1:]}
    return name in family or (name.islower() and name.rpartition("_")[2] in last_words)


def _has_a_rival(sighting: Sighting, change: Change, history: History) -> bool:
    """Whether something that still has the name could be meant here."""
    vocabulary, form = history.vocabulary, sighting.spelling.form
    holders = set(vocabulary.holders_of(change.name)) - {change.owner}
    classes = {own for own in holders if own.rpartition(".")[2] in vocabulary.bases}
    if not is_beside_its_owner(sighting, change, history):
        return bool(classes if form == "attribute" else holders - {""}) or not change.owner
    family = vocabulary.family(change.owner.removesuffix(".__init__").rpartition(".")[2])
    return any(own.removesuffix(".__init__").rpartition(".")[2] in family for own in holders)
