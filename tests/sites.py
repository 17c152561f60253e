from companion.program.running import Companion
from companion.web.app import Site


def site_for(service, folder, simulator=None, pairing=None):
    """The page of a table that stays on its board."""
    return Site(Companion(lambda: (service, simulator)), pairing, folder)
