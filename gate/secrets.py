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
    r"|(?:^|[^A-Z])(?:KEYS?|PAT|CREDS)\d*(?:$|[^A-Z])"
    r"|(?:^|[^A-Z])(?:PASS|AUTH|AUTHORIZATION|COOKIE|SIG|SIGNATURE)$|[^A-Z]PWD?$"
)
# These endings are also those of words, as in MONKEY, so the value must look random too.
_MAYBE_SECRET_NAME = re.compile(r"(?:KEY|PASS|PWD|SALT|BEARER)$", re.IGNORECASE)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY[ A-Z]*-----(.*?)(?:-----END|\Z)", re.DOTALL)
_URL_LOGIN = re.compile(r"://(?:[^/\s:@]*:([^/\s]+)|([^/\s:@]{20,}))@")
_SETTING = re.compile(r"""(?<![\w-])([\w-]+)["']?(?:=|: +)(?:"([^"]*)"|'([^']*)'|([^\s;&]+))""")
# These are secrets by their form: an HTTP credential, a JSON Web Token, or a key with its issuer's prefix.
_TOKEN = re.compile(
    r"\b(?:[Bb]earer|Basic)(?: |%20)((?=[\w.+/=~-]*[\d=])[\w.+/=~-]{12,})"
    r"|(?<![\w/-])(eyJ[\w-]+\.[\w-]+\.[\w-]+|(?:sk|xox[a-z])-(?=[\w-]*\d)[\w-]{20,}"
    r"|(?:gh[pousr]|github_pat|hf|gsk|sk_live)_(?=\w*\d)\w{20,})"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{16,}={0,2}")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=~!#$%^*-]{12,}")
_LINE_BREAK = re.compile(r"[\r\n]|\\n")
_LONGEST_WORD = 11


def secrets_in(name: str, value: str, *, is_secret: bool = False) -> Iterator[str]:
    """Yields the value if its name marks it as a secret, and the secrets inside it whatever its name.

    Those are the fields of JSON, the lines of a private key, tokens, and passwords in URLs and connection strings.
    """
    value = value.strip()
    is_secret = is_secret or bool(_MAYBE_SECRET_NAME.search(name) and _RANDOM.fullmatch(value) and value[0] != "/")
    if "WEBHOOK" in name.upper() and "://" in value:  # whoever knows its path can post to it
        yield from filter(_RANDOM.fullmatch, re.split(r"[/?&=]", value))
    if is_secret := is_secret or (_is_secret_name(name) and not _is_word(value)):
        yield value
    if (fields := _as_json(value)) is not None:
        yield from _in_json(name, fields, within_secret=is_secret)
        return
    for body in _PRIVATE_KEY.findall(value):
        lines = _LINE_BREAK.sub(" ", body).split()
        yield from (*lines, "".join(lines))
    for login in map("".join, _URL_LOGIN.findall(value)):
        yield from (login, unquote(login))
    for key, *spellings in _SETTING.findall(value):
        if (_is_secret_name(key) or key.lower() == "pwd") and not _is_word(setting := "".join(spellings)):
            yield from (setting, unquote(setting), *_parts(setting))
    yield from map("".join, _TOKEN.findall(value))
    if is_secret:
        yield from _parts(value)
    if _BASE64.fullmatch(value) and (decoded := _decoded(value)):
        yield from secrets_in(name, decoded, is_secret=is_secret)


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(_CAMEL_HUMP.sub("_", name).upper()))


def _is_word(value: str) -> bool:
    """Tells a single short word, as in POSTGRES_PASSWORD=postgres, which many an answer uses too."""
    return value.isalpha() and value.islower() and len(value) <= _LONGEST_WORD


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
_SHORTEST = 8  # shorter values, such as "true" or "none", are ordinary words too
_SHORTEST_KNOWN = 4  # a local server takes any key, and masking "x" would garble every message


class Redactor:
    """Masks the values of variables that are named like secrets or listed in `names`, and the secrets inside any."""

    def __init__(self, env: Mapping[str, str], names: Iterable[str] = ()) -> None:
        listed = set(names)
        values = {found for name, value in env.items() for found in secrets_in(name, value, is_secret=name in listed)}
        self._secrets = _longest_first(_spellings(values, _SHORTEST))

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def also(self, *secrets: str) -> Self:
        """Returns a copy that masks these values too, even short ones. Use it for errors that may echo a credential."""
        wider = copy.copy(self)
        wider._secrets = _longest_first({*self._secrets, *_spellings(map(str.strip, secrets), _SHORTEST_KNOWN)})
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
        return cast(T, self._mask(value)) if self._secrets else value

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


def _spellings(values: Iterable[str], shortest: int) -> set[str]:
    """Lists each value as it is, and as a URL, JSON and Python's `repr` hold it."""
    forms = set()
    for value in values:
        in_json = (json.dumps(value, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
        forms |= {value, quote(value, safe="", errors="replace"), repr(value)[1:-1], *in_json}
    return {form for form in forms if len(form) >= shortest}


def _longest_first(secrets: Iterable[str]) -> list[str]:
    """Orders the secrets so that one which contains another is masked whole."""
    return sorted(secrets, key=len, reverse=True)


def _is_choice(annotation: Any) -> bool:
    """Tells whether a field holds one of ragate's own words, such as "retrieval", which a variable may hold too."""
    return any(get_origin(each) is Literal for each in (annotation, *get_args(annotation)))
