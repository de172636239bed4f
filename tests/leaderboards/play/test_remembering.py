"""Nothing is won by remembering: alone, an entry's process sees one seat of each deal, once."""

from collections import defaultdict

import numpy as np

from jollycat_agents import leaderboard
from jollycat_agents.arena.games import Games
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.isolated import IsolatedAgent
from tests.leaderboards.hand_written import write

# In Le Her, the dealer moves second. If the call before had as many rows, this takes them for the
# same deals seen from the first seat. It then knows the card that it has to beat.
REMEMBERS = """
import numpy as np
class policy:
    before = ()
    def __init__(self, rules): pass
    def probabilities(self, observations, masks):
        cards, deals = observations[:, :13].argmax(1), masks[:, 2] > 0
        low = cards < 7
        if {cheats} and deals.all() and len(self.before) == len(cards):
            low = cards < self.before
        self.before = () if deals.any() else cards
        return np.stack([~low, low, low], 1) * masks
"""


def test_an_entry_that_remembers_other_seats_cards_gains_nothing(tmp_path):
    files = {f"{name}.py": REMEMBERS.format(cheats=name == "cheat") for name in ("cheat", "honest")}
    folder, table = write(tmp_path / "class", files), table_options(2, "le_her", None)

    def on_repeated_deals(name):
        games, seats = Games(table, 0, np.arange(8000) // 2), np.arange(8000) % 2
        players = [load_agent(spec, table.rules) for spec in (folder / name, "keep")]
        games.seat(players, np.tile([0, 1], (8000, 1)), seats)
        return np.mean(games.play() == seats)

    assert on_repeated_deals("cheat.py") > on_repeated_deals("honest.py") + 0.01  # it does work
    flags = {"rules": "le_her", "games": 20_000, "gain": False, "workers": 1, "head_to_head": 0}
    first, second = leaderboard(folder, out=tmp_path / "board", seed=1, **flags).entries
    assert (first.name, second.name, second.status) == ("honest.py", "cheat.py", "ok")
    assert first.lead.ci95[0] > 0
    assert second.panel.ci95[1] < first.panel.ci95[0]
    assert second.by_panel["keep"].win_rate < first.by_panel["keep"].win_rate


def test_no_process_behind_a_score_sees_a_deal_twice_or_from_two_seats(tmp_path, monkeypatch):
    def low(view):
        return view.card < 7

    def high(view):
        return view.card < 9

    asking, seen = [], defaultdict(list)  # by process: each deal and seat that it was asked about
    ask, decide = Arena.ask, IsolatedAgent.decide

    def noting(arena, number, chosen):
        asking.append(arena.records["game_key"][chosen].tolist())
        answers = ask(arena, number, chosen)
        asking.pop()
        return answers

    def deciding(process, *arrays):
        seen[process] += asking[-1] if asking else []
        return decide(process, *arrays)

    monkeypatch.setattr(Arena, "ask", noting)
    monkeypatch.setattr(IsolatedAgent, "decide", deciding)
    flags = {"rules": "le_her", "games": 200, "pools": "population:test", "gain": False}
    leaderboard(low, high, out=tmp_path, workers=1, **flags)
    # A game of Le Her has one turn for each seat, so a deal's key stands for a seat of it.
    *alone, met, also_met = [deals for process, deals in seen.items() if deals]
    assert sorted(map(len, alone)) == [400, 400, 2 * 200 + 5 * 10, 2 * 200 + 5 * 10]
    assert all(len(set(deals)) == len(deals) for deals in alone)
    assert not set(alone[0]) & set(alone[-1])  # a pilot and the scored games
    assert not {*met, *also_met} & set().union(*alone)
