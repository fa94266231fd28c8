"""What a daily run changes in a stored table.

A run adds the posts that are not stored yet. A stored post goes only when a delete notice names
it, or when the user asks to replace its day, and a withdrawn post never comes back. The rules are
plain SQL, so that the tests can put thousands of runs through them without Spark.
"""

ADDED, RENEWED, WITHDRAWN, REPLACED = "added", "renewed", "withdrawn", "replaced"

# arrived: the run's posts. known: the stored posts of the same days. stored: every stored post.
# withdrawn: the ids of all notices so far. notices: those of them that came with this run.
# A post's version is the model that scored it, and a stored post keeps its part when renewed.
CHANGES = """
WITH live AS (
    SELECT * FROM {arrived} a WHERE NOT EXISTS (SELECT 1 FROM {withdrawn} w WHERE w.id = a.id)
), staying AS (
    SELECT * FROM {known} k WHERE NOT EXISTS (SELECT 1 FROM {notices} n WHERE n.id = k.id)
)
SELECT post_key, day, arrival, 'added' AS change FROM live
WHERE NOT EXISTS (SELECT 1 FROM {known} k WHERE k.post_key = live.post_key)
UNION ALL
SELECT s.post_key, s.day, s.arrival, 'renewed' FROM staying s
JOIN live ON live.post_key = s.post_key AND live.version <> s.version
UNION ALL
SELECT post_key, day, arrival, 'withdrawn' FROM {stored} s
WHERE EXISTS (SELECT 1 FROM {notices} n WHERE n.id = s.id)
UNION ALL
SELECT post_key, day, arrival, 'replaced' FROM staying s
WHERE {replace} AND day BETWEEN {first} AND {last}
AND NOT EXISTS (SELECT 1 FROM live WHERE live.post_key = s.post_key)
"""
