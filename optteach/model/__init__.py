"""The teaching model: classes, learners, instances, results and budgets. No solver and no I/O."""
