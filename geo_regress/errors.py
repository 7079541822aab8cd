"""The errors that users see. Each message names the cause and the remedy."""


class GeoRegressError(Exception):
    """The root of every error that geo_regress raises on purpose."""

    exit_status = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}" if remedy else cause)
        self.cause = cause
        """The message without any remedy that was given apart from it."""


class DataError(GeoRegressError):
    """The layer, its values or an output file stand in the way."""


class UsageError(GeoRegressError):
    """The formula or an option is wrong whatever the data."""

    exit_status = 2
