"""`python -m rpathfix`, and the wheel's `rpathfix` script. Both become the real command."""

import os
import sys

from rpathfix._files import command_path


def main() -> int:
    command = command_path()
    reason = "it is not installed"
    try:
        # With the wheel's own copy gone, what is found may be this very script.
        if command is not None and not os.path.samefile(command, sys.argv[0]):
            os.execv(command, ["rpathfix", *sys.argv[1:]])
    except OSError as error:
        reason = str(error)
    print(f"rpathfix: cannot start the command, since {reason}. Install rpathfix again.", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
