import pytest

from hefspark.errors import InputError
from hefspark.pipeline.impact.users_table import read_users_sheet
from hefspark.settings import Settings
from hefspark.store.locations import locate


def read(folder, text):
    (folder / "users.csv").write_text(text)
    return read_users_sheet(locate(folder / "users.csv"), Settings()).to_pylist()


def test_a_sheet_as_people_save_it_gives_the_same_as_a_clean_one(tmp_path):
    clean = (
        "user_id,followers_count,friends_count,listed_count,geo_enabled,latitude,user_created_at\n"
        "702601370344402944,1234567,20,,true,35.68,2020-12-25\n"
    )
    saved = (
        "Accounts\n\nID;Followers;Following;Listed;Geo enabled;Lat;Created at\n"
        "'702601370344402944;1.234.567;２０;N/A;Yes;35,68;25.12.2020\n;;;;;;\n"
    )
    assert read(tmp_path, saved) == read(tmp_path, clean)
    assert read(tmp_path, clean)[0]["followers_count"] == 1_234_567


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user_id,followers,friends\n1,12K,3", "row 2: followers is '12K'"),
        ("user_id,followers,friends\n7.03E+17,1,3", "save the column as text"),
        ("name,followers,friends\na,1,3", "names no users"),
        ("user_id,followers\n1,3", "lacks account counts"),
        ("user_id,followers,friends\n", "no rows"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
