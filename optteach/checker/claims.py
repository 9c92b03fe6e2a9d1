"""`verify`: the checker as the library calls it, with a time limit and the reader's own instance."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optteach.checker.reading import Rejected, at, parse, read
from optteach.checker.statements import statements
from optteach.checker.supplied import Reader
from optteach.model.budget import Budget, TimeLimit
from optteach.model.errors import InputError

__all__ = ["Rejected", "Verified", "verify"]


@dataclass(frozen=True)
class Verified:
    """What a certificate proves: `statements` has a sentence for each of its claims."""

    statements: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.statements)


def verify(
    certificate: str | os.PathLike[str] | dict[str, Any], instance: Any = None, *, time_limit: TimeLimit = None
) -> Verified:
    """Check a certificate. No solver takes part.

    Parameters
    ----------
    certificate : path or dict
    instance : Instance, optional
        The problem that you believe it to be about. A claim about another table, learner or costs is rejected. It is
        required if the class or the learner is your own code, which the certificate cannot hold.
    time_limit : float or Budget, optional

    Returns
    -------
    Verified
        Its `statements` are all that was proved.

    Raises
    ------
    Rejected
        With the first step that fails.
    Stopped
        Past the time limit, which says nothing about the certificate.

    Examples
    --------
    >>> import optteach as ot
    >>> certificate = ot.certify(ot.adaptive_policy(ot.load("two-rec:3")))
    >>> "takes 2 rounds" in str(ot.verify(certificate, ot.load("two-rec:3")))
    True
    """
    budget = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
    if instance is not None and not hasattr(instance, "preference"):
        raise InputError("verify compares with an instance; make one with optteach.Instance or optteach.load")
    if isinstance(certificate, str | os.PathLike):
        try:
            data = read(Path(certificate))
        except OSError as error:
            raise InputError(f"cannot read {certificate}: {error.strerror}") from None
    else:
        with at("the certificate"):  # so that data is judged exactly as its file would be
            data = parse(json.dumps(certificate))
    return Verified(statements(data, Reader(instance, budget)))
