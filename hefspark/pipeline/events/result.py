"""What `events` found, and its summary."""

from hefspark.pipeline.analysis import AnalysisResult
from hefspark.pipeline.result import Lines, Record, TableDoc

_KEY = {
    "entity": "The name, hashtag or common noun.",
    "period": "The day, in `time_zone`.",
}
_EXAMPLES = (
    "Up to 3 typical posts: `id`, and `text` with handles and links masked. There is no text if "
    "`scores.text_and_author` is off."
)
_FEATURES = {
    "volume": "The logarithm of the voices.",
    "buzz": "The logarithm of the voices over their mean on earlier days.",
    "buzz_share": "The same, allowing for the number of all posts on each day.",
    "rise": "The same against the day before.",
    "over_peak": "The same against the busiest of the earlier days.",
    "news_buzz": "The entity's buzz in the news. It is null without `--news`.",
    "reply_share": "The share of the drawn posts that are replies.",
    "retweet_share": "The share of all the posts that are retweets.",
    "author_share": "The number of authors for each drawn post.",
    "template_share": "The share of the drawn posts that nearly repeat another.",
    "action_share": "The share that have a verb of action.",
    "past_share": "The share that have one in the past tense.",
    "subject_share": "The share in which the entity acts.",
    "opinion_share": "The share in which the entity is judged.",
    "question_share": "The share that have a question mark.",
    "now_share": "The share that have a word such as today or breaking.",
    "names_a_post": "The mean number of names in a post.",
    "hour_share": "The share in the busiest three hours. It is null if no post has an hour.",
    "coherence": "The mean cosine between the terms of different authors' posts.",
    "term_share": "The share of posts that have the commonest other term.",
    "term_lift": "How far the five most telling terms exceed their share of the corpus.",
    "surprise": "How unlikely the voices are at the entity's usual rate, on a logarithmic scale.",
    "crowd": "The logarithm of the number of authors.",
    "noun": "1 for a common noun, and 0 for a name or a hashtag.",
    "depth": "The logarithm of the different posts for each voice. A few busy authors raise it.",
    "season": "The share of the entity's voices within a week, less that share of all posts.",
    "happening_share": "The share of the drawn posts with a word such as earthquake or resign.",
    "link_share": "The share that have a link.",
    "tag_share": "The share that have a hashtag.",
    "top_mean": "The mean of the three highest aboutness scores.",
    "top_spread": "Their standard deviation.",
    "target_gap": "The entity's own aboutness score, less that mean.",
    "target_score": "The entity's own aboutness score.",
}


class PostCounts(Record):
    posts: int
    no_time: int
    other_language: int


class NewsCounts(PostCounts):
    rejected: int


class EventCounts(PostCounts):
    snapshots: int
    events: int
    event_snapshots: int
    left_out: int


class Accuracy(Record):
    precision: float
    recall: float
    f1: float
    average_precision: float
    roc_area: float


class DetectorAccount(Record):
    """`kind` is shipped or own. The two accuracies are on the user's labels."""

    kind: str
    snapshots: int
    labels: int = 0
    cross_validated: Accuracy | None = None
    shipped: Accuracy | None = None


class EventsResult(AnalysisResult):
    """`usual_moods` is the share of all posts with each mood, to compare an event's with."""

    tables_written = {
        "events": TableDoc(
            meaning="One event, the strongest first.",
            columns={
                "event": "Its rank.",
                "entity": "The name, hashtag or common noun that leads it.",
                "period": "Its first day at or near its peak, in `time_zone`.",
                "probability": "The probability that the leading snapshot is an event.",
                "main_entities": "Up to 6 entities, the most important first.",
                "actions": "Up to 20 of `entity`, `verb`, `object` and `posts`.",
                "opinions": "Up to 20 of `entity`, `phrase`, `polarity`, `pattern` and `posts`. "
                "Near-repeats are joined, and any first few have each polarity in proportion.",
                "positive": "The positive opinions on its main entities, in the drawn posts.",
                "negative": "The negative ones.",
                "neutral": "The neutral ones.",
                "posts": "The number of posts in any of its snapshots.",
                "snapshots": "The number of its snapshots.",
                "strength": "About how many more voices it drew than is usual.",
                "first_day": "The day of its first snapshot.",
                "last_day": "The day of its last snapshot.",
                "terms": "Up to 10 terms, the most telling first.",
                "examples": _EXAMPLES,
                "aspect": "With `--model`, the aspect with the largest share.",
                "aspect_shares": "With `--model`, each `aspect` and its mean `share`.",
                "mood": "The mood that its posts show clearly more than all posts do, if any.",
                "mood_shares": "Each `mood`, and the `share` of all its posts that show it.",
            },
        ),
        "snapshots": TableDoc(
            meaning="One entity on one day, event or not. In a large corpus, a "
            "snapshot whose counts give it no chance is not read: it has only what counts give.",
            columns={
                **_KEY,
                "probability": "The probability that it is an event.",
                "event": "The rank of the event that it is part of, if any.",
                "strength": "The probability times the voices beyond the usual.",
                "posts": "The number of posts that name the entity.",
                "voices": "The different posts among them, with at most three for each author.",
                "usual": "The mean number of voices on earlier days.",
                "main_entities": "Up to 5 entities that its posts are about.",
                "by_aboutness": "The first 10 entities by aboutness.",
                "by_tfidf": "The first 10 entities by TF-IDF.",
                "examples": _EXAMPLES,
                **_FEATURES,
            },
        ),
        "labelled": TableDoc(
            meaning="With `--labels`, one labelled snapshot. This table is the stored detector.",
            columns={**_KEY, "label": "1 for an event, and 0 otherwise.", **_FEATURES},
        ),
    }

    counts: EventCounts
    days: tuple[str, str]
    detector: DetectorAccount
    usual_moods: dict[str, float]
    news: NewsCounts | None = None
    listed: int = 0
    listed_but_absent: list[str] = []
    strongest: list[str] = []

    def findings(self) -> Lines:
        yield from super().findings()
        counts, detector, news = self.counts, self.detector, self.news
        if counts.no_time or counts.other_language:
            other = f"{counts.other_language:,} in other languages"
            yield "Unused", f"{counts.no_time:,} with no time, {other}"
        if news:
            unused = news.no_time + news.other_language + news.rejected
            yield "News", f"{news.posts:,} items" + f"; {unused:,} more are unusable" * bool(unused)
        if absent := self.listed_but_absent:
            yield "Absent", f"no post names {len(absent):,} of the entities, such as {absent[0]}"
        if detector.cross_validated and detector.shipped:
            labels = f"from {detector.labels:,} labels"
            yield "Detector", f"trained on {detector.snapshots:,} snapshots, {labels}"
            rivals = {
                "cross-validated": detector.cross_validated,
                "the shipped one": detector.shipped,
            }
            for name, accuracy in rivals.items():
                yield "", f"{name}: F1 {accuracy.f1:.2f}, ROC area {accuracy.roc_area:.2f}"
        yield "Snapshots", f"{counts.snapshots:,}, each of one entity on one day"
        yield "Events", f"{counts.events:,}, merged from {counts.event_snapshots:,} snapshots"
        if counts.left_out:
            yield "Left out", f"{counts.left_out:,} weaker snapshots; raise events.max_snapshots"
        if self.strongest:
            yield "Strongest", ", ".join(self.strongest)
