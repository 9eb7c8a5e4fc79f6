from tests.support.inline_app import inline_app  # noqa: F401
