"""The work on articles. Each line may import only those below it.

tools/      what only uses a corpus; `loader.py` and `loanwords.py` are its public names
stages/     the way of an article, from reading to publishing
work/       machinery: how stages run on Beam, and hand data to each other
corpus/     the stored format
settings/   a class for each section of the settings file
text/       the cleaning rules, and other pure functions on text
base/       machinery: files, columns, hashes
"""
