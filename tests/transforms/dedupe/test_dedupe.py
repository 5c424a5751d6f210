import random

from newsmill.transforms.dedupe.by_link import MOST_TEXTS_A_LINK
from newsmill.transforms.dedupe.versions import Version, superseded
from support import cases, query, write_jsonl

DROPS = """
SELECT dropped.id, reason, documents.id
FROM dropped LEFT JOIN documents ON documents.doc_id = duplicate_of ORDER BY ALL
"""


def test_cases(build, tmp_path):
    # Near duplicates under different links are not looked for.
    exact = [case for case in cases("duplicates") if case["case"] != "a wire story at two papers"]
    rows = [row | {"feed": case["case"]} for case in exact for row in case["rows"]]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    kept = dict(query(out, "SELECT feed, count(*) FROM documents GROUP BY feed"))
    assert kept == {case["case"]: case["kept"] for case in exact}


def test_each_drop_names_the_longest_copy_which_is_kept(build, tmp_path):
    rows = [
        {"id": "short", "link": "//a.example/1", "title": "Tram", "content": "Approved."},
        {"id": "long", "link": "//a.example/1", "title": "Tram", "content": "Work starts in May."},
        {"id": "wire", "link": "//b.example/1", "title": "Tram", "content": "Work starts in May ."},
        # Its only copy gives way under the link, so this text must stay.
        {"id": "early", "link": "//c.example/1", "title": "Tram", "content": "Approved."},
        *[{"id": "twin", "title": "The very same row"}] * 2,
    ]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    assert query(out, "SELECT id FROM documents ORDER BY id") == [("early",), ("twin",), ("wire",)]
    assert query(out, DROPS) == [
        ("long", "duplicate_text", "wire"),
        ("short", "duplicate_link", "wire"),
        ("twin", "duplicate_text", "twin"),
    ]


def test_copies_far_apart_in_a_large_source_meet(build, tmp_path):
    chance = random.Random(1)
    rows, longest = [], {}
    for story in range(3000):
        for copy in range(chance.randint(1, 4)):
            by_link = story % 2
            link = f"https://a.example/{story}" + (f"#{copy}" if by_link else f"/{copy}")
            content = f"Story {story}. " + "more " * copy * by_link
            content += "y" * 9 if by_link else "y " * copy + "y" * (9 - copy)
            rows.append(
                {"id": f"{story}-{copy}", "link": link, "content": content, "pad": "." * 1000}
            )
            longest[story] = f"{story}-{copy}"
    chance.shuffle(rows)
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    assert {each for (each,) in query(out, "SELECT id FROM documents")} == set(longest.values())
    drops = query(out, DROPS)
    assert len(drops) == len(rows) - len(longest)
    for dropped, reason, kept in drops:
        story = int(dropped.split("-")[0])
        assert (reason, kept) == (
            "duplicate_link" if story % 2 else "duplicate_text",
            longest[story],
        )


def test_a_home_page_as_every_link_drops_no_story(build, tmp_path):
    count = MOST_TEXTS_A_LINK + 1
    rows = [
        {"link": "https://a.example/", "title": "Notes", "content": f"Day {n}"}
        for n in range(count)
    ]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    assert query(out, "SELECT count(*) FROM documents") == [(count,)]


def test_nothing_is_dropped_along_a_chain():
    texts = ["0123456789abcdefghijklmnop", "abcdefghijklmnopqrstuvw", "jklmnopqrstuvwxy"]
    versions = [Version(place, None, text.encode(), text) for place, text in enumerate(texts)]
    assert [found[:2] for found in superseded(versions[1:])] == [(2, 1)]
    assert [found[:2] for found in superseded(versions)] == [(1, 0)]
