"""Actions and opinions in English, as regular expressions over one letter a word.

E entity, P other proper noun, N noun, J adjective, R adverb, D determiner, C number, s possessive,
V past verb, Z present verb, B base verb, G gerund, K participle, b be, l look or seem, h have,
d do or will, M other modal, n negation, T to, I preposition, f of, U particle, i I or we,
O other pronoun, w start of a clause, q if, & conjunction, x other, and `,`, `.` and `?`.
"""

import functools
import re
from collections.abc import Iterator

import simplemma

from hefspark.events.gazetteer import Mention
from hefspark.events.polarity import Polarity
from hefspark.events.statements import Action, Opinion, Statements
from hefspark.events.tagger import by_word, tag

_BY_TAG = by_word(
    P="NNP NNPS", N="NN NNS FW", J="JJ JJR JJS", R="RB RBR RBS", D="DT PRP$ PDT", C="CD", s="POS",
    V="VBD", Z="VBZ VBP", B="VB", G="VBG", K="VBN", M="MD", T="TO", I="IN", U="RP", O="PRP EX",
    w="WDT WP WP$ WRB",
) | {"CC": "&", ",": ",", ".": "."}  # fmt: skip
_BY_WORD = by_word(
    b="is are was were be been being am 'm 're isnt wasnt arent aint",
    h="has have had 've", d="do does did will 'll wo dont doesnt didnt wont",
    n="not n't never hardly", i="i we im ive", f="of", q="if unless whether", U="up down out off",
    w="that because while when although though since as but cause cuz", R="just now still also",
) | {"?": "?"}  # fmt: skip
_LINKING = frozenset("look looks looked looking seem seems seemed sounds sounded".split())
_NEGATIONS = frozenset(
    "not n't never no least less hardly nothing without neither nor dont doesnt didnt cant cannot isnt wasnt "
    "arent aint wont".split()
)
# States and reports of speech, which tell of no deed.
_NO_DEEDS = frozenset(
    "be have do need want know think believe deserve mean seem look love hate like say remain "
    "include belong hope wish feel suck thank get go live".split()
)
_SUBJECT_PRONOUNS = frozenset({"they", "he", "she", "there"})
_VERDICT_VERBS = {"rocks": 1, "rules": 1, "rocked": 1, "sucks": -1, "sucked": -1, "suck": -1}
_VERDICT_VERBS |= {"sux": -1, "stinks": -1, "blows": -1}

_NOUNS = r"(?:D{0,2}(?:[CJ]|R(?=J)|(?<=[DJs])[KG]|(?<=J)[,&](?=J))*[NPEC]+)"
_PHRASE = rf"(?:{_NOUNS}(?:s{_NOUNS})?(?:f{_NOUNS}(?:s{_NOUNS})?)?)"
_ACTION = re.compile(
    r"E(?P<verb>[Rn]*(?:(?:[dhb][Rnbh]*)[GK]|d[Rn]*[BZ]|[VZK])U?)"
    rf"(?P<object>(?:TBU?)?(?:[IT]?(?:{_PHRASE}|O))(?:[IT]{_PHRASE}){{0,2}})?"
)
_BEFORE_NO_SUBJECT = re.compile(r"(?:[IfTGqMdbh]|[BK])D?[JPNE]*(?:&D?[JPNE]*)?$|[bM]n$")
_IS = re.compile(
    r"E(?:(?<!E)|R*)(?:h[Rn]*(?=b))?[bl]+"
    rf"(?P<phrase>[Rn]*(?:(?<=l)I)?(?:{_PHRASE}|D?R*J+(?:[,&]R*J+(?![NPE]))*|R*[KG](?=[.,&x])))"
)
_I_FEEL = re.compile(
    r"i(?P<phrase>[RnMdhbJx]{0,4}[VZBGKJNI](?:[IfT][NJ]?[If]?|[BZ])?)D?[JPN]{0,2}E"
)
# What may stand between a verdict and its entity. A preposition would turn it on something else.
_VERDICT_BEFORE = re.compile(r"(?:[,.]|O,?|D?[JR]{0,2}|Nb|[PN]{1,2}&)")
_VERDICT_AFTER = re.compile(
    r"(?:[,.]|s?[JC]?[NPC]{0,2}[,.]?)(?:(?:[Oi]|DN?)?R?[bl]+[Rn]*D?[RJ]*|i[Rdn]*|[ZV]O|R*)"
)
_LINKS_VERDICT = re.compile(r"(?:congrat\w+|kudos|shame) (?:to|on)|\w+ (?:\w+ ){0,3}by")
_BY_PRONOUN = re.compile(
    r"(?P<subject>[OD])(?:R*[bl]+|(?<=D)|N[bl])[Rn]*D?[RJ]*[JN](?![TNw])"
    r"|i?[Rdn]*[VZB](?P<object>O|DN)(?![wOiDVZbM])"
)
_PRONOUNS = frozenset("it its she shes he hes her him they them".split())
_NEAR = 7


