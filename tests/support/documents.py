"""Real files for the tests of documents. Their words are model-written."""

import html
import random
import textwrap
from dataclasses import dataclass
from pathlib import Path

FORMATS = ("md", "txt", "html", "pdf")


def pdf_of(*pages, title="", extra=(), trailer="", resources=""):
    """A page is its content stream, or lines as (text, size, the space above)."""

    def literal(text):
        return "(" + text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)") + ")"

    def stream(page):
        if not isinstance(page, str):
            moves = (f"/F {size} Tf 0 {-gap} Td {literal(text)} Tj" for text, size, gap in page)
            page = f"BT 50 810 Td {' '.join(moves)} ET"
        return f"<< /Length {len(page)} >>\nstream\n{page}\nendstream"

    first = 5 + len(extra)  # `extra` objects are numbered from 5
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title {literal(title)} >>",
        *extra,
    ]
    for page in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << /F 3 0 R >> {resources} >> >>",
            stream(page),
        ]
    text, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(text))
        text += f"{number} 0 obj\n{body}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    text += (
        f"xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n"
        f"<< /Size {size} /Root 1 0 R /Info 4 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF\n"
    )
    return text.encode("cp1252")


def typeset(title, sections):
    """The lines of a page. `sections` are headings, each with its paragraphs."""
    lines = [(title, 20, 24)]
    for heading, paragraphs in sections:
        lines += [(heading, 14, 28)] if heading else []
        for paragraph in paragraphs:
            wrapped = enumerate(textwrap.wrap(paragraph, 90))
            lines += [(text, 10, 12 if at else 20) for at, text in wrapped]
    return lines


def write_document(path, title, sections):
    """In the format of its ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".pdf":
        path.write_bytes(pdf_of(typeset(title, sections)))
        return
    top, heading, paragraph = {
        ".md": ("# {}".format, "## {}".format, str),
        ".txt": (lambda text: f"{text}\n{'=' * len(text)}", str.upper, textwrap.fill),
        ".html": (
            "<!doctype html><title>{}</title>".format, "<h2>{}</h2>".format,
            lambda text: f"<p>{html.escape(text)}</p>",
        ),
    }[path.suffix]  # fmt: skip
    parts = [top(title)]
    for name, paragraphs in sections:
        parts += [*([heading(name)] if name else []), *map(paragraph, paragraphs)]
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Fact:
    path: Path
    title: str
    question: str
    answer: str  # these words are in `sentence`
    sentence: str


_SYLLABLES = "bar cal dor fen gar hol jas kel lin mor nor pem quil ros tam ven wick yar zel".split()
_PEOPLE = "Anna Bruno Carla David Elena Farid Greta Hugo Irene Jonas Karin Luca Marta Noel".split()
_MONTHS = "January February March April May June July August September October November".split()
_THINGS = """boiler kitchen garden roof window car office contract invoice meeting heating water
insurance delivery budget schedule repair key door paint floor report visit payment""".split()
_ASIDES = (
    "The {} was checked before the {}, and nothing had to be changed.",
    "We still have to talk about the {} and the cost of the {} this year.",
    "Keep the papers for the {} in the same place as those for the {}.",
    "If there is a problem with the {}, look at the {} first and write down what you find.",
    "Last time the {} took longer than the {}, so leave a day or two for it.",
    "Nobody has asked about the {} since the {} was done.",
)
# A title, the sentence, a question in other words, and the kind of answer.
_FACTS = (
    (
        "{} lease",
        "The lease of {} House expires on {}.",
        "When does the {} House lease expire?",
        "date",
    ),
    (
        "{} boiler manual",
        "The {} boiler is serviced by {}.",
        "Who services the {} boiler?",
        "person",
    ),
    (
        "{} trip",
        "The hotel in {} costs {} a night.",
        "How much does the hotel in {} cost?",
        "price",
    ),
    ("Project {}", "Project {} is managed by {}.", "Who manages project {}?", "person"),
    ("{} cake", "Bake the {} cake for {}.", "How long do I bake the {} cake?", "length"),
    (
        "{} cottage",
        "The door code of {} Cottage is {}.",
        "What is the door code for {} Cottage?",
        "code",
    ),
)


def write_folder(folder, count, seed=0):
    """`count` documents of every format, a hundred to a subfolder. Returns a fact of each."""
    chance, facts = random.Random(seed), []
    answers = {
        "date": lambda: (
            f"{chance.randint(1, 28)} {chance.choice(_MONTHS)} {chance.randint(2028, 2040)}"
        ),
        "person": lambda: f"{chance.choice(_PEOPLE)} {_name(chance.randrange(19**2), 2)}",
        "price": lambda: f"{chance.randint(40, 400)} euros",
        "length": lambda: f"{chance.randint(15, 90)} minutes",
        "code": lambda: str(chance.randint(1000, 9999)),
    }

    def asides():
        forms = chance.choices(_ASIDES, k=chance.randint(1, 4))
        return [form.format(*chance.sample(_THINGS, 2)) for form in forms]

    for at, number in enumerate(chance.sample(range(len(_SYLLABLES) ** 4), count)):
        name, (title, sentence, question, kind) = _name(number, 4), chance.choice(_FACTS)
        title, answer = title.format(name), answers[kind]()
        sentence = sentence.format(name, answer)
        headings = chance.sample(_THINGS, chance.randint(1, 4))
        sections = [(each.title(), [" ".join(asides()) for _ in range(2)]) for each in headings]
        chance.choice(sections)[1].append(" ".join([*asides(), sentence]))
        [ending] = chance.choices(FORMATS, (5, 3, 1, 1))
        path = Path(folder, f"part {at // 100}", f"{title.lower().replace(' ', '-')}.{ending}")
        write_document(path, title, sections)
        facts.append(Fact(path, title, question.format(name), answer, sentence))
    return facts


def _name(number, syllables):
    size = len(_SYLLABLES)
    return "".join(_SYLLABLES[number // size**at % size] for at in range(syllables)).title()
