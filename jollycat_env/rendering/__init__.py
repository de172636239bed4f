"""The table as text, as a picture or in a window. pygame loads with the first picture."""

from jollycat_env.rendering.renderer import RENDER_FPS, RENDER_MODES, Renderer

__all__ = ["RENDER_FPS", "RENDER_MODES", "Renderer"]
