"""The singular of an English noun phrase, so that `Plates` and `plate` are one cue."""

import re

from spurlens.names import class_name

_UNCHANGED = re.compile(
    r"(ss|[^ne]us|nus(?<!menus)|sis|tennis|trellis|iris|canvas|gas|atlas|lens|christmas|news|series"
    r"|species|sunglasses|eyeglasses|^glasses|scissors|jeans|\bpants|shorts|trousers|goggles|clothes"
    r"|binoculars|stairs|headphones|bleachers|tongs|pliers|fries|woods|outdoors|thermos|gps"
    r"|electronics|cosmetics|gymnastics|athletics)$"
)
_ENDINGS = [
    (r"\bpeople$", "person"),
    (r"(\b|wo|police|fisher|fire|business|sports|work|snow|bats|gentle)men$", r"\1man"),
    (r"\bchildren$", "child"),
    (r"\bfeet$", "foot"),
    (r"\bteeth$", "tooth"),
    (r"\bmice$", "mouse"),
    (r"\bgeese$", "goose"),
    (r"\boxen$", "ox"),
    (r"\bdice$", "die"),
    (r"\b(cact|fung|octop|hippopotam)i$", r"\1us"),
    (r"\b(larv|antenn)ae$", r"\1a"),
    (r"(kni|wi)ves$", r"\1fe"),
    (r"(lea|loa|shel|scar|cal|wol|hal|hoo)ves$", r"\1f"),
    (r"(cook|mov|brown|smooth|hood|bean|vegg|self|goal|neckt|\b[pt])ies$", r"\1ie"),
    (r"ies$", "y"),
    (
        r"(tomato|potato|mango|volcano|bus|walrus|octopus|campus|thermos|cactus|lens|canvas)es$",
        r"\1",
    ),
    (r"(\baxe|stache|quiche)s$", r"\1"),
    (r"(ch|sh|x|ss)es$", r"\1"),
    (r"s$", ""),
]


def singular(phrase: str) -> str:
    """Change the last word, or the one before "of": "bottles of wine" is "bottle of wine"."""
    head, of, rest = phrase.partition(" of ")
    if not _UNCHANGED.search(head):
        for ending, replacement in _ENDINGS:
            if re.search(ending, head):
                return re.sub(ending, replacement, head) + of + rest
    return phrase


def is_form_of(word: str, noun: str) -> bool:
    """Whether a word is the noun's singular or plural. "Glasses" counts for "glass"."""
    regular = (f"{noun}s", f"{noun}es", f"{noun}{noun[-1:]}es", f"{noun.removesuffix('y')}ies")
    return word in regular or singular(word) == singular(noun)


def same_noun(one: str, other: str) -> bool:
    return singular(class_name(one)) == singular(class_name(other))
