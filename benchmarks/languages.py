"""How often a post is given its own language: python benchmarks/languages.py

Each labelled set is in one language. Its posts are also cut to their first few words.
"""

import pandas as pd
import pyarrow as pa
from common import DATA, options, print_table

from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

SETS = {"xtopic_en": "en", "life_en": "en", "xtopic_es": "es"}
LENGTHS = {"2 words": 2, "3 words": 3, "5 words": 5, "Whole": None}


def main():
    names, _ = options(__doc__, SETS)
    tokenizer, rows = open_tokenizer(TokenizerSpec.create()), []
    for name in names:
        texts = pd.read_csv(DATA / "labels" / f"{name}.csv")["text"].drop_duplicates()
        words = [text.split() for text in tokenizer.clean(pa.array(texts)).to_pylist()]
        rows.append([name])
        for length in LENGTHS.values():
            found = tokenizer.detect(pa.array([" ".join(post[:length]) for post in words]))
            found = found.to_pandas()
            rows[-1].append(f"{(found[found != 'und'] == SETS[name]).mean():.1%}")
    print_table("Posts given their own language", ["Set", *LENGTHS], rows)


if __name__ == "__main__":
    main()
