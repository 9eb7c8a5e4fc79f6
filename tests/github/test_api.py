import socket

import pytest

from gate.github import Api, ApiError, DeniedError
from gate.github.changes import get_pull
from tests.support.github import REPOSITORY, TOKEN, FakeGitHub, Reply

SECONDARY = {"message": "You have exceeded a secondary rate limit."}
EXHAUSTED = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1090"}


def fetch(api):
    return api.retrying(lambda: get_pull(api, 1))


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([Reply(403, SECONDARY, {"retry-after": "7", **EXHAUSTED})], [7]),
        ([Reply(429, {}, {"retry-after": "7"})] * 2, [7, 7]),
        ([Reply(403, {"message": "API rate limit exceeded"}, EXHAUSTED)], [91]),
        ([Reply(429, {}, EXHAUSTED | {"x-ratelimit-reset": "900"})], [1]),
        ([Reply(403, SECONDARY)] * 3, [60, 120, 240]),
        ([Reply(429, b"<html>")], [60]),
        ([Reply(502, b"Bad gateway"), Reply(503), Reply(500)], [1, 2, 4]),
    ],
)
def test_it_waits_as_github_asks(api, github, waits, replies, expected):
    for reply in replies:
        github.disturb("GET", "{pull_number}", reply)
    assert fetch(api).number == 1
    assert waits == expected


def test_a_limit_that_lifts_in_an_hour_is_not_waited_for(api, github, waits):
    github.disturb("GET", "{pull_number}", Reply(403, {}, EXHAUSTED | {"x-ratelimit-reset": "4000"}))
    with pytest.raises(ApiError, match="lifts in 50 minutes"):
        fetch(api)
    assert waits == []


@pytest.mark.parametrize(("status", "denied"), [(401, True), (403, True), (404, True), (410, False), (422, False)])
def test_a_refusal_is_final(api, github, waits, status, denied):
    github.disturb("GET", "{pull_number}", Reply(status, {"message": "No"}, {"x-ratelimit-remaining": "990"}))
    with pytest.raises(ApiError, match=rf"pulls/1 gave {status} \(No\)") as caught:
        fetch(api)
    assert isinstance(caught.value, DeniedError) is denied
    assert waits == []


def test_it_gives_up_on_a_server_that_is_down(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        api = Api(f"http://127.0.0.1:{closed.getsockname()[1]}", REPOSITORY, TOKEN, sleep=waits.append)
        with pytest.raises(ApiError, match="got no answer"):
            fetch(api)
    assert waits == [1, 2, 4]


@pytest.mark.parametrize("content", [b"<html>Sign in</html>", [], {"number": "one"}])
def test_an_answer_of_another_shape_is_an_error(api, github, content):
    github.disturb("GET", "{pull_number}", Reply(200, content))
    with pytest.raises(ApiError, match=r"not answer with JSON|is not a PullRequest"):
        fetch(api)


def test_a_malformed_token_is_not_shown(github):
    with pytest.raises(ApiError, match="malformed") as caught:
        fetch(Api(github.url, REPOSITORY, "first-line\nsecond-line"))
    assert "first-line" not in str(caught.value)


def test_an_enterprise_url_keeps_its_path(github):
    assert fetch(Api(f"{github.url}/", REPOSITORY, TOKEN)).number == 1
    assert github.exchanges[0].headers["user-agent"].startswith("ragate/")


def test_a_netrc_file_does_not_replace_the_token(api, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert fetch(api).number == 1


def test_a_link_to_another_host_does_not_get_the_token(api, github):
    for index in range(31):
        github.add_comment(1, str(index))
    with FakeGitHub() as other:
        github.link_origin = other.origin
        assert len(list(api.items(f"{api.repository_url}/issues/1/comments"))) == 31
        assert other.exchanges == []
