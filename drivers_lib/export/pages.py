"""The templates of the report's page and of the index."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

TEMPLATES = Environment(
    loader=PackageLoader("drivers_lib", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def page(name: str, **values: object) -> str:
    template = TEMPLATES.get_template(f"export/templates/{name}.html.j2")
    return template.render(values, css_text=_css_text, picture=_picture)


def _css_text(text: str) -> Markup:
    return Markup('"' + "".join(f"\\{ord(letter):06x}" for letter in text) + '"')


def _picture(content: bytes) -> str:
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
