-- The lines that are removed as a feed's boilerplate, and in how many of its stories they stood
SELECT feed, stories, feed_stories, run, line
FROM boilerplate
ORDER BY stories DESC, feed, line;
