"""`hefspark impact` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["impact", *sys.argv[1:]]))
