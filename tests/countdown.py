import optteach as ot


class Countdown(ot.Budget):
    """Ends at a given look, to stop a search at each of its points in turn."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    @property
    def stopped(self):
        self.looks -= 1
        return "time limit" if self.looks < 0 else None
