#include "kinds/http/peer_certificate.h"

#include "base/memory.h"

#include <openssl/ssl.h>

static Slice name_text_of(const X509_NAME *name, Arena *arena) {
    BIO *memory = BIO_new(BIO_s_mem());
    if (!memory)
        memory_exhausted();
    X509_NAME_print_ex(memory, name, 0, XN_FLAG_RFC2253 & ~(unsigned long)ASN1_STRFLGS_ESC_MSB);
    char *bytes = NULL;
    long len = BIO_get_mem_data(memory, &bytes);
    Slice text = arena_copy(arena, (Slice){bytes, (size_t)len});
    BIO_free(memory);
    return text;
}

// CURLINFO_CERTINFO is filled only by the transfer that made the handshake.
void peer_certificate_read(CURL *easy, Transcript *transcript) {
    struct curl_tlssessioninfo *session = NULL;
    curl_easy_getinfo(easy, CURLINFO_TLS_SSL_PTR, &session);
    const X509 *peer =
        session && session->internals ? SSL_get0_peer_certificate(session->internals) : NULL;
    struct tm expires = {0};
    if (!peer || !ASN1_TIME_to_tm(X509_get0_notAfter(peer), &expires))
        return;
    Certificate *certificate = ARENA_NEW(&transcript->arena, Certificate);
    certificate->subject = name_text_of(X509_get_subject_name(peer), &transcript->arena);
    certificate->issuer = name_text_of(X509_get_issuer_name(peer), &transcript->arena);
    certificate->expires = timegm(&expires);
    transcript->certificate = certificate;
}
