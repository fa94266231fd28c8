"""A model-written sample. Its ages are easy to tell on purpose: it measures no accuracy."""

import itertools
import random

import pandas as pd
import pytest

DOINGS = {
    0: [
        "ミルクを120ml飲んだ",
        "寝返りができた",
        "離乳食を始めた",
        "夜中の授乳がつらい",
        "首がすわった",
    ],
    2: ["イヤイヤが止まらない", "トイトレを始めた", "二語文が出た", "床で大の字", "靴を履きたがる"],
    5: [
        "ランドセルを選んだ",
        "ひらがなで手紙を書いた",
        "乳歯が抜けた",
        "縄跳びの練習",
        "補助輪を外した",
    ],
}
PHRASES = {
    0: ["生後8ヶ月の娘", "0y5mの息子", "０歳の娘"],
    2: ["2歳児の息子", "２才の娘", "二歳半の息子"],
    5: ["年長の娘", "5歳の息子", "５才の娘"],
}
HOBBIES = {0: "育休中で寝不足", 2: "時短勤務に復帰", 5: "卒園アルバム係"}
TIMES = ["今朝", "昨日の夜", "週末", "雨の日", "連休中", "夕方"]
TOWNS = [
    "札幌",
    "仙台",
    "横浜",
    "金沢",
    "京都",
    "神戸",
    "広島",
    "高松",
    "福岡",
    "那覇",
    "長野",
    "奈良",
]


@pytest.fixture(scope="module")
def parenting_posts():
    return sample_posts()


def sample_posts():
    draw, rows = random.Random(0), []
    for age, town in itertools.product(DOINGS, TOWNS):
        author = f"parent_{age}_{TOWNS.index(town)}"
        profile = f"{town}在住。{draw.choice(PHRASES[age])}のママ。{HOBBIES[age]}"
        for number in range(5):
            child = draw.choice(PHRASES[age]) if number else "娘"
            doings = "。".join(draw.sample(DOINGS[age], 2))
            text = f"@{author}_friend {draw.choice(TIMES)}、{child}の話。{doings}"
            text += " hanako.sato@example.org" + f" by {author.upper()}" * (number == 0)
            rows.append((f"{author[7:]}-{number}", text, author, profile))
    rows += [
        ("unstated", "息子がランドセルを選んだ。乳歯が抜けた", "a", None),
        ("siblings", "4歳の娘と1歳の息子が夜泣き", "b", None),
        ("past", "息子が5歳の頃の話。トイトレを始めたらイヤイヤが止まらない", "c", None),
        ("older", "10歳の娘がランドセルを壊した", "d", None),
        ("english", "My 3-year-old has a fever of 38.5°C", "e", None),
        ("pet", "生後3ヶ月の子猫がミルクを飲んだ", "f", None),
        ("game", "ウマ娘の新しい話が出た", "g", None),
        ("retweet", "RT @someone: 2歳児の息子が床で大の字", "h", None),
        ("weather", "今日は雨", "i", None),
    ]
    posts = pd.DataFrame(rows, columns=["id", "text", "user_id", "profile"])
    return posts.assign(screen_name=posts.user_id)
