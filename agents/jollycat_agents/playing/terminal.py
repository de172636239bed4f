"""A game in the terminal: a person in seat 0, and agents in the others."""

from collections.abc import Sequence

from jollycat_agents.playing.narration import narrate
from jollycat_agents.playing.replay import Replay, Round, labels, result_at, round_at
from jollycat_agents.policies.specs import Agent
from jollycat_agents.printable import printable
from jollycat_agents.seating import action_in, chance_in
from jollycat_env import layout
from jollycat_env.game import NOBODY, Game
from jollycat_env.options import Options
from jollycat_env.rules import is_jolly
from jollycat_env.text import card_name

PERSON = 0


class TerminalGame:
    """`opponents` fill the seats to the person's right, and repeat if there are more seats."""

    def __init__(
        self, options: Options, seed: int, opponents: Sequence[Agent], hint: Agent | None
    ) -> None:
        seats = range(1, options.players)
        self._agents = {seat: opponents[(seat - 1) % len(opponents)] for seat in seats}
        self._names = ("You", *(agent.name for agent in self._agents.values()))
        self._labels = labels(self._names)
        self._hint = hint
        self._game = Game(options)
        self._game.reset(seed)
        self._dealer = int(self._game.table["dealer"])
        self._rounds: dict[int, Round] = {}

    def play(self) -> None:
        """Play until the game ends, the person quits or the input ends."""
        game = self._game
        print(f"Jolly Cat, seed {game.seed}.\n{self._help()}\n")
        while True:
            print(*narrate(game, self._labels, PERSON), sep="\n")
            if game.seat == NOBODY:
                return
            agent = self._agents.get(game.seat)
            action = self._ask() if agent is None else action_in(game, agent)
            if action is None:
                print("You left the game.")
                return
            game.play(action)
            self._note_showdown()

    def replay(self) -> Replay:
        """The game so far."""
        self._note_showdown()  # Ctrl-C may have come between a move and its note
        game, rounds = self._game, list(self._rounds.values())
        if game.seat != NOBODY:
            rounds.append(round_at(game.table))
        result = result_at(game.table, game.outcome)
        return Replay(game.options, self._names, self._dealer, tuple(rounds), result)

    def _note_showdown(self) -> None:
        if number := int(self._game.table["round"]):
            self._rounds[number] = round_at(self._game.shown)

    def _ask(self) -> int | None:
        game, table = self._game, self._game.table
        word, turn = layout.ACTIONS[game.exchange], int(table["turn"])
        offer = f"[{word[0]}]{word[1:]}"
        if game.exchange == layout.TRADE:
            offer += f" with {self._labels[table['order'][turn + 1]]}"
        if self._hint is not None:
            chance = chance_in(game, self._hint)
            advice = f"{word if chance > 0.5 else 'keep'} ({max(chance, 1 - chance):.0%})"
            print(f"  Hint: {printable(self._hint.name)} would {advice}.")
        card = card_name(game.options.rules, table["cards"][turn])
        prompt = f"> You hold {card}. [k]eep or {offer}? "
        answers = {"keep": layout.KEEP, word: game.exchange, "quit": None}
        while True:
            try:
                answer = input(prompt).strip().lower()
            except UnicodeDecodeError:
                answer = ""
            except EOFError:
                print()
                return None
            for choice, action in answers.items():
                if answer in (choice, choice[0]):
                    return action
            if answer in ("?", "h", "help"):
                print(self._help())
            else:
                print(f"  Type k to keep, {word[0]} to {word}, ? for the rules or q to quit.")

    def _help(self) -> str:
        rules = self._game.options.rules
        top = len(rules.copies) - 1
        lines = [
            f"Cards run from 0 to {top}. The lowest pays a token, and the last player in wins.",
            "Keep your card or trade it with the next player; the dealer may draw instead.",
        ]
        if rules.block_from <= top:
            lines.append(f"A card of {rules.block_from} or more blocks a trade.")
        if is_jolly(rules, 0):
            lines.append("Two Jollies (0) at a showdown do not pay, and bring everyone back in.")
        return "\n".join([*lines, "Type q to quit."])
