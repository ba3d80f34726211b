#include "sql/query/function/masking.h"
#include "sql/query/function/row.h"
#include "sql/query/function/textual.h"

#define BASE64_DIGIT "[A-Za-z0-9+/]"
#define BASE64 "(" BASE64_DIGIT "{4})*(" BASE64_DIGIT "{2}==|" BASE64_DIGIT "{3}=)?"

/* clang-format off */
const Function encoding_rows[] = {
    {"hex", "string", "string", "In hexadecimal.", SQL("hex($1)")},
    {"hex", "binary", "string", LIKEWISE, SQL("hex($1)")},
    {"hex", "bigint", "string", LIKEWISE, SQL("hex($1)")},
    {"unhex", "string", "binary", "The bytes of hexadecimal digits; NULL for other text.",
     SQL("CASE WHEN regexp_full_match($1, '[0-9A-Fa-f]*') THEN unhex($1) END")},
    {"base64 base64encode", "binary", "string", "In Base64.", SQL("to_base64($1)")},
    {"unbase64", "string", "binary", "The bytes of Base64.", SQL("hive_unbase64($1)")},
    {"base64decode", "string", "string", "The text of Base64; NULL for what is not Base64.",
     SQL("hive_decode(CASE WHEN regexp_full_match($1, '" BASE64 "') THEN hive_unbase64($1) END, "
         "'UTF-8')")},
    {"encode", "string, string", "binary",
     "The bytes in UTF-8, UTF-16, ISO-8859-1, GBK or another character set, but not UTF-32 or Shift_JIS.",
     SQL("hive_encode($1, $2)")},
    {"decode", "binary, string", "string", "The text of bytes in one of those.",
     SQL("hive_decode($1, $2)")},
    {"md5", "binary", "string", "The MD5 digest.", SQL("md5($1)")},
    {"sha sha1", "binary", "string", "The SHA-1 digest.", SQL("sha1($1)")},
    {"sha2", "binary, int", "string", "The SHA-2 digest of 224, 256, 384 or 512 bits.",
     SQL("hive_sha2($1, $2)")},
    {"crc32", "binary", "bigint", "The CRC-32.", SQL("hive_crc32($1)")},
    {"aes_encrypt", "binary, binary", "binary",
     "By AES in ECB mode with PKCS #5 padding; NULL unless the key has 16, 24 or 32 bytes.",
     SQL("hive_aes_encrypt($1, $2)")},
    {"aes_decrypt", "binary, binary", "binary", "The reverse; NULL if the padding comes out wrong.",
     SQL("hive_aes_decrypt($1, $2)")},
    {"hash", "any...", "int", "Hive's hash of any values but intervals. A timestamp is taken to be in the session's zone.",
     BY_SQL(masking_hash, "hive_hash($*)")},
    {"murmur_hash", "primitive...", "int", "The hash by which Hive 3 and 4 choose a bucket. A timestamp is refused.",
     BY_SQL(masking_murmur_hash, "hive_hash($*)")},
    {"uuid", "", "string", "A random UUID.", BY(textual_uuid)},
    {0},
};
/* clang-format on */
