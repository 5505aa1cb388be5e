"""The messages between the engine and the worker. Each travels as one line of JSON.

The engine sends a `Job` to a supervisor, which runs it in a process of its own. That process
writes `Event`s to a journal, and the supervisor replies with them and with an `Ending`.
"""

from __future__ import annotations

from typing import Literal, TypedDict, Union

SETUP = -1  # the block, line and index of the `setup` setting's code
SKIPIF = "__skipif__"  # in a `skip_if`, the function that gives the value of one of the `skipifs`
ASKED_TO_SKIP = "it asked to be skipped"

# "members" asks for the docstrings of all that an object holds, and "inherited" for what its
# classes inherit too. "module" is "members" for a module that a function of its name may hide.
# "exports" asks for a module's functions and classes; its `symbols` are the documented packages.
# "use" asks whether code could use a path, whose parts are attributes or `STEPS`.
# "collection" asks what the project's pytest collects.
# "command" asks for the command line of a module's function, whose name is in `symbols`.
QuestionKind = Literal[
    "docstring",
    "signature",
    "members",
    "inherited",
    "module",
    "exports",
    "use",
    "collection",
    "command",
]
CALLED = "()"  # the result of a call
AWAITED = "(await)"
ENTERED = "(with)"  # what `with ... as` binds
ENTERED_ASYNC = "(async with)"
ITEM = "(item)"  # what `thing[key]` gives
INSTANCE = "(instance)"  # an object that is declared to be of the class
SUBCLASS = "(subclass)"  # one that a page defines
STEPS = (CALLED, AWAITED, ENTERED, ENTERED_ASYNC, ITEM, INSTANCE, SUBCLASS)
A_MODULE = "<module>"  # among the holders of a path's parts
# In `symbols`, this makes a list of members also give an undocumented method its base's docstring.
WITH_OVERRIDES = "overrides"
Recording = Literal["files", "calls"]  # "calls" includes files
# IPython runs a "notebook" cell and an "ipython" statement. After a cell or a "script", its figures
# are drawn and closed. In a "context", they are drawn and stay open.
CellKind = Literal["", "notebook", "ipython", "script", "context"]


class QuestionSpec(TypedDict):
    kind: QuestionKind
    path: str
    symbols: list[str]  # names that a page gives as defaults, to be looked up


class Describe(TypedDict):
    kind: Literal["describe"]
    questions: list[QuestionSpec]


class StatementSpec(TypedDict):
    line: int
    source: str
    skip: bool
    requires: list[str]
    may_raise: bool
    echo: bool  # whether the values of expressions are printed, as at a prompt
    is_whole: bool  # whether it is all of a script, and not one statement of a block
    skip_if: str  # an expression, or nothing
    is_single: bool  # whether it must compile as one statement, and may not exit, as in doctest
    skip_reach: int  # if it asks to skip, the line at which the example goes on; 0 for none
    refused_host: str  # it is not run, since it would not stop asking for this host
    may_serve: bool  # whether it is stopped if it starts a server
    shown_values: list[int]  # the lines at which an expression starts whose value is printed
    warnings: Literal["", "ignore", "show"]
    expected: str | None  # the written output, if the tool's own checker is to judge it
    flags: list[str]  # for that checker
    block: int
    role: str  # as `examples.statements` explains it
    explain_asserts: bool  # whether a failed assert has pytest's message
    filename: str  # to compile it under, if not the script's
    cell: CellKind


class PytestCommand(TypedDict):
    folder: str
    arguments: list[str]


class PytestItem(TypedDict):
    """The test that pytest makes of an example. Paths start at the folder of its command."""

    file: str
    test_file: str | None  # the module of tests that runs the file's examples, if there is one
    docstring: str  # empty for a page
    line: int


