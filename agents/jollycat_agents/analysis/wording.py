"""A kind of mistake, in a player's words."""

from jollycat_agents.solver.mistakes import NEGLIGIBLE, Kind, Loss
from jollycat_env.rules import Rules, is_jolly

_ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth".split()  # noqa: SIM905


def describe(rules: Rules, loss: Loss) -> str:
    choice = _describe_choice(loss.kind, loss.risk_of_keeping, loss.risk_of_exchanging)
    return f"{_describe_setting(rules, loss)} {choice}."


def _name(rules: Rules, card: int) -> str:
    return "Jolly" if is_jolly(rules, card) else str(card)


def _describe_setting(rules: Rules, loss: Loss) -> str:
    kind, card, dealt = loss.kind, _name(rules, loss.card), _name(rules, loss.dealt)
    deals = kind.position == kind.living - 1
    who = "Dealing" if deals else f"{_ORDINALS[kind.position]} to act"
    card = f"an {card}" if card in ("8", "11", "18") else f"a {card}"
    what = {
        "quiet": f"held {card}" + (" after only keeps" if kind.position else ""),
        "swapped": f"held {card} after others had traded",
        "blocked": f"held {card} after a trade was blocked",
        "lower": f"were traded {card} for one at least as high",
        "higher": f"were traded {card} for your {dealt}"
        + ("" if loss.situations == 1 else " (or another card higher than yours)"),
    }[kind.before]
    return f"{who} with {kind.living} in, you {what}"


def _describe_choice(kind: Kind, keeping: float, exchanging: float) -> str:
    deals, passed = kind.position == kind.living - 1, kind.before in ("higher", "lower")
    did, doing = ("drew", "drawing") if deals else ("traded on" if passed else "traded", "trading")
    better, risk, taken = (
        ("keeping", keeping, exchanging) if kind.exchanged else (doing, exchanging, keeping)
    )
    choice = f"and {did if kind.exchanged else 'kept it'}; {better}"
    if risk < NEGLIGIBLE < taken:
        return f"{choice} cannot lose"
    if risk < taken - 0.005:
        return f"{choice} loses the round {risk:.0%} of the time, not {taken:.0%}"
    return f"{choice} is no safer ({risk:.0%} against {taken:.0%}), but moves the right tokens"
