from .assertions import assert_teaches as assert_teaches
from .assertions import assert_within as assert_within
from .failures import Counterexample as Counterexample
from .failures import Undecided as Undecided
from .strategies import games as games
from .strategies import hypothesis_classes as hypothesis_classes
from .strategies import preferences as preferences
