"""Say why MLflow cannot be used, and tell an outage, which may pass, from a fault of the set-up."""

import re

from tensorhunt.dashboards.store.location import StoreIsDown, TrackingError, redacted

# Only these count as an outage. MLflow retries after any error, so its giving up says nothing.
_OUTAGE = re.compile(
    r"(?i)timed out|timeout expired|\b(read|connect)timeout|(read|connect) timeout on|"
    r"connection (refused|reset)|remotedisconnected|broken pipe|incompleteread|"
    r"closed the connection|connection (has been |was |is )?closed|eof (occurred|detected)|"
    r"lost connection|server has gone away|could not connect to the endpoint|"
    r"network is unreachable|no route to host|host is down|temporary failure in name resolution|"
    r"too many (408|429|5\d\d) error responses|error code (408|429|5\d\d)|"
    r"tunnel connection failed: 5|the database system is|terminating connection"
)
# Faults of the set-up, each with its way out. They count even beside a sign of an outage, as when
# one address of a host refuses the connection and the next one refuses the password.
_FAULTS = {
    r"certificate required|alert (bad|unknown)[ _](certificate|ca)": (
        "give the client's certificate in MLFLOW_TRACKING_CLIENT_CERT_PATH"
    ),
    r"certificate.verify.failed|certificate (for|file)|CA certificate bundle": (
        "check the host name, and name the certificate to trust in "
        "MLFLOW_TRACKING_SERVER_CERT_PATH, or for PostgreSQL in PGSSLROOTCERT"
    ),
    r"wrong.version.number|record.layer.failure|BadStatusLine": (
        "check the port, and whether the address begins with http or https"
    ),
    r"name or service not known|no address associated|nodename nor servname": "check the host name",
    r"authentication failed|no password supplied|pg_hba.conf|access denied for": "check the login",
    r"(database|role) \S+ does not exist": "check the address",
    r"tunnel connection failed: 4": "check the proxy's settings, or add the host to NO_PROXY",
    r"readonly database|unable to open database file": "get write access, or work on a copy",
    r"disk is full|disk I/O error|no space left": "make room on its disk",
}
_SQL = re.compile(r"(?s)\(\w+(\.\w+)+\) |\[SQL:.*|\(Background on this error.*")
_RETRIES = re.compile(r".*Max retries exceeded.*?\(Caused by (.*)\)")
_EXTRAS = {"boto3": "s3", "botocore": "s3", "psycopg": "postgresql"}  # by the module they install
_LENGTH = 300


def explained(error: Exception, uri: str) -> TrackingError:
    """Turn an error of MLflow, or of the driver of a database or a bucket, into one of ours."""
    text = _RETRIES.sub(r"\1", " ".join(redacted(_SQL.sub("", str(error))).split()))
    start = f"cannot use MLflow at {redacted(uri)}"
    ways = [way for sign, way in _FAULTS.items() if re.search(sign, text, re.IGNORECASE)][:1]
    if not ways and _OUTAGE.search(text):
        return StoreIsDown(f"{start}: no answer; check the address, and that the server runs")
    if "Invalid Host header" in text:
        text, ways = "it refuses this host name", ["add the name to the server's --allowed-hosts"]
    if isinstance(error, ModuleNotFoundError) and error.name in _EXTRAS:
        ways = [f"run: pip install 'tensorhunt[{_EXTRAS[error.name]}]'"]
    return TrackingError("; ".join([f"{start}: {text[:_LENGTH]}", *ways]))
