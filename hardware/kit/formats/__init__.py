"""The kinds of file that a build writes, and the folder that they go into."""
