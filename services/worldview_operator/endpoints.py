"""Reconciling a ChatEndpoint with the gateway's endpoint of the same name."""

from worldview_core.chatbots.endpoints import HttpSpec, OpenAiSpec
from worldview_operator import ownership
from worldview_operator.declarations import Refusals, declare
from worldview_operator.gateway import Gateway
from worldview_operator.resources import Resource, for_the_api
from worldview_operator.status import Report

_FIELDS = {*OpenAiSpec.model_fields, *HttpSpec.model_fields}


class Endpoints:
    def __init__(self, gateway: Gateway, refusals: Refusals) -> None:
        self._gateway = gateway
        self._refusals = refusals

    def apply(self, resource: Resource, report: Report) -> None:
        found, wanted = ownership.own(self._gateway, resource, report), for_the_api(resource.spec)
        with self._refusals.remembered(resource.path, wanted):
            declare(self._gateway, resource, report, wanted, found, _FIELDS)

    def remove(self, resource: Resource, report: Report) -> None:
        ownership.remove(self._gateway, resource, report)
