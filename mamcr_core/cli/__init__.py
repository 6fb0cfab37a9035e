"""The `mamcr` command: it starts the dashboard, or runs an audit and writes its files."""

import atexit
import gc
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mamcr_core.errors import InputError

if TYPE_CHECKING:
    from mamcr_core.api import Audit, RunStatus
    from mamcr_core.data.table import Table

BAD_INPUT = 2
INTERRUPTED = 130
OBJECTS_A_COLLECTION = 50_000  # by default, the imports alone set off hundreds of searches for garbage


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and gives its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")  # Windows' own code pages have no ε
    gc.set_threshold(OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)  # or Python would end by going through all that the libraries hold
    is_run = arguments[:1] == ["run"]
    if is_run:  # before NumPy loads: the engine uses one thread a process, and starting more only costs time
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from mamcr_core.catalogue import command_line as say
    from mamcr_core.text import printable

    try:
        return _run(arguments[1:]) if is_run else _serve(arguments)
    except (InputError, OSError) as error:
        print(f"mamcr: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print(f"mamcr: {say.OUT_OF_MEMORY}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print(f"\nmamcr: {say.STOPPED}", file=sys.stderr)
        return INTERRUPTED


def _serve(arguments: list[str]) -> int:
    from mamcr_core.catalogue import command_line as say
    from mamcr_core.cli.parser import Parser

    parser = Parser(prog="mamcr", description=say.SERVE, epilog=say.SEE_RUN, allow_abbrev=False)
    parser.add_argument("saved", nargs="?", type=Path, metavar="FILE.mamcr", help=say.SAVED)
    parser.add_argument("--port", type=int, metavar="N", help=say.PORT)
    parser.add_argument("--no-browser", action="store_true", help=say.NO_BROWSER)
    streamlit_flags = [flag for flag in arguments if flag.startswith("--") and "." in flag.partition("=")[0]]
    if bare := [flag for flag in streamlit_flags if "=" not in flag]:
        raise InputError(f"Write {bare[0]}=VALUE.")
    options = parser.parse_args([argument for argument in arguments if argument not in streamlit_flags])
    if options.port is not None and not 0 < options.port < 2**16:
        raise InputError(f"A port lies between 1 and 65535, not {options.port}.")
    if options.saved:
        from mamcr_core.api import load

        load(options.saved)  # a bad file is refused here, where the user is looking
    from mamcr_core.dashboard.server.launch import serve

    return serve(options.port, not options.no_browser, options.saved, streamlit_flags)


def _run(arguments: list[str]) -> int:
    from mamcr_core.catalogue import command_line as say
    from mamcr_core.cli.parser import run_parser

    options = vars(run_parser().parse_args(arguments))
    out, save_rows = options.pop("out"), options.pop("save_rows", False)
    slides, memo = options.pop("slides", False), options.pop("memo", False)
    _check_writable(out)

    from mamcr_core.api import audit_until
    from mamcr_core.keywords import files_among
    from mamcr_core.outlets.files import MEMO, NAMES, SLIDES
    from mamcr_core.run.stage import When
    from mamcr_core.store.atomic import check_spared
    from mamcr_core.text import printable

    source = _source(options)
    check_spared(files_among(source, options), (out / name for name in NAMES))
    result = audit_until(When.FOR_THE_FILES, source, options | {"progress": _ProgressLine()})
    result.export(out, rows=save_rows)
    if slides:
        result.slides(out / SLIDES)
    if memo:
        result.memo(out / MEMO)
    print(printable(_verdicts(result)))
    print(f"\n{say.results_in(str(out))}")
    return 0


def _source(options: dict[str, Any]) -> "Path | Table":
    """Takes the file or the sample out of the options. A sample's own target and cut are filled in."""
    from mamcr_core.data.samples import SAMPLES, load_sample

    file, sample = options.pop("file"), options.pop("sample", None)
    if (file is None) == (sample is None):
        raise InputError("Give either a FILE with --target, or --sample.")
    if sample is None:
        options.setdefault("target", None)  # refused later, with the list of columns
        return file
    table, choices = load_sample(sample), SAMPLES[sample].choices
    own_target = table.find(options.setdefault("target", choices.target)) == choices.target
    if own_target and options.get("task", "binary") == "binary" and not {"cut", "positive"} & set(options):
        options |= {"cut": choices.cut, "positive": choices.positive}
    return table


def _check_writable(folder: Path) -> None:
    """Refuses a folder that cannot be written to, before any work is done."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"The results cannot be written to {folder}: {nearest} is not a writable folder.")


class _ProgressLine:
    """Prints a run's progress: on a terminal in one line that is drawn over, and elsewhere in a line for each stage.

    The estimate comes first, and again if it changes. What is needed comes as soon as it is known.
    """

    def __init__(self) -> None:
        self._stage, self._estimate, self._shown, self._told_need = "", "", 0.0, False

    def __call__(self, progress: "RunStatus") -> None:
        terminal, now = sys.stderr.isatty(), time.monotonic()
        if progress.estimate != self._estimate:
            self._estimate = progress.estimate
            _tell(progress.estimate)
        if (
            not self._told_need
            and progress.stage != self._stage
            and (known := progress.so_far)
            and known.evidence.costs
        ):
            from mamcr_core.catalogue.wording import paragraph
            from mamcr_core.questions.reliance.conclusions import needs

            self._told_need = True
            _tell(paragraph([needs(known.findings)]))
        if progress.stage != self._stage or now - self._shown > (0.2 if terminal else 10):
            self._stage, self._shown = progress.stage, now
            line = f"{progress.fraction:4.0%} {progress.stage}"
            print(f"\033[K{line}\r" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)


def _tell(sentence: str) -> None:
    from mamcr_core.text import printable

    cleared = "\033[K" if sys.stderr.isatty() else ""
    print(cleared + printable(sentence), file=sys.stderr, flush=True)


def _verdicts(result: "Audit") -> str:
    from mamcr_core.outlets.terminal import terminal_text

    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr, flush=True)
    return terminal_text(result.findings)
