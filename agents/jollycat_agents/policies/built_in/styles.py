"""The styles of the built-in pools. This is version 1, and none of it may ever change.

Every style starts from four rules of thumb, which are nearly perfect at four players:

1. If you were just traded with, exchange unless your card beats the one that you lost.
2. As dealer, if everyone kept, draw on a 4 or less; with two players left, on a 5 too.
3. If others swapped and nobody was blocked, exchange only a 1 or less.
4. Otherwise exchange a 2 or less.

Ranks are those of a deck of 11, and are scaled for any other.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations, OwnPolicy
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import Record, rules_record
from jollycat_env.rules import Rules


class Style(NamedTuple):
    """The first six are added to the limits of rules 2 to 4, each where it applies."""

    always: float = 0.0
    as_dealer: float = 0.0
    behind: float = 0.0  # with fewer tokens than the mean of those who are in
    ahead: float = 0.0
    last_token: float = 0.0
    after_exchange: float = 0.0  # somebody has traded in this round, or tried to
    careless: bool = False  # it ignores rules 1 and 3
    blur: float = 0.0  # its limit is off by up to so many ranks either way
    bluffs: float = 0.0  # the chance of exchanging a card that it should keep, unless that blocks
    freezes: float = 0.0  # the chance of keeping one that it should exchange
    noise: float = 0.0  # the chance of tossing a coin instead


STYLES = {
    "sound": Style(),
    "timid": Style(always=-1),
    "very_timid": Style(always=-2),
    "timid_dealer": Style(as_dealer=-3),
    "bold": Style(always=2),
    "very_bold": Style(always=4),
    "bold_dealer": Style(as_dealer=3),
    "careless": Style(always=1, careless=True),
    "careless_bold": Style(always=3, careless=True),
    "noisy": Style(noise=0.3),
    "very_noisy": Style(noise=0.8),
    "bluffer": Style(bluffs=0.4),
    "reckless_behind": Style(behind=4),
    "hesitant": Style(freezes=0.35),
    "vague": Style(always=1, blur=3),
    "reckless_ahead": Style(ahead=4),
    "panicky": Style(always=-1, last_token=5),
    "copycat": Style(always=-1, after_exchange=5),
    "careless_timid": Style(always=-1, careless=True),
    "bold_trader": Style(always=3, as_dealer=-4),
    "wild": Style(always=5, careless=True, noise=0.15),
}


@dataclass(frozen=True)
class Styled(OwnPolicy):
    rules: Rules
    style: Style

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        rows = layout.as_rows(observations, self.rules)
        chances = np.empty(len(rows))
        _decide(rules_record(self.rules), Style(*map(float, self.style)), rows, chances)  # type: ignore[arg-type]
        return chances


@compiled
def _decide(rules: Array, style: Style, rows: Array, chances: Array) -> None:
    record, scale = rules[0], rules[0].ranks / 11
    for index, row in enumerate(rows):
        card = dealt = swaps = blocks = 0.0
        for rank in range(record.ranks):
            card += rank * row[record.card_at + rank]
            dealt += rank * row[record.dealt_at + rank]
        for move in range(MAX_PLAYERS - 1):
            swaps += row[record.traded_at + move]
            blocks += row[record.shown_at + move]
        if row[record.traded_at] and not style.careless:
            chance = 1.0 * (card <= dealt)
        else:
            lowest_kept = round((_limit(record, style, row, swaps, blocks) + 1) * scale)
            reach = round(style.blur * scale)
            chance = min(max((lowest_kept - card + reach) / (2 * reach + 1), 0.0), 1.0)
        chance += (1 - chance) * style.bluffs * (card < record.block_from) - chance * style.freezes
        chances[index] = chance + style.noise * (0.5 - chance)


@compiled
def _limit(rules: Record, style: Style, row: Array, swaps: float, blocks: float) -> float:
    """The highest card that it exchanges."""
    living, deals = round(row[rules.living_at] * MAX_PLAYERS), row[rules.dealer_at] > 0
    own, total = round(row[rules.tokens_at] * rules.tokens), 0
    for place in range(min(living, MAX_PLAYERS)):
        total += round(row[rules.tokens_at + place] * rules.tokens)
    limit = 2.0
    if deals and not swaps and not blocks:
        limit = 5.0 if living == 2 else 4.0
    elif swaps and not blocks and not style.careless:
        limit = 1.0
    limit += style.always + style.as_dealer * deals + style.last_token * (own == 1)
    limit += style.behind * (own * living < total) + style.ahead * (own * living > total)
    return float(limit + style.after_exchange * (swaps + blocks > 0))
