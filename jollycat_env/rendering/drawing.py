"""A scene, laid out on a table. The viewer sits at the bottom, and play goes to the right."""

import math
from dataclasses import dataclass
from functools import cache

import pygame
from pygame import Vector2

from jollycat_env.rendering import art
from jollycat_env.rendering.pen import Pen
from jollycat_env.rendering.scene import DrawnSeat, Scene
from jollycat_env.views.text import describe_move

SIZE = (960, 640)
_CENTRE = (480, 320)
_STRAIGHT, _RADIUS = 140, 252  # the plates lie on two half circles, joined by straight sides
_PLATE = Vector2(136, 50)
_CARD_GAP = Vector2(112, 78)  # from a plate's centre to its card's, sideways or upright
_TOKENS_IN_A_ROW = 6
_MOVE_COLOURS = {"keep": art.MIST, "trade": art.SKY, "blocked": art.GINGER, "draw": art.SKY}


@dataclass(frozen=True)
class _Place:
    plate: Vector2
    card: Vector2


def draw_table(scene: Scene) -> Pen:
    sheet = Pen(_empty_table().copy())
    pen, count = sheet.at(_CENTRE), len(scene.seats)
    places = [_place((seat - (scene.viewer or 0)) % count / count) for seat in range(count)]
    if scene.winner is not None:
        art.confetti(pen)
    for seat, place in zip(scene.seats, places, strict=True):
        if seat.move is not None and seat.neighbour is not None and scene.winner is None:
            _exchange(pen, place.card, places[seat.neighbour].card, seat.move.kind == "blocked")
    _middle(pen, scene)
    for number, place in enumerate(places):
        _seat(pen, scene, number, place)
    _corners(sheet, scene)
    return sheet


@cache
def _empty_table() -> pygame.Surface:
    pen = Pen.blank(SIZE, art.NIGHT).at(_CENTRE)
    rings: list[tuple[float, str, int, int]]  # line width (0 fills), colour, reach, drop
    rings = [(0, "#0b0f17", 30, 9), (0, art.WOOD_DARK, 20, 4), (0, art.WOOD, 18, 0)]
    rings += [(1.5, art.WOOD_LIGHT, 12, 0), (0, art.WOOD_DARK, -6, 0), (0, art.FELT_DARK, -9, 0)]
    for step in range(1, 13):
        shade = pygame.Color(art.FELT_DARK).lerp(art.FELT, math.sqrt(step / 12))
        rings.append((0, f"#{shade.r:02x}{shade.g:02x}{shade.b:02x}", -9 - 3 * step, 0))
    rings.append((1, "#2b8270", -48, 0))
    for line, colour, beyond, drop in rings:
        radius = _RADIUS + beyond
        pen.box(colour, (0, drop), (2 * (_STRAIGHT + radius), 2 * radius), radius, line)
    return pen.sheet


def _place(share: float) -> _Place:
    """The place that lies this share of the way round, counterclockwise from the bottom."""
    half = 2 * _STRAIGHT + math.pi * _RADIUS
    far_side, along = divmod(2 * half * share, half)
    turned = min(max(along - _STRAIGHT, 0), math.pi * _RADIUS) / _RADIUS
    outward = Vector2(math.sin(turned), math.cos(turned))
    plate = Vector2(min(along, _STRAIGHT, half - along), 0) + outward * _RADIUS
    card = plate - outward / max(abs(outward.x) / _CARD_GAP.x, abs(outward.y) / _CARD_GAP.y)
    return _Place(-plate, -card) if far_side else _Place(plate, card)


