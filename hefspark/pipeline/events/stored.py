"""The tables that `events` writes."""

import pyarrow as pa

from hefspark.pipeline.events.descriptions import list_of

EVENTS, SNAPSHOTS, LABELLED = "events", "snapshots", "labelled"

_TEXT, _WHOLE, _REAL, _DAY = pa.string(), pa.int64(), pa.float64(), pa.date32()
EVENT_SCHEMA = pa.schema(
    {
        "event": _WHOLE,
        "entity": _TEXT,
        "period": _DAY,
        "probability": _REAL,
        "main_entities": pa.list_(_TEXT),
        "actions": list_of(entity=_TEXT, verb=_TEXT, object=_TEXT, posts=_WHOLE),
        "opinions": list_of(
            entity=_TEXT, phrase=_TEXT, polarity=_TEXT, pattern=_TEXT, posts=_WHOLE
        ),
        **dict.fromkeys(("positive", "negative", "neutral", "posts", "snapshots"), _WHOLE),
        "strength": _REAL,
        "first_day": _DAY,
        "last_day": _DAY,
        "terms": pa.list_(_TEXT),
        "examples": list_of(id=_TEXT, text=_TEXT),
        "aspect": _TEXT,
        "aspect_shares": list_of(aspect=_TEXT, share=_REAL),
    }
)
