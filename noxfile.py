import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import nox

nox.options.sessions = ["quick"]
nox.options.reuse_venv = "yes"
PYTEST = ("pytest", "-q", "-n", "auto", "--dist", "worksteal")
# A test that hangs is named and ended, rather than holding up CI until its time runs out.
TIME_LIMIT = ("-o", "faulthandler_timeout=600", "-o", "faulthandler_exit_on_timeout=true")
LINTERS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("mypy",),
    ("lint-imports", "--no-cache"),
    ("python", "docs/write_tables.py", "--check"),
)
SITES = {"docs": "docs/_build/html", "docs/demo": "docs/_build/demo"}
WINDOWS_PYTHON = "3.13"
PROJECTS = Path(__file__).resolve().parent / "tests/ecosystem/projects.txt"
PROJECT_NEEDS = ("-r", str(PROJECTS), "-r", str(PROJECTS.with_name("tools.txt")))
MORE_PROJECTS = PROJECTS.with_name("more_projects.txt")
MORE_NEEDS = ("-r", str(MORE_PROJECTS), "-r", str(PROJECTS.with_name("more_tools.txt")))
NO_NETWORK = ("unshare", "--map-root-user", "--net")


def install(session: nox.Session, extras: str) -> None:
    # Most of what is installed is never imported, so bytecode is left to the first import.
    session.env["PYTHONDONTWRITEBYTECODE"] = None
    session.install("--no-compile", "-e", f".[{extras}]")


def build(session: nox.Session, source: str) -> None:
    session.run("sphinx-build", "-W", "--keep-going", source, SITES[source])
    session.log(f"Open {Path(SITES[source], 'index.html').resolve()}")


@nox.session
def quick(session: nox.Session) -> None:
    """Lint, run all tests but the slow ones, and build the manual and the demo."""
    install(session, "lint,test,docs")
    for command in (*LINTERS, (*PYTEST, *TIME_LIMIT, "-m", "not slow")):
        session.run(*command)
    for source in SITES:
        build(session, source)


@nox.session
def slow(session: nox.Session) -> None:
    """Run the tests that quick leaves out."""
    install(session, "test")
    session.run(*PYTEST, *TIME_LIMIT, "-m", "slow")


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, and strict mypy and import-linter on the source."""
    install(session, "lint,test")
    for command in LINTERS:
        session.run(*command)


@nox.session
def tests(session: nox.Session) -> None:
    """Run all tests, with any arguments of pytest after --."""
    install(session, "test")
    session.run(*PYTEST, *session.posargs)


@nox.session
@nox.parametrize(
    ("python", "resolution"),
    [("3.11", "lowest-direct"), ("3.15", "highest")],
    ids=["oldest", "newest"],
)
def stacks(session: nox.Session, resolution: str) -> None:
    """Run the tests on the oldest and the newest Python and dependencies that we claim."""
    session.install("uv")
    session.run(
        "uv",
        "pip",
        "install",
        "--compile-bytecode",
        f"--resolution={resolution}",
        "-e",
        ".[preview]",
    )
    session.install("-e", ".[test]")
    session.run("sphinx-build", "--version")
    session.run(*PYTEST, *session.posargs)


def install_windows_python(session: nox.Session, folder: Path) -> None:
    if not (folder / "python.exe").exists():
        source = ("--platform=win-64", "--override-channels", "-c", "conda-forge")
        create = ("create", "-q", "-y", "-p", folder, *source, f"python={WINDOWS_PYTHON}")
        session.run_install("micromamba", *create, external=True)
    session.install("uv")
    platform = ("--python-platform=windows", f"--python-version={WINDOWS_PYTHON}")
    target = ("--target", folder / "Lib/site-packages")
    session.run_install("uv", "pip", "install", "-q", *platform, *target, "-e", ".[test]")
    shutil.copyfile(folder / "python.exe", folder / "python3.exe")  # as in Microsoft's own package
    # Wheels written in Rust need a DLL that Wine 8 lacks. This one forwards to an equal function.
    exports = folder / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ("-m", "i386pep", "--shared", "-e", "0", "-o", exports.with_suffix(".dll"), exports)
    session.run_install("ld", *link, external=True)
    # Wine 8 lacks CopyFile2 too. Without it, `shutil.copy2` reads and writes the file itself.
    (folder / "Lib/site-packages/wine.pth").write_text("import _winapi; del _winapi.CopyFile2\n")


@nox.session
def windows(session: nox.Session) -> None:
    """Run the tests on Windows' Python, under Wine, with any arguments of pytest after --."""
    if absent := [name for name in ("wine", "micromamba", "ld") if not shutil.which(name)]:
        session.error(f"Install {' and '.join(absent)} first; see docs/contributing.md")
    home = Path(session.virtualenv.location).resolve()
    python = home / "conda/python"  # two deep, or it would read the pyvenv.cfg of this session
    install_windows_python(session, python)
    disabled = (
        "mscoree,mshtml",  # or Wine offers to download .NET and a browser
        "winemenubuilder.exe,winedbg.exe",  # no entries in the desktop's menu, and no debugger
        "wbemprox",  # Wine aborts when Python's `platform` module queries it
        "mountmgr.sys",  # doubles the time of each `os.stat`
    )
    session.env.update(
        WINEPREFIX=str(home / "wine"),
        WINEPATH=f"Z:{python}",
        WINEDEBUG="-all",
        WINEDLLOVERRIDES=f"ucrtbase=n,b;{','.join(disabled)}=",  # Microsoft's own C library
        LC_ALL="C.UTF-8",  # for file names; it also gives Windows the code page 1252
        PYTHONDONTWRITEBYTECODE=None,
        COPYFROM_NO_SKIPS=None,
    )
    # With random addresses, the heap now and then takes a page that Wine needs in order to start.
    wine = ("setarch", "--addr-no-randomize", "wine")
    # Each system call waits for Wine's server, which answers much sooner on the same core.
    os.sched_setaffinity(0, [max(cores := os.sched_getaffinity(0))])
    try:
        session.run(*wine, "winecfg", "-v", "win10", external=True)
        tests = ("-m", "pytest", "-q", "-rfEs", *session.posargs)
        # Python does not start under Wine if its streams are files.
        piped = ("bash", "-o", "pipefail", "-c", '"$@" </dev/null 2>&1 | cat', "bash", *wine)
        session.run(*piped, python / "python.exe", *tests, external=True)
    finally:
        os.sched_setaffinity(0, cores)