def english_statements(words: list[str], mentions: list[Mention], polarity: Polarity) -> Statements:
    entities: dict[int, str] = {}
    joined: list[str] = []
    end = 0
    for mention in mentions:
        joined += words[end : mention.start]
        entities[len(joined)] = mention.entity
        joined.append(" ".join(words[mention.start : mention.end]))
        end = mention.end
    joined += words[end:]
    letters = list(map(_letter, joined, tag(joined, frozenset(entities))))
    for at in entities:
        letters[at] = "E"
    post = _Post(joined, "".join(letters), entities, polarity)
    verbs = [found.start() for found in re.finditer("[VZGK]", post.kinds)]
    deeds = [at for at in verbs if _lemma(joined[at]) not in _NO_DEEDS]
    is_past = any(post.kinds[at] in "VK" for at in deeds)
    return Statements(list(post.actions()), post.opinions(), bool(deeds), is_past)


@functools.lru_cache(1 << 17)
def _letter(word: str, penn_tag: str) -> str:
    lower = word.lower()
    if lower == "'s":
        return "s" if penn_tag == "POS" else "b"
    if lower in _LINKING and penn_tag.startswith("VB"):
        return "l"
    return _BY_WORD.get(lower) or _BY_TAG.get(penn_tag, "x")


@functools.lru_cache(1 << 16)
def _lemma(word: str) -> str:
    return simplemma.lemmatize(word.lower(), "en")


