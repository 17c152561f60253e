"""Tournament, played with the players' sets mixed together."""

from companion.games.pajaggle.tournament import Tournament


class Chaos(Tournament):
    name = "chaos"
    title = "Chaos"
    short_name = "CHAo"
    menu_order = 6
    how_to_play = (
        "Everyone has a board, but all the sets lie in one heap. Grab pieces of any colour. The first to fill their "
        "own board, centerpiece last, wins."
    )

    def uses_several_sets(self) -> bool:
        return True