class RunExample(TypedDict):
    kind: Literal["run"]
    module: str  # where names that the example does not define are looked for
    shadowed_builtin: str | None
    setup: StatementSpec
    conditions: list[str]
    skipifs: list[str]  # expressions that are evaluated first, each with names of its own
    around_skipifs: list[str]  # the code that makes those names, and the code that cleans up
    statements: list[StatementSpec]
    name: str  # its `__name__`; empty for none
    prompt_name: str  # where it has none, the one that is lent to each statement at a prompt
    with_module_names: bool  # whether it starts with a copy of all the module's names
    keep_going: bool  # after a statement raises
    watch_prints: bool  # whether to report what `print` and `sys.stdout` are given
    cwd: str | None
    observe: bool  # whether to report the variables that it leaves behind
    tool: str  # the value of `like` that it runs under, or nothing
    path: str  # the dotted name of its docstring, if `__doctest_skip__` applies
    item: PytestItem | None


class Replay(TypedDict):
    """Run an example up to its `call` of the function, and make that call with arguments cast."""

    kind: Literal["replay"]
    example: RunExample
    function: str
    documented: list[str]  # the parameters that are described
    positional: list[str]  # as a page or a docstring writes them, for a compiled function
    wanted: list[str]  # without a `call`, report the calls that pass an array for one of these
    call: int | None
    cast: list[str]
    dtype: str
    cast_with: str  # the `dtype-cast` setting
    only_control: bool  # for a call that is known to crash


class ServeForks(TypedDict):
    kind: Literal["fork-server"]
    socket: int


Work = Union[Describe, RunExample, Replay, ServeForks]


class FileRules(TypedDict):
    protected: list[str]  # the project's folders, which examples may not change
    writable: str | None  # the `working-dir` setting
    copied: str | None  # a folder of which each example gets a copy
    start: str  # the folder inside that copy in which the example starts
    copies_only_start: bool  # whether the rest of the folder is only linked


class Job(TypedDict):
    work: Work
    modules: list[str]  # imported before the work starts; the first is the package
    timeout: float | None
    import_timeout: float
    path: list[str]
    record: Recording | None
    network: bool
    files: FileRules
    pytest: PytestCommand | None  # loaded after the package


class Frame(TypedDict):
    path: str
    block: int | None  # 0 in the example itself, or `SETUP`; `line` then counts from 0 in that
    line: int
    name: str | None
    text: str | None
    omitted: int  # how many frames were left out before this one


class Error(TypedDict):
    type: str
    message: str
    shown: str  # the lines that end its traceback, as this Python prints them
    notes: list[str]
    members: list[str]  # of an exception group, each as its last line
    name: str | None  # the one that a NameError missed
    owner: str  # the module that was not found, or that of the object which lacks an attribute
    skips: bool  # whether it is a test framework's request to skip
    frames: list[Frame]


class _Shown(TypedDict):
    text: str


class Value(_Shown, total=False):
    """A default or a constant. It may be a secret, so its `text` comes from the source code."""

    source: str  # the expression that gave it, such as the name of a constant
    computed: bool  # if `text` is neither a literal nor a name, and so must not go into a page
    fallbacks: list[str]  # the literals that its expression may give on another machine
    digest: str  # a hash of plain data, or of the name of a class or a function
    repr_digest: str  # for any other object, a hash of its `repr`
    file_digest: str  # for an absolute path, a hash of its last part
    shape: str  # the kind and size of a container
    name: str  # of a class, a function or a member of an enumeration
    is_member: bool  # of an enumeration
    written: bool  # if it is known only as text in a docstring


class ParameterSpec(TypedDict):
    name: str
    kind: str
    default: Value | None


class DefinitionSpec(TypedDict):
    path: str
    line: int | None
    name: str
    inner_line: int | None


class CallParameter(TypedDict):
    name: str
    kind: str
    is_required: bool


class CallSpec(TypedDict):
    parameters: list[CallParameter]
    may_rename: bool  # a decorator may turn other keywords into these
    functions: list[str]  # the qualified names of all the functions and classes that take them
    hands_keywords_to: (
        str | None
    )  # a parameter, if the function given there gets the other keywords


class Deprecation(TypedDict):
    depth: int  # of the path's part that is deprecated
    name: str  # its qualified name where it is defined
    advice: str


class CommandSpec(TypedDict):
    """A command or a subcommand."""

    options: dict[str, int]  # each flag, with how many values it takes; -1 if that varies
    commands: dict[str, CommandSpec]
    takes_any_option: bool
    takes_any_command: bool  # or a positional argument, where a subcommand would stand
    takes_prefixes: bool  # whether the start of a long flag will do
    passes_on_the_rest: bool  # whether all after its first positional argument is left unread


