"""Where things are, from the site's root. Only validated names and positions ever enter an address.

Every page is a folder's index and is linked by its file name, so links hold from disk, under any sub-path,
and whatever `use_directory_urls` says.
"""

from ams.registry.storing.source import file_path

GENERATED = "generated"
LEDGER_ROWS, COMMENTS_PER_PAGE = 500, 200


def folder(*parts: object) -> str:
    return "/".join(map(str, (GENERATED, *parts)))


def page(*parts: object) -> str:
    return folder(*parts, "index.html")


def is_page_source(path: str) -> bool:
    return path.endswith("/index.md")


def numbered(section: str, number: int) -> tuple[object, ...]:
    """Pages count from 0, and the first is the section's own."""
    return (section, number + 1) if number else (section,)


def _as_folder(slug: str) -> str:
    # Zensical takes a folder with ".md" in its name for a page. No slug has a "~".
    return slug.replace(".md", "~md")


def of_study(study: str, *parts: str) -> str:
    return folder("studies", _as_folder(study), *parts)


def key(name: str) -> str:
    """The page that compares the studies on a key."""
    return page("keys", _as_folder(name))


def of_auditor(slug: str, name: str = "index.html") -> str:
    return folder("history", slug, name)


def term(anchor: str) -> str:
    return f"{page('terms')}#{anchor}"


def error_rates(study: str) -> str:
    return of_study(study, "error-rates", "index.html")


def findings(study: str) -> str:
    """The page of a study of predictions that says what was found."""
    return of_study(study, "findings", "index.html")


def preregistration(study: str) -> str:
    return of_study(study, "preregistration", "index.html")


def entry(index: int) -> str:
    return f"{page(*numbered('ledger', index // LEDGER_ROWS))}#entry-{index}"


def stored(digest: str) -> str:
    return f"ledger/{file_path(digest)}"
