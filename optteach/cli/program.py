"""The list of commands, each imported only when it is run, and what becomes of errors."""

import atexit
import gc
import logging
import traceback
from importlib import import_module
from typing import Any

import click

from optteach.cli.output import Exit, note
from optteach.cli.streams import guarded_streams
from optteach.model.budget import Stopped
from optteach.model.errors import InputError, unknown_name

COMMANDS = {
    "teach": "The best teaching set, policy or sequence for one target.",
    "dimension": "Measures of a whole class: td, rtd, vcd and others.",
    "gap": "The best adaptive teacher beside the best non-adaptive one.",
    "panel": "The fewest examples that tell all rows or groups apart.",
    "prove": "Prove a family's bounds for every size.",
    "verify": "Check a certificate.",
    "checker": "Print the certificate checker as one Python file.",
    "simulate": "Run teachers against simulated learners.",
    "reproduce": "Make every table and figure of the poster.",
    "hunt": "Search for a class that meets a condition.",
    "export": "Write the compiled model as LP, MPS or WCNF.",
    "study": "Teach a person in the browser.",
}
"""The module `optteach.cli.NAME` defines each as `command`."""


class _Notes(logging.Handler):
    """Prints the library's notes."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _Program(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the whole process. Collecting garbage during imports and at exit would take a sixth of a short run."""
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        with guarded_streams():
            return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise unknown_name("command", cmd_name, COMMANDS)
        command: click.Command = import_module(f"optteach.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        log, handler = logging.getLogger("optteach"), _Notes()
        level = log.level
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except (InputError, click.UsageError) as error:
            message = error.format_message() if isinstance(error, click.UsageError) else str(error)
            note(f"Error: {' '.join(map(str.strip, message.splitlines()))}")
            ctx.exit(Exit.BAD_INPUT)
        except (KeyboardInterrupt, MemoryError) as error:
            note("Out of memory." if isinstance(error, MemoryError) else "Interrupted.")
            ctx.exit(Exit.STOPPED)
        except Stopped as reason:
            note(f"Stopped before there were any bounds: {reason}.")
            ctx.exit(Exit.STOPPED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:  # Python's own status would be 1, which here means that the answer is no
            traceback.print_exc()
            ctx.exit(Exit.FAULT)
        finally:
            log.removeHandler(handler)
            log.setLevel(level)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="optteach")
def main() -> None:
    """Provably optimal machine teaching for version-space learners.

    \b
    CLASS is a file (delimited text, .xlsx, .npy, instance JSON or a set cover) or a family:
      threshold:16  two-rec:8  two-rec:1x18  powerset:4  singletons:8  monomials:5  monotone-monomials:5
      intervals:10  rectangles:4x6  lattice:6  halfspaces:4  warmuth  chen-cheng-tang
      random:100x20,density=0.3,seed=7

    \b
    Exit status: 0 proved, 1 the answer is no, 2 bad input, 3 stopped early with bounds.
    """
