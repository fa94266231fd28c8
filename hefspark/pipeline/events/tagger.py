"""English words and their Penn Treebank tags: Brill's lexicon, then rules on the neighbours."""

import functools
import importlib.util
import re
from pathlib import Path
from typing import Any

import simplemma

from hefspark.errors import SetupError
from hefspark.pipeline.events.word_lists import by_word, word_set
from hefspark.text.english import is_english_word
from hefspark.text.mask import MENTION

_WORD = re.compile(
    rf"""(?:[A-Za-z]\.){{2,}}|(?:Mrs?|Ms|Dr|Sen|Rep|Gov|Gen|Lt|Sgt|Pres|Sec|St|Mt|Jr|Inc|vs)\.
    |^[A-HJ-Z]\.$|\$?\d+(?:[.,:/]\d+)+\w*%?|\d+%
    |\w+(?=(?i:n't)\b)|(?i:n't|'(?:s|m|re|ve|ll|d))\b
    |(?:\#|(?<![\w£€])\$)?\w+(?:[-&]\w+|(?<=\b[OD])'\w+)*(?:\+\+?(?!\w))?
    |{MENTION}|\.{{2,}}|[^\ ]""",
    re.VERBOSE,
)


# Where posts differ from the newspapers that the lexicon was counted on.
_CORRECTIONS = by_word(
    PRP="i u ya im ive youre theyre hes shes yall everyone everybody someone somebody anyone "
    "nobody something nothing anything everything",
    VBP="'m 're 've r ai love hate miss hope wish need want thank",
    VBZ="loves hates sucks",
    MD="'ll 'd ca wo cant cannot wont dont didnt doesnt wouldnt couldnt shouldnt",
    VBD="wasnt werent",
    VBG="gonna gon",
    RB="n't not so soo sooo too kinda sorta pretty super tho ever please pls",
    UH="lol lmao omg haha hahaha wow oh ugh yay hey hi yeah yes ok okay smh wtf aww",
    SYM="rt",
    JJ="utter dope lame amazing awesome interesting exciting boring annoying disgusting "
    "stunning fucking",
) | by_word(VBZ="isnt aint", TO="na ta")
_SUFFIXES = by_word(
    VBG="ing", VBN="ed", RB="ly", JJ="ous ful less able ible ive ish ic al", NN="ss us", NNS="s"
)
_SUBJECTS = word_set("i we you u they")
_ALL_SUBJECTS = _SUBJECTS | {"he", "she", "it", "who"}
_BE = word_set("be is are am was were been being 's 're 'm im isnt wasnt get got gets")
_HAVE = word_set("has have had having 've ive")
_DO = word_set("do does did")
_OPENS_OBJECT = frozenset({"DT", "PRP$", "PRP", "NNP", "CD", "JJ", "RP", "JJR"})
_BEFORE_NOUN = frozenset({"DT", "PRP$", "JJ", "POS", "JJS"})
SENTENCE_ENDS = frozenset([*'.!?:"\n“”|(-–—…•', "...", "..", "RT"])


def split_words(text: str) -> list[str]:
    """Split a text into words and marks, as the Penn Treebank does."""
    return _WORD.findall(text.replace("’", "'"))


@functools.cache
def lexicon() -> dict[str, str]:
    """Each word's commonest tag. TextBlob ships the file; importing it would load all of NLTK."""
    package = importlib.util.find_spec("textblob")
    if package is None:
        raise SetupError("The English tagger is missing. Run: pip install textblob")
    lines = (Path(str(package.origin)).parent / "en" / "en-lexicon.txt").read_text("utf-8")
    pairs = (line.split() for line in lines.splitlines() if line and not line.startswith(";;;"))
    return {pair[0]: pair[1].partition("|")[0] for pair in pairs} | _CORRECTIONS


@functools.lru_cache(1 << 17)
def is_common(word: str) -> bool:
    """Whether the word, in lower case, is an ordinary one and no name."""
    lower = word.lower()
    if lower in lexicon():
        return not lexicon()[lower].startswith("NNP")
    if lexicon().get(word.title()) in ("NNP", "NNPS") or not lower.isalpha() or len(word) < 4:
        return False
    return is_english_word(lower) and simplemma.lemmatize(lower, "en").islower()


def is_long_and_common(word: str) -> bool:
    return len(word) > 3 and is_common(word)


