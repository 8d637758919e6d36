"""Lists who needs each library of an environment, then checks it and plans the repair of its first finding.

usage: python who_needs.py PREFIX
"""

import sys
from pathlib import Path

import rpathfix


def main(prefix: str) -> None:
    inspector = rpathfix.Inspector(prefix=prefix)
    for path in inspector.images():
        for library in inspector.why(path):
            if library.needed_by:
                print(f"{Path(path).name!r} is needed by {[Path(file.path).name for file in library.needed_by]}")

    report = inspector.check()
    print(report)
    if report.findings:
        print(inspector.plan_only(report, report.findings[:1]))  # rpathfix.apply() would make the changes.


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1])
    except rpathfix.Error as error:
        sys.exit(f"{error.code}: {error}")
