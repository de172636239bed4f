"""A kind of mistake, in a player's words. Advice holds in every situation that its words cover."""

from jollycat_agents.solver.mistakes import NEGLIGIBLE, Example, Kind, Loss
from jollycat_env.layout import KEEP
from jollycat_env.rules import Rules, is_jolly

_ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth".split()  # noqa: SIM905
_MOST = 2 / 3


def describe(rules: Rules, loss: Loss) -> str:
    kind, example = loss.kind, loss.example
    deals = kind.position == kind.living - 1
    traded = "traded on" if kind.before in ("higher", "equal", "lower") else "traded"
    did, doing = ("drew", "drawing") if deals else (traded, "trading")
    better, worse = ("keeping", doing) if kind.exchanged else (doing, "keeping")
    mistake = f"{_setting(rules, kind)} and {did if kind.exchanged else 'kept it'}"
    risks = loss.risks or [(risk, risk) for risk in example.risks]
    risk, taken = map(_risk, risks if kind.exchanged else risks[::-1])
    outcome = f"either move {risk}" if risk == taken else f"it {risk}, while {worse} {taken}"
    outcome = outcome.replace("either move cannot", "neither move can")
    if loss.risks:
        return f"{mistake}; {better} is never worse: {outcome}."
    cases = f"{'most' if loss.share > _MOST else 'some'} such cases"
    advice = f"{better} is better in {cases}, as {_case(rules, kind, example)}"
    is_safer = example.risks[not kind.exchanged] < example.risks[kind.exchanged] - NEGLIGIBLE
    reason = "" if is_safer else ", but it matters who else pays"
    return f"{mistake}; {advice}. There {outcome}{reason}."


def _card(rules: Rules, card: int) -> str:
    if is_jolly(rules, card):
        return "a Jolly"
    return f"an {card}" if card in (8, 11, 18) else f"a {card}"


def _setting(rules: Rules, kind: Kind) -> str:
    who = "Dealing" if kind.position == kind.living - 1 else f"{_ORDINALS[kind.position]} to act"
    card = "a higher card" if kind.card is None else _card(rules, kind.card)
    what = {
        "quiet": f"held {card}" + (" after only keeps" if kind.position else ""),
        "swapped": f"still held {card} after others had traded with no block",
        "blocked": f"still held {card} after a trade was blocked",
        "lower": f"were traded {card} for a higher card",
        "equal": f"were traded {card} for another",
        "higher": f"were traded {card} than your own",
    }[kind.before]
    return f"{who} with {kind.living} in, you {what}"


def _case(rules: Rules, kind: Kind, example: Example) -> str:
    """All that the setting leaves open."""
    tokens = "-".join(map(str, example.tokens))
    words = f"with tokens {tokens} from the dealer's right"
    if kind.before != "quiet" and kind.position > 1:
        words += " after " + ", ".join(_move(rules, *move) for move in example.moves)
    if kind.before in ("higher", "lower"):
        words += f", when you got {_card(rules, example.card)} for {_card(rules, example.dealt)}"
    return words


def _move(rules: Rules, move: int, shown: int | None) -> str:
    if shown is not None:
        return f"blocked by {_card(rules, shown)}"
    return "keep" if move == KEEP else "trade"


def _risk(span: tuple[float, float]) -> str:
    least, most = span
    if most < NEGLIGIBLE:
        return "cannot lose the round"
    if least > 1 - NEGLIGIBLE:
        return "is sure to lose the round"
    ends = dict.fromkeys(f"{100 * abs(end):.0f}" for end in span)
    return f"loses the round {' to '.join(ends)}% of the time"
