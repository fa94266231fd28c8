"""MeCab alone giving base forms on every core. Prints its posts a second.

    python mecab_peer.py format|nodes POSTS

`format` has MeCab print them, the fastest way. `nodes` reads fugashi's nodes, the usual way.
"""

import os
import sys
import time
from multiprocessing import Pool

import fugashi
import ipadic
import pyarrow.parquet as pq

WAY, TEXTS = sys.argv[1], pq.read_table(sys.argv[2], columns=["text"])["text"].to_pylist()
BASE_FORMS = ' -O "" -F "%f[6] " -U "%m " -E ""'
TAGGER = fugashi.GenericTagger(ipadic.MECAB_ARGS + (BASE_FORMS if WAY == "format" else ""))


def parse(core):
    for text in TEXTS[core :: os.cpu_count()]:
        TAGGER.parse(text) if WAY == "format" else [word.feature[6] for word in TAGGER(text)]


if __name__ == "__main__":
    with Pool() as pool:
        started = time.perf_counter()
        pool.map(parse, range(os.cpu_count()), 1)
        print(len(TEXTS) / (time.perf_counter() - started))
