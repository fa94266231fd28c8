"""Actions and opinions in Japanese, as regular expressions over the classes of `morphemes.Word`.

Particles say who acts: が marks the subject, and は does when を marks an object. Posts and
headlines often drop the particle. Only what a clause asserts counts, not what describes a noun.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from hefspark.pipeline.events.morphemes import Word
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Action, Mention, Opinion, Statements, surest
from hefspark.pipeline.events.word_lists import happenings, word_set

_NOUNS = r"(?:[DJ]?f?[NSPLECOA][NSPLECHs]*)"
_PHRASE = rf"(?:{_NOUNS}(?:n{_NOUNS}){{0,2}})"
_ENDING = r"(?:[vX]|tv|tV(?=[vXyt.,?]))*"
_CLAUSE_END = re.compile(r"(?:kX+)?[.,y]")
_QUESTION = re.compile(r"[kXyn]*\?")
_ACTION = re.compile(
    rf"""
    (?<![NSPLCfs])
    (?P<subject> f?[NSPL][NSPLCs]{{0,5}}? ) H?    # 田中さん
    (?P<particle> [gwm],? | , | )                 # が
    (?P<object> (?: (?<=[gwm,]) (?: ,?{_PHRASE}[oc],? | R ){{1,3}} )? )  # 大会で 記録を
    (?P<verb> S?V{_ENDING} | S(?=\.) )            # 更新しました, or a headline's 更新
    """,
    re.VERBOSE,
)
_IS = re.compile(
    rf"""
    E H? (?P<particle> [gwm] | , | ) ,?           # オービックスは
    (?P<phrase>
      (?: R[cy]? | (?: J | [NS]c | AX ) (?=[JA]) ){{0,3}}     # 本当に
      (?P<head> J | f?A | V(?=[Xvt]) | f?[NS]s?(?=[X.])       # 面白い, 便利, 最高
        | (?<=[w,]) {_PHRASE} g R*[JA]                        # 説明が丁寧
      )
      s? {_ENDING} (?: [ct]?w?V?X+ )?             # ではなかった
    )
    """,
    re.VERBOSE,
)
_KATAKANA_PAIR = re.compile("[ァ-ヺー]{2}")
_NEGATIONS = word_set("ない 無い ぬ ん ず")
# States and perceptions: what stands before their が does nothing.
_NO_DEEDS = word_set(
    "ある 有る いる 居る なる 成る できる 出来る 分かる わかる 見える 聞こえる 思う 感じる "
    "知る 違う 似る 合う いう 言う 要る 好む 見る みる 観る 食べる 飲む 行く いく 使う "
    "買う する 浮かぶ 思い浮かぶ 思いつく 入る 使える 取れる とれる 変わる 混ざる"
)
# These take no object, so a noun with no particle before them is their subject.
_INTRANSITIVE = word_set(
    "来る くる 止まる 落ちる 始まる はじまる 終わる おわる 届く 降る 揺れる 起きる 直る "
    "発生 復活 到着 上陸 通過 再開 復旧 運休 解散 引退 死去 優勝 結婚 辞任"
)
_HAS_HAPPENED = word_set("た だ いる てる でる ます")
_UNREAL = word_set("たい ほしい 欲しい う たら だら なら そう べし くださる ください 下さい")
_FEELINGS = word_set("好き 大好き 嫌い 大嫌い 苦手")
_VERBS_OF_VIEWS = word_set("ある 有る すぎる 過ぎる 飽きる 気に入る 優れる 笑える 泣ける する")
_NO_VIEWS = word_set("多い 少ない 近い 遠い ほしい 欲しい 同じ 大好物 久しぶり 詳しい")


def japanese_statements(
    words: list[Word], mentions: list[Mention], polarity: Polarity
) -> Statements:
    """Read the actions in a post, and the opinions on its entities."""
    entities: dict[int, str] = {}
    joined: list[Word] = []
    end = 0
    for mention in mentions:
        joined += words[end : mention.start]
        entities[len(joined)] = mention.entity
        surface = "".join(word.surface for word in words[mention.start : mention.end])
        kind = words[mention.end - 1].kind
        joined.append(Word(surface, kind if kind in "NSL." else "P", surface))
        end = mention.end
    post = _Post(joined + words[end:], entities, polarity)
    deeds = [at for at, kind in enumerate(post.kinds) if kind == "V" and post.is_deed(at)]
    is_past = bool(deeds) and any(word.base == "た" for word in post.words[deeds[0] :])
    return Statements(list(post.actions()), post.opinions(), bool(deeds), is_past)


class _Post:
    """An entity is one word. `kinds` has the words' classes, and `marked` an E for each entity."""

    def __init__(self, words: list[Word], entities: dict[int, str], polarity: Polarity) -> None:
        self.words, self.entities, self.polarity = words, entities, polarity
        self.kinds = "".join(word.kind for word in words) + "."
        self.marked = "".join("E" if at in entities else k for at, k in enumerate(self.kinds))

    def is_deed(self, at: int) -> bool:
        takes_noun = self.words[at].base == "する" and self.kinds[at - 1] == "S"
        return takes_noun or self.words[at].base not in _NO_DEEDS

    def actions(self) -> Iterator[Action]:
        """The clauses that name an entity or a happening. Any noun may act: 犯人が逮捕された."""
        for found in _ACTION.finditer(self.kinds):
            (first, last), (start, end) = found.span("subject"), found.span("verb")
            bases = (self.words[last - 1].base, self.words[start].base)
            matters = "E" in self.marked[first:end] or not happenings().isdisjoint(bases)
            if matters and self._is_asserted(end) and self._tells_of_deed(found):
                actor = self.entities.get(first) if last == first + 1 else None
                actor = actor or self._text(first, last)
                if "@" not in actor and not self._is_part_of_word(first, last):
                    target = self._text(*found.span("object")).strip("、,")
                    yield Action(actor, self._text(start, end), target)

    def _tells_of_deed(self, found: re.Match[str]) -> bool:
        start, end = found.span("verb")
        verb, particle, has_object = self.words[start], found["particle"], "o" in found["object"]
        head = start + found["verb"].startswith("SV")
        ending = {form for w in self.words[head + 1 : end] for form in (w.base, w.surface)}
        is_headline = found["verb"] == "S"
        if ending & _UNREAL or not (is_headline or ending & _HAS_HAPPENED):
            return False
        if "何" in self._text(found.start(), start) or "O" in found["object"]:
            return False
        is_name = found["subject"][0] in "PL"
        if not particle:  # 地震きた, 京王線再開
            is_arrival = found["subject"] == "L"  # in 渋谷到着, the writer arrives
            return verb.base in _INTRANSITIVE and (is_name or not is_headline) and not is_arrival
        if particle[0] != "g":
            is_topic_actor = is_name and found["subject"] != "L" and has_object
            return is_topic_actor and (is_headline or particle != ",") and self.is_deed(head)
        occurs = verb.base == "ある" and self.words[found.end("subject") - 1].base in happenings()
        is_liking = self.polarity.sign(verb.base) > 0
        return has_object or occurs or (self.is_deed(head) and not is_liking)

    def opinions(self) -> list[Opinion]:
        found = (self._opinion(at, entity) for at, entity in self.entities.items())
        return surest(filter(None, found))

    def _opinion(self, at: int, entity: str) -> Opinion | None:
        found = _IS.match(self.marked, at)
        if not found or self._is_part_of_word(at, at + 1) or not self._is_asserted(found.end()):
            return None
        (start, end), head = found.span("phrase"), self.words[found.end("head") - 1]
        forms = {form for word in self.words[start:end] for form in (word.base, word.surface)}
        verbs = {word.base for word in self.words[start:end] if word.kind == "V"}
        if forms & (_UNREAL - {"そう"}) or not verbs <= _VERBS_OF_VIEWS:
            return None
        if self._text(start, end + 1) == "いいね" or "「" in self._text(at, start):
            return None  # the name of a button, or what the entity says
        # すごい says of a common noun how much there is, and 正直、 opens a remark.
        is_amount = head.base in ("すごい", "凄い") and self.kinds[at] in "NS"
        if is_amount or (head.kind in "ANS" and self.kinds[found.end("head")] == ","):
            return None
        sign = self._sign(found.start("head"), end)
        is_bare_noun = head.kind in "NSs" and end == found.end("head")
        if not found["particle"]:
            # A hashtag trails a post whatever that says, and 地図問題 is one noun.
            is_verdict = not is_bare_noun or self.polarity.is_plain(head.base)
            is_view = sign != 0 and is_verdict and self.words[at].surface[0] != "#"
        else:
            is_view = sign != 0 or (head.kind == "J" and head.base not in _NO_VIEWS)
        pattern = "i" if head.base in _FEELINGS else "is"
        return Opinion(entity, self._text(start, end), sign, pattern) if is_view else None

    def _sign(self, start: int, end: int) -> int:
        sign = 0
        for at in range(start, end):
            word = self.words[at]
            if word.base in _NEGATIONS:
                sign = -sign
            elif at not in self.entities:
                sign = self.polarity.sign(word.base) or self.polarity.sign(word.surface) or sign
        return sign

    def _is_part_of_word(self, start: int, end: int) -> bool:
        """MeCab cuts an unknown word into known ones: ナポリ|タン, Wi|-|Fi."""
        edges = (self.words[max(0, at - 1) : at + 1] for at in (start, end))
        return any(
            _KATAKANA_PAIR.fullmatch(left.surface[-1] + right.surface[0]) or left.surface == "-"
            for edge in edges
            for left, right in pairwise(edge)
        )

    def _is_asserted(self, end: int) -> bool:
        """Whether a clause ends here, and not in a question such as 好きなんですか."""
        close = _CLAUSE_END.match(self.kinds, end)
        if not close or _QUESTION.match(self.kinds, end):
            return False
        return _NEGATIONS.isdisjoint(
            w.base for w in self.words[end + 1 : close.end()]
        )  # わけじゃない

    def _text(self, start: int, end: int) -> str:
        return "".join(word.surface for word in self.words[start:end])
