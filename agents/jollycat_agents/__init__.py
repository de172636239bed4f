"""Agents for Jolly Cat: policies, training and evaluation.

`__init__.pyi` lists the public names. They load when first used, so that commands start quickly.
"""

import sys

import lazy_loader

from jollycat_agents.migrations.pickles.names import OldModules

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
sys.meta_path.append(OldModules())
