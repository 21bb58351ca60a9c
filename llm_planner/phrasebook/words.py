"""Sentences as lists of words, and the classes of word that grammar and grounding share."""

import re
import unicodedata

COMMA = ","
_FILLERS = re.compile(
    r"\b(u+[hm]+|e+r+m*|a+h+|hm+|please|kindly|just|carefully|gently|slowly|quickly|directly|you know|"
    r"(?<!the )right(?= (behind|beside|next to|in front|on top)))\b"
)
_CONTRACTIONS = (
    (r"\bcan ?'?t\b|\bcannot\b", "can not"),
    (r"\b(do|does|is|are|did|was|has|have|would|could|should)n'?t\b", r"\1 not"),
    (r"\bwon't\b", "will not"),
    (r"\b(the|my)\b[\s,]*(?:\1\b[\s,]*)*(?<=[\s,])", r"\1 "),
    (r"\b(what|where|there|that|it|here) ?'s\b", r"\1 is"),
    (r" ?'m\b", " am"),
    (r" ?'re\b", " are"),
    (r" ?'d\b", " would"),
    (r" ?'s\b", "s"),
    ("colour", "color"),
)
_TOKEN = re.compile(r"(?<![\w.])-?\d*\.\d+|(?<![\w.])-\d+|\d+(?=[cm]?m\b)|[^\W_]+|[,.;:!?…—]+|[^\s\w'\"()\[\]“”-]")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())} | {"twenty": 20, "thirty": 30}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COLORS = word_set("""
    red orange yellow green blue purple violet pink brown black white gray grey cyan magenta silver gold beige
""")
DETERMINERS = word_set("a an the this that these those my your our all both each every any some another")
FUNCTION_WORDS = DETERMINERS | word_set("""
    it them me you i we us is are am was be been not no non never and or but then if unless until when while after
    before once twice except excluding besides apart without with using to into onto on in inside at from of off out up
    down over under underneath beneath below above behind beside by near next between against so as for now again first
    too also instead away there here which where what do does should must sorry actually wait rather thanks thank
    together otherwise else alone yet has have than opens closes comes turns goes anywhere though ,
""")
"""No noun has one of these in it, unless the world says so. The comma is among them."""


def split(text: str) -> list[str]:
    """Lower-case words without accents or fillers. Any punctuation between words becomes one comma."""
    letters = unicodedata.normalize(
        "NFKD", text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("…", ",")
    )
    plain = _FILLERS.sub(" ", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    for pattern, replacement in _CONTRACTIONS:
        plain = re.sub(pattern, replacement, plain)
    found: list[str] = []
    for token in _TOKEN.findall(plain):
        if token.strip(",.;:!?—"):
            found.append(token)
        elif found and found[-1] != COMMA:
            found.append(COMMA)
    return found[:-1] if found[-1:] == [COMMA] else found
