"""A failure as one line with its cause, never a stack trace."""

import re
import sys
import traceback

from hefspark.errors import HefsparkError

# Spark reports a failure on an executor or in the JVM as text around the original error.
_CAUSES = {
    r"hefspark\.errors\.\w+: (.*)": "{}",
    r"(No space left on device|Disk quota exceeded)": "{}. Free some space and run it again.",
    r"OutOfMemoryError(.*)": "Spark ran out of memory{}. Raise spark.driver.memory or, on a "
    "cluster, spark.executor.memory.",
    r"(Py4JNetworkError)": "Spark's JVM stopped, most likely out of memory. Raise "
    "spark.driver.memory; the same command resumes.",
    r"(Could not parse Master URL: .*|Master must .*)": "{}. Correct --master.",
    r'No FileSystem for scheme:? "?(\w+)': "Spark has no connector for {}://. Add its jar with "
    "the setting spark.jars.",
    r"No module named '(hefspark)'": "The executors have no {}. Start the job with "
    "scripts/submit.sh, which ships it.",
    r"(PYTHON_VERSION_MISMATCH)": "The executors' Python is not the driver's minor version. Start "
    "the job with scripts/submit.sh, or set PYSPARK_PYTHON.",
    r'Cannot run program "([^"]*python[^"]*)"': "The executors have no {}. Start the job with "
    "scripts/submit.sh, which ships what they need.",
    r"FileNotFoundException: File (file:\S+) does not exist": "Spark cannot find {}. It was "
    "removed while the job ran, or it is on the driver's disk and the executors need a URI.",
}


def report_failure(error: BaseException) -> int:
    """Print the failure, and return the exit status."""
    if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
        sys.stdout = None
        return 0
    # Spark's own handler for Ctrl-C can fail while it cancels jobs.
    if KeyboardInterrupt in (type(error), type(error.__context__)):
        print("hefspark: interrupted. The same command resumes.", file=sys.stderr)
        return 130
    print(f"hefspark: {_describe(error)}", file=sys.stderr)
    return 1


def _describe(error: BaseException) -> str:
    if isinstance(error, HefsparkError):
        return str(error)
    details = "".join(traceback.format_exception(error))
    for pattern, message in _CAUSES.items():
        if found := re.search(pattern, details):
            return message.format(found[1])
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions."
    from hefspark.spark.session import spark_log

    with spark_log().open("a") as log:
        log.write(details)
    # The first line of an error from Spark only names the call that failed.
    inner = re.findall(
        r"(?m)^(?:Caused by: |: )?([\w.$]+(?:Exception|Error): .{1,300})", str(error)
    )
    first_line = str(error).strip().partition("\n")[0]
    cause = inner[-1] if inner else f"{type(error).__name__}: {first_line}"
    return f"{cause} (details are in {spark_log()})"
