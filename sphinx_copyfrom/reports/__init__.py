"""A report in each form. Text from pages and examples stays text in all of them."""

from importlib import import_module

from ..core.report import Report

FORMATS = ("text", "json", "github", "gitlab", "sarif", "junit", "markdown", "html")


def render(report: Report, form: str) -> str:
    text: str = getattr(import_module(f".as_{form}", __name__), f"render_{form}")(report)
    return text
