"""Real ZIM files for tests, laid out as Kiwix lays out Wikipedia. Their words are model-written."""

from html import escape

from libzim.writer import Creator, Hint, Item, StringProvider


class Page(Item):
    def __init__(self, title, body):
        super().__init__()
        self.title = title
        self.html = f"<html><head><title>{escape(title)}</title></head><body>{body}</body></html>"

    def get_path(self):
        return self.title.replace(" ", "_")

    def get_title(self):
        return self.title

    def get_mimetype(self):
        return "text/html"

    def get_contentprovider(self):
        return StringProvider(self.html)

    def get_hints(self):
        return {Hint.FRONT_ARTICLE: True}


def article(title, *paragraphs, **rows):
    cells = (
        f"<tr><th>{k.replace('_', ' ')}</th><td>{escape(v)}</td></tr>" for k, v in rows.items()
    )
    prose = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    infobox = f'<table class="infobox">{"".join(cells)}</table>'
    return Page(title, f'<div id="mw-content-text"><h1>{escape(title)}</h1>{infobox}{prose}</div>')


def write_zim(path, pages, redirects=None, language="eng", name="Wikipedia", indexed=True):
    with Creator(path).config_indexing(indexed, language) as creator:
        for key, value in {"Language": language, "Title": name, "Date": "2024-06-30"}.items():
            creator.add_metadata(key, value)
        for page in pages:
            creator.add_item(page)
        for title, target in (redirects or {}).items():
            paths = (each.replace(" ", "_") for each in (title, target))
            creator.add_redirection(next(paths), title, next(paths), {Hint.FRONT_ARTICLE: True})
    return path
