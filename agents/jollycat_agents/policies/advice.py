"""What to change, for the mistakes that are made most often in writing a policy.

These sentences hold nothing of a user's, so a board may publish them under a pseudonym.
"""

from dataclasses import fields

from jollycat_env.view import LastRound, Move, View

ACTOR = "to grade anything that returns actions, write Actor(make), as docs/agents.md shows"
NOT_ACTIONS = "return a row of three probabilities for each observation, not an action; " + ACTOR
ONE_CHANCE = "return the chance of exchanging, such as True, False or 0.3, not an action; " + ACTOR
ALWAYS_RETURN = "give every branch a return"
VIEW_SIGNATURE = "write it as policy(view) or policy(view, memory); " + ACTOR
METHOD_SIGNATURES = {
    "probabilities": "write it as probabilities(self, observations, action_masks)",
    "initial_state": "write it as initial_state(self, count)",
    "act": "write it as act(self, observations, action_masks, state)",
}
NOT_AN_ARRAY = "a function is given a View, with fields such as view.card, and not an array"
GUARD = 'put the command line under if __name__ == "__main__":'
NAME_IT = "call the function, class or object that plays policy"
MISSING_FILE = "keep that file in the agent's folder, and open it as Path(__file__).parent / NAME"
MISSING_MODULE = "keep that module in the agent's folder, or use only packages that are installed"
SANDBOX = (
    "the sandbox refused it. An entry has no network, reads only its own files and the installed "
    "packages, and writes only in its own folder; docs/sandbox.md lists what else is refused"
)
ON_ILLEGAL = (
    'give its class on_illegal = "mask" if that action is dropped and the rest rescaled, '
    'or on_illegal = "keep" if it counts as keep, as in training without masks'
)
TORCH_POLICY = (
    'say how it plays, as in torch_policy(module, outputs="logits", on_illegal="mask"). outputs is '
    '"logits", "probabilities" or "values" (the highest is played), and on_illegal is "mask", or '
    '"keep" if it was trained without masks'
)
FIELDS = {kind: [each.name for each in fields(kind)] for kind in (View, Move, LastRound)}
ITS_FIELDS = {kind: f"a {kind.__name__} has {', '.join(names)}" for kind, names in FIELDS.items()}
DID_YOU_MEAN = {name: f"did you mean .{name}?" for names in FIELDS.values() for name in names}

ALL = (
    ON_ILLEGAL,
    TORCH_POLICY,
    NOT_ACTIONS,
    ONE_CHANCE,
    ALWAYS_RETURN,
    VIEW_SIGNATURE,
    *METHOD_SIGNATURES.values(),
    ACTOR,
    NOT_AN_ARRAY,
    GUARD,
    NAME_IT,
    MISSING_FILE,
    MISSING_MODULE,
    SANDBOX,
    *ITS_FIELDS.values(),
    *DID_YOU_MEAN.values(),
)
