"""The game in plain Python, written from the rules, for the kernel to be compared with."""

from jollycat_env import LastRound, Move, Rules, View

KEEP, TRADE, DRAW = 0, 1, 2


class Model:
    """One game. The caller supplies each round's deck with `deal`, then calls `play`."""

    def __init__(self, rules: Rules, players: int, dealer: int, tokens=None):
        self.rules, self.players, self.dealer = rules, players, dealer
        self.tokens = list(tokens or [rules.tokens] * players)
        self.rounds = 0
        self.last_round = None

    def to_the_right(self, seat):
        """Those who are in, from this seat's right round to the seat itself."""
        seats = [(seat + step) % self.players for step in range(1, self.players + 1)]
        return [seat for seat in seats if self.tokens[seat] > 0]

    @property
    def order(self):
        return self.to_the_right(self.dealer)

    @property
    def winner(self):
        return self.order[0] if len(self.order) == 1 else None

    @property
    def seat(self):
        return self.order[len(self.moves)]

    def deal(self, deck):
        self.dealt = dict(zip(self.order, deck, strict=False))
        self.cards = dict(self.dealt)
        self.top = deck[len(self.order)]
        self.moves = []

    def mask(self, seat):
        if self.winner is not None or seat != self.seat:
            return [0, 0, 0]
        return [1, 0, 1] if seat == self.dealer else [1, 1, 0]

    def view(self, seat):
        order = self.order
        return View(
            card=self.cards[seat] if seat in order else None,
            dealt=self.dealt[seat] if seat in order else None,
            position=order.index(seat) if seat in order else None,
            living=len(order),
            is_dealer=seat == self.dealer,
            tokens=tuple(self.tokens[seat:] + self.tokens[:seat]),
            moves=tuple(self.moves),
        )

    def play(self, action):
        """Make the next move, and say whether it ended the round."""
        seat, cards, rules = self.seat, self.cards, self.rules
        assert self.mask(seat)[action]
        if action == KEEP:
            self.moves.append(Move("keep"))
        elif action == DRAW:
            if not (rules.draw_blocked and self.top >= rules.block_from):
                cards[seat] = self.top
            self.moves.append(Move("draw"))
        else:
            neighbour = self.to_the_right(seat)[0]
            if cards[neighbour] >= rules.block_from:
                self.moves.append(Move("blocked", cards[neighbour]))
            else:
                cards[seat], cards[neighbour] = cards[neighbour], cards[seat]
                self.moves.append(Move("trade"))
        if seat != self.dealer:
            return False
        self.showdown()
        return True

    def showdown(self):
        order, cards, rules = self.order, self.cards, self.rules
        liable, returned = order, []
        if rules.jolly_pair != "off" and list(cards.values()).count(0) >= 2:
            returned = [seat for seat in range(self.players) if seat not in order]
            others = [seat for seat in order if cards[seat] != 0]
            liable = others if rules.jolly_pair == "next_lowest_pays" else []
        paid = [seat for seat in liable if cards[seat] == min(cards[s] for s in liable)]
        if rules.ties == "dealer_wins" and len(paid) > 1 and self.dealer in paid:
            paid.remove(self.dealer)
        if all(seat in paid and self.tokens[seat] == 1 for seat in order):
            paid = []
        for seat in paid:
            self.tokens[seat] -= 1
        for seat in returned:
            self.tokens[seat] = 1
        shown = tuple(cards[seat] for seat in order)
        self.last_round = LastRound(
            tuple(order), tuple(self.moves), shown, tuple(sorted(paid)), tuple(returned)
        )
        self.rounds += 1
        self.dealer = self.to_the_right(self.dealer)[0]
        self.moves = []
