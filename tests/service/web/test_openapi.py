"""Schemathesis against the OpenAPI description: no 5xx, and answers as described."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.service.site import alerting

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
FEW = settings(
    max_examples=4,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def test_generated_requests_get_the_answers_described(site):
    site.feed(alerting())
    spec = schemathesis.openapi.from_dict(site.client.get("/openapi.json").json())
    statuses = set()

    def attempt(case):
        if (case.path_parameters or {}).get("case"):
            case.path_parameters["case"] = 1
        role = "ingest" if case.path in ("/v1/messages", "/v1/reports") else "admin"
        answer = case.call(base_url=address, headers=site.keys[role])
        statuses.add(answer.status_code)
        case.validate_response(answer, checks=CHECKS)

    with site.serving() as address:
        for result in spec.get_all_operations():
            operation = result.ok()
            cases = operation.as_strategy()
            if operation.body or operation.query:
                cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
            FEW(given(cases)(attempt))()
    assert {200, 202, 422} <= statuses
