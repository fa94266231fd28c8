"""Each day: tokenize the day's posts into the corpus, and score them with the model in use."""

from airflow.sdk import DAG, Param
from airflow.timetables.interval import CronDataIntervalTimetable
from hefspark_jobs import DAG_OPTIONS, TIME_ZONE, job, setting, stored

DAY = "{{ scoring_day(dag_run) }}"
ONE_DAY = ("--from", DAY, "--to", DAY)
MODEL = stored("models") + "{{ '/versions/' ~ params.model if params.model else '' }}"

pinned = Param(
    None, type=["null", "string"], pattern="^[0-9a-f]+$", description="The id of a model to pin"
)

with DAG(
    "hefspark_scoring",
    # This timetable starts a run when its day has ended, with that day as the logical date.
    schedule=CronDataIntervalTimetable("0 0 * * *", TIME_ZONE),
    params={"model": pinned},
    doc_md=__doc__,
    **DAG_OPTIONS,
):
    posts = setting("POSTS").replace("{day}", DAY)
    prepare = job("prepare", posts, "--out", stored("corpus"), *ONE_DAY)
    prepare >> job("score", MODEL, stored("corpus"), "--out", stored("scored"), *ONE_DAY)
