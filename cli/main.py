"""The entry point, and the one place where errors become exit statuses."""

from __future__ import annotations

import signal
import sys
import warnings
from typing import NoReturn

import typer

from trailsmith.cli.commands import app
from trailsmith.errors import InputError, SolverError

BAD_INPUT, SOLVER_FAILURE = 2, 3


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"trailsmith: warning: {message}\n"
    # `timeout` and batch schedulers stop a job this way; it deserves its bounds too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Typer turns Ctrl-C into status 130.
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="trailsmith", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')}; see --help", BAD_INPUT)
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except SolverError as error:
        _fail(str(error), SOLVER_FAILURE)


def _fail(message: str, status: int) -> NoReturn:
    print("trailsmith: error:", *message.split(), file=sys.stderr)
    sys.exit(status)
