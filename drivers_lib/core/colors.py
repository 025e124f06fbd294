"""Colours that can be read, whatever the brand's are."""

AA = 4.5  # the contrast that WCAG asks of ordinary text


def contrast(first: str, second: str) -> float:
    """WCAG's ratio for two colours written as "#rrggbb": from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def readable(color: str, on: str = "#ffffff") -> str:
    """`color`, made just dark or light enough for text on the background `on`.

    Contrast works both ways, so the default also gives a fill for white text.
    """
    end = 0 if contrast("#000000", on) > contrast("#ffffff", on) else 255
    shades = (
        "#" + "".join(f"{round(part + (end - part) * step / 50):02x}" for part in _parts(color))
        for step in range(51)
    )
    # Black or white, the last shade, is readable on any background.
    return next(shade for shade in shades if contrast(shade, on) >= AA)


def _parts(color: str) -> bytes:
    return bytes.fromhex(color.removeprefix("#"))


def _luminance(color: str) -> float:
    shares = (part / 255 for part in _parts(color))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
