"""`make bench`: every benchmark, or those named, each in a process of its own."""

import os
import platform
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TOPICS = [path.stem for path in sorted(HERE.glob("*.py")) if path.stem not in ("run", "harness")]


def main(topics: list[str]) -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    failed = []
    for topic in topics:
        print(f"\n## {topic}\n", flush=True)
        if topic not in ("advice", "intervals"):  # they time nothing, and have other columns
            print("| Job | Ours | Peer | Ratio | Aim |\n" + "| --- " * 5 + "|", flush=True)
        if subprocess.run([sys.executable, HERE / f"{topic}.py"]).returncode:
            failed.append(topic)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or TOPICS)