@nox.session
def coverage(session: nox.Session) -> None:
    """Measure branch coverage, subprocesses included."""
    session.install("-e", ".[test]", "coverage>=7.10.3")
    with tempfile.TemporaryDirectory() as folder:
        session.env["COVERAGE_FILE"] = os.path.join(folder, "data")
        session.run("coverage", "run", "-m", *PYTEST, *session.posargs)
        # A worker that is ended while it saves leaves half a file, which only lowers the figure.
        session.env["PYTHONWARNINGS"] = "ignore"
        session.run("coverage", "combine", "--quiet")
        session.run("coverage", "report")
        # The report's figure counts lines too, which flatters it.
        session.run("coverage", "json", "--quiet", "-o", report := Path(folder, "report.json"))
        totals = json.loads(report.read_bytes())["totals"]
    share = totals["covered_branches"] / totals["num_branches"]
    message = f"Branches alone: {share:.1%}; 90% is needed"
    if share < 0.9:
        session.error(message)
    session.log(message)


@nox.session
def installs(session: nox.Session) -> None:
    """Install a wheel, an sdist and this repository's HEAD afresh, and try each."""
    session.install("build", "pytest")
    session.run("pytest", "-q", "--noconftest", "tests/installs.py")


def download_projects(session: nox.Session, folder: str, listing: Path = PROJECTS) -> None:
    names = ",".join(re.findall(r"(?m)^[\w-]+", listing.read_text()))
    download = ("download", "-q", "--no-deps", f"--no-binary={names}", "-d", folder)
    session.run("pip", *download, "-r", listing)


