import socket

import pytest

from read_back import Read, at, read, read_references, read_with_source, texts
from rosewire.errors import UserError
from rosewire.readers.news_feeds import news_records
from rosewire_shared.records.options import UnclearInputError

WHEN = at(2025, 5, 13, 10)


def rss(*items, prolog='<?xml version="1.0"?>\n', title="Harbour News"):
    listed = "\n".join(f"<item>{item}</item>" for item in items)
    return f'{prolog}<rss version="2.0"><channel><title>{title}</title>\n{listed}</channel></rss>'


def item(title, guid="g1", when="Tue, 13 May 2025 12:00:00 +0200", more=""):
    return f"<title>{title}</title><guid isPermaLink='false'>{guid}</guid><pubDate>{when}</pubDate>{more}"


def test_rss_items_are_posts(save):
    more = "<link>https://news.example/1</link><description><![CDATA[<p>Crews <b>called</b></p>"
    more += "<script>track()</script>]]></description>"
    path = save("news.xml", rss(item("Pier on fire", more=more)))
    assert read(path) == [Read("g1", "Pier on fire\nCrews called", WHEN, "Harbour News")]
    assert read_references(path)["g1"].url == "https://news.example/1"


def test_atom_entries_are_posts(save):
    entry = "<id>tag:a,1</id><title>1 &lt; 2</title><updated>2025-05-13T10:00:00Z</updated>"
    entry += "<author><name>desk</name></author><content type='html'>&lt;p&gt;Pier shut&lt;/p&gt;</content>"
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'
    assert read(save("feed", feed)) == [Read("tag:a,1", "1 < 2\nPier shut", WHEN, "desk")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb2312"])
def test_a_feed_is_read_in_the_encoding_that_it_declares(save, encoding):
    feed = rss(item("码头起火"), prolog=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert texts(read(save("news.xml", feed.encode(encoding)))) == ["码头起火"]


@pytest.mark.parametrize("when", ["2025-05-13 18:00:00", "Tue, 13 May 2025 18:00:00", "2025年5月13日 18:00"])
def test_a_time_with_no_zone_takes_the_one_given(save, when):
    (post,) = read(save("news.xml", rss(item("Fire", when=when))), timezone="+08:00")
    assert post.time_ms == WHEN


def test_a_bare_ampersand_loses_nothing(save):
    assert len(read(save("news.xml", rss(item("Fish & chips"), item("Fire", "g2"))))) == 2


def test_of_two_copies_of_a_feed_the_later_wording_is_kept(save, tmp_path):
    save("copies/1.rss", rss(item("Two hurt")))
    save("copies/2.rss", rss(item("Three hurt"), item("Road shut", "g2")))
    save("copies/3.rss", rss(item("Museum opens"), title="Arts Weekly"))
    posts, _ = read_with_source(tmp_path / "copies")
    assert texts(posts) == ["Three hurt", "Road shut", "Museum opens"]


def test_items_that_share_a_link_are_told_apart():
    link = "<link>https://news.example/</link>"
    first, second = news_records(rss(f"<title>Fire</title>{link}", f"<title>Flood</title>{link}").encode())
    assert first.id != second.id
    assert first.identity != second.identity


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_no_entity_is_expanded_and_nothing_is_fetched(save, encoding, gap):
    note = save("note.txt", "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        entities = ['a "private"', 'b "&a;&a;"', f'c SYSTEM "{note.as_uri()}"', f'd SYSTEM "{address}"']
        declared = "".join(f"{gap}<!ENTITY {each}>" for each in entities)
        prolog = f'<?xml version="1.0"?>{gap}<!DOCTYPE rss SYSTEM "{address}" [{declared}]>'
        (record,) = news_records(rss(item("Fire &a; &b; &c; &d;"), prolog=prolog).encode(encoding))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert record.text.startswith("Fire")
    assert "private" not in record.text


def test_a_document_that_names_a_file_does_not_open_it(save):
    with pytest.raises(UnclearInputError):
        news_records(bytes(save("news.xml", rss(item("Fire")))))


@pytest.mark.parametrize(
    "content",
    [
        "<!DOCTYPE html>\n<html><body><p>Sign in</p><feed></feed></body></html>",
        "<html lang='en'>Not found</html>",
        '<?xml version="1.0"?>\n<posts><post>Fire</post></posts>',
        "<posts>\n <post>Fire</post>\n</posts>",
        "<table><tr><td>Fire</td></tr></table>".encode("utf-16"),
    ],
)
def test_other_markup_is_refused(save, content):
    with pytest.raises(UserError, match="HTML or XML, but not RSS or Atom"):
        read(save("posts.txt", content))


def test_lines_that_open_with_a_bracket_are_still_text(save):
    assert len(read(save("chat.txt", "<ann> pier on fire\n<bob> where?\n"))) == 2
    assert len(read(save("posts.txt", "<3 this town\n"))) == 1


def test_a_pdf_is_refused(save):
    with pytest.raises(UserError, match="not text"):
        read(save("report.pdf", "%PDF-1.7\n1 0 obj\n"))
