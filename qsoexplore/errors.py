"""The one exception for mistakes that a user can mend."""


class UserError(ValueError):
    """Bad input or an impossible request. Its message is one line naming the cause and the remedy."""
