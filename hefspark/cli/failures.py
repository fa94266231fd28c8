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
    r"(NoAuthWithAWSException|No AWS [Cc]redentials)": "Spark has no credentials for S3. Set "
    "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or spark.hadoop.fs.s3a.access.key and "
    "spark.hadoop.fs.s3a.secret.key in the --config file.",
    r"AccessDeniedException: (s3a?://[^\s:]+)": "S3 refused access to {}. Check the credentials "
    "and what they may read and write.",
    r"UnknownStoreException: `?(s3a?://[^/\s']+)": "There is no bucket {}. Check its name and "
    "spark.hadoop.fs.s3a.endpoint.",
    r"AccessControlException: (Permission denied: [^\n]*?inode=\S+)": "{} Choose another folder, "
    "or ask for access.",
    r"(sun.misc.Unsafe) or java.nio.DirectByteBuffer": "This Spark cannot pass Arrow data on this "
    "Java, which closes {}. Use Java 17, or Spark 4.",
    r'No FileSystem for scheme:? "?(\w+)': "Spark has no connector for {}://. Add its jar with "
    "the setting spark.jars.",
    r"No module named '(hefspark)'": "The executors have no {}. Start the job with "
    "`hefspark submit`, which ships it.",
    r"(PYTHON_VERSION_MISMATCH)": "The executors' Python is not the driver's minor version. Start "
    "the job with `hefspark submit`, or set PYSPARK_PYTHON.",
    r'Cannot run program "([^"]*python[^"]*)"': "The executors have no {}. Start the job with "
    "`hefspark submit`, which ships what they need.",
    r"FileNotFoundException: File (file:\S+) does not exist": "Spark cannot find {}. It was "
    "removed while the job ran, or it is on the driver's disk and the executors need a URI.",
}
_NO_S3_CONNECTOR = re.compile(r'No FileSystem for scheme:? "?s3|\.s3a\.S3AFileSystem not found')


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
    if _NO_S3_CONNECTOR.search(details):
        return _s3_remedy()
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


def _s3_remedy() -> str:
    """The connector must have the version of Spark's own Hadoop jars."""
    from hefspark.spark.installation import jar_version

    package = f"org.apache.hadoop:hadoop-aws:{jar_version('hadoop-client-api') or 'VERSION'}"
    return (
        f"Spark has no connector for this S3 path. Write it with s3a://, and add --packages "
        f"{package} to `hefspark submit`, or else --set spark.jars.packages={package}."
    )
