"""Scoring posts, beside sentence-transformers on the same encoder with a scikit-learn classifier.

    python -m benchmarks.social_speed PYTHON

PYTHON is the interpreter of an environment that has sentence-transformers. Both sides may use every core,
and take turns. Fails unless one post takes under 10 ms and batches are at least twice as fast.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import print_header, print_row
from benchmarks.social_accuracy import posts, trained

_TRAINING_POSTS, _BATCH, _BATCHES, _SINGLES = 3000, 1000, 3, 200
_PEER_ENCODERS = {
    "Airline complaints": "sentence-transformers/all-MiniLM-L6-v2",
    "Waimai reviews": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


def main(python: str) -> None:
    print_header("Posts", "Work", "buycast", "sentence-transformers", "Ratio")
    met = [fast_enough(python, data) for data in _PEER_ENCODERS]
    if not all(met):
        sys.exit("too slow")


def fast_enough(python: str, data: str) -> bool:
    table = posts(data).unique("text").sort("text").sample(fraction=1, shuffle=True, seed=0)
    known, texts = table[:_TRAINING_POSTS], table["text"][_TRAINING_POSTS:].to_list()
    result = trained(known)
    if not result.details["pretrained"]:
        sys.exit(f"the model has no encoder, so this would be no fair comparison: {result.leaderboard}")

    command = [python, "-P", str(Path(__file__).with_name("social_peer.py")), _PEER_ENCODERS[data]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        print(json.dumps([known["text"][:300].to_list(), known["label"][:300].to_list()]), file=peer.stdin)

        def seconds(batch: list[str]) -> tuple[float, float]:
            print(json.dumps(batch), file=peer.stdin, flush=True)
            theirs = float(peer.stdout.readline())
            time.sleep(0.02)  # lets the peer's threads stop spinning
            rows, start = [{"text": text} for text in batch], time.perf_counter()
            result.model.score(rows)
            return time.perf_counter() - start, theirs

        seconds(texts[-100:])
        singles = [seconds([text]) for text in texts[:_SINGLES]]
        batches = [seconds(texts[at * _BATCH : (at + 1) * _BATCH]) for at in range(_BATCHES)]

    one, their_one = (1000 * median(side) for side in zip(*singles, strict=True))
    rate, their_rate = (_BATCH / median(side) for side in zip(*batches, strict=True))
    print_row(data, "One post, median", f"{one:.1f} ms", f"{their_one:.1f} ms", f"{their_one / one:.1f}x")
    print_row("", f"{_BATCH:,} posts", f"{rate:,.0f}/s", f"{their_rate:,.0f}/s", f"{rate / their_rate:.1f}x")
    return one < 10 and rate >= 2 * their_rate


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
