"""The certificate for HTTPS, without which a browser refuses the microphone."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from engine.errors import OracyError

LASTS = timedelta(days=820)  # Apple's devices refuse more than 825
RENEW_BEFORE = timedelta(days=60)
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vEthernet", "utun", "tun")


def check(certificate: Path, key: Path | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise OracyError(
            f"Cannot use {certificate}: give a PEM certificate and, with --key, its own PEM key "
            f"with no passphrase ({error})"
        ) from error


def own_names() -> list[str]:
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.startswith(VIRTUAL), address.address)
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if name in up and address.family == socket.AF_INET
        if not address.address.startswith(("127.", "169.254."))
    ]
    likeliest = [address for _, address in sorted(found, key=lambda pair: pair[0])]
    return [*likeliest, socket.gethostname(), "localhost", "127.0.0.1"]


def own(home: Path, names: list[str]) -> tuple[Path, Path]:
    """The certificate and its key. They are kept while they fit, so that browsers warn once."""
    folder, wanted = home / "https", [_general(name) for name in dict.fromkeys(names)]
    files = folder / "certificate.pem", folder / "key.pem"
    if not (all(file.exists() for file in files) and _fits(_load(files[0]), wanted[0])):
        folder.mkdir(mode=0o700, exist_ok=True)
        files[0].unlink(missing_ok=True)
        key = ec.generate_private_key(ec.SECP256R1())
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        files[1].touch(0o600)
        files[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
        files[0].write_bytes(_signed(key, wanted).public_bytes(pem))
    return files


def fingerprint(certificate: Path) -> str:
    return _load(certificate).fingerprint(hashes.SHA256()).hex(":").upper()


def _signed(key: ec.EllipticCurvePrivateKey, names: list[x509.GeneralName]) -> x509.Certificate:
    """Not an authority's, so that trusting it trusts no other site."""
    oracy, now = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Oracy")]), datetime.now(UTC)
    return (
        x509.CertificateBuilder(oracy, oracy, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LASTS)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )


def _fits(certificate: x509.Certificate, name: x509.GeneralName) -> bool:
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return name in names and certificate.not_valid_after_utc > datetime.now(UTC) + RENEW_BEFORE


def _general(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(name))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())


def _load(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())
