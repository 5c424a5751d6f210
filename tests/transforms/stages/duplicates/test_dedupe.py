import random
from unittest.mock import patch

import pyarrow as pa
import pytest

from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.stages.duplicates.by_link import MOST_TEXTS_A_LINK
from newsmill.transforms.stages.duplicates.versions import Texts, Version, superseded
from newsmill.transforms.text.fold_columns import fold_all
from newsmill.transforms.work.verdicts import Tier
from support import cases, in_parts, prose, query, write_jsonl

pytestmark = pytest.mark.usefixtures("warm_workers")

DROPS = """
SELECT dropped.id, reason, documents.id
FROM dropped LEFT JOIN documents ON documents.doc_id = duplicate_of ORDER BY ALL
"""


def test_cases(build, tmp_path):
    rows = [row | {"feed": case["case"]} for case in cases("duplicates") for row in case["rows"]]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    kept = dict(query(out, "SELECT feed, count(*) FROM documents GROUP BY feed"))
    assert kept == {case["case"]: case["kept"] for case in cases("duplicates")}


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.usefixtures("small_partitions")
def test_copies_far_apart_in_a_large_source_meet(build, tmp_path):
    chance = random.Random(1)
    rows, longest = [], {}
    for story in range(600):
        for copy in range(chance.randint(1, 4)):
            by_link = story % 2
            link = f"https://a.example/{story}" + (f"#{copy}" if by_link else f"/{copy}")
            content = (
                f"Story {random.Random(story).randbytes(12).hex()}. " + "more " * copy * by_link
            )
            content += "y" * 9 if by_link else "y " * copy + "y" * (9 - copy)
            rows.append({"id": f"{story}-{copy}", "link": link, "content": content})
            longest[story] = f"{story}-{copy}"
    chance.shuffle(rows)
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", in_parts(rows, 3)))
    assert {each for (each,) in query(out, "SELECT id FROM documents")} == set(longest.values())
    drops = query(out, DROPS)
    assert len(drops) == len(rows) - len(longest)
    for dropped, reason, kept in drops:
        story = int(dropped.split("-")[0])
        assert (reason, kept) == (
            "duplicate_link" if story % 2 else "duplicate_text",
            longest[story],
        )


@pytest.mark.slow
def test_a_home_page_as_every_link_drops_no_story(build, tmp_path):
    count = MOST_TEXTS_A_LINK + 1
    rows = [
        {"link": "https://a.example/", "title": "Notes", "content": f"Day {n:04}"[::-1]}
        for n in range(count)
    ]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    assert query(out, "SELECT count(*) FROM documents") == [(count,)]


@pytest.mark.slow
def test_a_setting_drops_on_the_link_alone(build, tmp_path):
    (live,) = [case for case in cases("duplicates") if "live page" in case["case"]]
    out, _ = build(
        write_jsonl(tmp_path / "a.jsonl", live["rows"]), "--set", "dedupe.link_alone=true"
    )
    assert query(out, "SELECT reason, detail FROM dropped") == [("duplicate_link", "same link")]


def giving_way(texts, links=None, title=None):
    links = links or ["//a.example/"] * len(texts)
    versions = [
        Version(place, Tier.NEW, link, title, text.encode(), text.encode(), place)
        for place, (text, link) in enumerate(zip(texts, links, strict=True))
    ]
    return [verdict[:2] for verdict in superseded(versions, Texts(fold_all(pa.array(texts))))]


def test_nothing_is_dropped_along_a_chain():
    texts = ["0123456789abcdefghijklmnop", "abcdefghijklmnopqrstuvw", "jklmnopqrstuvwxy"]
    assert giving_way(texts[1:]) == [(1, 0)]
    assert giving_way(texts) == [(1, 0)]


def test_notices_from_one_template_stay_on_a_page_of_many_stories():
    notices = [f"Version {name} can now be downloaded." for name in ("Albatross", "Kingfisher")]
    others = ["We moved the wiki.", "A meeting in May.", "Two new maintainers."]
    assert giving_way(notices) == [(1, 0)]
    assert giving_way([*notices, *others, others[0]]) == [(5, 2)]


def test_a_page_of_many_stories_is_not_compared_pair_by_pair():
    stories = [prose(n, 200) for n in range(300)]
    teaser, half, both = stories[7][:80], stories[8][:100] + prose("x", 90), stories[9] + stories[5]
    with patch.object(GramSets, "compare", autospec=True, side_effect=GramSets.compare) as compare:
        assert giving_way([*stories, teaser, half, both]) == [(300, 7), (302, 5)]
    assert compare.call_count < 10


def test_on_a_page_of_many_stories_a_title_still_names_one():
    links = [f"/post#comment-{200 + n}" for n in (1, 2, 3, 4, 5, 3)]
    assert giving_way([prose(n) for n in range(6)], links, b"By Kim") == [(5, 2)]


def test_two_entries_of_a_page_may_have_one_title():
    comments = ["Thanks, that worked.", "Which port is it?"]
    assert giving_way(comments, ["/post#comment-201", "/post#comment-205"], b"By Kim") == []
    assert giving_way(comments, ["/post#0", "/post#1"], b"By Kim") == [(1, 0)]
