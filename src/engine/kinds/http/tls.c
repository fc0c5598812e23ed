#include "kinds/http/tls.h"

#include "base/file.h"
#include "base/memory.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <pthread.h>

#define PASSWORD_VARIABLE "VERO_CLIENT_KEY_PASSWORD"

typedef STACK_OF(X509) Certificates;

struct Tls {
    bool verifies;
    Certificates *extra_roots;
    X509 *certificate;
    Certificates *chain; // what follows the client's certificate in its file
    EVP_PKEY *key;
    pthread_mutex_t lock; // of the next two
    X509_STORE *roots;
    bool bundle_loaded;
};

// A file that a flag names.
typedef struct {
    const char *flag, *path;
} PemFile;

static bool refuse(PemFile file, const char *cause, Arena *arena, Error *error) {
    return error_set(error, arena, "%s %s: %s", file.flag, file.path, cause);
}

// Each file is read once, as it may be a pipe. Where `bundle` is not NULL it may also be PKCS#12,
// which then comes back there.
static BIO *read_pem(PemFile file, PKCS12 **bundle, Arena *arena, Error *error) {
    Buffer bytes = {0};
    BIO *pem = NULL;
    Slice text;
    bool is_read = file_read(slice_of(file.path), FILE_MAX_SIZE, &bytes, arena, error);
    if (is_read && bundle && bytes.len)
        *bundle = d2i_PKCS12(NULL, &(const unsigned char *){(unsigned char *)bytes.data},
                             (long)bytes.len);
    if (is_read && saved_text_decode(buffer_slice(&bytes), arena, &text, error)) {
        pem = BIO_new(BIO_s_mem());
        BIO_set_flags(pem, BIO_FLAGS_NONCLEAR_RST);
        BIO_set_mem_eof_return(pem, 0);
        BIO_write(pem, text.data, (int)text.len);
    } else if (!bundle || !*bundle) {
        refuse(file, error->message.data, arena, error);
    }
    buffer_free(&bytes);
    return pem;
}

static bool take_certificates(BIO *pem, PemFile file, Certificates **all, Arena *arena,
                              Error *error) {
    *all = sk_X509_new_null();
    for (X509 *next = NULL; (next = PEM_read_bio_X509(pem, NULL, NULL, NULL));)
        sk_X509_push(*all, next);
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return refuse(file, "a certificate in it is damaged", arena, error);
    return sk_X509_num(*all) > 0 || refuse(file, "it holds no PEM certificate", arena, error);
}

static bool refuse_password(PemFile file, Arena *arena, Error *error) {
    return refuse(file,
                  getenv(PASSWORD_VARIABLE)
                      ? "the password in " PASSWORD_VARIABLE " does not open it"
                      : "the key is encrypted; put its password in " PASSWORD_VARIABLE,
                  arena, error);
}

static int give_password(char *into, int size, int writing, void *encrypted) {
    (void)writing;
    *(bool *)encrypted = true;
    const char *password = getenv(PASSWORD_VARIABLE);
    int len = password ? snprintf(into, (size_t)size, "%s", password) : -1;
    return len < size ? len : -1;
}

static bool take_bundle(Tls *tls, PKCS12 *bundle, PemFile file, Arena *arena, Error *error) {
    // Windows and macOS export with ciphers that OpenSSL has only there.
    OSSL_PROVIDER *legacy = OSSL_PROVIDER_try_load(NULL, "legacy", 1);
    bool is_open = PKCS12_parse(bundle, getenv(PASSWORD_VARIABLE), &tls->key, &tls->certificate,
                                &tls->chain) == 1;
    if (legacy)
        OSSL_PROVIDER_unload(legacy);
    if (!is_open)
        return refuse_password(file, arena, error);
    return (tls->key && tls->certificate) ||
           refuse(file, "it holds no key with a certificate; export both", arena, error);
}

static bool take_key(Tls *tls, BIO *pem, PemFile file, Arena *arena, Error *error) {
    bool encrypted = false;
    tls->key = PEM_read_bio_PrivateKey(pem, NULL, give_password, &encrypted);
    if (!tls->key && encrypted)
        return refuse_password(file, arena, error);
    if (!tls->key)
        return refuse(file, "it holds no PEM private key; pass the key's file with --client-key",
                      arena, error);
    return X509_check_private_key(tls->certificate, tls->key) == 1 ||
           refuse(file, "the key does not belong to the certificate of --client-cert", arena,
                  error);
}

static bool load_identity(Tls *tls, const CallOptions *options, Arena *arena, Error *error) {
    if (!options->client_cert)
        return !options->client_key || error_set(error, arena, "--client-key needs --client-cert");
    PemFile file = {"--client-cert", options->client_cert};
    PKCS12 *bundle = NULL;
    BIO *pem = read_pem(file, &bundle, arena, error);
    if (bundle) {
        bool taken = options->client_key
                         ? refuse(file, "a PKCS#12 file holds its own key; leave out --client-key",
                                  arena, error)
                         : take_bundle(tls, bundle, file, arena, error);
        PKCS12_free(bundle);
        BIO_free(pem);
        return taken;
    }
    bool loaded = pem && take_certificates(pem, file, &tls->chain, arena, error);
    if (loaded) {
        tls->certificate = sk_X509_shift(tls->chain);
        (void)BIO_reset(pem);
    }
    if (loaded && options->client_key) {
        BIO_free(pem);
        file = (PemFile){"--client-key", options->client_key};
        pem = read_pem(file, NULL, arena, error);
    }
    loaded = loaded && pem && take_key(tls, pem, file, arena, error);
    BIO_free(pem);
    return loaded;
}

