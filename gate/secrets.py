"""Finds the secrets in the environment, and masks them in all that is stored, posted or printed."""

import base64
import copy
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self, TypeVar, cast, get_args, get_origin
from urllib.parse import quote, unquote

from gate.records.base import Record

# These words mark a secret wherever they stand in a name, as in PGPASSWORD. The others are also parts of plain words.
_SECRET_NAME = re.compile(
    r"PASS(?:WORD|WD|PHRASE)|SECRET(?!AR)|CREDENTIAL"
    r"|(?:TOKEN|(?:API|ACCESS|ACCOUNT|PRIVATE|AUTH|MASTER|LICENSE)KEY)\d*(?:$|[^A-Z])"
    r"|(?:API|ACCESS|PRIVATE|SIGNING|ENCRYPTION)_KEY|(?:^|[^A-Z])(?:PAT|CREDS)\d*(?:$|[^A-Z])"
    r"|(?:^|[^A-Z])(?:AUTHORIZATION|COOKIE|SIG|SIGNATURE)$|(?:(?<!BY)PASS|(?<!^OLD)(?<!^)PWD|[^A-Z]PW)$"
)
# These also name what is no secret, as in PARTITION_KEY=customer_id, so the value must not read as a name.
_MAYBE_SECRET_NAME = re.compile(r"(?:^|[^A-Z])KEYS?\d*(?:$|[^A-Z])|(?:KEY|SALT|BEARER|AUTH)$")
_NAME = re.compile(
    r"(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,11})(?:[_. -]?[A-Z][a-z]{1,11}|[_. -][a-z]{1,11}){0,3}(?:[_-]?\d)?|[/~.].*"
)
_PLACEHOLDERS = frozenset({"none", "null", "true", "false", "empty", "dummy", "unset", "test", "password", "secret"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY[ A-Z]*-----(.*?)(?:-----END|\Z)", re.DOTALL)
_URL_LOGIN = re.compile(r"://(?:[^/\s:@]*:([^/\s]+)|([^/\s:@]{20,}))@")
_SETTING = re.compile(r"""(?<![\w-])([\w-]+)["']?(?: += +|=|: +)(?:"([^"]*)"|'([^']*)'|([^\s;&]+))""")
# These are secrets by their form: an HTTP credential, a JSON Web Token, or a key with its issuer's prefix.
_TOKEN = re.compile(
    r"\b(?:[Bb]earer|Basic)(?: |%20)((?=[\w.+/=~-]*[\d=])[\w.+/=~-]{12,})"
    r"|(?<![\w/-])(eyJ[\w-]+\.[\w-]+\.[\w-]+|(?:sk|xox[a-z])-(?=[\w-]*\d)[\w-]{20,}"
    r"|(?:gh[pousr]|github_pat|hf|gsk|sk_live)_(?=\w*\d)\w{20,})"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{16,}={0,2}")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=~!#$%^*-]{12,}")
_LINE_BREAK = re.compile(r"[\r\n]|\\n")


def secrets_in(name: str, value: str, *, is_secret: bool = False) -> Iterator[str]:
    """Yields the value if its name marks it as a secret, and the secrets inside it whatever its name.

    Those are the fields of JSON, the lines of a private key, tokens, and passwords in URLs and connection strings.
    """
    value = value.strip()
    if "WEBHOOK" in name.upper() and "://" in value:  # whoever knows its path can post to it
        yield from filter(_RANDOM.fullmatch, re.split(r"[/?&=]", value))
    if is_secret := is_secret or _is_secret(name, value):
        yield value
    if (fields := _as_json(value)) is not None:
        yield from _in_json(name, fields, within_secret=is_secret)
        return
    yield from _inside(value)
    if is_secret:
        yield from _parts(value)
    if _BASE64.fullmatch(value) and (decoded := _decoded(value)):
        yield from secrets_in(name, decoded, is_secret=is_secret)


def _inside(value: str) -> Iterator[str]:
    """Yields the secrets that a value shows by their form or their place in it."""
    for body in _PRIVATE_KEY.findall(value):
        lines = _LINE_BREAK.sub(" ", body).split()
        yield from (*lines, "".join(lines))
    for login in map("".join, _URL_LOGIN.findall(value)):
        if value.count(login) == 1:  # not so in postgres://postgres:postgres@db
            yield from (login, unquote(login))
    for key, *spellings in _SETTING.findall(value):
        if _is_secret("password" if key.lower() == "pwd" else key, setting := "".join(spellings)):
            yield from (setting, unquote(setting), *_parts(setting))
    yield from map("".join, _TOKEN.findall(value))


def _is_secret(name: str, value: str) -> bool:
    """Tells a secret by its name. A value that the name spells out, as in POSTGRES_PASSWORD=postgres, is none."""
    if value.lower() in _PLACEHOLDERS or value.lower() in name.lower():
        return False
    name = _CAMEL_HUMP.sub("_", name).upper()
    return bool(_SECRET_NAME.search(name) or (_MAYBE_SECRET_NAME.search(name) and not _NAME.fullmatch(value)))


def _parts(secret: str) -> Iterator[str]:
    """Yields the pieces of a secret that no text would hold by chance, as in "Bearer TOKEN" or "user:password"."""
    if not secret.startswith(("/", "./", "~/")):  # a path to a credential is none
        yield from filter(_RANDOM.fullmatch, re.split(r"[\s:,;]+", _LINE_BREAK.sub(" ", secret)))


def _in_json(name: str, value: object, *, within_secret: bool) -> Iterator[str]:
    """Yields the fields that are named like secrets. Inside a secret, a long random field is one under any name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _in_json(key, item, within_secret=within_secret)
    elif isinstance(value, list):
        for item in value:
            yield from _in_json(name, item, within_secret=within_secret)
    elif isinstance(value, str):
        is_random = within_secret and _RANDOM.fullmatch(value) is not None and not name.lower().endswith("id")
        yield from secrets_in(name, value, is_secret=is_random)


def _as_json(text: str) -> object:
    try:
        return json.loads(text, strict=False) if text.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _decoded(text: str) -> str | None:
    try:
        decoded = base64.b64decode(text, validate=True).decode()
    except ValueError:
        return None
    return decoded if "".join(decoded.split()).isprintable() else None


T = TypeVar("T")

MASK = "***"
_SHORTEST = 4  # a local server takes any key, and masking "x" would garble every message


class Redactor:
    """Masks the values of variables that are named like secrets or listed in `names`, and the secrets inside any."""

    def __init__(self, env: Mapping[str, str], names: Iterable[str] = ()) -> None:
        listed = set(names)
        values = {found for name, value in env.items() for found in secrets_in(name, value, is_secret=name in listed)}
        self._secrets = _longest_first(_spellings(values))

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            if secret in text:
                text = _as_word(secret).sub(MASK, text) if _is_word(secret) else text.replace(secret, MASK)
        return text

    @property
    def without_words(self) -> Self:
        """A copy that leaves alone the secrets which any text may hold by chance, such as a password that is a word."""
        narrower = copy.copy(self)
        narrower._secrets = [secret for secret in self._secrets if not _is_word(secret)]
        return narrower

    def also(self, *secrets: str) -> Self:
        """Returns a copy that masks these values too. Use it for errors that may echo a credential."""
        wider = copy.copy(self)
        wider._secrets = _longest_first({*self._secrets, *_spellings(map(str.strip, secrets))})
        return wider

    def sparing(self, public: str) -> Self:
        """Returns a copy that leaves alone the values which this text spells out anyway, in any letter case."""
        spared, folded = copy.copy(self), public.casefold()
        spared._secrets = [secret for secret in self._secrets if secret.casefold() not in folded]
        return spared

    def mask(self, value: T) -> T:
        """Masks every text inside a record, a mapping or a sequence.

        Do this before rendering: once a text is escaped, wrapped or cut, a secret in it cannot be found.
        """
        if not self._secrets or (isinstance(value, Record) and not self._is_in(value.model_dump_json())):
            return value  # searching one text is far quicker than visiting each field
        return cast(T, self._mask(value))

    def _is_in(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets)

    def _mask(self, value: Any) -> Any:
        if isinstance(value, Record):
            fields = type(value).model_fields
            texts = {name: getattr(value, name) for name in fields if not _is_choice(fields[name].annotation)}
            changes = {name: new for name, old in texts.items() if (new := self._mask(old)) != old}
            return value.replace(**changes) if changes else value
        if isinstance(value, dict):
            return {self._mask(key): self._mask(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._mask, value))
        return self(value) if isinstance(value, str) else value


def _spellings(values: Iterable[str]) -> set[str]:
    """Lists each value as it is, and as a URL, JSON and Python's `repr` hold it."""
    forms = set()
    for value in values:
        in_json = (json.dumps(value, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
        forms |= {value, quote(value, safe="", errors="replace"), repr(value)[1:-1], *in_json}
    return {form for form in forms if len(form) >= _SHORTEST}


def _is_word(secret: str) -> bool:
    return bool(_NAME.fullmatch(secret)) or (secret.isdigit() and len(secret) < 8)


def _as_word(secret: str) -> re.Pattern[str]:
    """Matches the secret where it is not part of a longer word or number."""
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])")


def _longest_first(secrets: Iterable[str]) -> list[str]:
    """Orders the secrets so that one which contains another is masked whole."""
    return sorted(secrets, key=len, reverse=True)


def _is_choice(annotation: Any) -> bool:
    """Tells whether a field holds one of ragate's own words, such as "retrieval", which a variable may hold too."""
    return any(get_origin(each) is Literal for each in (annotation, *get_args(annotation)))
