"""A game in the terminal: a person in seat 0, and agents in the others."""

from collections.abc import Sequence
from textwrap import fill

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.one_seat_game import OWN_SEAT, OneSeatGame
from jollycat_agents.arena.recorder import Recorder, Replay
from jollycat_agents.play.narration import narrate
from jollycat_agents.play.replay import labels
from jollycat_agents.policies.agent import Agent
from jollycat_agents.printable import printable
from jollycat_env import layout
from jollycat_env.options import Options
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.views.sight import see_table
from jollycat_env.views.text import card_name
from jollycat_env.views.words import rules_in_words

_PERSON = "You"


class TerminalGame:
    """`opponents` fill the seats to the person's right, and repeat if there are more seats."""

    def __init__(
        self, options: Options, seed: int, opponents: Sequence[Agent], hint: Agent | None
    ) -> None:
        self._hint, self._game = hint, Game(options)
        self._one_seat = OneSeatGame(self._game)
        self._one_seat.reset(Lineup(tuple(opponents)), seed)
        self._labels = labels((_PERSON, *self._one_seat.opponents))
        self._recorder = Recorder(self._one_seat.arena)

    def play(self) -> None:
        """Play until the game ends, the person quits or the input ends."""
        print(f"Jolly Cat, seed {self._game.seed}.\n{self._help()}\n")
        self._narrate()
        self._one_seat.play_on(None, self._narrate)
        while self._game.seat != NOBODY:
            if (action := self._ask()) is None:
                print("You left the game.")
                return
            self._one_seat.play_on(action, self._narrate)

    def replay(self) -> Replay:
        """The game so far."""
        return self._recorder.replay(0, _PERSON)

    def _narrate(self) -> None:
        print(*narrate(self._game, self._labels, OWN_SEAT), sep="\n")

    def _ask(self) -> int | None:
        game, seat = self._game, see_table(self._game, OWN_SEAT).seats[OWN_SEAT]
        word = layout.ACTIONS[game.exchange]
        offer = f"[{word[0]}]{word[1:]}"
        if seat.neighbour is not None:
            offer += f" with {self._labels[seat.neighbour]}"
        if self._hint is not None:
            chance = self._one_seat.ask(self._hint)
            advice = f"{word if chance > 0.5 else 'keep'} ({max(chance, 1 - chance):.0%})"
            print(f"  Hint: {printable(self._hint.name)} would {advice}.")
        card = card_name(game.options.rules, seat.card)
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
        rules = rules_in_words(self._game.options.rules)
        lines = (fill(rule, 79, subsequent_indent="  ") for rule in rules)
        return "\n".join([*lines, "Type q to quit."])
