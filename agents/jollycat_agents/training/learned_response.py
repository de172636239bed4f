"""Learning a response to fixed agents.

Against one of our networks, the response starts as a copy of it. From scratch it would spend its
steps just catching up, and a strong agent's flaws would stay hidden behind the learner's own.
"""

from dataclasses import replace

from jollycat_agents.policies.network import Network
from jollycat_agents.training.config import make_config
from jollycat_agents.training.cost import FirstSteps
from jollycat_agents.training.learner import Learner
from jollycat_agents.training.loop import learn_unsaved, torch_threads
from jollycat_agents.training.settings import Settings
from jollycat_agents.training.start import defaults_from, unfit_to_start, widths_of

_SOFTER = 2  # a copy's logits are divided by this, so that it tries other moves


def learn_response(settings: Settings, show: bool) -> Network:
    """Train against the policies in `settings`, with no folder and no measurements."""
    target = (settings.vs or settings.seats)[0]
    widths = () if unfit_to_start(target) else widths_of(target)
    if 0 < len(widths) <= 4 and max(widths) <= 512:
        settings = replace(settings, init=target, **defaults_from(target))
    config = make_config(settings)
    with torch_threads(settings.threads):
        learner = Learner(config)
        if settings.init is not None:
            learner.start_from(target, _SOFTER)
        first_steps = FirstSteps(config, show, measured=False)
        learn_unsaved(learner.model, config.steps, show, first_steps)
    return learner.network()