# These carry the fields of the classes in `library.answers`, which explains them.
class DocstringAnswer(TypedDict):
    status: Literal["docstring"]
    text: str | None
    module: str
    definitions: list[DefinitionSpec]
    value_type: str | None


class MembersAnswer(TypedDict):
    status: Literal["members"]
    objects: dict[str, DocstringAnswer]
    modules: list[str]
    exported: list[str] | None


class ExportSpec(TypedDict):
    is_class: bool
    own_name: str
    is_defined_here: bool
    has_docstring: bool
    names: list[str]


class ExportsAnswer(TypedDict):
    status: Literal["exports"]
    objects: dict[str, ExportSpec]
    listed: list[str] | None
    is_package: bool
    submodules: list[str]
    modules: dict[str, str]
    foreign: list[str]
    broken: dict[str, str]


class SignatureAnswer(TypedDict):
    status: Literal["signature"]
    kind: str
    has_receiver: bool
    is_async: bool
    constant: Value | None
    signatures: list[list[ParameterSpec]]
    supplied: list[str]
    added: list[str]
    docstring_signatures: list[str]
    members: list[str]
    bases: list[str]
    symbols: dict[str, Value | None]
    definitions: list[DefinitionSpec]


class MissingAnswer(TypedDict):
    status: Literal["missing"]
    depth: int
    similar: str | None
    definitions: list[DefinitionSpec]
    on_instances: bool
    dynamic: bool


class UseAnswer(TypedDict):
    status: Literal["use"]
    outcome: Literal["found", "missing", "unknown"]
    depth: int
    similar: str | None
    is_slip: bool
    is_key: bool
    calls: list[CallSpec]
    has_receiver: bool
    holders: list[list[str]]
    inferred_class: str
    deprecations: list[Deprecation]


class CommandAnswer(TypedDict):
    status: Literal["command"]
    command: CommandSpec | None


class CollectedFile(TypedDict):
    tool: str
    test_file: str | None


class CollectionAnswer(TypedDict):
    status: Literal["collection"]
    files: dict[str, CollectedFile]
    ignored: list[str]
    flags: list[str]
    ignores_import_errors: bool


class NeedsModule(TypedDict):
    """Ask again in a job that imports this module too."""

    status: Literal["needs"]
    module: str


class Raised(TypedDict):
    status: Literal["error"]
    error: Error


WorkerAnswer = Union[
    DocstringAnswer,
    MembersAnswer,
    ExportsAnswer,
    SignatureAnswer,
    MissingAnswer,
    UseAnswer,
    CommandAnswer,
    CollectionAnswer,
    NeedsModule,
    Raised,
]


class Trace(TypedDict):
    """What an import or a job used."""

    roots: list[str]  # the package's folders
    path: list[str]  # entries of `sys.path`
    loaded: list[str]  # source files that were imported or executed
    lines: dict[str, list[int]]  # by file, the first line of each function that ran
    read: list[str]
    seen: dict[str, str]  # paths that were looked at, and what was there
    ensured: list[str]  # folders that were made if they were not there
    written: list[str]
    listed: dict[str, str]
    generated: list[str]  # names in its code that may be those of generated files or folders
    variables: list[str]
    environment: bool  # it may have read any variable
    docstrings: bool  # whether it read docstrings as data
    line_numbers: bool  # whether it read those of the code that it ran
    whole: bool  # some of its calls went unseen, so it depends on the whole package
    process: bool  # whether it started one
    repository: bool  # whether such a process could reach the project's repository
    volatile: bool  # it used something that cannot be watched, so it is never reused


# The byte that comes with a socket tells a fork server what to start on it.
FORK_A_SUPERVISOR, FORK_A_BRANCH = b".", b"+"


class SharedImports(TypedDict):
    """The first line that a branch reads."""

    imports: list[str]  # each a module, or "module:name"
    watch_prints: bool


class ForkServerReady(TypedDict):
    """Says which threads the import started, since a fork has none of them."""

    has_threads: bool
    has_python_threads: bool
    trace: Trace | None
    modules: dict[str, list[str] | None]  # those that are loaded; for a package, with its names


