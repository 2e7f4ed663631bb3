from html.parser import HTMLParser

import numpy as np

from mmposemask.reports.page import Page


def test_names_stay_text_wherever_they_stand():
    name = '"><b>Zoë & {{ 1 }}</b>'
    page = Page(name)
    page.heading(name)
    page.paragraph(name)
    page.facts({name: name})
    page.table([name], [[name]])
    page.image(np.zeros((4, 4, 3), np.uint8), name)
    tags, texts = {}, []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update({tag: dict(attributes)})
    parser.handle_data = texts.append
    parser.feed(page.html())
    assert "b" not in tags
    assert tags["img"]["alt"] == name
    assert texts.count(name) == 9
