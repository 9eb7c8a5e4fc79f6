"""Writes an outcome for people and programs. The terminal's summary and the HTML page load on first use."""

from gate.report.comment import UserTemplate, render_comment
from gate.report.events import headline, statements
from gate.report.junit import render_junit
from gate.report.result import result_data
from gate.report.sentences import sentence
from gate.report.text import as_log_text
from gate.report.view import View

__all__ = [
    "UserTemplate",
    "View",
    "as_log_text",
    "headline",
    "render_comment",
    "render_junit",
    "result_data",
    "sentence",
    "statements",
]
