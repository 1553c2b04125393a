"""What the user is told about a reading."""

from dataclasses import dataclass

REPEATED = "repeats another row"


@dataclass(frozen=True)
class Account:
    """What was read, and what was dropped for which reason."""

    source: str
    file_prefix: str  # stands before the object's ID in the names of this source's files
    columns: dict[str, str]  # by role: the column's name and what it held
    rows: int  # of the chosen bands and objects
    dropped: dict[str, int]
    notes: list[str]
    merged: dict[str, str]  # IDs that turned out to be another's

    def lines(self) -> list[str]:
        kept = f"Kept {self.rows - sum(self.dropped.values()):,} of {self.rows:,} rows"
        dropped = ", ".join(f"{count:,} ({reason})" for reason, count in self.dropped.items())
        return [
            f"Read as {self.source}: "
            + "; ".join(f"{role} from {name}" for role, name in self.columns.items()),
            f"{kept}; dropped {dropped}" if dropped else kept,
            *self.notes,
        ]
