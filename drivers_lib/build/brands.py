"""Reading a study's brand.yml."""

import re
from pathlib import Path

from drivers_lib.build.params import Params, locate
from drivers_lib.build.yaml_files import read_yaml
from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.export.description import Brand

WORDS = ("client", "author", "footer")
# The files that a brand may name, and the endings that a browser and Office take.
FILES = {
    "logo": (".png", ".jpg", ".jpeg"),
    "template": (".pptx", ".potx"),
    "word_template": (".docx", ".dotx"),
}


def read_brand(params: Params) -> Brand:
    """The file that the params name, or else the brand.yml beside their folder, if there is one."""
    typed = params.values.get("brand")
    path = locate(params.folder, str(typed or "../brand.yml"))
    if not typed and not path.exists():
        return Brand()
    try:
        return _read(path)
    except DriversError as error:
        raise DriversError(f"{path.name}: {error}") from error


def _read(path: Path) -> Brand:
    typed, known = read_yaml(path), [*WORDS, "colors", *FILES]
    for key in typed:
        if key not in known:
            raise DriversError(f"{key!r} is not a brand setting. {suggestion(key, known)}")
    colors = typed.get("colors", [])
    colors = colors if isinstance(colors, list) else [colors]
    if not all(re.fullmatch("#[0-9a-fA-F]{6}", str(color)) for color in colors):
        raise DriversError('colors: write each in quotes, as in ["#0b6aa2", "#d55e00"].')
    files = {
        key: _file(key, locate(path.parent, str(typed[key]))) for key in FILES if typed.get(key)
    }
    client, author, footer = (str(typed.get(key) or "") for key in WORDS)
    return Brand(client, author, footer, tuple(colors), **files)


def _file(key: str, path: Path) -> bytes:
    if path.suffix.lower() not in FILES[key]:
        raise DriversError(f"{key}: {path.name} must be a {' or '.join(FILES[key])} file.")
    if not path.is_file():
        raise DriversError(f"{key}: there is no file {path.name!r}.")
    content = path.read_bytes()
    if key == "logo" and not content.startswith((b"\x89PNG", b"\xff\xd8")):
        raise DriversError(f"logo: {path.name} holds neither a PNG nor a JPEG picture.")
    return content
