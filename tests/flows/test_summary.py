from newsmill.flows.summary import Section, as_markdown


def test_names_from_a_source_stay_text_in_markdown():
    markdown = as_markdown([Section("Warnings", notes=["![x](http://a.example) <b>\n# big"])])
    assert markdown.splitlines()[-1] == r"\!\[x\](http\://a.example) \<b\>\\n\# big"
