"""The game's pieces, each drawn around its pen's origin."""

import math

from pygame import Vector2

from jollycat_env.rendering.pen import Pen, Point
from jollycat_env.rules import Rules, is_jolly

NIGHT, PLATE, SLATE, MIST = "#141a26", "#202a3c", "#46546e", "#a4b1c7"
FELT, FELT_DARK, FELT_LIGHT = "#17695a", "#0e463d", "#bfe6d8"
WOOD, WOOD_DARK, WOOD_LIGHT = "#6e4429", "#3d2516", "#94623c"
CREAM, INK, GOLD, BRASS = "#fdf7e7", "#232838", "#ffcd4d", "#c48a1c"
RED, GREEN, SKY, BLUE = "#ff7468", "#7fe39b", "#8ed8ff", "#2b5aa8"
PLUM, LILAC, GINGER, RUST, PINK = "#5b3591", "#9a78d1", "#f9a03f", "#cf6c1b", "#f58fa0"

CARD = Vector2(58, 80)


def arc(centre: Point, radius: float, start: float, stop: float) -> list[Vector2]:
    """Points along a circle, clockwise in degrees from three o'clock."""
    angles = (start + (stop - start) * step / 10 for step in range(11))
    return [Vector2(centre) + Vector2(radius, 0).rotate(angle) for angle in angles]


def cat(pen: Pen) -> None:
    """The Jolly Cat, laughing under a party hat: about 110 units wide and high."""
    for side in (-1, 1):
        pen.polygon(GINGER, [(side * 43, -2), (side * 42, -48), (side * 10, -26)])
        pen.polygon(PINK, [(side * 37, -16), (side * 37, -38), (side * 21, -26)])
    pen.oval(GINGER, (0, 6), (92, 74))
    pen.oval(CREAM, (0, 24), (46, 34))
    pen.polygon(PLUM, [(-14, -28), (3, -62), (15, -28)])
    pen.stroke(GOLD, [(-14, -28), (15, -28)], 5)
    pen.disc(RED, (3, -62), 6)
    pen.polygon(INK, arc((0, 23), 12, 0, 180))
    pen.oval(PINK, (0, 31), (12, 7))
    for side in (-1, 1):
        pen.stroke(RUST, [(side * 5, -19), (side * 4, -12)], 3)
        pen.stroke(INK, arc((side * 20, 4), 9, 200, 340), 4)
        pen.disc(CREAM, (side * 7, 19), 7)
        pen.stroke(INK, arc((side * 7, 19), 7, 10, 170), 2.5)
        for tilt in (-1, 0, 1):
            pen.stroke(RUST, [(side * 29, 18 + 4 * tilt), (side * 54, 17 + 10 * tilt)], 2)
    pen.polygon(RED, [(-6, 11), (6, 11), (0, 19)])


def paw(pen: Pen, colour: str) -> None:
    pen.oval(colour, (0, 5), (17, 13))
    for toe in ((-10, -3), (-4, -8), (4, -8), (10, -3)):
        pen.oval(colour, toe, (6.5, 8.5))


def shield(pen: Pen, colour: str) -> None:
    pen.polygon(colour, [(0, -11), (9, -8), (9, 1), (6, 7), (0, 12), (-6, 7), (-9, 1), (-9, -8)])


def card(pen: Pen, rank: int | None, rules: Rules) -> None:
    """A card, face down if it has no rank. One that blocks bears a shield."""
    pen.box(CREAM, (0, 0), CARD, 7)
    inside = CARD - Vector2(7, 7)
    if rank is None:
        pen.box(PLUM, (0, 0), inside, 4)
        pen.box(LILAC, (0, 0), inside - Vector2(7, 7), 3, line=1)
        paw(pen.at((0, 0), 1.1), LILAC)
    elif is_jolly(rules, rank):
        pen.box("#ffe9ae", (0, 0), inside, 4)
        cat(pen.at((0, -3), 0.45))
        pen.text(PLUM, (0, 28), "JOLLY", 16)
        pen.text(PLUM, (-19, -29), "0", 15)
    else:
        blocks = rank >= rules.block_from
        colour = BLUE if blocks else "#c8412f"
        pen.box(colour, (0, 0), inside, 4, line=1)
        pen.text(colour, (0, -7), str(rank), 54, room=46)
        (shield if blocks else paw)(pen.at((0, 22), 0.65), colour)


def token(pen: Pen) -> None:
    pen.disc(BRASS, (0, 1), 8)
    pen.disc(GOLD, (0, -0.5), 7.5)
    paw(pen.at((0, -0.5), 0.36), BRASS)


def dealer_button(pen: Pen) -> None:
    pen.disc(NIGHT, (0, 1), 15)
    pen.disc(CREAM, (0, 0), 13)
    pen.box(INK, (0, 0), (22, 22), 11, line=1)
    pen.text(INK, (0.5, 1), "D", 21)


def crown(pen: Pen) -> None:
    tips = [(-20, -10), (0, -16), (20, -10)]
    pen.polygon(GOLD, [(-16, 12), tips[0], (-8, 0), tips[1], (8, 0), tips[2], (16, 12)])
    pen.box(BRASS, (0, 12), (34, 5), 2)
    for tip in tips:
        pen.disc(CREAM, tip, 3)


def arrowhead(pen: Pen, colour: str, tip: Vector2, behind: Vector2) -> None:
    along = (tip - behind).normalize()
    side = along.rotate(90) * 6.5
    pen.polygon(colour, [tip + along * 5, tip - along * 7 + side, tip - along * 7 - side])


def confetti(pen: Pen) -> None:
    for piece in range(70):  # a sunflower spiral scatters evenly, with no randomness
        spot = Vector2(math.sqrt(0.3 + piece / 100), 0).rotate(137.5 * piece)
        spot = Vector2(spot.x * 330, spot.y * 200)
        colour = (GOLD, PINK, SKY, CREAM, LILAC)[piece % 5]
        pen.stroke(colour, [spot, spot + Vector2(6, 0).rotate(71 * piece)], 3.5)


def tag(pen: Pen, colour: str, words: str) -> None:
    size = Vector2(pen.width(words, 18) + 18, 20)
    pen.box(NIGHT, (0, 0), size + Vector2(3, 3), 12)
    pen.box(colour, (0, 0), size, 10)
    pen.text(INK, (0, 0.5), words, 18)