@nox.session
def ecosystem(session: nox.Session) -> None:
    """Compare with other projects' own tools. A program that cuts the network may follow --."""
    offline = [Path(session.invoked_from, name).resolve() for name in session.posargs]
    session.install("-e", ".[ecosystem]", *PROJECT_NEEDS, *MORE_NEEDS)
    with tempfile.TemporaryDirectory() as sdists:
        download_projects(session, sdists)
        download_projects(session, sdists, MORE_PROJECTS)
        session.chdir("tests")
        python = (*(offline or NO_NETWORK), "python", "-m")
        for command in (("ecosystem.adoption", sdists), ("ecosystem",)):
            session.run(*python, *command, env={"PYTHONHASHSEED": "0"}, external=True)


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual."""
    install(session, "docs")
    build(session, "docs")


@nox.session
def demo(session: nox.Session) -> None:
    """Build the demo."""
    install(session, "docs")
    build(session, "docs/demo")


@nox.session(venv_backend="none")
def vscode(session: nox.Session) -> None:
    """Build the extension for VS Code."""
    package = Path("dist/copyfrom.vsix").resolve()
    package.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree("sphinx_copyfrom/editor/vscode", folder, dirs_exist_ok=True)
        shutil.copy("LICENSE", folder)
        with session.chdir(folder):
            session.run("npm", "install", "--no-package-lock", "--no-audit", "--no-fund")
            pack = ("package", "--allow-missing-repository", "--out", package)
            session.run("npx", "--yes", "@vscode/vsce", *pack)


@nox.session
def tables(session: nox.Session) -> None:
    """Write the manual's reference pages from the code."""
    session.install("-e", ".")
    session.run("python", "docs/write_tables.py")


def prepare_corpus(session: nox.Session, corpus: Path) -> Path:
    work = Path(tempfile.gettempdir(), "paddle-corpus")
    session.run(corpus / "prepare", work, external=True)
    return work


@nox.session
def corpus(session: nox.Session) -> None:
    """Score the Paddle corpus, whose folder follows --."""
    if len(session.posargs) != 1:
        session.error("usage: nox -s corpus -- DIR")
    corpus = Path(session.invoked_from, session.posargs[0]).resolve()
    session.install("-e", ".")
    work = prepare_corpus(session, corpus)

    def check(name: str, *arguments: str | Path) -> Path:
        report = work / f"{name}.json"
        report.unlink(missing_ok=True)
        command = ["copyfrom", "check", *arguments, f"--format=json={report}"]
        with open(os.devnull, "w") as unread:  # the pages have real faults, so 1 is right
            how = {"success_codes": [1], "stdout": unread, "stderr": None}
            session.run(corpus / "offline", *command, external=True, **how)
        return report

    examples = check("api", work / "api")
    claims = (
        check("claims", work / "api", "--claims", "--no-run"),
        check("mapping", work / "mapping"),
    )
    usage = (
        check("prose", work / "prose", "--usage", "--no-run"),
        check("calls", work / "mapping", "--usage"),
    )
    with open(work / "api/copyfrom.toml", "a") as settings:  # the key leaves these two out
        settings.write("\n[skip-dtypes]\n")
        settings.writelines(f'"paddle.*:{d}" = "GPU only"\n' for d in ("float16", "bfloat16"))
    dtypes = ("dtypes", check("dtypes", work / "api", "--dtypes"))
    scored = (("references", examples), ("verdicts", examples), ("claims", *claims))
    for key, *reports in (*scored, ("defaults", claims[0]), ("usage", *usage), dtypes):
        session.run(corpus / "score", key, *reports, external=True)


def bench_projects(session: nox.Session, *offline: str | Path) -> None:
    """In an environment of their own, or their plugins would slow pytest in the other tables."""
    with tempfile.TemporaryDirectory() as folder:
        session.run("python", "-m", "venv", folder)
        python = Path(folder, "bin/python")
        session.run(python, "-m", "pip", "install", "-q", "..", *PROJECT_NEEDS, external=True)
        download_projects(session, folder)
        session.run(*offline, python, "-m", "benchmarks", "--sdists", folder, external=True)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure us and the peers, on the Paddle corpus too if its folder follows --."""
    flags = [argument for argument in session.posargs if argument.startswith("-")]
    session.install(".[bench]")
    folders = [Path(session.invoked_from, a).resolve() for a in session.posargs if a not in flags]
    session.chdir("tests")
    command = ["python", "-m", "benchmarks", *flags]
    session.run(*command)
    if "--no-peers" not in flags:
        bench_projects(session, *([folders[0] / "offline"] if folders else NO_NETWORK))
    for corpus in folders:
        work = prepare_corpus(session, corpus)
        session.run(corpus / "offline", *command, "--corpus", work, external=True)
