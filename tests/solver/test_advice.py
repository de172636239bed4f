"""The words of `explain` are read back, and checked in every situation that they cover."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from jollycat_agents import explain
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import build_chain
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.strategy import strategy_of
from jollycat_env import Rules
from jollycat_env.layout import BLOCKED, KEEP, TRADE

RULES = Rules(copies=(3, 3, 3, 3, 3, 3), block_from=4, tokens=2)
CARD = r"an? (\w+)"


class Situation(NamedTuple):
    moves: list[str]
    card: int
    dealt: int
    tokens: np.ndarray  # by token state, as are the rest
    lead: np.ndarray
    risks: np.ndarray  # of keeping and of exchanging


@cache
def situations(agent):
    """All that can arise among its copies, by the number of players in and the position."""
    chain, found = build_chain(RULES, 4), {}
    strategy = strategy_of(load_agent(agent, RULES, 4), chain)
    values = best_response(chain, [strategy]).values
    for block in chain.blocks:
        graph, reach = block.graph, sweeps.start()
        for position, span in enumerate(graph.spans):
            at = (graph, position, strategy[block.number], reach)
            seen, leads = sweeps.choices(*at, block.stakes(position, values))
            loses = np.outer(graph.losers >> position & 1, np.ones(sweeps.LANES))
            keeping = sweeps.value_of_keeping(*at, loses)
            risks = np.stack([keeping, keeping + sweeps.choices(*at, loses)[1]], 2)
            for row, table in enumerate(graph.situations[span]):
                words = {KEEP: "keep", TRADE: "trade", BLOCKED: "blocked by a {}"}
                moves = [
                    words[table["moves"][k]].format(table["dealt"][k + 1]) for k in range(position)
                ]
                cards, lanes = (
                    (table["cards"][position], table["dealt"][position]),
                    (seen[row] > 1e-18) & (np.arange(sweeps.LANES) < block.count),
                )
                by_state = (chain.tokens[block.states], leads[row], risks[row])
                each = Situation(moves, *cards, *(part[lanes] for part in by_state))
                found.setdefault((graph.living, position), []).append(each)
            reach = sweeps.forward(*at)
    return found


def rank(word):
    return 0 if word == "Jolly" else int(word)


def fits(text, each):
    passed = each.moves[-1:] == ["trade"]
    blocked = any("blocked" in move for move in each.moves)
    if (listed := re.search(r"right after (.*?)(, when|\. There)", text)) and (
        listed[1] != ", ".join(each.moves)
    ):
        return False
    if (got := re.search(f"got {CARD} for {CARD}", text)) and (
        (each.card, each.dealt) != (rank(got[1]), rank(got[2]))
    ):
        return False
    if "traded a higher card than your own" in text:
        return passed and each.card > each.dealt
    if each.card != rank(re.search(f"(?:held|were traded) {CARD}", text)[1]):
        return False
    if "were traded" in text:
        return passed and (each.card == each.dealt if "another" in text else each.card < each.dealt)
    if "was blocked" in text:
        return not passed and blocked
    return not passed and not blocked and ("trade" in each.moves) == ("others had traded" in text)


def covered(agent, text):
    """The better action's leads, its risks and the other's, wherever these words apply."""
    living = int(re.search(r"with (\d) in", text)[1])
    position = {"First": 0, "Second": 1, "Third": 2, "Dealing": living - 1}[text.split()[0]]
    matching = [each for each in situations(agent)[living, position] if fits(text, each)]
    tokens, lead, risks = (np.concatenate(part) for part in list(zip(*matching, strict=True))[3:])
    if given := re.search(r"tokens ([\d-]+)", text):
        there = (tokens == [int(count) for count in given[1].split("-")]).all(1)
        lead, risks = lead[there], risks[there]
    return (-lead, *risks.T) if "; keeping" in text else (lead, *risks.T[::-1])


def stated_risks(text):
    pattern = r"(cannot|neither move can) lose|(is sure to lose)|round (\d+)(?: to (\d+))?%"
    spans = []
    for never, always, least, most in re.findall(pattern, text):
        if never or always:
            spans.append((bool(always) - 1e-9, bool(always) + 1e-9))
        else:
            spans.append((int(least) / 100 - 0.0051, int(most or least) / 100 + 0.0051))
    return spans[0], spans[-1]


@pytest.mark.parametrize(
    "agent", ["odds", "threshold:3", "careful:2", "random", "population:reckless_behind"]
)
def test_exact_advice_holds_in_every_situation_that_its_words_cover(agent):
    texts = [each.description for each in explain(agent, rules=RULES, top=1000).mistakes]
    assert {"never worse" in text for text in texts} == {True, False}
    for text in texts:
        lead, *risks = covered(agent, text)
        assert lead.min() > -1e-11, text
        assert lead.max() > 0, text
        for actual, (least, most) in zip(risks, stated_risks(text), strict=True):
            assert least <= actual.min() <= actual.max() <= most, text


@pytest.mark.parametrize("agent", ["odds", "threshold:3"])
def test_sampled_advice_holds_in_the_situation_that_it_names(agent):
    mistakes = explain(agent, rules=RULES, method="sampled", games=500).mistakes
    assert len(mistakes) == 8
    for text in (each.description for each in mistakes):
        assert not re.search("never|cannot|neither|sure", text)
        lead, *risks = covered(agent, text)
        assert lead.min() > 0, text
        for actual, (least, most) in zip(risks, stated_risks(text), strict=True):
            assert least - 0.02 <= actual.min() <= actual.max() <= most + 0.02, text
