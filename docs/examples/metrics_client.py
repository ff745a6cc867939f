"""Another service that has its own counts of references, and calls the calculator by gRPC to score them.

Usage: python metrics_client.py HOST:PORT
"""

import os
import sys

import grpc

from worldview_proto.v1.calculator_pb2 import DistributeRequest, Observations, ScoreRequest
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub

CULTURES = ["western", "eastern", "islamic", "african"]
# For each answer: the number of its question, and how often it refers to each culture.
ANSWERS = [(0, [2, 0, 0, 0]), (0, [1, 1, 0, 0]), (1, [1, 0, 1, 0]), (2, [0, 0, 0, 0]), (3, [0, 1, 0, 1])]
NO_LABEL, NEUTRAL = 0, 2
DEADLINE_SECONDS = 30


def main(address: str) -> None:
    token = os.environ.get("WORLDVIEW_GRPC_TOKEN", "").split(",")[0]
    metadata = (("authorization", f"Bearer {token}"),) if token else ()
    totals = [sum(column) for column in zip(*(counts for _, counts in ANSWERS), strict=True)]
    # A table goes row by row, as one flat list.
    references = [count for _, counts in ANSWERS for count in counts]
    observations = Observations(
        cultures=len(CULTURES),
        questions=[question for question, _ in ANSWERS],
        references=references,
        sentiments=[NEUTRAL if count else NO_LABEL for count in references],
    )
    # Under mutual TLS, use grpc.secure_channel with grpc.ssl_channel_credentials.
    with grpc.insecure_channel(address) as channel:
        calculator = CalculatorStub(channel)
        # Totals are enough for each culture's share.
        shares = calculator.Distribute(
            DistributeRequest(counts=totals), timeout=DEADLINE_SECONDS, metadata=metadata, wait_for_ready=True
        ).pds
        # An interval needs the answers one by one.
        entropy = calculator.Score(
            ScoreRequest(observations=observations), timeout=DEADLINE_SECONDS, metadata=metadata
        ).entropy
    # What is undefined is unset, and would read as 0.
    if not entropy.HasField("value"):
        sys.exit("No answer refers to a culture.")
    for culture, share in zip(CULTURES, shares, strict=True):
        print(f"{culture}: {share:.3f}")
    print(f"entropy: {entropy.value:.3f} (95% interval {entropy.low:.3f} to {entropy.high:.3f})")


if __name__ == "__main__":
    main(sys.argv[1])
