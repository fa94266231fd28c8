"""Keeping secrets out of manifests and command lines.

Any Spark property can hold one, so only those that are known to be harmless are shown.
"""

import re
from collections.abc import Mapping
from typing import Any

_HARMLESS_NAME = re.compile(
    r"""spark\.(
        master | submit\.deployMode | app\.name | cores\.max | default\.parallelism | task\.cpus
      | (driver|executor)\.(cores | instances | memory | memoryOverhead(Factor)? | maxResultSize)
      | (dynamicAllocation|speculation|locality|memory|sql\.adaptive|sql\.files)(\.\w+)*
      | sql\.(shuffle\.partitions | session\.timeZone | ansi\.enabled)
      | (rdd|broadcast|shuffle)\.compress | ui\.enabled | yarn\.queue | local\.dir
      | jars(\.packages)? | files | archives | submit\.pyFiles | pyspark(\.driver)?\.python
    )""",
    re.VERBOSE,
)
# A URI's user, which may be a token, and its query or parameters, where signatures go.
# In Azure's URIs, the place of the user holds the container.
_USER = re.compile(
    r"""(?<=://) [^/@\s,]*:[^@\s,]*@
      | (?<=://) (?<!abfs://)(?<!abfss://)(?<!wasb://)(?<!wasbs://) [^/@\s,]*@""",
    re.VERBOSE,
)
_QUERY = re.compile(r"(://[^?;\s,]*)[?;][^=\s,]*=[^\s,]*")


def split_properties(properties: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Part Spark properties into the harmless ones and those that may be secret."""
    harmless = {
        name: value
        for name, value in properties.items()
        if _HARMLESS_NAME.fullmatch(name) and value == without_credentials(value)
    }
    return harmless, {name: value for name, value in properties.items() if name not in harmless}


def without_credentials(value: Any) -> Any:
    """Take the passwords and tokens out of every URI in a JSON value."""
    if isinstance(value, dict):
        return {name: without_credentials(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(without_credentials, value))
    if isinstance(value, str):
        return _QUERY.sub(r"\1", _USER.sub("", value))
    return value
