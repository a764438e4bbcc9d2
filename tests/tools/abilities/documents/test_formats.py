"""From a file to its title and blocks."""

import codecs

import pytest

from sonia_tui.tools.abilities.documents.faults import Unreadable
from sonia_tui.tools.abilities.documents.formats.files import read_file
from sonia_tui.tools.abilities.documents.formats.lines import written
from sonia_tui.tools.abilities.documents.formats.secrets import without_secrets_in
from sonia_tui.tools.abilities.documents.index.chunks import CHUNK_CHARACTERS, chunks_of
from sonia_tui.tools.provider.sources import Block
from tests.support.documents import FORMATS, pdf_of, write_document

MARKDOWN = """---
title: "House manual"
owner: Zoë
---
## Heating
The boiler is in the **loft**, behind
the [water tank](https://example.org).

**Engineer:** Mr. Rossi
Phone: 555 0134

| Bin | Day | Colour |
|---|---|---|
| Paper | Monday | Blue |

- Upstairs
  - [x] Bleed the radiators

3. Open the valve:
   - slowly
4. Close it.
"""
TEXT = """House manual

HEATING
The boiler is in the loft, behind the water tank, and it was last seen by
Mr. Rossi, who says that the pressure must never be allowed to rise above
3. It is old.

Engineer: Mr. Rossi
Phone: 555 0134

To restart it:
1) Turn the café's dial to zero and wait until the small green light has
   gone out.
2) Press reset.
* Never force it
"""
TOKEN = "ghp_" + "Zx9Qm4Lr7Tb2Wc8Nd5Hy3Kf6Vg1Js0PaUe4R"


def read(path):
    return read_file(path, lambda seconds: None)


def test_markdown(folder):
    assert read(folder.write("a.md", MARKDOWN)) == ("House manual", [
        Block("row", "Zoë", "owner"), Block("heading", "Heating"),
        Block("paragraph", "The boiler is in the loft, behind the water tank."),
        Block("row", "Mr. Rossi", "Engineer"), Block("row", "555 0134", "Phone"),
        Block("row", "Day: Monday; Colour: Blue", "Paper"),
        Block("item", "Upstairs"), Block("item", "Bleed the radiators"),
        Block("step", "Open the valve: slowly"), Block("step", "Close it."),
    ])  # fmt: skip
    assert [block.rank for block in read(folder.path / "a.md")[1][-2:]] == [3, 4]


def test_plain_text(folder):
    title, blocks = read(folder.write("a.txt", TEXT))
    assert title == "House manual"
    assert [(block.kind, written(block)) for block in blocks] == [
        ("heading", "HEATING"), ("paragraph", " ".join(TEXT.splitlines()[3:6])),
        ("row", "Engineer: Mr. Rossi"), ("row", "Phone: 555 0134"), ("heading", "To restart it"),
        ("step", "Turn the café's dial to zero and wait until the small green light has gone out."),
        ("step", "Press reset."), ("item", "Never force it"),
    ]  # fmt: skip


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_gives_whole_paragraphs(folder, ending):
    long = "The rent is due on the first day of each month, and is paid by transfer. " * 4
    path = folder.path / f"a.{ending}"
    write_document(path, "Lease", [("RENT", [long.strip(), "Pets are welcome."])])
    paragraphs = [Block("paragraph", long.strip()), Block("paragraph", "Pets are welcome.")]
    assert read(path) == ("Lease", [Block("heading", "RENT"), *paragraphs])


@pytest.mark.parametrize(("ending", "text"), [("md", MARKDOWN), ("txt", TEXT)], ids=["md", "txt"])
def test_files_as_people_save_them(folder, ending, text):
    clean = read(folder.write(f"a.{ending}", text))
    for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), f"\n\n{text}\n\n"):
        assert read(folder.write(f"a.{ending.upper()}", saved)) == clean
    for encoding in ("utf-16", "utf-16-le", "cp1252"):
        with pytest.raises(Unreadable) as error:
            read(folder.write(f"a.{ending}", text.encode(encoding)))
        assert error.value.fault == "encoding"


def test_short_lines_are_not_taken_for_wrapped_ones(folder):
    lines = ["1 1/2 cups of plain flour", "pinch of salt"]
    _, blocks = read(folder.write("a.txt", "\n".join(lines) + "\n" * 30))
    assert [block.text for block in blocks] == lines


def test_a_page_is_read_in_the_encoding_that_it_declares(folder):
    page = '<meta charset="windows-1252"><p>Il caffè è lì.<br>Codice: 12<script>x</script>'
    blocks = [Block("paragraph", "Il caffè è lì."), Block("row", "12", "Codice")]
    for data in (page.encode("cp1252"), codecs.BOM_UTF16_LE + page.encode("utf-16-le")):
        assert read(folder.write("la_mia-casa.html", data)) == ("la mia casa", blocks)


