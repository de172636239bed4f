"""Which streams of deals serve what. The ranges are apart, so that no seed can make a policy's
evaluation replay the deals that trained it, chose it or fitted its baseline."""

# Where each use begins.
EVALUATION = 0  # and the environments
BOARD_STRIDE = 2**40  # each kind of game and table size on a board begins at a multiple of this
HIDDEN_STATE_TEST = 2**56
BOARD_GAINS = 2**59
RUN_METRICS = 2**61
TRAINING = 2**62

# Unscored games lie so far beyond the beginning of the use that they serve.
ROUGH_GAIN = 2**57
GAIN_PILOT = 2**58
PILOT = 2**60
SPARE = 2**60 + 2**59
