"""HTML's elements, by what they mean for the text."""


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCKS = _names(
    "address article aside blockquote br caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p "
    "pre section summary table tr ul"
)
CELLS = _names("td th")
CODE = _names("code kbd pre samp tt")
SCRIPTS = _names("script style")
READINGS = _names("rp rt")
RUBY = READINGS | _names("rb ruby")
EMBEDS = _names(
    "audio button canvas iframe noscript object select svg template textarea title video"
)
_OTHERS = _names(
    "a abbr acronym area b base bdi bdo big blink body cite col colgroup data del dfn em embed "
    "font head html i img input ins label link map mark marquee meta nobr optgroup option param "
    "picture q s small source span strike strong sub sup tbody tfoot thead time "
    "track u var wbr"
)
KNOWN = BLOCKS | CELLS | CODE | SCRIPTS | RUBY | EMBEDS | _OTHERS
