"""The client's requests and the fake's answers, held to GitHub's own description of its API."""

import json
import subprocess
import tarfile
from contextlib import suppress

import jsonschema
import pytest

from gate.github import ApiError, Event, Stamp, post_comment
from gate.github.changes import earlier_runs, files_of_run, get_pull, pull_of_run, pulls_merged_by, queued_pulls
from gate.github.events import Artifact, Comment, MergeGroup, PullRequest, Reference, WorkflowRun
from tests.support.github import ROUTES
from tests.support.tools import TOOLS, program

pytestmark = pytest.mark.real

VERSION = "24.0.0"


class Description:
    def __init__(self, content):
        self.content = content

    def resolve(self, node):
        if "$ref" not in node:
            return node
        _, section, kind, name = node["$ref"].split("/")
        return self.content[section][kind][name]

    def operation(self, exchange):
        return self.content["paths"][exchange.route][exchange.method.lower()]

    def schema(self, message):
        return self.resolve(message)["content"]["application/json"]["schema"]

    def check(self, value, schema):
        """The fake may leave fields out, but each one that it has exists, with that type."""
        schema = self.resolve(schema)
        if options := schema.get("oneOf"):
            self.check(value, options[0])
        elif value is None:
            assert schema.get("nullable")
        elif isinstance(value, dict):
            for key, item in value.items():
                self.check(item, schema["properties"][key])
        elif isinstance(value, list):
            for item in value:
                self.check(item, schema["items"])
        else:
            jsonschema.validate(value, schema)


@pytest.fixture(scope="module")
def description():
    archive = TOOLS / f"octokit-openapi-{VERSION}.tgz"
    if not archive.exists():
        TOOLS.mkdir(exist_ok=True)
        subprocess.run([program("npm"), "pack", "--silent", f"@octokit/openapi@{VERSION}"], cwd=TOOLS, check=True)
    with tarfile.open(archive, "r|gz") as package:
        member = next(member for member in package if member.name == "package/generated/api.github.com.json")
        return Description(json.load(package.extractfile(member)))


@pytest.fixture
def exchanges(api, github, tmp_path):
    """Every request that the client can make, and every answer that the fake gives it."""
    stamp = Stamp("a" * 40, 1)
    github.add_pull(2, labels=["ragate:accept"], merged=True)
    github.merged_by["m"] = 2
    github.branches["gh-readonly-queue/main/pr-2-00"] = "1" * 40
    for _ in range(101):
        github.add_comment(1, "talk", None)
    post_comment(api, 1, "default", "created", stamp)
    github.add_comment(1, github.bodies()[-1], github.app)
    post_comment(api, 1, "default", "edited, and its double deleted", stamp)
    pulls_merged_by(api, "m")
    list(queued_pulls(api, MergeGroup(head_ref="gh-readonly-queue/main/pr-1-11", base_sha="1" * 40)))
    source = {"full_name": "acme/bot"}
    pull_of_run(
        api, WorkflowRun(event="pull_request", head_sha="a" * 40, head_branch="change-1", head_repository=source)
    )
    for run_id in (1, 2):
        github.add_run(run_id, github.pulls[1])
    github.add_artifact(1, tmp_path)
    payload = {"pull_request": github.pulls[1]}
    event = Event(name="pull_request", repository="acme/bot", server_url="", sha="", run_id=2, payload=payload)
    list(files_of_run(api, *earlier_runs(api, event), "outcome.json"))
    github.user, github.read_only = "release-robot", True
    for refused in (lambda: post_comment(api, 1, "default", "x", stamp), lambda: get_pull(api, 9)):
        with suppress(ApiError):
            refused()
    return [exchange for exchange in github.exchanges if exchange.route != "/graphql"]


def test_the_requests_are_described(description, exchanges):
    assert {(exchange.method, exchange.route) for exchange in exchanges} == set(ROUTES)
    for exchange in exchanges:
        operation = description.operation(exchange)
        parameters = map(description.resolve, operation.get("parameters", []))
        assert set(exchange.query) <= {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
        if "requestBody" in operation:
            jsonschema.validate(exchange.body, description.schema(operation["requestBody"]))


def test_the_answers_are_described(description, exchanges):
    assert {exchange.reply.status for exchange in exchanges} == {200, 201, 204, 302, 403, 404}
    for exchange in exchanges:
        response = description.resolve(description.operation(exchange)["responses"][str(exchange.reply.status)])
        assert ("Link" in exchange.reply.headers) <= ("Link" in response.get("headers", {}))
        if exchange.reply.content is not None:
            description.check(exchange.reply.content, description.schema(response))


@pytest.mark.parametrize(
    ("model", "schema"),
    [
        (PullRequest, "pull-request"),
        (PullRequest, "pull-request-simple"),
        (Comment, "issue-comment"),
        (Reference, "git-ref"),
        (MergeGroup, "merge-group"),
        (WorkflowRun, "workflow-run"),
        (Artifact, "artifact"),
    ],
)
def test_the_client_requires_only_what_github_promises(description, model, schema):
    described = description.content["components"]["schemas"][schema]
    assert set(model.model_fields) <= set(described["properties"])
    assert {name for name, field in model.model_fields.items() if field.is_required()} <= set(described["required"])
