import base64
import json

import pytest

from gate.records.cases import Answer, Context
from gate.secrets import Redactor


def test_secrets_are_masked_in_each_form():
    redact = Redactor({"SEARCH_API_KEY": 'sk/12"345678', "DATABASE_URL": "postgres://app:hunter2345@db/docs"})
    assert redact('a sk/12"345678, b sk%2F12%22345678, c sk/12\\"345678, d hunter2345') == "a ***, b ***, c ***, d ***"


def test_a_listed_variable_is_masked_whatever_its_name():
    assert Redactor({"LOGIN": "opensesame"}, ["LOGIN"])("say opensesame") == "say ***"


def test_ordinary_words_are_left_alone():
    env = {
        "POSTGRES_PASSWORD": "postgres",
        "TOKENIZERS_PARALLELISM": "sometimes-1",
        "API_KEY": "none",
        "PATH": "/usr/bin",
    }
    text = "postgres is sometimes-1 or none in /usr/bin"
    assert Redactor(env)(text) == text


def test_a_known_credential_is_masked_even_when_short():
    assert Redactor({}).also("k3y1\n", "x")("the key k3y1 is no x") == "the key *** is no x"


def test_a_record_is_masked_at_every_depth():
    answer = Answer(text="use hush-12345", contexts=(Context(id="hush-12345", text="plain"),))
    masked = Redactor({"API_KEY": "hush-12345"}).mask({"hush-12345": [answer]})
    assert masked == {"***": [Answer(text="use ***", contexts=(Context(id="***", text="plain"),))]}


PEM = "-----BEGIN RSA PRIVATE KEY-----\nQm9hdHNNYWRlVXA0MQ\nTm90QVJlYWxLZXk3Nw==\n-----END RSA PRIVATE KEY-----"
ACCOUNT = json.dumps({"type": "service_account", "project_id": "harbour-docs-2041", "private_key": PEM}, indent=1)


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        *((name, "tide-pool-77", "tide-pool-77") for name in ("PGPASSWORD", "MYSQL_PWD", "DB_PASS", "NGROK_AUTHTOKEN")),
        *((name, "tide-pool-77", "tide-pool-77") for name in ("REDISCLI_AUTH", "SSH_PASSPHRASE", "searchApiKey")),
        *((name, "w8Kq2mZp4Lx9", "w8Kq2mZp4Lx9") for name in ("OPENAIKEY", "SMTPPASS")),
        ("CHAT_WEBHOOK_URL", "https://chat.test/hooks/T01/w8Kq2mZp4Lx9", "w8Kq2mZp4Lx9"),
        ("OTLP_HEADERS", "Authorization=Bearer w8Kq2mZp4Lx9", "w8Kq2mZp4Lx9"),
        ("OTLP_HEADERS", "x-api-key=w8Kq2mZp4Lx9,team=docs", "w8Kq2mZp4Lx9"),
        ("SESSION", "eyJtYWRlIjoxfQ.eyJ1cCI6Mn0.w8Kq2mZp4Lx9", "eyJtYWRlIjoxfQ.eyJ1cCI6Mn0.w8Kq2mZp4Lx9"),
        ("MODEL_ACCESS", "sk-made-up-w8Kq2mZp4Lx9", "sk-made-up-w8Kq2mZp4Lx9"),
        ("GOOGLE_CREDENTIALS", ACCOUNT, "Qm9hdHNNYWRlVXA0MQ"),
        ("SERVICE_ACCOUNT_B64", base64.b64encode(ACCOUNT.encode()).decode(), "Tm90QVJlYWxLZXk3Nw=="),
        ("SERVICES", '{"db": [{"clientSecret": "tide-pool-77"}]}', "tide-pool-77"),
        ("VAULT_SECRET", '{"value": "w8Kq2mZp4Lx9"}', "w8Kq2mZp4Lx9"),
        ("SIGNER", PEM, "Qm9hdHNNYWRlVXA0MQ"),
        ("SIGNER", PEM.replace("\n", "\\n"), "Tm90QVJlYWxLZXk3Nw=="),
        ("STORAGE", "AccountName=docs;AccountKey=w8Kq2mZp4Lx9==;Suffix=x", "w8Kq2mZp4Lx9=="),
        ("WAREHOUSE", "host=db password='tide pool 77' user=app", "tide pool 77"),
        ("BLOB_URL", "https://files.test/a?sv=1&sig=w8Kq2m%2BZp4", "w8Kq2m+Zp4"),
        ("DATABASE_URL", "postgres://app:tide%40pool77@db/docs", "tide@pool77"),
        ("REMOTE", "https://w8Kq2mZp4Lx9w8Kq2mZp4Lx9@git.test/a", "w8Kq2mZp4Lx9w8Kq2mZp4Lx9"),
        ("AUTHORIZATION", "Bearer w8Kq2mZp4Lx9", "w8Kq2mZp4Lx9"),
        ("SEARCH_API_KEYS", "w8Kq2mZp4Lx9,b3Tn7vRc1Hy5", "b3Tn7vRc1Hy5"),
    ],
)
def test_a_secret_is_found_under_any_usual_name_and_inside_a_larger_value(name, value, secret):
    assert Redactor({name: value})(f"refused {secret} here") == "refused *** here"


def test_what_only_stands_beside_a_secret_is_left_alone():
    env = {"GOOGLE_CREDENTIALS": ACCOUNT, "PWD": "/srv/harbour", "MONKEY": "capuchin-3"}
    env |= {"SSH_AUTH_SOCK": "/run/agent.1", "GIT_AUTHOR_NAME": "Harbour Bot", "MAX_TOKENS": "10000000"}
    env |= {"OLDPWD": "/srv/harbour-2041"}
    text = "service_account harbour-docs-2041 /srv/harbour-2041 capuchin-3 /run/agent.1 Harbour Bot 10000000"
    assert Redactor(env)(text) == text


@pytest.mark.parametrize(
    ("name", "value"),
    [("LDAPPASS", "Bq73hd0Wpa"), ("ORAPWD", "mule&7.cart"), ("MAIL_PASSWORD", "marigold"), ("ROOT_PASSWORD", "p41xk")],
)
def test_a_password_is_masked_however_short_or_plain(name, value):
    assert Redactor({name: value})(f"login failed: {value}.") == "login failed: ***."


def test_a_password_that_is_a_word_is_masked_only_as_a_whole_word():
    redact = Redactor({"MAIL_PASSWORD": "port"})
    assert redact("the report names port") == "the report names ***"
    assert redact.without_words("port") == "port"


@pytest.mark.parametrize("value", ["order_id", "tenantId", "user.region", "created-at", "ORDER"])
def test_a_key_that_reads_as_a_name_is_no_secret(value):
    assert Redactor({"SORT_KEY": value})(f"sort by {value}") == f"sort by {value}"
