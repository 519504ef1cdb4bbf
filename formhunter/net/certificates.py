"""Completing the chain of a server that leaves out its intermediate certificates."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import SSL
from OpenSSL.crypto import X509, X509Store, X509StoreContext, X509StoreContextError

from formhunter.net.failures import FetchError

INTERMEDIATES = "formhunter_intermediates"
"""The key in a request's meta of the certificates that its server leaves out."""
FOR_ISSUER = "formhunter_for_issuer"
"""The key in a request's meta that marks it as the fetch of an issuer's certificate."""
MAX_CERTIFICATES = 16
"""In one answer of an issuer."""

_NO_ISSUER = (
    SSL.X509VerificationCodes.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    SSL.X509VerificationCodes.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE,
)


class CertificateError(FetchError):
    """A handshake failed on the server's certificate, so nothing was sent."""

    def __init__(self, connection: SSL.Connection) -> None:
        super().__init__("bad_certificate", "its TLS certificate cannot be verified")
        self._context = connection.get_context()
        self._shown = connection.get_peer_cert_chain() or []

    def check(self, fetched: Sequence[X509]) -> tuple[list[X509], list[str]]:
        """Verify the server's chain with `fetched` as further, untrusted links.

        Returns the intermediates between the server's certificate and a trusted root. If there is
        no such chain, returns the addresses at which the missing link may be.
        """
        if not self._shown:
            return [], []
        store = cast("X509Store", self._context.get_cert_store())
        leaf, *links = *self._shown, *fetched
        try:
            return X509StoreContext(store, leaf, links).get_verified_chain()[1:-1], []
        except X509StoreContextError as error:
            return [], _issuer_urls(error.certificate) if error.errors[0] in _NO_ISSUER else []


def read_certificates(data: bytes) -> list[X509]:
    """The certificates in a DER, PEM or PKCS#7 file. Anything else has none."""
    for load in (
        lambda der: [x509.load_der_x509_certificate(der)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
        pkcs7.load_pem_pkcs7_certificates,
    ):
        # The library warns of each departure from the standards, and raises errors of many kinds.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            return [X509.from_cryptography(each) for each in load(data)[:MAX_CERTIFICATES]]
    return []


def _issuer_urls(certificate: X509) -> list[str]:
    """The web addresses among a certificate's `caIssuers`."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        extensions = certificate.to_cryptography().extensions
        return [
            each.access_location.value
            for each in extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
            if each.access_method == AuthorityInformationAccessOID.CA_ISSUERS
            and str(each.access_location.value).lower().startswith(("http://", "https://"))
        ]
    return []
