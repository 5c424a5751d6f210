"""Paragraphs that a crawler joined without a space, as in `fin.Début`."""

import re
from itertools import pairwise

from newsmill.transforms.text.rules.rule import Rule

# Words that often open a sentence, and are seldom the second half of a name or of an identifier.
_OPENERS = frozenset(
    """A According Although An And At Because But By Despite During Earlier Even For He Her His How
    However If In Instead It Its Many Meanwhile Most Our She Some Such That The Their There
    These They This Those Unlike We What While Why Yet You
    Aber Allerdings Als Am Auch Auf Aus Bei Bereits Bis Da Dabei Damit Danach Dann Das Dass Dem Den
    Denn Der Deshalb Die Dies Diese Dieser Dieses Doch Ein Eine Einen Er Es Für Ich Im Laut Mit Nach
    Nicht Noch Nun Seit Sie Trotz Um Und Viele Vor Wenn Wer Wie Wir Zudem Zum Zur
    Ainsi Alors Après Au Aujourd Aussi Autre Aux Avant Avec Car Ce Cela Celle Celui Cependant
    Certains Ces Cet Cette Chez Comme Comment Dans De Depuis Des Deux Du Elle Elles En Enfin Et Face
    Il Ils Je La Le Les Leur Lors Mais Malgré Nous On Outre Par Parmi Pendant Plusieurs Pour
    Pourquoi Pourtant Quand Que Quelques Sa Sans Selon Ses Si Son Sur Tous Tout Toutefois Un Une
    Vous Beaucoup Certaines Dès Entre Hier Même Peu Près Quant Sous Toutes Trois
    Lundi Mardi Mercredi Jeudi Vendredi Samedi Dimanche C D J L N Qu S""".split()  # noqa: SIM905
)
_ABBREVIATIONS = frozenset(
    """bzw ca cf co dr ft gov jr me mgr mlle mm mme mr mrs ms mt no nr pr prof rep sen sr st ste ver
    vgl vol vs www""".split()  # noqa: SIM905
)
_QUOTES = '"“”„«»'
# French guillemets have a space on their inside, and German ones on their outside.
_MARKS = f"(?: »|[)”])?[{_QUOTES}]{{0,2}}"
_JOINT = re.compile(
    rf"\.(?! [^»])((?<=[a-zß-ÿ]{{4}}\.))?({_MARKS}(?:(?<=«) )?)"
    # A whole word follows, and not the rest of an address or a call.
    r"(?=([A-ZÀ-ÝŒ](?:[a-zß-ÿœ]{1,30}+(?=[ ,'’\"”»-]|: )|(?=['’]\w)|(?<=[AÀI])(?= \w))))"
)
# What ends the sentence before: its last word, and the marks that close a quotation or an aside.
_LAST_WORD = re.compile(r" (\S*?)([^\W_]+)((?: ?[\"“”«»)\]%€$+'’])*)[ .!?…]*\Z")
_PARTNERS = {'"': '"', "“": "„“”", "«": "«»", "»": "«»"}
_OPENING = re.compile(r"(?<![\w.,!?…])(?:«|.[^\s.,])")
_CODE = re.compile(r"[_=\\{<`]|://")
_CODE_NEARBY = re.compile(r" :?= |\(\)|[{}]")
_ACCENT = re.compile("[ß-ÿ]")
# For the doubtful joints of a text in English, whose words are also those of code.
_CERTAIN_NEEDED = 3
_REACH = 40
_LONGEST_QUOTATION = 1500


def with_breaks(text: str) -> str:
    r"""Put a line break between sentences that have nothing between them.

    A joint that could be a name or code is broken only in a text that has certain ones too.

    >>> with_breaks('Le marché a rouvert."Enfin", dit M.Le Gall au micro.Paul sourit.')
    'Le marché a rouvert.\n"Enfin", dit M.Le Gall au micro.\nPaul sourit.'
    >>> with_breaks("It sells an http.Client for Node.js on Amazon.com in the U.S.A. too.")
    'It sells an http.Client for Node.js on Amazon.com in the U.S.A. too.'
    """
    breaks, certain = [0], [0]
    # A pattern that starts with one literal character scans seven times as fast.
    for joint in _JOINT.finditer(text.replace("?", ".").replace("!", ".").replace("…", ".")):
        after_a_long_word, quotes, first = joint.groups()
        if not (at := _break_in(text, joint, breaks[-1]) if quotes else joint.end()):
            continue
        if _CODE_NEARBY.search(text, max(0, at - _REACH), at + _REACH):
            continue
        is_plain = after_a_long_word is not None and first in _OPENERS
        is_plain &= text[joint.start()] != "!"
        if (is_certain := is_plain or _judged(text, joint.start(), quotes, first)) is not None:
            certain += [at] * is_certain
            breaks.append(at)
    if len(certain) - 1 < _CERTAIN_NEEDED and (len(certain) == 1 or not _ACCENT.search(text)):
        breaks = certain
    return "\n".join([text[start:end] for start, end in pairwise([*breaks, len(text)])])


def _judged(text: str, at: int, quotes: str, first: str) -> bool | None:
    """True if a sentence ends `at` a joint for certain, False if it probably does, else None."""
    opens, closing = first in _OPENERS, ""
    last = text[max(0, at - _REACH) : at].rpartition(" ")[2]
    if not last.isalpha():
        if not (found := _LAST_WORD.search(text, max(0, at - _REACH), at)):
            return None
        stuck, last, closing = found.groups()
        if _CODE.search(stuck) or ("." in stuck and not opens):
            return None
        if stuck.endswith("/"):  # a unit, such as km/h
            last = stuck + last
    if last[-1] > "ɏ" or (
        text[at] == "." and not closing and (len(last) == 1 or last.lower() in _ABBREVIATIONS)
    ):
        return None
    if text[at] == "!" and last.istitle() and not quotes:  # as in Yahoo!
        return False
    if opens or (quotes and quotes != ")") or text[at] == "?":
        return True
    if last.islower():
        return text[at] == "!" or (text[at] == "." and not (last + first).isascii())
    return False if closing or (last.isdigit() and len(last) == 4) else None


def _break_in(text: str, joint: re.Match[str], paragraph: int) -> int | None:
    """Where the next paragraph starts among a joint's quotation marks: after those that close."""
    start, marks = joint.start(2), joint[2]
    if marks[-1] in "”)":
        return joint.end()
    if marks[-1] == "„" or len(marks.strip()) > 1:
        return joint.end() - (2 if marks[-1] == " " else 1)
    # One mark, which closes if the mark before it opened.
    paragraph = max(paragraph, start - _LONGEST_QUOTATION)
    before = max(text.rfind(mark, paragraph, start) for mark in _PARTNERS[marks.strip()])
    is_open = before >= 0 and (before == paragraph or bool(_OPENING.match(text, before)))
    if marks == ("« " if is_open else " »"):
        return None
    return joint.end() if is_open else start


_CUE = f"[.!?…]{_MARKS}(?:« )?(?:[A-ZÀ-ÝŒ][a-zß-ÿœ'’]|[AÀI] )"
RULE = Rule("joined_sentences", with_breaks, on="article", cue=_CUE)
