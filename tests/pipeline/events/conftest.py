"""A month of model-written chatter with planted events."""

import random
import re

import pandas as pd
import pytest

CHATTER = re.split(
    " ",
    "lunch weather parking coffee ticket poster garden bicycle letter window jacket "
    "market river holiday camera kitchen museum teacher radio sofa candle bridge "
    "pencil sister carpet",
)
LAUNCH = [
    "Orbix launched a rocket from the cape today, {}",
    "wow, Orbix launched its new rocket with Mira Voss on board, Secretkeeper and my {}",
    "Breaking: #Orbix rocket reached orbit after the launch, says a {}",
    "I love Orbix! The rocket launch beat any {}",
    "today Mira Voss flew the Orbix rocket into orbit <script>alert(1)</script> @secret_fan {}",
]
QUAKE = [
    "北海道で大きな地震が発生した。{}",
    "速報、地震で北海道が停電しました。{}",
    "地震の揺れで北海道は大変です。{}",
]
JAPANESE = ["電車", "学校", "会社", "家族", "水道", "道路", "病院", "空港", "電話", "食料"]


@pytest.fixture(scope="package")
def planted(tmp_path_factory):
    draw, rows = random.Random(0), []

    def post(day, text, author=None, hour=12):
        author = author or f"user{len(rows)}"
        rows.append((len(rows), text, f"2024-05-{day:02}T{hour}:00:00Z", author))

    for day in range(1, 25):
        for _ in range(6):
            post(day, "my {} and {} near Orbix with a {}".format(*draw.sample(CHATTER, 3)))
        post(day, f"北海道の{draw.choice(JAPANESE)}の話です")
    for at in range(60):
        post(15, LAUNCH[at % 5].format(" ".join(draw.sample(CHATTER, 2))))
    for at in range(50):
        post(16, LAUNCH[at % 5].format(" ".join(draw.sample(CHATTER, 2))))
    for at in range(30):
        post(20, QUAKE[at % 3].format("と".join(draw.sample(JAPANESE, 2))), hour=16)
    for _ in range(300):
        post(10, "buy a {} and a {} at Orbix, {}".format(*draw.sample(CHATTER, 3)), "spammer")
    rows.append((len(rows), "a post about Orbix with no time", None, "late"))
    post(3, "a quiet morning", "secretkeeper")
    path = tmp_path_factory.mktemp("planted") / "posts.csv"
    pd.DataFrame(rows, columns=["id", "text", "created_at", "screen_name"]).to_csv(
        path, index=False
    )
    return path
