# The public names. `__init__.py` reads this file, and loads each when it is first used.
from .aec import env as env
from .batch import BatchEnv as BatchEnv
from .batch import BatchStep as BatchStep
from .errors import UsageError as UsageError
from .parallel import parallel_env as parallel_env
from .rules import Rules as Rules
from .search import redeal as redeal
from .view import LastRound as LastRound
from .view import Move as Move
from .view import View as View
from .views.decoding import decode as decode
from .views.words import describe as describe
