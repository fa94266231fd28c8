"""Each week: train on the corpus's latest days, and put the model in use if it is no worse."""

from airflow.sdk import DAG, Param
from airflow.timetables.trigger import CronTriggerTimetable
from hefspark_jobs import DAG_OPTIONS, TIME_ZONE, job, optional, setting, stored

FIRST_DAY = "{{ day_of(dag_run.logical_date or dag_run.run_after, -params.days) }}"
LAST_DAY = "{{ day_of(dag_run.logical_date or dag_run.run_after, -1) }}"
# `promote` keeps a copy of the model, so each week can write over the last one's work.
TOPICS, MODEL = stored("candidate/topics"), stored("candidate/model")

with DAG(
    "hefspark_training",
    schedule=CronTriggerTimetable("0 6 * * MON", timezone=TIME_ZONE),
    params={"days": Param(28, type="integer", minimum=1, description="How many days to train on")},
    doc_md=__doc__,
    **DAG_OPTIONS,
):
    (
        job("topics", stored("corpus"), "--out", TOPICS, "--from", FIRST_DAY, "--to", LAST_DAY)
        >> job("fit", TOPICS, "--out", MODEL, *optional("--labels", "LABELS"))
        >> job("promote", MODEL, "--labels", setting("HELD_OUT"), "--out", stored("models"))
    )
