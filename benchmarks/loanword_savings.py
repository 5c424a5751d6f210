"""What a loanword dictionary saves on a corpus's held-out Japanese, and a check of its promises.

python benchmarks/loanword_savings.py TOKENIZER FOLDER CORPUS

FOLDER is what `newsmill loanwords build TOKENIZER --on CORPUS` wrote.
"""

import sys
import time

from transformers import AutoTokenizer

from newsmill.sql import connect
from newsmill.sql.output import OutputFormat, write_rows
from newsmill.transforms.loanwords import Loanwords
from newsmill.transforms.tools.inspection.load import load_tokenizer
from newsmill.transforms.tools.loanwords.savings import Saving, measure_savings

QUERY = "SELECT text, split, link IS NOT NULL FROM documents WHERE lang = 'ja' AND split != 'train'"


def main(tokenizer: str, folder: str, corpus: str) -> int:
    original, loanwords = load_tokenizer(tokenizer), Loanwords(folder)
    users_tokenizer = AutoTokenizer.from_pretrained(folder)
    with connect(corpus) as connection:
        articles = connection.execute(QUERY).fetchall()
    texts = [text for text, _, _ in articles]

    loanwords.apply("グレープ")  # loads the tokenizer and the analyser
    start = time.process_time()
    ids = {text: loanwords.encode(text) for text in texts}
    speed = sum(map(len, texts)) / (time.process_time() - start)

    groups = {
        "val and test": texts,
        "val": [text for text, split, _ in articles if split == "val"],
        "test": [text for text, split, _ in articles if split == "test"],
        "with a link": [text for text, _, has_link in articles if has_link],
    }
    rows = [
        (name, *saving, round(100 * saving.share, 2))
        for name, group in groups.items()
        for saving in measure_savings(group, original.encode, ids.__getitem__)
    ]
    write_rows(sys.stdout, OutputFormat.TABLE, ["articles", *Saving._fields, "percent"], rows)

    def users_ids(text: str) -> list[int]:
        return users_tokenizer.encode(text, add_special_tokens=False)

    faults = {
        "not restored": sum(loanwords.decode(ids[text]) != text for text in texts),
        "longer": sum(len(ids[text]) > len(original.encode(text)) for text in texts),
        "other ids in transformers": sum(
            users_ids(loanwords.apply(text)) != ids[text]
            or users_ids(text) != original.encode(text)
            for text in texts
        ),
    }
    print(f"\n{speed:,.0f} characters a CPU second. Texts with faults: {faults}")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