class Milestone(TypedDict):
    event: Literal["ready", "done"]  # the imports are over; the example is over


class Importing(TypedDict):
    event: Literal["importing"]
    module: str


class ImportFailed(TypedDict):
    event: Literal["import-failed"]
    error: Error
    absent: bool
    similar: str | None


class Described(TypedDict):
    event: Literal["described"]
    answer: WorkerAnswer


class Planned(TypedDict):
    event: Literal["plan"]
    unmet: list[str]  # conditions of REQUIRES
    from_blocks: list[str]  # names that the example takes from earlier blocks
    from_module: list[str]


class Started(TypedDict):
    event: Literal["start"]
    index: int


class Finished(TypedDict):
    """The supervisor fills in the output, and whether it was too long to keep whole."""

    event: Literal["finish"]
    error: Error | None
    exiting: bool
    unbound: list[str]  # after an error, the names that the statement would have set
    stdout: str | None  # what went through `sys.stdout`, if that is watched
    echo: str  # the end of the output, if that is the value of an expression
    excuse: str  # why it is not to blame if it fails, such as a refused connection
    accepted: bool | None  # the word of the tool's own checker on its output, if that was asked
    output: str
    cut: bool


class Skipped(TypedDict):
    event: Literal["skip"]  # of the statement that was started
    excuse: str  # empty if its own condition skipped it


class LeftOut(TypedDict):
    event: Literal["left-out"]  # a part of the statement that was started, such as a shell escape
    reason: str


class Printed(TypedDict):
    event: Literal["print"]
    line: int  # of the call, from 0 in its block
    text: str
    is_verbatim: bool  # whether it is one piece of text, which no code formatter would lay out


class Warned(TypedDict):
    event: Literal["warning"]
    line: int  # from 0 in the example
    text: str
    deprecated: list[str] | None  # for a deprecation, the names of what the line called


class NetworkRefused(TypedDict):
    event: Literal["network"]
    host: str


class WriteRefused(TypedDict):
    event: Literal["refused"]
    path: str
    is_certain: bool  # False for a database, which may be opened only to be read


def needs_the_network(host: str) -> str:
    return f"needs the network ({host})"


class Flaky(TypedDict):
    event: Literal["flaky"]  # the engine adds this to a failed run if another one passed


class Traced(TypedDict):
    event: Literal["trace"]
    trace: Trace | None


class VaryingPaths(TypedDict):
    event: Literal["paths"]
    names: dict[str, str]  # for each path that differs between any two runs, a steady name


class Variable(TypedDict):
    event: Literal["variable"]
    name: str
    text: str


class Caught(TypedDict):
    """A call of the function that returned. All are by the name of the parameter."""

    event: Literal["caught"]
    number: int
    arrays: dict[str, str]  # with the dtype of each
    dtypes: dict[str, str]  # arguments that name a dtype
    objects: list[str]  # those that may hold arrays out of reach
    numbers: list[str]  # Python's own, or lists of them


# If the "call" fails, the "control" makes it again with the arguments cast there and back, unless
# their values are "unfit" for the dtype. "done" follows each stage that succeeded.
Stage = Literal["cast", "call", "control", "unfit", "done"]


class ReplayStep(TypedDict):
    event: Literal["step"]
    stage: Stage
    error: Error | None
    snippet: str


class Compared(TypedDict):
    event: Literal["compared"]  # with float32
    error: str  # a float, which may be infinite
    obstacle: str  # why it was not compared, if so


class Ending(TypedDict):
    event: Literal["exit", "timeout", "flood"]
    status: int | None  # of an exit; None if the supervisor itself was lost
    limit: float  # the seconds of a timeout, or the bytes of a flood of output
    elapsed: float
    stderr: str


Event = Union[
    Milestone,
    Importing,
    ImportFailed,
    Described,
    Planned,
    Started,
    Finished,
    Skipped,
    LeftOut,
    Printed,
    Warned,
    NetworkRefused,
    Flaky,
    Traced,
    WriteRefused,
    VaryingPaths,
    Variable,
    Caught,
    ReplayStep,
    Compared,
]


class Reply(TypedDict):
    events: list[Event]
    ending: Ending
