"""Every sentence here is model-written."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.pipeline.child_age.stated_ages import read_ages


def read(text):
    return read_ages(unicodedata.normalize("NFKC", text))


STATED = {
    "2歳児との散歩は進まない": [2],
    "娘は２才になりました": [2],
    "二歳半の息子がよくしゃべる": [2],
    "生後8ヶ月でつかまり立ちしてる": [0],
    "生後１８か月、まだ歩かない": [1],
    "生後2週間の沐浴がこわい": [0],
    "1歳11ヵ月、二語文が出ない": [1],
    "息子は2歳で、毎日イヤイヤだった": [2],
    "年長の娘がランドセルを選んだ": [5],
    "年少さんの遠足": [3],
    "息子(年中)のお弁当": [4],
    "6歳の年長男児": [6],
    "1y3m 卒乳しました": [1],
    "3y♂0y♀のママ": [0, 3],
    "娘(8m)の離乳食": [0],
    "息子(3)が寝ない": [3],
    "8ヶ月の娘が夜泣き": [0],
    "息子はもうすぐ10ヶ月です": [0],
    "今日は4ヶ月健診。": [0],
    "もうすぐ3歳の娘": [2],
    "春から年長の息子": [4],
    "新生児のお世話": [0],
    "32歳、2歳児の母です": [2],
    "4歳と1歳の姉妹を育てています": [1, 4],
    "5・2歳のママ": [2, 5],
    "小3の娘と4歳の息子": [4, 7],
    "10歳の息子": [7],
    "来年は中学生の娘": [7],
    "上は小学二年、下は年中さん": [4, 7],
    "まだ2歳にならない息子": [1],
    "my newborn sleeps all day": [0],
    "十二歳の娘": [7],
    "犬を怖がる3歳児": [3],
    "2歳の息子が5歳の猫を追いかける": [2],
    "2歳差の兄弟、下の子は1歳": [1],
    "1歳の頃は寝なかった息子も今は4歳": [4],
    "My 3-year-old won't nap": [3],
    "my three year old is hiding": [3],
    "our two and a half year old bites": [2],
    "my 2.5yo wakes at 5": [2],
    "My 18-month-old climbs everything": [1],
    "my 18mo won't eat": [1],
    "our 6 week old smiled": [0],
    "My son just turned 4!": [4],
    "my daughter is 9 months and crawling": [0],
    "My daughter is almost 3.": [2],
    "my son turns 5 today": [5],
    "my 3 and 5 year olds fight all day": [3, 5],
    "Mom of two (2 & 6)": [2, 6],
    "kids aged 1, 4 and 9": [1, 4, 7],
    "my daughter's 2nd birthday": [2],
    "The dog bit my 4-year-old": [4],
    "my twenty-one-year-old son": [7],
    "I'm 34 years old with a 2 year old son": [2],
}
NO_CHILD_OF_THAT_AGE = [
    "息子が2歳の頃はよく熱を出した",
    "娘は3歳のときに水泳を始めた",
    "うちの娘、3歳でオムツが外れた",
    "3歳になったら幼稚園に入れたい",
    "私が5歳だったらママに甘えたい",
    "旦那は5歳児みたい",
    "精神年齢3歳のママです",
    "対象年齢3歳以上のおもちゃ",
    "0〜2歳向けの育児講座",
    "2、3歳の子は元気",
    "3歳年上の夫と育児中",
    "息子は一年中半袖",
    "年中無休の育児",
    "年中風邪をひく娘",
    "最年長のママです",
    "妊娠8ヶ月のママです",
    "娘が3ヶ月入院した",
    "3ヶ月ぶりに息子と外食",
    "天才の息子、万歳",
    "25歳のママです",
    "When my son was 2 he never slept",
    "my daughter walked at 10 months old",
    "when my kid is 5 years old we will travel",
    "my husband acts like a 5 year old",
    "when I was 6 years old",
    "a study of newborns and their mothers",
    "our town has no daycare places left for 2-year-olds",
    "a book that every 5-year-old should own",
    "swimming lessons for children aged 4-8",
    "the app reached 20M kids",
    "toys for 2-4 year olds",
    "my son is 3 hours late",
    "my son is 3 feet tall",
    "I have kids, 3 in all",
    "my son and I are 5 months into the move",
    "my daughter ran 5 miles",
    "my son is 2 weeks late",
]
PETS_AND_THINGS = [
    "生後3ヶ月の子猫を迎えた",
    "うちの子(トイプードル)は2歳です",
    "チワワの男の子3歳のママ",
    "赤ちゃんから飼って、いま4歳",
    "愛犬が5歳になりました",
    "3歳牝馬の赤ちゃん時代",
    "my 3-year-old golden retriever",
    "my 2 year old cat sleeps all day",
    "our baby is 4 months old 🐶",
    "my 6-year-old laptop died",
]


@pytest.mark.parametrize("text", STATED)
def test_a_stated_age_is_read_and_masked(text):
    reading = read(text)
    assert reading.ages == STATED[text]
    assert not reading.is_about_others
    assert read(reading.masked).ages == []


@pytest.mark.parametrize("text", NO_CHILD_OF_THAT_AGE)
def test_past_general_and_adult_ages_give_no_label(text):
    assert read(text).ages == []


@pytest.mark.parametrize("text", PETS_AND_THINGS)
def test_a_pet_or_a_thing_is_no_child(text):
    reading = read(text)
    assert (reading.ages, reading.is_about_others) == ([], True)


def test_masking_keeps_other_quantities():
    masked = read("生後8ヶ月の娘、37.5℃。8ヶ月で初の熱。ミルク100mlを3回").masked
    assert masked == " の娘、37.5°C。 で初の熱。ミルク100mlを3回"


@given(
    st.integers(0, 83),
    st.sampled_from(["生後{m}ヶ月", "{y}歳{r}か月", "{y}y{r}m", "{m}-month-old"]),
)
def test_every_spelling_of_an_age_agrees_and_leaves_the_same_text(months, form):
    reading = read(f"👶 {form.format(m=months, y=months // 12, r=months % 12)} 🍼")
    assert (reading.ages, reading.masked) == ([months // 12], "👶   🍼")


@given(st.text("0123.,・十二歳才児ヶ月生後年中ymoİ -(娘猫", max_size=30))
def test_any_text_is_read_without_an_error(text):
    reading = read(text)
    assert set(reading.ages) <= set(range(8))
    assert len(reading.masked) <= len(unicodedata.normalize("NFKC", text))