def is_headline(ordinary: Any, capitalised: Any) -> Any:
    """Whether capitals mark no name, from counts of a post's `is_long_and_common` words."""
    return (ordinary > 2) & (4 * capitalised > 3 * ordinary)


def tag(words: list[str], names: frozenset[int] = frozenset()) -> list[str]:
    """A tag for each word. The words at the places `names` are known to be proper nouns."""
    ordinary = [word[0].isupper() for word in words if len(word) > 3 and is_common(word)]
    headline = is_headline(len(ordinary), sum(ordinary))
    opens = (headline or before in SENTENCE_ENDS for before in (".", *words))
    tags = list(map(_alone, words, opens))
    for at in names:
        tags[at] = "NNP"
    tags.append(".")
    word_before, tag_before = "", "."
    for at, word in enumerate(words):
        word, own = word.lower(), tags[at]
        if own in _AMBIGUOUS:
            own = tags[at] = _in_context(word, own, word_before, tag_before, tags[at + 1])
        if own != "RB":  # "will never forget" is read as "will forget"
            word_before, tag_before = word, own
    return tags[:-1]


@functools.lru_cache(1 << 17)
def _alone(word: str, capital_means_nothing: bool) -> str:
    known, lower = lexicon(), word.lower()
    if not any(map(str.isalnum, word)):
        return "CC" if word == "&" else "," if word == "," else "."
    if word[0] in "@#$":
        return "CD" if word[0] == "$" and word[1].isdigit() else "NNP"
    if word[0].isdigit():
        return "CD"
    if word == lower or (is_common(word) and (capital_means_nothing or word.isupper())):
        found = known.get(lower) or known.get(word.title())
    else:
        found = _CORRECTIONS.get(lower) or known.get(word, "NNP")
    if found:
        return found
    if "-" in word:
        return "JJ"
    return next((own for suffix, own in _SUFFIXES.items() if lower.endswith(suffix)), "NN")


@functools.lru_cache(1 << 16)
def _can_be_verb(word: str) -> bool:
    forms = (word + "ing", word.removesuffix("e") + "ing", word + word[-1:] + "ing")
    return len(word) > 1 and any(form in lexicon() for form in forms)


@functools.lru_cache(1 << 16)
def _can_be_noun(word: str) -> bool:
    return lexicon().get(word + "s") == "NNS" or word in ("love", "hate", "support", "help")


_AMBIGUOUS = frozenset({"NN", "NNS", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "IN", "POS", "JJ"})


def _in_context(word: str, own: str, word_before: str, before: str, after: str) -> str:
    wants_verb = word_before in _SUBJECTS or before == "MD" or word_before in _DO
    if own == "POS":
        return "VBZ" if before in ("PRP", "EX", "WP", "DT") or word_before == "that" else own
    if own == "JJ" and word_before in ("the", "a", "an") and after in (".", "IN"):
        return "NN"
    if own in ("IN", "JJ"):
        return "VBP" if word in ("like", "own", "open", "live") and wants_verb else own
    if own == "NN":
        leads = (before in ("TO", ".") or word_before == "and") and after in ("DT", "PRP$", "PRP")
        follows = wants_verb and word_before not in _DO
        return "VB" if (leads or follows) and _can_be_verb(word) else own
    if own == "NNS":
        has_subject = word_before in ("he", "she", "it", "who")
        has_object = before in ("NNP", "NN") and after in _OPENS_OBJECT
        stems = (word[:-1], word[:-2] if word.endswith("es") else "")
        return "VBZ" if (has_subject or has_object) and any(map(_can_be_verb, stems)) else own
    if own in ("VBD", "VBN"):
        if word_before in _BE or word_before in _HAVE:
            return "VBN"
        if before in _BEFORE_NOUN and after in ("NN", "NNS") and word_before != "this":
            return "JJ"
        is_active = word_before in _ALL_SUBJECTS or (before == "NNP" and after != "IN")
        return "VBD" if is_active else own
    in_noun_phrase = before in _BEFORE_NOUN and word_before not in ("this", "that", "all", "both")
    if own == "VBG":
        return "NN" if in_noun_phrase and before != "JJ" and after not in _OPENS_OBJECT else own
    if own == "VBZ":
        return "NNS" if in_noun_phrase and _can_be_verb(word[:-1]) and len(word) > 4 else own
    is_noun = in_noun_phrase or (before == "IN" and word_before != "that")
    return "NN" if is_noun and _can_be_noun(word) else own
