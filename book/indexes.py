"""The index of terms and of named results, gathered from what the lessons set in bold."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

STATEMENT = re.compile(r"(Definition|Theorem|Proposition|Lemma|Corollary)(?: \((.*)\))?\.?")
ABBREVIATION = re.compile(r" \(([A-Z]{2,})[;)]")
MOST_WORDS = 5


@dataclass(frozen=True)
class Entry:
    name: str
    #: Empty for a term; otherwise theorem, lemma, and so on.
    kind: str
    page: str
    anchor: str

    @property
    def key(self) -> str:
        """Its place in the alphabet, without Greek symbols, accents or a plural's s."""
        words = re.sub(
            r"\\\w+|^(an?|the) |(?<=\w{3})s$", "", self.name.lower().replace("\\ell", "l")
        )
        plain = unicodedata.normalize("NFKD", re.sub("[-–]", " ", words))
        return re.sub(r"[^a-z0-9 ]", "", plain).strip()


def text_of(node: nodes.Element) -> str:
    return "".join(f"${n.astext()}$" if isinstance(n, nodes.math) else n.astext() for n in node)


def names_in(bold: nodes.strong) -> Iterator[tuple[str, str]]:
    """Each name that some bold text introduces, and its kind."""
    text = text_of(bold)
    if statement := STATEMENT.fullmatch(text):
        kind, name = statement[1].lower(), statement[2] or ""
        if kind == "definition":
            yield from ((term, "") for term in name.partition(";")[0].split(", ") if term)
        elif name:
            subject, *authors = name.removesuffix("; not proved here").split("; ")
            yield f"{subject} ({'; '.join(authors)})" if authors else subject, kind
            for author in authors:
                yield f"{re.sub('^(after|in the form of) ', '', author)} ({subject})", kind
    # A sentence, a question or the letter of a part is no term.
    elif len(text.split()) <= MOST_WORDS and not re.search(r"^\(|[.,:?]$|^\w+ `", text):
        after = bold.next_node(descend=False, siblings=True)
        inside = ABBREVIATION.search(text)
        if not any(bold.findall(nodes.literal)):
            yield ABBREVIATION.sub("", text), ""
        if short := inside or ABBREVIATION.match(after.astext() if after else ""):
            yield short[1], ""


def gather(app: Sphinx, page: nodes.document) -> None:
    name, seen = app.env.docname, set()
    entries = vars(app.env).setdefault("index_entries", [])
    if not name.startswith("notebooks/"):
        return
    for bold in list(page.findall(nodes.strong)):
        for text, kind in names_in(bold):
            if (text.casefold(), kind) in seen:
                continue
            seen.add((text.casefold(), kind))
            anchor = nodes.make_id(f"{kind or 'term'} {text}")
            bold["ids"].append(anchor)
            entries.append(Entry(text, kind, name, anchor))
            # The search puts a main entry above a page that only uses the word.
            if "$" not in text:
                page += addnodes.index(
                    entries=[
                        ("single", f"{text} {kind}".strip().replace(";", ","), anchor, "main", None)
                    ]
                )


def line_for(app: Sphinx, here: str, entries: list[Entry]) -> nodes.list_item:
    name = re.sub(r"^([Tt]he|A) ", "", min((entry.name for entry in entries), key=len))
    parts = enumerate((name[0].upper() + name[1:]).split("$"))
    line = nodes.paragraph(
        "", "", *(nodes.math("", t) if n % 2 else nodes.Text(t) for n, t in parts)
    )
    for number, entry in enumerate(entries):
        kind = f"{entry.kind} in " if entry.kind else ""
        address = f"{app.builder.get_relative_uri(here, entry.page)}#{entry.anchor}"
        title = app.env.titles[entry.page].astext()
        line += nodes.Text(("; " if number else ": ") + kind)
        line += nodes.reference("", title, refuri=address, internal=True)
    return nodes.list_item("", line)


def fill(app: Sphinx, page: nodes.document, name: str) -> None:
    """List the entries, under their initials, on the two pages that wait for them."""
    if name not in ("book/terms", "book/results"):
        return
    order = list(app.env.collect_relations())
    wanted = [entry for entry in app.env.index_entries if bool(entry.kind) == ("results" in name)]
    wanted.sort(key=lambda entry: (entry.key, order.index(entry.page)))
    section, initials = page.next_node(nodes.section), nodes.paragraph(classes=["initials"])
    section += initials
    for initial, entries in groupby(wanted, lambda entry: entry.key[0].upper()):
        initials += nodes.reference("", initial, refid=f"initial-{initial}")
        lines = [line_for(app, name, list(same)) for _, same in groupby(entries, lambda e: e.key)]
        section += nodes.rubric("", initial, ids=[f"initial-{initial}"])
        section += nodes.bullet_list("", *lines, classes=["entries"])
    app.env.domains["math"].data["has_equations"][name] = True


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", gather, priority=100)
    app.connect("doctree-resolved", fill)
