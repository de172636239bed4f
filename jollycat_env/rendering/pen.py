"""Smooth shapes and text: drawn larger than they are shown, and then scaled down."""

import copy
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Vector2

Point = Vector2 | tuple[float, float]
SUPERSAMPLING = 3


class Pen:
    """Draws on a sheet, in the units of the finished picture. Colours are `#rrggbb`."""

    def __init__(self, sheet: pygame.Surface) -> None:
        pygame.font.init()
        self.sheet = sheet
        self._origin, self._zoom = Vector2(), float(SUPERSAMPLING)
        self._fonts: dict[int, pygame.font.Font] = {}  # not global: pygame.quit() voids fonts

    @staticmethod
    def blank(size: tuple[int, int], colour: str) -> "Pen":
        sheet = pygame.Surface(Vector2(size) * SUPERSAMPLING, depth=32)
        sheet.fill(colour)
        return Pen(sheet)

    def at(self, origin: Point, zoom: float = 1) -> "Pen":
        """A pen on the same sheet, with its own origin and scale."""
        moved = copy.copy(self)
        moved._origin, moved._zoom = self._place(origin), self._zoom * zoom
        return moved

    def box(self, colour: str, centre: Point, size: Point, radius: float, line: float = 0) -> None:
        width, corner = round(line * self._zoom), round(radius * self._zoom)
        pygame.draw.rect(self.sheet, colour, self._rect(centre, size), width, corner)

    def oval(self, colour: str, centre: Point, size: Point) -> None:
        pygame.draw.ellipse(self.sheet, colour, self._rect(centre, size))

    def disc(self, colour: str, centre: Point, radius: float) -> None:
        pygame.draw.circle(self.sheet, colour, self._place(centre), radius * self._zoom)

    def polygon(self, colour: str, corners: Sequence[Point]) -> None:
        pygame.draw.polygon(self.sheet, colour, [self._place(corner) for corner in corners])

    def stroke(self, colour: str, path: Sequence[Point], width: float) -> None:
        """A line with round ends and joints."""
        for start, end in pairwise(map(Vector2, path)):
            side = (end - start).normalize().rotate(90) * width / 2
            self.polygon(colour, [start + side, end + side, end - side, start - side])
        for point in path:
            self.disc(colour, point, width / 2)

    def text(self, colour: str, centre: Point, words: str, size: float, room: float = 900) -> None:
        """Centred words. To fit `room` they shrink a little, and then lose their end."""
        font, room = self._font(size), room * self._zoom
        if (width := font.size(words)[0]) > room:
            font = self._font(size * max(0.7, 0.96 * room / width))
        while font.size(words)[0] > room and len(words) > 4:
            words = words[:-4] + "..."
        image = font.render(words, True, colour)
        self.sheet.blit(image, image.get_rect(center=self._place(centre)))

    def width(self, words: str, size: float) -> float:
        return self._font(size).size(words)[0] / self._zoom

    def finish(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self.sheet, Vector2(self.sheet.size) / SUPERSAMPLING)

    def pixels(self) -> NDArray[np.uint8]:
        return np.ascontiguousarray(pygame.surfarray.array3d(self.finish()).swapaxes(0, 1))

    def _place(self, point: Point) -> Vector2:
        return self._origin + Vector2(point) * self._zoom

    def _rect(self, centre: Point, size: Point) -> pygame.Rect:
        extent = Vector2(size) * self._zoom
        return pygame.Rect(self._place(centre) - extent / 2, extent)

    def _font(self, size: float) -> pygame.font.Font:
        height = round(size * self._zoom)
        if height not in self._fonts:
            self._fonts[height] = pygame.font.Font(None, height)
        return self._fonts[height]
