"""How the tables of an event and their tickets are numbered and named."""

from companion.records.record import OWN_TABLE

MAX_TABLES = 100  # that have a broker account
PHONE_TABLES = range(MAX_TABLES + 1, MAX_TABLES + 101)


def is_phone(table: int) -> bool:
    return table in PHONE_TABLES


def table_label(table: int) -> str:
    if is_phone(table):
        return f"Phone {table - MAX_TABLES}"
    return "Host's table" if table == OWN_TABLE else f"Table {table}"


def ticket_name(table: int, ticket: int) -> str:
    mark = "H" if table == OWN_TABLE else f"P{table - MAX_TABLES}" if is_phone(table) else table
    return f"Ticket {mark}-{ticket}"
