"""Errors that a user can put right. Each message names the value, its place and the remedy."""


class HefsparkError(Exception):
    """The base of every error that commands print as one line."""


class SettingsError(HefsparkError):
    """A setting is unknown or out of range."""


class InputError(HefsparkError):
    """Posts or another input file cannot be used."""


class LabelError(InputError):
    """A label file cannot be used."""


class OutputError(HefsparkError):
    """The output folder cannot be written safely."""


class StoredFormatError(HefsparkError):
    """A stored corpus, topic model, model or table is unfinished, damaged or too new."""


class SetupError(HefsparkError):
    """Java, a dictionary, an extra or the cluster is not set up for the job."""
