"""The notebooks and examples that come with the library."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# A wheel carries them inside the package; a checkout has them beside it.
BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


def example_data(name: str) -> Path:
    """The path of an example file. README.md beside it has each one's source and terms.

    >>> from drivers_lib import example_data
    >>> example_data("call_centre.csv").is_file()
    True
    """
    return BUNDLE / "data" / name
