"""sentence-transformers with a scikit-learn classifier. `social_speed` runs this in another environment.

Its argument names the encoder. Each line of input is JSON: first the training texts and labels, then batches
to score. Each batch is answered with the seconds it took.
"""

import json
import sys
import time

from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression


def main() -> None:
    encoder = SentenceTransformer(sys.argv[1], device="cpu")
    encoder.max_seq_length = 128  # as buycast reads
    texts, labels = json.loads(input())
    classifier = LogisticRegression().fit(encoder.encode(texts), labels)
    for line in sys.stdin:
        texts, start = json.loads(line), time.perf_counter()
        classifier.predict_proba(encoder.encode(texts))
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
