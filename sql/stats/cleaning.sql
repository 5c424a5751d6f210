-- By language and feed: articles with markup, and the characters that cleaning removed
SELECT lang, feed, sum(articles) AS articles, sum(with_markup) AS with_markup,
       sum(raw_chars) AS raw_chars, sum(markup_chars) AS markup_chars,
       sum(repeated_chars) AS repeated_chars, sum(boilerplate_chars) AS boilerplate_chars
FROM cleaning
GROUP BY ALL
ORDER BY lang, articles DESC, feed;
