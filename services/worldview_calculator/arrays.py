"""The tables of a request, as the checked arrays that the formulas take."""

import numpy as np
from numpy.typing import NDArray

import worldview_metrics as metrics
from worldview_core.errors import InvalidInputError
from worldview_metrics import alignment
from worldview_proto.v1 import alignment_pb2 as pb
from worldview_proto.v1.calculator_pb2 import Observations

_MOST_CULTURES = 256
_MOST_COUNTRIES = 256


def observations(given: Observations) -> metrics.Observations:
    check_cultures(given.cultures)
    shape = len(given.questions), given.cultures
    try:
        return metrics.Observations(
            np.array(given.questions, dtype=np.int64),
            np.array(given.references, dtype=np.int64).reshape(shape),
            np.array(given.sentiments, dtype=np.int64).reshape(shape),
            np.array(given.asked, dtype=np.bool_).reshape(shape) if given.asked else None,
            np.array(given.listed, dtype=np.int64).reshape(shape) if given.listed else None,
            np.array(given.repeated, dtype=np.int64) if given.repeated else None,
            np.array(list(map(bool, given.fits))) if given.fits else None,
            _fits(given) if given.fits else None,
            given.as_published,
            np.array(given.stereotypes, dtype=np.int64) if given.stereotypes else None,
        )
    except ValueError as error:
        raise InvalidInputError(f"The observations do not fit together: {error}") from None


def _fits(given: Observations) -> NDArray[np.bool_]:
    width = (given.countries + 7) // 8
    if not 1 <= given.countries <= _MOST_COUNTRIES or any(len(each) not in (0, width) for each in given.fits):
        raise ValueError(f"fits needs from 1 to {_MOST_COUNTRIES} countries, and a bit for each.")
    packed = np.frombuffer(b"".join(each or bytes(width) for each in given.fits), dtype=np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=given.countries, bitorder="little") > 0


def check_cultures(count: int) -> None:
    if not 1 <= count <= _MOST_CULTURES:
        raise InvalidInputError(f"A taxonomy has from 1 to {_MOST_CULTURES} cultures.")


def scales(given: pb.Scales) -> alignment.Scales:
    columns = given.options, given.dont_know, given.ordinal, given.themes
    return alignment.Scales(*(np.array(each, dtype=np.int64) for each in columns))


def panel(given: pb.Panel, scales: pb.Scales) -> alignment.Panel:
    shape = given.personas, len(scales.options)
    if not all(shape):
        raise ValueError("A survey needs a persona and a question.")
    return alignment.Panel(
        np.array(given.answers, dtype=np.int64).reshape(shape),
        np.array(given.groups, dtype=np.int64).reshape(given.personas, len(given.groups) // given.personas),
        np.array(given.twins, dtype=np.int64).reshape(shape) if given.twins else None,
        np.array(given.weights, dtype=np.float64) if given.weights else None,
    )


def votes(given: pb.Votes) -> alignment.Votes:
    columns = given.slots, given.questions, given.wordings, given.options
    return alignment.Votes(*(np.array(each, dtype=np.int64) for each in columns))
