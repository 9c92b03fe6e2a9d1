"""The `optteach` command: it parses options, calls the public API and prints."""

from optteach.cli.program import main

__all__ = ["main"]
