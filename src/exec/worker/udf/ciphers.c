/* SHA-2 and AES. */
#include <openssl/err.h>
#include <openssl/evp.h>

#include "exec/worker/udf/functions.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

static bool sha2(UdfCall *call)
{
    UdfText bytes = udf_text(call, 0);
    int bits = UDF_ARGUMENT(call, int32_t, 1);
    const EVP_MD *kind = bits == 0 || bits == 256 ? EVP_sha256()
                         : bits == 1              ? EVP_sha1()
                         : bits == 224            ? EVP_sha224()
                         : bits == 384            ? EVP_sha384()
                         : bits == 512            ? EVP_sha512()
                                                  : NULL;
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    if (kind && !EVP_Digest(bytes.at, bytes.length, digest, &length, kind, NULL))
        return udf_fail(call, "OpenSSL refused a digest of %d bits", bits);
    for (unsigned i = 0; i < 2 * length; i++)
        g_string_append_c(call->out, "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 0xF]);
    return kind;
}

/* As Java's default: each block by itself, with the padding of PKCS #5. */
static bool run_aes(UdfCall *call, bool encrypts)
{
    UdfText input = udf_text(call, 0), key = udf_text(call, 1);
    const EVP_CIPHER *cipher = key.length == 16   ? EVP_aes_128_ecb()
                               : key.length == 24 ? EVP_aes_192_ecb()
                               : key.length == 32 ? EVP_aes_256_ecb()
                                                  : NULL;
    if (!cipher || (!encrypts && !input.length))
        return cipher;
    g_autoptr(EVP_CIPHER_CTX) context = EVP_CIPHER_CTX_new();
    g_string_set_size(call->out, input.length + EVP_MAX_BLOCK_LENGTH);
    unsigned char *output = (unsigned char *)call->out->str;
    int length = 0, rest = 0;
    if (input.length > INT_MAX - EVP_MAX_BLOCK_LENGTH ||
        !EVP_CipherInit(context, cipher, (const unsigned char *)key.at, NULL, encrypts) ||
        !EVP_CipherUpdate(context, output, &length, (const unsigned char *)input.at,
                          (int)input.length))
        return udf_fail(call, "OpenSSL refused AES on %zu bytes", input.length);
    bool is_padded = EVP_CipherFinal(context, output + length, &rest);
    ERR_clear_error();
    g_string_truncate(call->out, (size_t)length + (size_t)rest);
    return is_padded;
}

static bool aes_encrypt(UdfCall *call)
{
    return run_aes(call, true);
}

static bool aes_decrypt(UdfCall *call)
{
    return run_aes(call, false);
}

const Udf udf_ciphers[] = {
    {"hive_sha2", "xi>s", .row = sha2},
    {"hive_aes_encrypt", "xx>x", .row = aes_encrypt},
    {"hive_aes_decrypt", "xx>x", .row = aes_decrypt},
    {0},
};
