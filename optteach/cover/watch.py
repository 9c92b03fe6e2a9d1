"""Until its callers have moved to `outside`."""

from optteach.cover.outside import run_stoppably as watched
from optteach.model.budget import why_open

__all__ = ["watched", "why_open"]