class _Post:
    def __init__(
        self, words: list[str], kinds: str, entities: dict[int, str], polarity: Polarity
    ) -> None:
        self.words, self.kinds, self.entities, self.polarity = (
            words,
            kinds + ".",
            entities,
            polarity,
        )

    def actions(self) -> Iterator[Action]:
        for at, entity in self.entities.items():
            found = _ACTION.match(self.kinds, at)
            if not found or not self._is_subject(at) or self._is_question(at):
                continue
            start, end = found.span("verb")
            head = end - 1 - (self.kinds[end - 1] == "U")
            following, has_object = self.kinds[found.end()], bool(found["object"])
            if _lemma(self.words[head]) in _NO_DEEDS or self.words[head].lower() in _VERDICT_VERBS:
                continue
            # A verb after the object shows that it was the subject of another clause.
            if has_object and following in "VZbhdMnsJ":
                continue
            if found["object"] and self.words[found.end() - 1].lower() in _SUBJECT_PRONOUNS:
                continue
            if not has_object and (following not in ".,&" or self.kinds[head] not in "VK"):
                continue
            yield Action(entity, self._text(start, end), self._text(end, found.end()))

    def opinions(self) -> list[Opinion]:
        """At most one for each entity: a polar one if there is any, by the surest pattern."""
        best: dict[str, Opinion] = {}
        for opinion in (*self._is(), *self._i_feel(), *self._verdicts(), *self._by_pronoun()):
            if opinion.entity not in best or (opinion.sign and not best[opinion.entity].sign):
                best[opinion.entity] = opinion
        return list(best.values())

    def _is(self) -> Iterator[Opinion]:
        """`Julia Roberts looks absolutely stunning`."""
        for at, entity in self.entities.items():
            found = _IS.match(self.kinds, at)
            if not found or not self._is_subject(at) or self._is_question(at):
                continue
            sign = self._sign(at + 1, found.end())
            # With no polar word and no adjective of its own, it states a fact: "is home to".
            is_view = re.fullmatch(r"[Rn]*(?:I.*|D?R*J[^C]*)", found["phrase"])
            if sign or (is_view and self.kinds[found.end()] in ".,&xw"):
                yield Opinion(entity, self._text(at + 1, found.end()), sign, "is")

    def _i_feel(self) -> Iterator[Opinion]:
        """`I hate Julia Roberts`. With no polar word this is a deed of the writer's, not a view."""
        for found in _I_FEEL.finditer(self.kinds):
            start, end = found.span("phrase")
            said = [word.lower() for word in self.words[start:end]]
            sign = self._sign(start, end)
            if (
                said[-1] in ("like", "liked", "dig")
                and not re.search("[bGl]", found["phrase"])
                and "feel" not in said
            ):
                sign = -1 if _NEGATIONS & {*said} else 1
            elif said[-1] == "stand" and _NEGATIONS & {*said}:
                sign = -1
            if self.words[found.end() - 1][0] == "#" and self.kinds[found.end() - 2] == "N":
                continue  # a tag after the sentence
            if sign and self.kinds[found.end()] not in "PVZbhdM" and not self._is_question(start):
                entity = self.entities[found.end() - 1]
                yield Opinion(entity, self._text(found.start(), found.end()), sign, "i")

    def _verdicts(self) -> Iterator[Opinion]:
        """A plain verdict close by in the same clause: `Windows 7 sucks`, `love the new iPod`."""
        for at, entity in self.entities.items():
            if "?" in self.kinds[at : at + _NEAR].partition(".")[0]:
                continue
            if self.kinds[at + 1] != "." and self.kinds[at + 2] in ".,&xIRw":
                if sign := _VERDICT_VERBS.get(self.words[at + 1].lower()):
                    yield Opinion(entity, self.words[at + 1], sign, "near")
            if self.words[at][0] in "#$":  # these trail a post, whatever it says
                continue
            near = range(max(0, at - _NEAR), min(len(self.words), at + _NEAR + 1))
            for place in sorted(near, key=lambda place: abs(place - at)):
                if self.kinds[place] == "E" or not self.polarity.is_plain(self.words[place]):
                    continue
                first = place
                while first > max(0, place - 3) and self.kinds[first - 1] in "RndMbD":
                    first -= 1
                if self._bears_on(place, at) and (sign := self._sign(first, place + 1)):
                    phrase = self._text(min(first, at), max(place, at) + 1)
                    yield Opinion(entity, phrase, sign, "near")
                    break

    def _by_pronoun(self) -> Iterator[Opinion]:
        """`Saw Avatar. I loved it`, in a post that names nothing else."""
        named = {at: e for at, e in self.entities.items() if self.words[at][0] not in "#$"}
        if len(set(named.values())) != 1 or self.kinds[max(named) + 1 :].count("P"):
            return
        at, entity = min(named.items())
        for found in _BY_PRONOUN.finditer(self.kinds, at + 1):
            start, end = found.span()
            pronoun = self.words[found.start("subject" if found["subject"] else "object")].lower()
            is_plain = any(map(self.polarity.is_plain, self.words[start:end]))
            if is_plain and pronoun in _PRONOUNS and not self._is_question(start):
                if sign := self._sign(start, end):
                    yield Opinion(entity, self._text(start, end), sign, "near")

    def _bears_on(self, verdict: int, at: int) -> bool:
        kinds = self.kinds
        if verdict < at:
            if _LINKS_VERDICT.fullmatch(self._text(verdict, at).lower()):
                return True
            is_anothers = kinds[verdict] in "VZ" and kinds[verdict - 1] in "NPE"  # Tom loves Paris
            return not is_anothers and bool(_VERDICT_BEFORE.fullmatch(kinds, verdict + 1, at))
        between = kinds[at + 1 : verdict]
        if not _VERDICT_AFTER.fullmatch(between) or self.kinds[at - 1] == "f":
            return False
        if "i" in between or kinds[verdict] in "VZBG":  # Paris, I love you
            return between[-1:] in ",.iRn" and between != "" and kinds[verdict + 1] in "O."
        return "b" in between or kinds[verdict + 1] in ".,&x"

    def _sign(self, start: int, end: int) -> int:
        """That of the last polar word, which is the head: `a perfect disaster`."""
        sign, negated = 0, False
        for at in range(start, end):
            word = self.words[at].lower()
            if word in _NEGATIONS:
                negated = self.words[at + 1 : at + 2] not in (["only"], ["just"])
            elif self.kinds[at] == "f" and sign:
                break
            elif self.kinds[at] not in "RPE" or (word == "pretty" and at == end - 1):
                sign = self.polarity.sign(word) or sign
        return -sign if negated else sign

    def _is_subject(self, at: int) -> bool:
        """Not so in `the people of Ukraine need` or `if Congress fails`."""
        return not _BEFORE_NO_SUBJECT.search(self.kinds, max(0, at - 8), at)

    def _is_question(self, at: int) -> bool:
        return "?" in self.kinds[at : self.kinds.index(".", at)]

    def _text(self, start: int, end: int) -> str:
        return re.sub(r" (?=n't\b|'\w|,)", "", " ".join(self.words[start:end]))
