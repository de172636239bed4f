"""The window of the `human` mode."""

import os
import sys
import time

import pygame

from jollycat_env.rendering.drawing import SIZE, draw_table
from jollycat_env.rendering.scene import Scene

_SHOWDOWN_FRAMES = 3


class Window:
    """Shows scenes at a pace that a person can follow. Once closed, it ignores them."""

    def __init__(self, seconds: float) -> None:
        self._window: pygame.Window | None = pygame.Window("Jolly Cat", SIZE)
        self._seconds = seconds
        self._drawn: list[Scene] = []

    def show(self, scenes: list[Scene]) -> None:
        fresh, self._drawn = scenes != self._drawn, scenes
        for scene in scenes if fresh else scenes[-1:]:
            if self._still_open():
                frames = _SHOWDOWN_FRAMES if scene.showdown else 1
                self._hold(scene, time.monotonic() + fresh * frames * self._seconds)

    def close(self) -> None:
        if self._window is not None and pygame.display.get_init():
            self._window.destroy()
        self._window = None

    def _hold(self, scene: Scene, until: float) -> None:
        image = draw_table(scene).finish()
        while self._still_open() and self._window is not None:
            self._window.get_surface().blit(image, (0, 0))
            self._window.flip()
            if (left := until - time.monotonic()) <= 0:
                return
            time.sleep(min(left, 0.05))

    def _still_open(self) -> bool:
        if not pygame.display.get_init():  # the user's own code called pygame.quit()
            self._window = None
        if self._window is not None:
            for event in pygame.event.get():
                if event.type != pygame.WINDOWCLOSE or event.window is None:
                    continue
                if event.window is self._window:
                    self.close()
                else:
                    pygame.event.post(event)  # another table's
        return self._window is not None


def open_window(seconds: float) -> Window | None:
    """A window that shows each scene for this long, or `None` if there is no display."""
    chosen = os.environ.get("SDL_VIDEODRIVER")
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform == "linux" and not (chosen or display):
        return None
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL would swallow SIGTERM
    try:
        pygame.display.init()
        if not chosen and pygame.display.get_driver() in ("dummy", "offscreen"):
            return None
        return Window(seconds)
    except pygame.error:
        return None
