import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.articles import clean_article
from newsmill.transforms.text.rules.joined import with_breaks


@pytest.mark.parametrize(
    "marked",
    [
        "C'est la fin.|Début des travaux en mai.",
        "Qui paiera ?|Personne ne le sait !|Le maire hésite…|Il tranchera en 2031.|Paul attend.",
        'Il parle de "gâchis".|"Rien ne va", dit-il. "Tout est à refaire."|Le port ferme.',
        "Il a dit « non. »|Puis il est parti.|« Jamais », dit-il.",
        "Elle roulait à 90 km/h.|L'enquête est ouverte (lire plus bas).|À suivre.",
        "„Das reicht.“|Der Rat tagte in Ulm.|„Wir bleiben“, hieß es.",
        "»Das reicht.«|Der Rat tagte.|»Wir bleiben«, hieß es.",
        "It sold on Amazon.com.|The price rose 5%.|“It hurts.”|Buyers left.",
    ],
)
def test_joined_sentences_are_parted(marked):
    assert clean_article("", "", marked.replace("|", "")) == marked.replace("|", "\n")


@pytest.mark.parametrize(
    "text",
    [
        "Amazon.com, the U.S.A. and System.Out use Node.js or Xamarin.Forms now.",
        "Selon M.Dupont et Mme.Le Gall, St.Pauli a gagné le 3.Mai avec J.Lo et la FRITZ!Box 7.",
        "Ask ann.Lee@example.org, see https://example.org/a?Page=2 or call fmt.Println(x) now.",
        "Import java.util.List and os.path.Join here.",
        "Er ging. »Das reicht.« Der Rat tagte. Il a dit. « Non. » Elle rit.",
        "1.Der erste Punkt",
        "ワイモバイル(Y!Mobile)が値下げ…The End",
    ],
)
def test_names_addresses_and_code_stay(text):
    assert with_breaks(text) == text
    assert with_breaks(f"It ended.The rest\n{text}") == f"It ended.\nThe rest\n{text}"


@given(st.lists(st.sampled_from([*'.?!…"“”„«») \n', "fin", "Le ", "Paul ", "été"])).map("".join))
def test_only_line_breaks_are_added(text):
    assert with_breaks(text).replace("\n", "") == text.replace("\n", "")
