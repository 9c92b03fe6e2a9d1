"""Solvers on exact states: a hypothesis and a version space. They assume only what a learner declares."""
