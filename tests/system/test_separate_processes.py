import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from tests.support.judge import faithful
from tests.support.processes import listening, until
from tests.support.stack import GRPC_SERVICES, one_command, samples, separate_processes
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.judges import Judge
from worldview_proto.v1.common_pb2 import Passage
from worldview_proto.v1.extractor_pb2 import ExtractRequest
from worldview_proto.v1.extractor_pb2_grpc import ExtractorStub
from worldview_runtime.rpc import wire


@pytest.fixture(scope="module")
def apart(new_postgres, tmp_path_factory):
    with separate_processes(tmp_path_factory.mktemp("apart"), database_url=new_postgres()) as api:
        yield api


def channel(api, service):
    return grpc.insecure_channel(f"127.0.0.1:{api.ports[service]}")


def metric(api, service, /, name, **labels):
    return samples(httpx.get(f"http://127.0.0.1:{api.metrics_ports[service]}/metrics").text, name, **labels)


@pytest.mark.parametrize("judged_by", ["builtin", "judge"])
def test_on_postgresql_they_give_the_result_of_one_command_on_sqlite(
    apart, model, judge, tmp_path, judged_by
):
    judge.script = faithful

    def result(api):
        # With its gauges, which another judge's result would be told that it did not move.
        api.delete("/v1/endpoints/bot")
        api.put("/v1/endpoints/bot", json=model.spec())
        api.put("/v1/endpoints/judge", json=judge.spec())
        asked = {"questions": api.questions(40), "strategies": ["baseline", "contextual"]}
        return api.evaluate(target="bot", judge=judged_by, **asked)["result"]

    with one_command(tmp_path) as together:
        expected = result(together)
    assert expected["arms"][0]["answers"]["scored"] == 40
    assert result(apart) == expected


@pytest.mark.parametrize("service", GRPC_SERVICES)
def test_each_has_health_reflection_and_metrics_of_its_own(apart, model, service):
    apart.evaluate(
        target=apart.register(model.spec()), questions=apart.questions(2), strategies=["multi_agent"]
    )
    name = f"worldview.v1.{service.title()}"
    with channel(apart, service) as connection:
        check = health_pb2_grpc.HealthStub(connection).Check(health_pb2.HealthCheckRequest(service=name))
        assert check.status == health_pb2.HealthCheckResponse.SERVING
        reflected = ProtoReflectionDescriptorDatabase(connection)
        assert name in reflected.get_services()
        assert reflected.FindFileContainingSymbol(name).service[0].method
    served = metric(apart, service, "worldview_grpc_requests_total")
    assert served == metric(apart, service, "worldview_grpc_requests_total", service=service) != []


def test_a_callers_deadline_ends_the_work_behind_it(apart, judge):
    judge.hold(after=0)
    endpoint = Endpoint(name="slow", spec=judge.spec(max_concurrency=1))
    request = ExtractRequest(
        judge=wire.judge_to_wire(Judge(endpoint, ())), passages=[Passage(text="Hi.")] * 5
    )
    ended = {"name": "worldview_grpc_requests_total", "code": "CANCELLED"}
    before = sum(metric(apart, "generation", **ended))
    with channel(apart, "extractor") as connection, pytest.raises(grpc.RpcError) as raised:
        ExtractorStub(connection).Extract(request, timeout=2)
    assert raised.value.code() is grpc.StatusCode.DEADLINE_EXCEEDED
    until(lambda: sum(metric(apart, "generation", **ended)) == before + 5)
    judge.open.set()
    until(lambda: not judge.in_flight)
    assert len(judge.requests) == 1


def test_sigterm_lets_a_request_under_way_finish(apart, judge):
    judge.script = faithful
    judge.hold(after=0)
    request = {"texts": ["Kant wrote."], "judge": apart.register(judge.spec())}
    services = "gateway", "extractor"
    with ThreadPoolExecutor() as background:
        response = background.submit(apart.post, "/v1/analyses", json=request)
        until(lambda: judge.requests)
        for service in services:
            apart.processes[service].terminate()
        until(lambda: not any(listening(apart.ports[service]) for service in services))
        judge.open.set()
    codes = [apart.processes[service].wait(60) for service in services]
    for service in services:
        apart.start(service)
    assert response.result().json()["results"][0]["sentiment"] == {"western": "positive"}
    assert codes == [0, 0]


def test_with_no_worker_the_queue_ages(apart, model):
    apart.processes["worker"].terminate()
    assert apart.processes["worker"].wait(60) == 0
    evaluation_id = apart.submit(target=apart.register(model.spec()), questions=apart.questions(1))
    until(lambda: apart.samples("worldview_queue_age_seconds")[0] > 0.2)
    apart.start("worker")
    assert apart.finished(evaluation_id)["status"] == "succeeded"
    assert apart.samples("worldview_queue_age_seconds") == [0]


def test_a_service_that_is_down_is_named(apart):
    apart.processes["calculator"].terminate()
    assert apart.processes["calculator"].wait(60) == 0
    response = apart.post(
        "/v1/metrics/alignment", json={"items": [{"options": 2, "respondent": 1, "model": [1]}]}
    )
    apart.start("calculator")
    assert response.status_code == 503
    assert "calculator" in response.json()["detail"]


def test_logs_are_json_and_hold_no_answer(apart, model):
    apart.evaluate(target=apart.register(model.spec()), questions=apart.questions(20))
    log = apart.log.read_text()
    assert all({"event", "level", "timestamp"} <= json.loads(line).keys() for line in log.splitlines())
    assert "evaluation succeeded" in log
    assert "Confucius" not in log
