"""Moved to `model/lessons.py` and `model/teachers.py`."""

from optteach.model.lessons import Lesson, Tutor, begin, engage
from optteach.model.teachers import Memoryless, NonAdaptive

__all__ = ["Lesson", "Memoryless", "NonAdaptive", "Tutor", "begin", "engage"]
