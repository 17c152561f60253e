"""The coach and the computer opponents. Like the games, they do no I/O and read no clock."""
