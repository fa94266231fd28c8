"""`hefspark bursts` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["bursts", *sys.argv[1:]]))
