"""What `%load_ext rpathfix` calls. The rest is imported only then, since other programs would pay for it too."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: InteractiveShell) -> None:
    from rpathfix._ipython import load

    load(shell)


def unload_ipython_extension(shell: InteractiveShell) -> None:
    from rpathfix._ipython import unload

    unload(shell)
