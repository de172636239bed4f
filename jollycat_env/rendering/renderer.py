"""What each render mode does."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.rendering.scene import Scene, scenes
from jollycat_env.running_game import Game
from jollycat_env.views import text

if TYPE_CHECKING:
    from jollycat_env.rendering.window import Window

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2


class Renderer:
    """Shows games in one mode. A copy shares no window with the original."""

    def __init__(self, render_mode: str) -> None:
        self.render_mode = checks.one_of("render_mode", render_mode, RENDER_MODES)
        self._window: Window | None = None
        self._tried_window = False

    def render(self, game: Game, viewer: int | None = None) -> str | NDArray[np.uint8] | None:
        """The table as the seat `viewer` sees it, or with all cards open."""
        if self.render_mode == "ansi":
            return text.describe_table(game, viewer)
        if self.render_mode == "rgb_array":
            return picture(scenes(game, viewer)[0])
        if not self._tried_window:
            self._window, self._tried_window = _open_window(), True
        if self._window is None:
            print(text.describe_table(game, viewer), end="\n\n")
        else:
            self._window.show(scenes(game, viewer))
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
        self._window, self._tried_window = None, False

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.render_mode,)


def picture(scene: Scene) -> NDArray[np.uint8]:
    """A new array of height x width x RGB."""
    _load_pygame()
    from jollycat_env.rendering.drawing import draw_table

    return draw_table(scene).pixels()


def _open_window() -> "Window | None":
    try:
        _load_pygame()
    except ModuleNotFoundError:
        return None
    from jollycat_env.rendering.window import open_window

    return open_window(1 / RENDER_FPS)


def _load_pygame() -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        pygame = import_module("pygame")
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            "a picture needs pygame, which comes with the `render` extra: "
            'in a clone of jollycat, run pip install ".[render]"',
            name="pygame",
        ) from None
    if not getattr(pygame, "IS_CE", False):
        raise UsageError(
            "drawing needs pygame-ce, but the older pygame is installed under the same name: "
            "run pip uninstall -y pygame pygame-ce && pip install pygame-ce"
        )
