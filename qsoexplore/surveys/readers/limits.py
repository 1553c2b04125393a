"""The largest inputs that are read. The limit on one curve's epochs is `lightcurve.MAX_EPOCHS`."""

from qsoexplore.errors import UserError

MEGABYTE = 1_000_000
MAX_TABLE_BYTES = 1_000 * MEGABYTE  # one table, on disk and again once unpacked
MAX_ARCHIVE_BYTES = 20_000 * MEGABYTE  # all of an archive's members, unpacked
MAX_MEMBERS = 1_000_000
MAX_COLUMNS = 2_000
MAX_UPLOAD_BYTES = 100 * MEGABYTE  # a file dropped on the dashboard, and again once unpacked


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(
            f"{name} is over the limit of {limit / MEGABYTE:,g} MB, packed or unpacked; "
            "split it into smaller files."
        )
