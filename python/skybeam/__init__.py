"""Cross-match astronomical catalogues: your own tables in, and the same kind of table out.

    matched = skybeam.match(a, b, radius=1.0, find="best1", join="left")

The keywords are the flags of the `skybeam` command, and `skybeam.keywords("match")` lists them.
"""

from skybeam._catalog import Catalog, open
from skybeam._coordinates import match_to_catalog_sky, search_around_sky
from skybeam._errors import CrashError, Error, Hint
from skybeam._functions import cone, group, index, info, keywords, match, merge, read
from skybeam._pairs import Pairs, pairs
from skybeam._summary import Report, Summary, report, summary

__all__ = [
    "Catalog",
    "CrashError",
    "Error",
    "Hint",
    "Pairs",
    "Report",
    "Summary",
    "cone",
    "group",
    "index",
    "info",
    "keywords",
    "match",
    "match_to_catalog_sky",
    "merge",
    "open",
    "pairs",
    "read",
    "report",
    "search_around_sky",
    "summary",
]
