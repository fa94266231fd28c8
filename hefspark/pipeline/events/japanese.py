"""Actions and opinions in Japanese, as regular expressions over the classes of `morphemes.Word`.

E is an entity. Particles say who acts: が marks the subject, and は does when を marks an object.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from hefspark.pipeline.events.morphemes import Word
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Action, Mention, Opinion, Statements, surest
from hefspark.pipeline.events.word_lists import word_set

_NOUNS = r"(?:[DJ]?f?[NSPLECOA][NSPLECHs]*)"
_PHRASE = rf"(?:{_NOUNS}(?:n{_NOUNS}){{0,2}})"
_ENDING = r"(?:[vX]|tv|tV(?=[vXyt.,?]))*"
_ACTION = re.compile(
    rf"EH?(?P<particle>[gwm]),?(?P<object>(?:,?{_PHRASE}[oc],?|R){{0,3}})"
    rf"(?P<verb>S?V{_ENDING}|S(?=\.))"
)
_IS = re.compile(
    rf"EH?(?P<particle>[gwm]|,|),?(?P<phrase>(?:R[cy]?|(?:J|[NS]c|AX)(?=[JA])){{0,3}}"
    rf"(?P<head>J|f?A|V(?=[Xvt])|f?[NS]s?(?=[X.])|{_PHRASE}g(?:R*[JA]))s?{_ENDING}(?:[ct]?w?V?X+)?)"
)
_I_FEEL = re.compile(rf"EH?[oc]R*(?P<phrase>S?V{_ENDING})")
_DESCRIBED = re.compile(r"(?:J|AX)E")
_KATAKANA_PAIR = re.compile("[ァ-ヺー]{2}")
_NEGATIONS = frozenset({"ない", "無い", "ぬ", "ん", "ず"})
# States and perceptions: what stands before their が does nothing.
_NO_DEEDS = word_set(
    "ある 有る いる 居る なる 成る できる 出来る 分かる わかる 見える 聞こえる 思う 感じる "
    "知る 違う 似る 合う いう 言う 要る 好む 見る みる 観る 食べる 飲む 行く いく 使う "
    "買う する 浮かぶ 思い浮かぶ 思いつく 入る 使える 取れる とれる 変わる 混ざる"
)
_WISHES = frozenset({"たい", "ほしい", "欲しい", "う", "たら", "なら", "そう"})
_NO_VIEWS = word_set("多い 少ない 近い 遠い ほしい 欲しい 同じ 大好物 久しぶり 詳しい")


def japanese_statements(
    words: list[Word], mentions: list[Mention], polarity: Polarity
) -> Statements:
    entities: dict[int, str] = {}
    joined: list[Word] = []
    end = 0
    for mention in mentions:
        joined += words[end : mention.start]
        entities[len(joined)] = mention.entity
        last = words[mention.end - 1]
        joined.append(
            Word("".join(w.surface for w in words[mention.start : mention.end]), "E", last.kind)
        )
        end = mention.end
    post = _Post(joined + words[end:], entities, polarity)
    deeds = [at for at, kind in enumerate(post.kinds) if kind == "V" and post.is_deed(at)]
    is_past = bool(deeds) and any(word.base == "た" for word in post.words[deeds[0] :])
    return Statements(list(post.actions()), post.opinions(), bool(deeds), is_past)


class _Post:
    def __init__(self, words: list[Word], entities: dict[int, str], polarity: Polarity) -> None:
        self.words, self.entities, self.polarity = words, entities, polarity
        self.kinds = "".join(word.kind for word in words) + "."

    def is_deed(self, at: int) -> bool:
        takes_noun = self.words[at].base == "する" and self.kinds[at - 1] == "S"
        return takes_noun or self.words[at].base not in _NO_DEEDS

    def actions(self) -> Iterator[Action]:
        for at, entity in self.entities.items():
            found = _ACTION.match(self.kinds, at)
            if not found or self._is_question(found.end()) or self._is_part_of_word(at):
                continue
            start, end = found.span("verb")
            end += self.kinds[end] == "t"
            last = self.words[end - 1]
            # A bare stem is half of something else: 死にそう, 住みやすい, 作ったり.
            is_whole = last.kind in "Xt" or last.surface == last.base or self.kinds[end] == ","
            if not is_whole or last.surface.endswith("っ") or "何" in self._text(at + 1, start):
                continue
            has_object = "o" in found["object"]
            is_place = self.words[at].base == "L"
            if found["particle"] != "g" and (is_place or not has_object):
                continue
            head = start + found["verb"].startswith("SV")
            is_wish = any({word.base, word.surface} & _WISHES for word in self.words[head:end])
            is_subject_deed = has_object and found["particle"] == "g"
            is_liking = not has_object and self.polarity.sign(self.words[head].base) > 0
            if not (is_wish or is_liking) and (self.is_deed(head) or is_subject_deed):
                object_text = self._text(*found.span("object")).strip("、,")
                yield Action(entity, self._text(start, end), object_text)

    def opinions(self) -> list[Opinion]:
        return surest(one for pair in self.entities.items() for one in self._opinions(*pair))

    def _opinions(self, at: int, entity: str) -> Iterator[Opinion]:
        if self._is_part_of_word(at):
            return
        found = _IS.match(self.kinds, at)
        if found and not self._is_question(found.end()):
            (start, end), head = found.span("phrase"), found["head"]
            sign, last = self._sign(found.start("head"), end), self.words[found.end("head") - 1]
            # In 東京の古い家, the adjective is about what follows.
            is_attribute = self.kinds[end] in "NSPLEAVn"
            is_view = head[-1] in "JA" and found["particle"] and last.base not in _NO_VIEWS
            if not is_attribute and (sign or is_view):
                is_feeling = last.base in ("好き", "大好き", "嫌い", "大嫌い", "苦手")
                yield Opinion(entity, self._text(start, end), sign, "i" if is_feeling else "is")
        found = _I_FEEL.match(self.kinds, at)
        sign = self._sign(*found.span("phrase")) if found else 0
        if found and sign and not self._is_question(found.end()):
            yield Opinion(entity, self._text(at, found.end()), sign, "i")
        for start in (at - 1, at - 2):
            found = _DESCRIBED.fullmatch(self.kinds, start, at + 1) if start >= 0 else None
            is_whole = self.kinds[at + 1] not in "NSPLEsn"
            if found and is_whole and (sign := self._sign(start, at)):
                yield Opinion(entity, self._text(start, at + 1), sign, "near")

    def _sign(self, start: int, end: int) -> int:
        sign = 0
        for at in range(start, end):
            word = self.words[at]
            if word.base in _NEGATIONS:
                sign = -sign
            elif word.kind != "E":
                sign = self.polarity.sign(word.base) or self.polarity.sign(word.surface) or sign
        return sign

    def _is_part_of_word(self, at: int) -> bool:
        """MeCab cuts an unknown word in katakana into known ones: ナポリ|タン."""
        beside = self.words[max(0, at - 1) : at + 2]
        return any(
            _KATAKANA_PAIR.fullmatch(left.surface[-1] + right.surface[0])
            for left, right in pairwise(beside)
        )

    def _is_question(self, end: int) -> bool:
        """Whether the sentence ends here in a question: 好きですか, 好きなんですか."""
        return bool(re.compile(r"[kXyn]*\?").match(self.kinds, end))

    def _text(self, start: int, end: int) -> str:
        return "".join(word.surface for word in self.words[start:end])