def test_a_pdf_loses_its_margins_and_a_sentence_crosses_a_page(folder):
    full = "The guarantee covers all parts and all labour, unless the appliance has been"
    bodies = [[full], ["moved by its owner."], [full + " dis-", "mantled."]]
    pages = [
        [("Acme Ltd", 10, 12), *((line, 10, 12) for line in body), (f"Page {at} of 3", 10, 700)]
        for at, body in enumerate(bodies, 1)
    ]
    title, blocks = read(folder.write("guarantee.pdf", pdf_of(*pages, title="Microsoft Word - x")))
    assert title == "guarantee"
    texts = ["Acme Ltd", f"{full} moved by its owner.", f"{full} dismantled."]
    assert [block.text for block in blocks] == texts


def test_text_cannot_act_on_a_terminal(folder):
    _, [block] = read(folder.write("a.txt", "Press \x1b[2Jthe \u202ebutton."))
    assert block.text == "Press [2Jthe button."


def test_chunks_are_short_and_know_their_headings(folder):
    text = "# A\n## B\n" + "This is one sentence. " * 200 + "\n### C\nx\n## D\ny\n# E\n"
    chunks = list(chunks_of(read(folder.write("a.md", text))[1]))
    assert [each.headings for each in chunks] == [("A", "B")] * 3 + [("A", "B", "C"), ("A", "D")]
    assert all(len(block.text) <= CHUNK_CHARACTERS for each in chunks for block in each.blocks)
    assert chunks[-1].blocks[-1].text == "E"


def blotted(folder, text, name="house"):
    title, blocks = read(folder.write(f"{name}.md", text))
    title, name, blocks = without_secrets_in(title, name, blocks)
    return "\n".join([title, name, *map(written, blocks)])


@pytest.mark.parametrize("text", [
    "Wifi password: tulip2024", "The Wi-Fi password is tulip2024.", "Door code: tulip2024",
    "## Wi-Fi\nNetwork: Casa\nPassword: tulip2024", "Network: Casa\nPassword: tulip2024",
    "## Wi-Fi\n- Name: Casa\n- Password: tulip2024",
    "La password del wifi è tulip2024.", "The alarm PIN is 2024.", "Gate PIN: 2024",
    "# Passwords\n- Wifi: tulip2024\n- Gmail: hunter77", "The secret is tulip.",
    "The wifi is called Casa and the password is tulip2024.",
    "| What | Password |\n|-|-|\n| Wifi | tulip2024 |\n| Gmail | hunter77 |",
    "Wifi password: tulip2024\nBank password: hunter77",
])  # fmt: skip
def test_the_codes_of_the_house_stay(folder, text):
    kept = blotted(folder, text)
    assert ("2024" in kept or "tulip" in kept) and "hunter77" not in kept


@pytest.mark.parametrize("text", [
    "Gmail password: hunter77", "password: hunter77", "My bank password is hunter77.",
    "## Wifi\nGmail password: hunter77", "Router admin password: hunter77",
    "Wifi password: tulip2024, bank password: hunter77", "- Password: hunter77, since May",
    "| Site | User | Password | Since |\n|-|-|-|-|\n| Shop (old) | bob | hunter77 | May |",
    "# Passwords\n## Shops\nAmazon hunter77", "```\nexport API_KEY=hunter77abc\n```",
    "Door: https://bob:hunter77@example.org/door", "La password della banca è hunter77.",
    "Card PIN: 7777", f"The wifi password is {TOKEN}", f"# {TOKEN}\ntext",
    "Wifi: Casa\n\nNetflix\n\nPassword: hunter77", "Password:\n\nhunter77",
    "The wifi password is tulip2024 and the Netflix password is hunter77.",
    "# Passwords\nwifi tulip2024\nshop hunter77",
    "## Wifi\nPassword: tulip2024\n\nNetflix: bob\nPassword: hunter77",
    "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAhunter77\n-----END OPENSSH PRIVATE KEY-----",  # noqa: E501
])  # fmt: skip
def test_other_secrets_are_blotted(folder, text):
    kept = blotted(folder, text)
    assert "[secret]" in kept and "77" not in kept and TOKEN[4:] not in kept


def test_a_file_of_passwords_is_known_by_its_name(folder):
    assert "hunter77" not in blotted(folder, "Amazon: hunter77", "my passwords")
    assert "tulip2024" in blotted(folder, "tulip2024", "wifi password")
