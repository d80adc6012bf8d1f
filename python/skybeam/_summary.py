"""What a call came to, and the report of a match."""

import weakref
from collections.abc import Iterator, Mapping
from typing import Any

from skybeam._call import Answer, call
from skybeam._keywords import Path, path_text
from skybeam._process import Process


class Summary(Mapping[str, Any]):
    """Has the keys of the command's summary file, which are attributes too: `summary.pairs`. It prints as the command's does."""

    def __init__(self, values: dict[str, Any], text: str = "") -> None:
        self._values, self._text = values, text
        self._report: Report | tuple[Process, str] | None = None

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(f"the summary has no {name}")
        return self._values[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __repr__(self) -> str:
        return self._text.rstrip() or repr(self._values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Summary, (self._values, self._text)


class Report:
    """A page of plots that show whether a match can be trusted. A notebook shows it in place."""

    def __init__(self, page: str) -> None:
        self.html = page

    def save(self, path: Path) -> None:
        with open(path_text(path), "w", encoding="utf-8") as file:
            file.write(self.html)

    def _repr_html_(self) -> str:
        import html

        # A frame keeps the page's styles and the notebook's apart.
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" style="width:100%;height:720px;border:0"></iframe>'


def summary_of(answer: Answer) -> Summary:
    values = answer.message["summary"]
    if "pairs" in values:
        values.setdefault("hints", [])
    made = Summary(values, answer.message.get("text", ""))
    if "report" in answer.message:
        made._report = answer.process, answer.message["report"]
    return made


# Most kinds of table have no place for a summary, and pandas would copy it into every frame that is derived.
_by_result: dict[int, Summary] = {}


def remember(result: object, made: Summary) -> None:
    _by_result[id(result)] = made
    weakref.finalize(result, _by_result.pop, id(result), None)


def summary(result: object) -> Summary:
    """Return the summary of a table that a function of this package returned."""
    if isinstance(result, Summary):
        return result
    if id(result) not in _by_result:
        raise ValueError("only the very table that Skybeam returned has a summary, and not a copy or a part of it")
    return _by_result[id(result)]


def report(result: object) -> Report:
    """Return the report of a match, given its table or its summary."""
    made = summary(result)
    if made._report is None:
        raise ValueError(
            "there is no report: only a match has one, not with diagnose=False, and with output= only if report= is given"
        )
    if not isinstance(made._report, Report):
        process, name = made._report
        if not process.is_running():
            raise ValueError("the process that made the match has ended, and its report with it; make the match again")
        made._report = Report(call(process, {"command": "report", "words": [name]}).message["text"])
    return made._report
