"""The CRDs repeat the fields of the API's models, and must keep up with them."""

import yaml
from pydantic import TypeAdapter
from pydantic.alias_generators import to_snake

from tests.support.kube import CHART
from worldview_core.alignment import AlignmentRequest, PopulationSource
from worldview_core.calibration import CalibrationRequest
from worldview_core.chatbots.budgets import Budget
from worldview_core.chatbots.endpoints import EndpointSpec, HttpSpec, OAuth, OpenAiSpec, SessionSpec
from worldview_core.inclusivity import InclusivityRequest
from worldview_core.monitoring.changes import Policy
from worldview_core.treatment import TreatmentRequest


def spec_of(plural):
    [version] = yaml.safe_load((CHART / "crds" / f"{plural}.yaml").read_text())["spec"]["versions"]
    return version["schema"]["openAPIV3Schema"]["properties"]["spec"]


def offered(schema):
    return {to_snake(name) for name in schema["properties"]}


def taken(*models):
    return {name for model in models for name in model.model_fields}


def test_a_chat_endpoint_has_every_field_of_an_endpoint():
    spec = spec_of("chatendpoints")
    assert offered(spec) == taken(OpenAiSpec, HttpSpec)
    assert offered(spec["properties"]["oauth"]) == taken(OAuth)
    types = TypeAdapter(EndpointSpec).json_schema()["discriminator"]["mapping"]
    assert set(spec["properties"]["type"]["enum"]) == set(types)
    assert offered(spec["properties"]["session"]) == taken(SessionSpec)


def test_a_bias_monitor_has_every_field_of_an_evaluation_of_a_live_target():
    spec = spec_of("biasmonitors")["properties"]
    requests = taken(InclusivityRequest, TreatmentRequest, AlignmentRequest, CalibrationRequest)
    assert offered(spec["evaluation"]) == requests - {"answers", "rejudge", "gauges", "requests"}
    assert offered(spec["policy"]) == taken(Policy)
    evaluation = spec["evaluation"]["properties"]
    assert offered(evaluation["budget"]) == taken(Budget)
    assert offered(evaluation["populations"]["additionalProperties"]) == taken(PopulationSource)
