-- What is removed as a feed's or a site's boilerplate, and in how many sampled stories it stood
SELECT feed, stories, feed_stories, run, line, site, place
FROM boilerplate
ORDER BY stories DESC, feed, line;
