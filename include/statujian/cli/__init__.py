"""The `statujian` command. Each command imports what is heavy when it runs, so that `--help` and `status` are quick."""

import atexit
import errno
import gc
import os
import sys

import typer

from statujian.cli import (
    check,
    compact,
    database,
    doctor,
    forget,
    history,
    report,
    rerun,
    run,
    sample,
    status,
    template,
)
from statujian.cli.terminal import Exit, complain
from statujian.errors import StatujianError, UsageError

app = typer.Typer(
    help="Turns a school's exam files into statistics. Save them in DATA/masuk/YYYY-MM-DD/, then run that day.",
    epilog="Exit status: 0 done, 1 the data needs a person, 2 wrong usage or settings, 3 a fault of the machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMMANDS = (
    run.run,
    rerun.rerun,
    check.check,
    status.status,
    history.history,
    report.report,
    template.template,
    sample.sample,
    compact.compact,
    doctor.doctor,
    forget.forget,
)
for command in COMMANDS:
    app.command()(command)

database_app = typer.Typer(help="Keep Postgres equal to the data folder.", no_args_is_help=True)
database_app.command()(database.sync)
database_app.command()(database.rebuild)
app.add_typer(database_app, name="database")

CURES = {
    **dict.fromkeys((errno.EACCES, errno.EPERM), "Run as its owner, or close the program that has it open."),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Free some space on the disk, then run this again."),
    errno.EROFS: "Mount it for writing, or name another folder.",
    errno.ENOENT: "Check the path. If it is in the archive, run `statujian doctor`.",
}


def main() -> None:
    # Fresh memory is dear, so let each batch take over what the last one freed, in whichever thread.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:5000,narenas:1,oversize_threshold:0")
    # A command makes little cyclic garbage, and to look for it, above all at the exit, takes a tenth of a school's run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="statujian")
    except StatujianError as error:
        complain(error)
        sys.exit(Exit.USAGE if isinstance(error, UsageError) else Exit.NEEDS_A_PERSON)
    except OSError as error:
        complain(f"{error}. {CURES[error.errno]}" if error.errno in CURES else error)
        sys.exit(Exit.MACHINE)
    except Exception as error:
        # Polars meets a damaged page wherever a table is first computed on, and has no type of error for it.
        if not str(error).startswith("parquet: "):
            raise
        complain("A stored table is damaged. `statujian doctor` says which.")
        sys.exit(Exit.USAGE)
