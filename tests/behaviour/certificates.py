"""A private certificate authority, and what it signed. The `certificates` fixture has them all.

    server = serve(tls=certificates.server.context(client_ca=certificates.ca))
    vero.run(PLAN, "--ca-cert", certificates.ca.cert, "--client-cert", certificates.client.both,
             url=server.url)

`server` and `expired` are for 127.0.0.1, localhost and api.test; `wrong_host` is for other.test.
"""

import datetime
import ipaddress
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LOOPBACK = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), x509.DNSName("localhost"),
            x509.DNSName("api.test")]


class Identity:
    """`cert`, `key` and `both` are paths of PEM files. The subject is `CN=vero test NAME`."""

    def __init__(self, folder, name, issuer=None, hosts=(), days_left=30):
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"vero test {name}")])
        cert = self._sign(issuer or self, hosts, days_left).public_bytes(serialization.Encoding.PEM)
        key = self._key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8,
                                      serialization.NoEncryption())
        self.cert, self.key, self.both = (folder / f"{name}.{end}" for end in ("crt", "key", "pem"))
        self.cert.write_bytes(cert)
        self.key.write_bytes(key)
        self.both.write_bytes(cert + key)

    def _sign(self, issuer, hosts, days_left):
        expires = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days_left)
        builder = x509.CertificateBuilder(
            issuer_name=issuer._name, subject_name=self._name, public_key=self._key.public_key(),
            serial_number=x509.random_serial_number(),
        ).not_valid_before(expires - datetime.timedelta(60)).not_valid_after(expires)
        builder = builder.add_extension(x509.BasicConstraints(issuer is self, None), critical=True)
        if hosts:
            builder = builder.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        return builder.sign(issuer._key, hashes.SHA256())

    def context(self, client_ca=None):
        """A server's TLS settings. With `client_ca` it requires a client certificate."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.both)
        if client_ca:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(client_ca.cert)
        return context


class Certificates:
    def __init__(self, folder):
        self.ca = Identity(folder, "ca")
        self.server = Identity(folder, "server", self.ca, LOOPBACK)
        self.client = Identity(folder, "client", self.ca)
        self.wrong_host = Identity(folder, "wrong-host", self.ca, [x509.DNSName("other.test")])
        self.expired = Identity(folder, "expired", self.ca, LOOPBACK, days_left=-1)
