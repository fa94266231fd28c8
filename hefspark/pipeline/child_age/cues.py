"""The words around an age that tell whose it is, and whether it is their age now."""

import re


def _any(japanese: str, english: str) -> str:
    """Each lists patterns with spaces between. English words may be plural."""
    words = "|".join(english.split()).replace("_", "[ -]")
    return rf"(?:{'|'.join(japanese.split())}|(?<![a-z])(?:{words})s?(?![a-z]))"


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern})$")


CHILD = _any(
    "息子 (?<!ウマ)娘 むすこ むすめ ムスコ ムスメ [長次三][男女] 末っ子 [上下]の子 子供 子ども "
    "こども 双子 [男女幼乳園]児 [甥姪]っ?子? 孫 [兄姉]ちゃん 👶 👦 👧 🧒",
    "son daughter kid kiddo child children toddler twin infant preschooler niece nephew grandson "
    "granddaughter grandchild youngest eldest oldest firstborn dd ds",
)
# People call their pets these too.
CHILD_OR_PET = _any(
    "赤ちゃん ベビー [男女]の子 うちの子 [我わ]が子 (?<=の)子(?![猫犬]) 男子 女子 兄弟 姉妹 "
    "[上下](?=[がは]) 兄妹 姉弟 [兄姉弟妹] ボーイ ガール 怪獣 ♂ ♀",
    "baby babies boy girl little_one little_man she he",
)
PET = _any(
    "[愛子老仔]?[犬猫] ねこ ネコ (?<![ぁ-ん])いぬ イヌ わんこ ワンコ ワンちゃん わんちゃん "
    "にゃんこ ニャンコ うさぎ ウサギ ハムスター インコ 文鳥 フェレット ペット(?!ボトル) "
    "トイプー プードル チワワ ダックス 柴 ポメ コーギー レトリバー パグ シーズー マンチカン "
    "スコティッシュ キジトラ 茶トラ パピー パンダ [牡牝] 新?馬(?!鹿) 未勝利 "
    "飼[いうっ育] 人間で[言い] チンチラ (?<![ァ-ヶ])[オメ]ス(?![ァ-ヶ]) 🐶 🐕 🐩 🐱 🐈 🐾 🐰",
    "dog doggo doggy pup puppy puppies cat kitten kitty pet rabbit bunny hamster parrot horse pony "
    "colt filly foal lab labrador retriever poodle beagle terrier husky pug corgi bulldog "
    "pit_?bull chihuahua dachshund shepherd spaniel collie tabby panda fur_?baby fur_?babies",
)
THING = _any(
    "アカウント ブログ 当店 お店 会社 愛車 パソコン サイト チャンネル",
    "laptop phone iphone ipad macbook computer pc car truck bike house tv fridge account blog "
    "company business startup tweet post video photo article story news record bug code whisky "
    "whiskey wine cheese pizza bread leftover tree plant app software plugin server camera"
    " shoe jacket couch mattress washer dishwasher stroller",
)
_ADULT = _any(
    "私 わたし 僕 俺 自分 夫 旦那 主人 妻 嫁 彼氏 彼女 上司", "i i'm im husband wife boss you"
)

NOUN = re.compile(
    f"(?P<pet>{PET})|(?P<thing>{THING})|(?P<child>{CHILD})|(?P<either>{CHILD_OR_PET})"
)
# 2歳の息子, "3-year-old golden retriever"
BEFORE_ITS_NOUN = re.compile(
    r"(?:になる|になった(?:ばかり)?|を迎えた)?[の (]{0,2}(?:双子の|うちの|保護|ミニチュア|トイ)?"
    r"(?:(?:little|baby|twin|sweet|golden|black|german|french|rescue|male|female) ){0,2}"
)
IS_OBJECT = re.compile("[をにと]")
IS_OWNED = _ending(
    r"\b(?:my|our|(?:mom|mum|mother|dad|father|mama|parent) (?:of|to)(?: an?)?) (?:\w+ )?"
)
IS_PLURAL = re.compile(r"olds|.old (?:children|babies|kids|toddlers|boys|girls)\b")
IS_ADULT = _ending(rf"{_ADULT}(?:[はがも]|って| am| is| are)? ?(?:まるで|もう|a |an )?")
# What may stand between a child and a number that is their age: 娘は8ヶ月, "my son just turned 3".
LINK = re.compile(
    r"(?:くん|ちゃん|たち|達)?(?:[はがも、]|今日で|もうすぐ|もう|まだ|いま|今|現在"
    r"|来月で?|\ufe0f|[ (:])*"
    r"|(?:'s|'re|,| is| are| was| were| will be| has| just| now| only| already| almost| nearly"
    r"| turn(?:s|ed|ing)| about to turn)+ "
)
IS_BARE_LINK = re.compile(r"[\s、,:]*|[はがも].*")
IS_HOUSEHOLD = _ending(r"\b(?:mom|mum|mother|dad|father|mama|parent) (?:of|to) \w+(?: \w+)? ?\(")
IS_DURATION = re.compile(
    r"[前後間ぶ振経続分毎ごもはほ]|以[上内来]|[くぐ]らい(?!の)|かか|[一-鿿](?<![健検児息娘男女長次赤])"
    r"| (?:ago|later|early|late|pregnant|away|apart|into|behind|ahead|of|from)\b"
)
IS_CHECKUP = re.compile(r"の?[健検]診|[♂♀]")

NO_AGE_BEFORE = _ending(
    r"(?:精神年齢|対象年齢|対象|中身|知能|気分|心|永遠|自称|推定|妊娠|産後|享年)"
    r"[はがの: ]{0,2}|まるで"
    r"|\b(?:like|than|as|for|if i were|if you were) an? |\b(?:like i'm|like i am|under|over|inner) "
    r"|\b(?:every|all|each|any|average|as young as) "
)
NO_AGE_AFTER = re.compile(
    r"[差違用期]|[上下](?![がは])|年[上下長少]|学年|離れ|以[上下降]|未満|向[けき]|対象"
    r"|若[いく返]|老け|並み?|レベル|相当|前後?(?!半)"
    r"|みたい|のよう|かよ| (?:me|self|could|would have)\b"
    r"| (?:and|or) (?:up|under|over|older|younger)"
)
THEN_BEFORE = re.compile(
    r"当時|昔|去年|昨年|年前|\b(?:years ago|last year|back when|throwback)\b"
    r"|\b(?:was|were|at|at the|by|by the|since|until|till|then)[ -]"
    r"(?:only |just |about |almost |an? )?$"
    r"|\b(?:when|once|until|till|by the time) (?:\w+ ){0,2}\w+(?:'s|'re| is| are| turns| turned) $"
)
THEN_AFTER = re.compile(
    r"(?:[くぐ]らい|位|過ぎ)?(?:の?(?:頃|ころ|ごろ|時(?![間点代期])|とき|当時)"
    r"|だった|でした|から|まで|迄)"
    r"|にな(?:ったら|れば|ると|る(?:まで|頃|ころ|前))|で(?![すし、もは])(?=[^。]*た)"
)
NOW_BEFORE = _ending("は|今|いま|現在|今日で|もう")
SOON_BEFORE = _ending(
    r"(?:もうすぐ|もう少しで|まもなく|間もなく|そろそろ|来[週月年]|明日|あと.{1,5}で|[春月]から)(?:には|[でに、])?"
    r"|\b(?:almost|nearly|turning|turns|will be|about to turn|soon[- ]to[- ]be)[- ]"
)
SOON_AFTER = re.compile("にな(?:らな|ってな|っていな)|目前|間近")
TODAY_AFTER = re.compile(r"(?: years old)? today")
