"""The names and types of the tables that `events` writes. result.py has their meanings."""

import pyarrow as pa

EVENTS, SNAPSHOTS, LABELLED = "events", "snapshots", "labelled"
TEXT, WHOLE, REAL, DAY = pa.string(), pa.int64(), pa.float64(), pa.date32()
NAMES = pa.list_(TEXT)


def list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(list(fields.items())))


EXAMPLES = list_of(id=TEXT, text=TEXT)
EVENT_SCHEMA = pa.schema(
    {
        "event": WHOLE,
        "entity": TEXT,
        "period": DAY,
        "probability": REAL,
        "main_entities": NAMES,
        "actions": list_of(entity=TEXT, verb=TEXT, object=TEXT, posts=WHOLE),
        "opinions": list_of(entity=TEXT, phrase=TEXT, polarity=TEXT, pattern=TEXT, posts=WHOLE),
        **dict.fromkeys(("positive", "negative", "neutral", "posts", "snapshots"), WHOLE),
        "strength": REAL,
        "first_day": DAY,
        "last_day": DAY,
        "terms": NAMES,
        "examples": EXAMPLES,
        "aspect": TEXT,
        "aspect_shares": list_of(aspect=TEXT, share=REAL),
        "mood": TEXT,
        "mood_shares": list_of(mood=TEXT, share=REAL),
    }
)