static bool load_extra_roots(Tls *tls, const CallOptions *options, Arena *arena, Error *error) {
    if (!options->ca_cert)
        return true;
    PemFile file = {"--ca-cert", options->ca_cert};
    BIO *pem = read_pem(file, NULL, arena, error);
    bool loaded = pem && take_certificates(pem, file, &tls->extra_roots, arena, error);
    BIO_free(pem);
    return loaded;
}

Tls *tls_new(const CallOptions *options, Arena *arena, Error *error) {
    Tls *tls = MEMORY_NEW(Tls);
    pthread_mutex_init(&tls->lock, NULL);
    tls->verifies = !options->insecure_skip_verify;
    if (load_extra_roots(tls, options, arena, error) && load_identity(tls, options, arena, error))
        return tls;
    tls_free(tls);
    return NULL;
}

void tls_free(Tls *tls) {
    if (!tls)
        return;
    sk_X509_pop_free(tls->extra_roots, X509_free);
    X509_free(tls->certificate);
    sk_X509_pop_free(tls->chain, X509_free);
    EVP_PKEY_free(tls->key);
    X509_STORE_free(tls->roots);
    free(tls);
}

bool tls_verifies(const Tls *tls) {
    return tls->verifies;
}

bool tls_has_client_certificate(const Tls *tls) {
    return tls->certificate != NULL;
}

// The system's hashed directory costs nothing until a root is looked up in it.
static X509_STORE *new_roots(const Certificates *extra_roots) {
    X509_STORE *roots = X509_STORE_new();
    if (!roots)
        memory_exhausted();
    X509_STORE_set_flags(roots, X509_V_FLAG_PARTIAL_CHAIN);
    X509_LOOKUP_add_dir(X509_STORE_add_lookup(roots, X509_LOOKUP_hash_dir()), NULL,
                        X509_FILETYPE_DEFAULT);
    for (int i = 0; i < sk_X509_num(extra_roots); i++)
        X509_STORE_add_cert(roots, sk_X509_value(extra_roots, i));
    return roots;
}

static bool has_trusted_chain(X509_STORE *roots, const X509_STORE_CTX *presented) {
    X509_STORE_CTX *trial = X509_STORE_CTX_new();
    bool trusted = trial &&
                   X509_STORE_CTX_init(trial, roots, X509_STORE_CTX_get0_cert(presented),
                                       X509_STORE_CTX_get0_untrusted(presented)) == 1 &&
                   X509_verify_cert(trial) == 1;
    X509_STORE_CTX_free(trial);
    return trusted;
}

// Parsing the system's bundle takes longer than the rest of a short run, so it waits for a
// certificate that the directory and --ca-cert do not vouch for.
static int verify(X509_STORE_CTX *presented, void *context) {
    Tls *tls = context;
    ERR_set_mark();
    pthread_mutex_lock(&tls->lock);
    if (!tls->bundle_loaded && !has_trusted_chain(tls->roots, presented)) {
        X509_LOOKUP_load_file(X509_STORE_add_lookup(tls->roots, X509_LOOKUP_file()), NULL,
                              X509_FILETYPE_DEFAULT);
        tls->bundle_loaded = true;
    }
    pthread_mutex_unlock(&tls->lock);
    ERR_pop_to_mark();
    return X509_verify_cert(presented);
}

static int note_request_for_certificate(SSL *connection, void *asked) {
    (void)connection;
    *(bool *)asked = true;
    return 1;
}

bool tls_prepare(Tls *tls, SSL_CTX *context, bool *asked) {
    if (tls->verifies) {
        pthread_mutex_lock(&tls->lock);
        if (!tls->roots)
            tls->roots = new_roots(tls->extra_roots);
        pthread_mutex_unlock(&tls->lock);
        SSL_CTX_set1_verify_cert_store(context, tls->roots);
        SSL_CTX_set_cert_verify_callback(context, verify, tls);
    }
    SSL_CTX_set_cert_cb(context, note_request_for_certificate, asked);
    return !tls->certificate ||
           SSL_CTX_use_cert_and_key(context, tls->certificate, tls->key, tls->chain, 1) == 1;
}

bool tls_agreed_on_http2(const SSL *connection) {
    const unsigned char *name = NULL;
    unsigned len = 0;
    SSL_get0_alpn_selected(connection, &name, &len);
    return slice_is((Slice){(const char *)name, len}, "h2");
}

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
void tls_read_certificate(CURL *easy, Transcript *transcript) {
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
