"""OpenSpiel's own checks and solver on our game, at full length, and the game's speed in them."""

import random
from time import process_time
from typing import Any

from benchmarks.report import Row, show

_WALDEGRAVE = 11327 / 22100
_ITERATIONS = 120
_GAMES = {2: 1000, 4: 100, 10: 20}


def _steps_a_second(game: Any) -> float:
    """Each step makes a new state, as a search or a solver does."""
    rng, steps, start = random.Random(0), 0, process_time()
    while process_time() - start < 2:
        state = game.new_initial_state()
        while not state.is_terminal():
            state, steps = state.child(rng.choice(state.legal_actions())), steps + 1
    return steps / (process_time() - start)


def main() -> None:
    import pyspiel
    from open_spiel.python.games import kuhn_poker  # noqa: F401 (it registers the peer)

    from jollycat_agents import exploit
    from jollycat_agents.openspiel import from_openspiel

    rows = []
    for players, games in _GAMES.items():
        rules = "le_her" if players == 2 else "jolly_cat"
        game = pyspiel.load_game("jolly_cat", {"players": players, "rules": rules})
        pyspiel.random_sim_test(game, games, serialize=True, verbose=False)
        rows.append(Row(f"{players} players: games that pass random_sim_test", games))
    peer = _steps_a_second(pyspiel.load_game("python_kuhn_poker"))
    ours = _steps_a_second(pyspiel.load_game("jolly_cat"))
    rows.append(Row("new states a second, beside python_kuhn_poker", ours, peer))

    game = pyspiel.load_game("jolly_cat", {"players": 2, "rules": "le_her", "dealer": 1})
    solver, start = pyspiel.CFRPlusSolver(game), process_time()
    for _ in range(_ITERATIONS):
        solver.evaluate_and_update_policy()
    seconds, policy = process_time() - start, solver.average_policy()
    value = (1 + pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]) / 2
    theirs = pyspiel.exploitability(game, policy) / 2  # a win is two utilities above a loss
    gain = exploit(from_openspiel(policy, game), players=2, rules="le_her").gain
    rows += [
        Row(f"Le Her: core-seconds for {_ITERATIONS} iterations of CFR+", seconds),
        Row("its miss of 11327/22100", abs(value - _WALDEGRAVE), target=1e-4, at_most=True),
        Row("its gain by exploit, beside OpenSpiel's best response", gain, theirs),
        Row("their difference", abs(gain - theirs), target=1e-9, at_most=True),
    ]
    show("The OpenSpiel game", rows)


if __name__ == "__main__":
    main()