def _exchange(pen: Pen, start: Vector2, end: Vector2, blocked: bool) -> None:
    """An arrow between two cards that were swapped, or a line that ends at a shield."""
    first, turn = math.atan2(start.y, start.x / 1.6), math.atan2(end.y, end.x / 1.6)
    turn = (first - turn) % math.tau
    near, far = (math.hypot(card.x / 1.6, card.y) for card in (start, end))
    # Between close cards the line bows toward the middle, where there is room for it.
    bow = 52 if start.distance_to(end) < 150 else 8 * turn
    path = []
    for step in range(121):
        share = step / 120
        reach = near + (far - near) * share - bow * math.sin(math.pi * share) ** 0.5
        angle = first - turn * share
        point = Vector2(1.6 * math.cos(angle), math.sin(angle)) * reach
        if all(abs(point.x - c.x) > 42 or abs(point.y - c.y) > 53 for c in (start, end)):
            path.append(point)
    if len(path) < 2:
        return
    pen.stroke(art.GINGER if blocked else art.SKY, path, 3)
    if blocked:
        art.shield(pen.at(path[-1], 1.15), art.GINGER)
        art.shield(pen.at(path[-1], 0.7), art.CREAM)
    else:
        art.arrowhead(pen, art.SKY, path[0], path[1])
        art.arrowhead(pen, art.SKY, path[-1], path[-2])


def _middle(pen: Pen, scene: Scene) -> None:
    if scene.winner is not None or any(seat.change > 0 for seat in scene.seats):
        art.cat(pen.at((0, -38), 0.9))
    else:
        pen.box(art.FELT_DARK, (3, -35), art.CARD * 0.95, 7)
        for layer in (2, 1, 0):
            art.card(pen.at((2 * layer - 2, 2 * layer - 44), 0.85), None, scene.rules)
    colour = art.GOLD if scene.showdown else art.CREAM
    pen.text(colour, (0, 32), scene.headline, 40, room=330)
    pen.text(art.FELT_LIGHT, (0, 62), scene.detail, 22, room=310)


def _seat(pen: Pen, scene: Scene, number: int, place: _Place) -> None:
    seat = scene.seats[number]
    accent = {-1: art.RED, 1: art.GREEN}.get(seat.change)
    if number in (scene.to_act, scene.winner):
        accent = art.GOLD
    if seat.plays:
        pen.box(art.FELT_DARK, place.card + Vector2(2, 4), art.CARD + Vector2(2, 0), 8)
        if accent:
            pen.box(accent, place.card, art.CARD + Vector2(10, 10), 11)
        art.card(pen.at(place.card), seat.card, scene.rules)
    else:
        pen.box("#2b8270", place.card, art.CARD, 7, line=1.5)
    plate = pen.at(place.plate)
    _plate(plate, seat, accent)
    if number == scene.dealer:
        art.dealer_button(plate.at((-_PLATE.x / 2 + 2, -_PLATE.y / 2 + 2)))
    outer = 1 if place.plate.y > 1 else -1
    if number == scene.winner:
        art.crown(plate.at((0, 44 * outer)))
    elif seat.change:
        words = "back in" if seat.change > 0 else "paid" if seat.tokens else "paid: out"
        art.tag(plate.at((0, 35 * outer)), accent or art.MIST, words)
    elif seat.move is not None:
        art.tag(plate.at((0, 35 * outer)), _MOVE_COLOURS[seat.move.kind], describe_move(seat.move))


def _plate(pen: Pen, seat: DrawnSeat, accent: str | None) -> None:
    pen.box(art.PLATE if seat.tokens else art.NIGHT, (0, 0), _PLATE, 13)
    pen.box(accent or art.SLATE, (0, 0), _PLATE, 13, line=3 if accent else 1.3)
    pen.text(art.CREAM if seat.tokens else art.MIST, (0, -10), seat.name, 22, room=106)
    if not seat.tokens:
        pen.text(art.MIST, (0, 11), "out", 19)
    elif seat.tokens <= _TOKENS_IN_A_ROW:
        for token in range(seat.tokens):
            art.token(pen.at((19 * (token - (seat.tokens - 1) / 2), 10)))
    else:
        width = pen.width(f"x {seat.tokens}", 22)
        art.token(pen.at((-width / 2 - 3, 10)))
        pen.text(art.GOLD, (11, 11), f"x {seat.tokens}", 22)


def _corners(pen: Pen, scene: Scene) -> None:
    art.cat(pen.at((38, 40), 0.42))
    pen.text(art.CREAM, (114, 36), "Jolly Cat", 30)
    pen.text(art.MIST, (878, 36), f"Round {scene.round:,}", 30, room=140)
    if scene.next_card is not None:
        art.card(pen.at((910, 576), 0.8), scene.next_card, scene.rules)
        pen.text(art.MIST, (910, 622), "next card", 19)
