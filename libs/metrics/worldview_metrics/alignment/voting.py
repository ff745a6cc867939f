"""The vote among a prompt's samples, and when more samples can no longer change it.

Samples are 1-based options in the order in which they were asked for, with 0 for an unreadable reply.
"""

from collections.abc import Sequence


def vote(samples: Sequence[int]) -> int:
    """Return the commonest readable option, or 0 if there is none.

    AlKhamissi et al. 2024 (arXiv 2402.13231, section 4.5) leave ties open. Ours go to the option sampled
    first, which favours neither end of a scale.
    """
    return _leader_and_lead(samples)[0]


def decided(samples: Sequence[int], of: int) -> bool:
    """Return whether the vote of all `of` samples is already known, whatever the remaining ones are."""
    return needed(samples, of) == 0


def needed(samples: Sequence[int], of: int) -> int:
    """Return the fewest further samples that could decide the vote. Asking that many at once wastes none."""
    remaining = of - len(samples)
    if remaining < 0:
        raise ValueError(f"A vote of {of} samples cannot have {len(samples)}.")
    # Each sample for the leader both widens its lead and leaves its rivals one fewer.
    return max((remaining - _leader_and_lead(samples)[1] + 1) // 2, 0)


def _leader_and_lead(samples: Sequence[int]) -> tuple[int, int]:
    """Return the leading option, and how many more samples any one rival could get without winning."""
    counts: dict[int, int] = {}
    for option in samples:
        if option > 0:
            counts[option] = counts.get(option, 0) + 1
        elif option < 0:
            raise ValueError(f"A sample must be an option from 1 up, or 0 if unreadable, not {option}.")
    leader = most = threat = 0
    for option, count in counts.items():
        if count > most:
            # The former leader was sampled earlier, so a tie would be enough for it.
            leader, most, threat = option, count, most + 1 if leader else 0
        elif count > threat:
            threat = count
    return leader, most - threat
