import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DriversError, load_study, read_table
from drivers_lib.data.formats import open_source

TEXTS = {
    "1252": [
        *(
            ["café"],
            ["Zürich"],
            ["to 5 €"],
            ["to £5"],
            ["España"],
            ["São Paulo"],
            ["København"],
            ["m²"],
        ),
        *(["Genève"], ["naïve"], ["è buono"], ["mise à jour"], ["don’t know"], ["18–24"], ["É"]),
        ["città", "più", "perché", "non è vero", "sì"],
        ["Très bien", "À bientôt", "crème brûlée", "garçon", "Île-de-France"],
        ["Köln", "Málaga", "Tromsø", "Liège", "Åre", "¿Qué tal?"],
    ],
    "1250": [
        *(["mężczyzna", "kobieta"], ["Białystok"], ["podstawowe", "średnie", "wyższe"]),
        ["Łódź", "Kraków", "Gdańsk", "Wrocław", "Poznań"],
        ["Plzeň", "České Budějovice", "velmi spokojený, děkuji"],
        ["Győr", "nő", "férfi", "elégedett", "Hódmezővásárhely"],
    ],
    "1251": [["Москва"], ["Да", "Нет"], ["Київ", "Львів"], ["Очень доволен", "не знаю"]],
}


@pytest.mark.parametrize("rows", [0, 3000])
@pytest.mark.parametrize(
    ("page", "texts"), [(page, texts) for page in TEXTS for texts in TEXTS[page]]
)
def test_windows_text_is_read_and_named(saved, page, texts, rows):
    cells = ["Good"] * rows + texts
    lines = "".join(f"{i};{cell};{i % 5}\n" for i, cell in enumerate(cells))
    path = saved(f"id;answer;score\n{lines}".encode(f"cp{page}"))
    assert read_table(path).answer.tolist() == cells
    assert open_source(path).form.startswith(f"Windows-{page} text")


def test_one_stray_byte_does_not_garble_the_rest_of_utf8(saved):
    path = saved("a,b\nKöln,1\nZürich,2\nGenève,3\n".encode() + b"caf\xe9,4\n")
    with pytest.raises(DriversError, match="set encoding"):
        read_table(path)


@pytest.fixture
def spoiled(tmp_path):
    """An SPSS file in UTF-8, in which one byte of the given text is not."""

    def write(text):
        frame = pd.DataFrame({"größe": [1.0, 2, 3, 4, 5] * 10, "y": [1.0, 3, 2, 5, 4] * 10})
        frame["city"], frame["open"] = ["Köln", "Bern"] * 25, [f"idea {i}" for i in range(50)]
        pyreadstat.write_sav(
            frame,
            path := tmp_path / "a.sav",
            column_labels={"größe": "Größe", "y": "Overall"},
            variable_value_labels={"größe": {1: "Très petit", 5: "Large"}},
        )
        path.write_bytes(path.read_bytes().replace(text, b"\xe9" + text[1:], 1))
        return path

    return write


@pytest.mark.parametrize("text", [b"idea 7", b"Overall", b"Large"])
def test_an_undecodable_byte_in_spss_spoils_only_itself(spoiled, text):
    study = load_study(spoiled(text), "y", ["*"])
    assert study.X.iloc[0].to_dict() == {"größe": 1, "city": "Köln"}
    assert (study.label("größe"), study.value_label("größe", 1)) == ("Größe", "Très petit")
    assert "set encoding" in study.account.notes[0]


def test_an_undecodable_byte_shows_where_it_is_used_and_only_there(spoiled):
    assert read_table(spoiled(b"idea 7")).open[7] == r"\xe9dea 7"
    assert not load_study(spoiled(b"idea 7"), "y", ["city"]).account.notes
    assert read_table(spoiled(b"Overall")).attrs["labels"]["y"] == r"\xe9verall"
